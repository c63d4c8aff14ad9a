"""A session of the monitor, and the table of its commands."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

from rubberkey.api.handle import engine_of
from rubberkey.api.search import Search
from rubberkey.api.spectrum import Spectrum
from rubberkey.api.z80 import Z80
from rubberkey.arguments import UNBOUNDED, whole_number
from rubberkey.debug import basic_lines
from rubberkey.debug.debugger import debugger_of
from rubberkey.debug.listings import lines_in
from rubberkey.debug.profiling import Profile
from rubberkey.debug.reverse import Reverser
from rubberkey.engine import banks
from rubberkey.engine.stop import Breakpoint, Stop
from rubberkey.errors import UsageError
from rubberkey.frontends import debug_text
from rubberkey.symbols import expressions
from rubberkey.symbols.table import Address, Symbols

Function = TypeVar("Function", bound=Callable[..., None])


class Command(NamedTuple):
    names: list[str]  # in full, then short
    usage: str
    function: Callable[..., None]  # of the monitor and the words; a keyword `condition` takes `if ...`
    whole_line: bool  # the rest of the line is one argument

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""


COMMANDS: dict[str, Command] = {}
# The modules that add them, with their headings in the help.
TOPICS = {
    "execution": "Running, forwards and backwards",
    "source": "In the source",
    "breakpoints": "Breakpoints and watchpoints",
    "show": "Looking",
    "search": "Finding a number",
    "edit": "Changing things",
    "measure": "Measuring",
    "help": "The monitor itself",
}


def command(names: str, usage: str = "", *, whole_line: bool = False) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        COMMANDS.update(dict.fromkeys(names.split(), Command(names.split(), usage, function, whole_line)))
        return function

    return register


class Monitor:
    """One debugging session: the machine, its numbered breakpoints, and how a stop is shown."""

    def __init__(self, cpu: Spectrum | Z80, timeout: int) -> None:
        self.cpu, self.engine, self.timeout = cpu, engine_of(cpu), timeout
        self.numbers: dict[Breakpoint, int] = {}  # of every point that has been set, so none is used twice
        self.coverage = cpu.coverage()
        self.profile: Profile | None = None
        self.search: Search | None = None
        self.profiling = ExitStack()
        self.finished = False
        self.debugger = debugger_of(self.engine)
        self.debugger.users += 1  # so that every call is seen

    @property
    def zx(self) -> Spectrum:
        """The machine, for a command that a bare Z80 does not have."""
        if isinstance(self.cpu, Z80):
            raise UsageError("that command needs a Spectrum, and this is a bare Z80")
        return self.cpu

    @property
    def symbols(self) -> Symbols:
        """The labels and source lines of the banks that are paged in."""
        return banks.visible(self.engine)

    def symbols_at(self, address: int) -> Symbols:
        return banks.visible(self.engine, address)

    def need_history(self) -> None:
        if not self.engine.history.budget:
            raise UsageError("there is no history, since --history is 0")

    def past(self) -> Reverser:
        """The history, to go back in or to search."""
        self.need_history()
        return Reverser(self.debugger)

    def value(self, text: str) -> int:
        return expressions.value_now(text, self.engine.symbols.values, self.engine.machine.core)

    def number(self, what: str, text: str, highest: int = UNBOUNDED, lowest: int = 0) -> int:
        return whole_number(what, self.value(text), highest, lowest)

    def address(self, text: str) -> Address:
        return self.engine.symbols.address(text, evaluate=self.value)

    def add(self, point: Breakpoint) -> None:
        self.numbers[point] = len(self.numbers) + 1
        print(f"{self.numbers[point]}: {point}")

    def report(self, stop: Stop | None, with_line: bool = False) -> None:
        if stop and stop.hit:
            number = self.numbers.get(stop.hit.breakpoint)
            print(f"Stopped by {f'{number}: ' if number else ''}{stop.hit.breakpoint}")
            if stop.hit.kind not in ("execute", "line"):
                print(debug_text.hit(stop.hit, self.symbols))
            elif stop.hit.kind == "line":
                print(self.lines().get(stop.hit.address, ""))
        elif stop and stop.reason == "start":
            print("This is the start of the history.")
        elif with_line and basic_lines.is_running(self.debugger):
            print(self.lines().get(self.zx.basic.line or 0, ""))
        self.show_place()

    def show_place(self) -> None:
        zx = self.cpu
        if line := self.symbols.line_at(zx.registers.pc):
            text = "".join(debug_text.source_rows(line.file)[line.number - 1 : line.number]).strip()
            print(f"{debug_text.short_path(line.file)}:{line.number}  {text}".rstrip())
        when = (
            f"T-state {zx.tstates}"
            if isinstance(zx, Z80)
            else f"frame {zx.frames}, T-state {zx.frame_tstate}"
        )
        notes = [self.symbols.near(zx.registers.pc), when]
        if self.engine.machine.core.halted:
            notes.append("halted")
        if isinstance(zx, Spectrum):
            if zx.basic.report:
                notes.append(f"BASIC reported {zx.basic.report}")
            elif zx.basic.line is not None and zx.registers.pc < 0x4000:
                notes.append(f"line {zx.basic.line}")
        if (history := self.engine.history.segment).marks and history.end > self.engine.machine.clock:
            notes.append(f"{history.end - self.engine.machine.clock:,} T-states ago")
        print(f"{zx.disassemble()[0]!s:<40} ; {'; '.join(filter(None, notes))}")

    def lines(self) -> dict[int, str]:
        """The text of each line of the BASIC program, if there is one."""
        return lines_in(self.engine.machine)
