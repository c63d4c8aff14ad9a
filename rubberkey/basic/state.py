"""`zx.basic`: what BASIC holds and what it is doing."""

from collections.abc import Mapping
from typing import Any

from rubberkey.core.traps import PPC
from rubberkey.engine.status import last_report
from rubberkey.errors import Error
from rubberkey.machine.machine import Machine
from rubberkey.machine.thread_guard import guard_class
from rubberkey_media.basic.memory import PROG, program_in_ram
from rubberkey_media.basic.program import LINE_LIMIT, Program
from rubberkey_media.basic.reports import Report
from rubberkey_media.errors import MediaError
from rubberkey_ula.paging import BASIC_BANKS

_STEP = 100
_LONGEST_CHANGE = 3_000_000  # T-states: moving all of memory twice


@guard_class("_machine")
class Basic:
    """The BASIC program, its variables and its last report. Looking changes nothing in the machine."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    @property
    def listing(self) -> str:
        """The program as text that loads back to the same bytes."""
        from rubberkey_media.listing.lister import program_lines

        return program_lines(self._program().lines)

    @property
    def variables(self) -> Mapping[str, Any]:
        """A copy of the variables: numbers, strings, nested lists for arrays, and loops."""
        from rubberkey_media.basic.values import Variables

        return Variables(self._program().variables)

    @property
    def line(self) -> int | None:
        """The line that is running or ran last. None for a direct command, and before anything has run."""
        number = self._machine.word(PPC)
        if number == 0 and self._machine.word(self._machine.word(PROG)) != 0:  # unless there is a line 0
            return None
        return number if number < LINE_LIMIT else None

    @property
    def report(self) -> Report | None:
        """How BASIC last stopped. None while a program runs, and before the first report."""
        return last_report(self._machine)

    def _program(self) -> Program:
        ram = b"".join(map(_between_changes(self._machine).bank, BASIC_BANKS))
        try:
            return program_in_ram(ram)
        except MediaError as error:
            raise Error(str(error)) from None


def _between_changes(machine: Machine) -> Machine:
    """The machine, or a copy that has run on to the end of the change that it was making."""
    if not _is_mid_change(machine):
        return machine
    twin = machine.fork()
    for _ in range(_LONGEST_CHANGE // _STEP):
        twin.run_until(twin.clock + _STEP)
        if not _is_mid_change(twin):
            return twin
    return machine


def _is_mid_change(machine: Machine) -> bool:
    return machine.in_48_basic and any(
        start <= machine.core.pc < end for start, end in machine.landmarks.mid_change
    )
