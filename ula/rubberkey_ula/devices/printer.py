"""The ZX Printer: a stylus that crosses the paper, and burns a dot wherever it has power.

The real one answers every port with A2 low. This one is fitted by default, so it answers only 0xFB and
leaves the floating bus alone.
"""

from base64 import b64decode, b64encode
from ctypes import Structure, c_int32, c_uint8
from typing import Any

from rubberkey_ula.devices import Device, Port, Store
from rubberkey_ula.state import Ula, within

STYLUS, STOP, SLOW = 0x80, 0x04, 0x02  # written
AT_EDGE, NEXT_DOT, IDLE = 0x80, 0x01, 0x3E  # read; bit 6 is low since a printer is there
WIDTH, PASS, LEFT = 256, 384, 64  # in dots: the paper, the stylus's round, and where the paper begins in that
EDGE = LEFT - 2
DOT = 220  # T-states, at full speed
MOST_ROWS = 65536  # about one real roll
ROW_SIZE = 1 + WIDTH // 8  # a byte that is 1 if the motor had stopped before this row, and then its dots


class Printer(Structure):
    _fields_ = (
        ("rows", c_int32),  # of `printer_store`, with the one under the stylus
        ("dot", c_int32),  # where the stylus is in its round
        ("next_dot_at", c_int32),
        ("running", c_uint8),
        ("control", c_uint8),  # the last OUT
        ("signals", c_uint8),  # AT_EDGE and NEXT_DOT, which stay until an OUT
        ("has_stopped", c_uint8),  # since the last row began
        ("is_on_paper", c_uint8),
        ("has_run_out", c_uint8),
        ("was_read", c_uint8),  # as it is by any driver, and not by what plays samples through this port
    )


_HIGHEST = dict.fromkeys(("running", "has_stopped", "is_on_paper", "has_run_out", "was_read"), 1)
_HIGHEST |= {"dot": PASS - 1, "next_dot_at": 1 << 17, "control": 0xFF, "signals": 0xFF}


def dot_length(ula: Ula) -> int:
    return 2 * DOT if ula.printer.control & SLOW else DOT


def burn(ula: Ula) -> None:
    state = ula.printer
    if state.is_on_paper and state.control & STYLUS:
        x = state.dot - LEFT
        ula.printer_store[(state.rows - 1) * ROW_SIZE + 1 + (x >> 3)] |= 0x80 >> (x & 7)


def begin_row(ula: Ula) -> None:
    state = ula.printer
    if state.rows == MOST_ROWS:
        state.has_run_out = 1
        return
    at = state.rows * ROW_SIZE
    ula.printer_store[at] = state.has_stopped
    state.rows += 1
    state.is_on_paper = 1
    state.has_stopped = 0
    for offset in range(1, ROW_SIZE):
        ula.printer_store[at + offset] = 0


def turn(ula: Ula, t: int) -> None:
    """Move the stylus on to where it is at `t`. A dot is burnt by the power that it has as it is left."""
    state = ula.printer
    while state.running and state.next_dot_at <= t:
        burn(ula)
        state.next_dot_at += dot_length(ula)
        state.dot = state.dot + 1 if state.dot < PASS - 1 else 0
        if state.dot == EDGE:
            state.signals |= AT_EDGE
        elif state.dot == LEFT:
            begin_row(ula)
        if LEFT <= state.dot < LEFT + WIDTH:
            state.signals |= NEXT_DOT
        else:
            state.is_on_paper = 0


turn.outlined = True  # type: ignore[attr-defined]  # one copy is compiled, as `hints.outlined` has it


def read(ula: Ula, t: int, port: int) -> int:
    turn(ula, t)
    ula.printer.was_read = 1
    return IDLE | ula.printer.signals | ula.printer.control & STYLUS


def write(ula: Ula, t: int, port: int, value: int) -> None:
    turn(ula, t)
    state = ula.printer
    state.control = value
    state.signals = 0
    if value & STOP:
        state.running = state.next_dot_at = 0
        state.has_stopped = 1
    else:
        if not state.running:
            state.running = 1
            state.next_dot_at = t + dot_length(ula)
        burn(ula)  # at once, as the ROM cuts the power again before a row's last dot has been left


def end_frame(ula: Ula) -> None:
    if ula.printer.running:
        turn(ula, ula.timing.frame)
        ula.printer.next_dot_at -= ula.timing.frame


def used(ula: Ula) -> int:
    return ula.printer.rows * ROW_SIZE


def paper(ula: Ula) -> bytes:
    """All that has come out, in rows of ROW_SIZE."""
    return bytes(memoryview(ula.printer_store)[: used(ula)])


def set_paper(ula: Ula, rows: bytes) -> None:
    """Put in paper with those rows on it. Any row that the stylus is in the middle of is left unfinished."""
    state = ula.printer
    state.rows = within(len(rows) // ROW_SIZE, 0, MOST_ROWS)
    memoryview(ula.printer_store).cast("B")[: used(ula)] = rows
    state.is_on_paper, state.has_run_out, state.has_stopped = 0, 0, 1


def keep(ula: Ula) -> dict[str, Any]:
    return {name: getattr(ula.printer, name) for name in _HIGHEST} | {"paper": b64encode(paper(ula)).decode()}


def resume(ula: Ula, kept: dict[str, Any]) -> None:
    state = ula.printer
    set_paper(ula, b64decode(kept["paper"]))
    for name, highest in _HIGHEST.items():
        setattr(state, name, within(kept[name], 0, highest))
    within(state.is_on_paper, 0, state.rows and LEFT <= state.dot < LEFT + WIDTH)


def carry(old: Ula, new: Ula) -> None:
    set_paper(new, paper(old))
    new.printer.has_run_out, new.printer.was_read = old.printer.has_run_out, old.printer.was_read


DEVICE = Device(
    Printer,
    (Port(0xFF, 0xFB, read, write),),
    end_frame=end_frame,
    store=Store(MOST_ROWS * ROW_SIZE, used),
    keep=keep,
    resume=resume,
    carry=carry,
)
