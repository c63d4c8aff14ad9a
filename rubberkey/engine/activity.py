"""Tells what a program whose screen is still is doing: waiting, going round a loop, or computing."""

import zlib

from rubberkey.core.traps import PPC
from rubberkey.engine import status
from rubberkey.engine.key_scripts import SCAN_READS
from rubberkey.machine.machine import Machine
from rubberkey_media.basic.memory import E_LINE, PROG

IDLE, BUSY, UNSURE = "idle", "busy", "unsure"  # only running on can settle the last
_ERR_SP, _DATADD, _STKEND, _SEED = 0x5C3D, 0x5C57, 0x5C65, 0x5C76
_STACK_ROOM = 512  # bytes that the ROM's two stacks may litter
_FRAMES_AS_TYPED = (b"23672", b"23673")
_FIRST_NOTED = 20  # frames of stillness before it is worth noting anything
_MOST_STATES = 10_000


class Activity:
    """Judges a program IDLE, BUSY or UNSURE. Give it every frame in which the screen has not changed."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._states: dict[int, int] = {}  # each that BASIC has been in, and its count of statements then
        self.forget()

    def forget(self) -> None:
        self._frames, self._loops = 0, False
        self._states.clear()

    def note_frame(self) -> None:
        machine, core = self._machine, self._machine.core
        self._frames += 1
        if self._frames == _FIRST_NOTED or len(self._states) > _MOST_STATES:
            self._frames, self._reads, self._statements = _FIRST_NOTED, core.row_reads, core.statements
            self._states.clear()
        if self._frames >= _FIRST_NOTED and not self._loops and self._runs_basic:
            self._loops = (
                self._states.setdefault(_state_of_basic(machine), core.statements) != core.statements
            )

    @property
    def verdict(self) -> str:
        machine, core = self._machine, self._machine.core
        is_paused = core.pc in machine.landmarks.pause and status.is_in_rom(machine)
        if machine.awaits_key or status.is_dead(machine) or (is_paused and core.bc in (0, 0xFFFF)):
            return IDLE
        if self._frames <= _FIRST_NOTED:
            return UNSURE
        scans = SCAN_READS * (self._frames - _FIRST_NOTED + 1) if core.iff1 and core.im != 2 else 0
        reads_keys = core.row_reads - self._reads > scans
        if not self._runs_basic:
            return IDLE if reads_keys and not status.is_in_rom(machine) else UNSURE
        if self._loops:
            reads_clock = any(map(_program_and_variables(machine).__contains__, _FRAMES_AS_TYPED))
            return UNSURE if reads_clock else IDLE
        return UNSURE if reads_keys or is_paused else BUSY

    @property
    def _runs_basic(self) -> bool:
        """Whether statements go by. One long one, such as PLAY, looks like machine code calling the ROM."""
        return self._machine.core.statements != self._statements


def _program_and_variables(machine: Machine) -> bytes:
    return machine.read(machine.word(PROG), machine.word(E_LINE) - machine.word(PROG))


def _state_of_basic(machine: Machine) -> int:
    """A checksum of all that decides what BASIC does next: its place, variables, GO SUBs and POKEs."""
    free, stack = machine.word(_STKEND) + _STACK_ROOM, machine.word(_ERR_SP)
    spans = (PPC, 3), (_DATADD, 2), (_SEED, 2), (free, stack - _STACK_ROOM - free), (stack, 0x10000 - stack)
    return zlib.crc32(b"".join((_program_and_variables(machine), *(machine.read(*span) for span in spans))))
