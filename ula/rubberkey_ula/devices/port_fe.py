"""The ULA's own port: keyboard and tape in; border, MIC and speaker out."""

from ctypes import Structure, c_uint8
from typing import Any

from rubberkey_ula import deck, generators
from rubberkey_ula.devices import Device, Port
from rubberkey_ula.keyboard import keys_down
from rubberkey_ula.logs import BORDER_TARGET, log_change, log_sound
from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula

BORDER_BITS, MIC, SPEAKER, EAR = 0x07, 0x08, 0x10, 0x40


class PortFe(Structure):
    _fields_ = (
        ("latch", c_uint8),
        ("ear_echo_bits", c_uint8),  # which bits of the latch raise EAR with no tape signal
        ("tape_level", c_uint8),
    )


def beeper_bits(ula: Ula) -> int:
    return ula.port_fe.latch >> 3 & 3 | ula.port_fe.tape_level << 2


def read(ula: Ula, t: int, port: int) -> int:
    state, tape = ula.port_fe, ula.deck
    deck.advance(tape, t)
    if tape.playing:
        high = tape.pulses[tape.index] >> deck.LEVEL_SHIFT
        if high != state.tape_level:
            state.tape_level = high
            log_sound(ula, t, generators.BEEPER, beeper_bits(ula))
    else:
        high = state.latch & state.ear_echo_bits
    return (0xFF if high else 0xFF & ~EAR) & ~keys_down(ula.keys, port)


def write(ula: Ula, t: int, port: int, value: int) -> None:
    changed = ula.port_fe.latch ^ value
    ula.port_fe.latch = value
    if changed & BORDER_BITS:
        log_change(ula, t, BORDER_TARGET, ula.border)
        ula.border = value & BORDER_BITS
    if changed & (MIC | SPEAKER):
        log_sound(ula, t, generators.BEEPER, beeper_bits(ula))


def power_on(ula: Ula, board: Board) -> None:
    is_issue_2 = board.setting("issue") == 2
    if "gate_array" not in board.model.devices:  # Amstrad gave the tape an input of its own
        ula.port_fe.ear_echo_bits = SPEAKER | MIC * is_issue_2


def load(ula: Ula, snapshot: Any) -> None:
    ula.port_fe.latch, ula.border = snapshot.port_fe, snapshot.port_fe & BORDER_BITS
    for sources in ula.sound_starts:
        sources.registers[generators.BEEPER] = beeper_bits(ula)


DEVICE = Device(
    PortFe, (Port(1, 0, read, write),), power_on, lambda ula: {"port_fe": ula.port_fe.latch}, load
)
