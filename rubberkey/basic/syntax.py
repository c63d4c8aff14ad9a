"""Asks a ROM whether its editor would take a line, on a spare machine."""

import re
from functools import lru_cache

from rubberkey.core import traps
from rubberkey.engine import boot, key_scripts, waits
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.basic.reports import report_of
from rubberkey_media.basic.tokens import ENTER, NUMBER
from rubberkey_media.basic.variables import END
from rubberkey_media.check.syntax import Rejection, Scan
from rubberkey_ula.models import Board
from rubberkey_ula.paging import PAGE

_ERR_SP, _K_CUR, _X_PTR, _UDG, _RAMTOP = 0x5C3D, 0x5C5B, 0x5C5F, 0x5C7B, 0x5CB2
# LINE-SCAN starts by clearing the running flag and reading the line's number, and soon zeroes SUBPPC.
_LINE_SCAN = re.compile(rb"\xfd\xcb\x01\xbe[\xcd\xef].{2,16}?\xaf\x32\x47\x5c\x3d\x32\x3a\x5c", re.DOTALL)
_DI_HALT = b"\xf3\x76"
_LINE_NUMBER = b"1 "
_SPARE = 200  # bytes below RAMTOP, where most models keep the machine's stack
_TOO_LONG = Rejection(0, "No room for line")
_SLICE, _MOST_SLICES = 50_000, 40_000  # T-states, and more of them than the longest line needs


@lru_cache(maxsize=4)
def _interpreting(board: Board) -> Checkpoint | None:
    """A machine at the start of a command, with the ROM and RAM that its BASIC uses paged in."""
    engine = boot.switch_on(board)
    with waits.stopping_at_statement(engine):
        has_begun = engine.perform(key_scripts.typing(engine, "CLS\n")) and not engine.machine.report
        return engine.machine.checkpoint() if has_begun else None


def scanner(board: Board) -> Scan | None:
    """A function that checks a line. None for a ROM that does not have Sinclair's syntax checker."""
    if not _LINE_SCAN.search(board.rom) or not (start := _interpreting(board)):
        return None
    machine = Machine.at(start)
    found = _LINE_SCAN.search(machine.read(0, PAGE))
    return _Scanner(machine, found.start()).scan if found else None


class _Scanner:
    """Calls the ROM's LINE-SCAN as the editor does at ENTER, with a HALT where it would go on or recover."""

    def __init__(self, machine: Machine, entry: int) -> None:
        self._machine = machine
        halt, stack = machine.word(_UDG), machine.word(_ERR_SP)
        machine.write(halt, _DI_HALT)
        self._set(stack, halt)
        machine.core.sp, machine.core.pc = stack, entry
        self._start, self._line = machine.checkpoint(), machine.word(E_LINE)
        self._room = machine.word(_RAMTOP) - self._line - _SPARE

    def scan(self, keys: bytes) -> Rejection | None:
        machine, line = self._machine, _LINE_NUMBER + keys + bytes([ENTER, END])
        if len(line) > self._room:
            return _TOO_LONG
        machine.restore(self._start)
        machine.write(self._line, line)
        self._set(_K_CUR, self._line)
        self._set(key_scripts.WORKSP, *[self._line + len(line)] * 3)  # and STKBOT and STKEND
        for _ in range(_MOST_SLICES):
            machine.run_until(machine.clock + _SLICE)
            if machine.core.halted:
                break
        else:
            return _TOO_LONG
        error = machine.core.peek(traps.ERR_NR)
        if error == key_scripts.NO_ERROR:
            return None
        # The ROM has put a hidden number after each number that it has passed.
        passed = machine.read(self._line, machine.word(_X_PTR) - self._line)
        index = at = 0
        while at < len(passed) and index < len(line):
            is_hidden = passed[at] == NUMBER != line[index]
            at, index = (at + 6, index) if is_hidden else (at + 1, index + 1)
        report = report_of(error + 1, 0, 0, "128k" if machine.model.has_menu else "48k")
        return Rejection(max(0, min(index - len(_LINE_NUMBER), len(keys))), report.message)

    def _set(self, address: int, *words: int) -> None:
        self._machine.write(address, b"".join(word.to_bytes(2, "little") for word in words))
