"""`zx.basic`: what BASIC holds and what it is doing."""

from collections.abc import Mapping
from typing import Any, Protocol

from media.basic.memory import RAM_START, program_in_ram, word_at
from media.basic.program import LINE_LIMIT, Program
from media.basic.reports import Report, report_of
from media.errors import MediaError
from rubberkey.errors import Error

_PPC = 0x5C45


class _Machine(Protocol):
    @property
    def model(self) -> str: ...

    @property
    def report(self) -> tuple[int, int, int] | None: ...

    def read(self, address: int, length: int) -> bytes: ...


class Basic:
    """Looking changes nothing in the machine."""

    def __init__(self, machine: _Machine) -> None:
        self._machine = machine

    @property
    def listing(self) -> str:
        """The program as text that loads back to the same bytes."""
        from media.basic.lister import program_lines

        return program_lines(self._program().lines)

    @property
    def variables(self) -> Mapping[str, Any]:
        """A copy of the variables: numbers, strings, nested lists for arrays, and loops."""
        from media.basic.values import Variables

        return Variables(self._program().variables)

    @property
    def line(self) -> int | None:
        """The line that is running or ran last. None for a direct command, and before anything has run."""
        ram = self._ram()
        number = word_at(ram, _PPC)
        if number == 0 and not self._program().lines.startswith(b"\0\0"):
            return None
        return number if number < LINE_LIMIT else None

    @property
    def report(self) -> Report | None:
        """How BASIC last stopped. None while a program runs, and before the first report."""
        stopped = self._machine.report
        return None if stopped is None else report_of(*stopped, self._machine.model)

    def _ram(self) -> bytes:
        return self._machine.read(RAM_START, 0x10000 - RAM_START)

    def _program(self) -> Program:
        try:
            return program_in_ram(self._ram())
        except MediaError as error:
            raise Error(str(error)) from None
