"""What the monitor's commands share, and the table of them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.arguments import UNBOUNDED, whole_number
from rubberkey.debug.profiling import Profile
from rubberkey.engine import expressions
from rubberkey.engine.stop import Breakpoint, Stop
from rubberkey.errors import Error
from rubberkey.frontends import wording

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


def command(names: str, usage: str = "", *, whole_line: bool = False) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        COMMANDS.update(dict.fromkeys(names.split(), Command(names.split(), usage, function, whole_line)))
        return function

    return register


class Monitor:
    def __init__(self, zx: Spectrum, timeout: int) -> None:
        self.zx, self.engine, self.timeout = zx, engine_of(zx), timeout
        self.numbers: dict[Breakpoint, int] = {}  # of every point that has been set, so none is used twice
        self.coverage = zx.coverage()
        self.profile: Profile | None = None
        self.profiling = ExitStack()
        self.finished = False

    def value(self, text: str) -> int:
        return expressions.value_now(text, self.zx.labels, self.engine.machine.core)

    def number(self, what: str, text: str, highest: int = UNBOUNDED, lowest: int = 0) -> int:
        return whole_number(what, self.value(text), highest, lowest)

    def address(self, text: str) -> int:
        return self.number("the address", text, 0xFFFF)

    def add(self, point: Breakpoint) -> None:
        self.numbers[point] = len(self.numbers) + 1
        print(f"{self.numbers[point]}: {point}")

    def report(self, stop: Stop | None) -> None:
        if stop and stop.hit:
            print(f"Stopped by {self.numbers[stop.hit.breakpoint]}: {stop.hit.breakpoint}")
            if stop.hit.value is not None:
                print(wording.hit(stop.hit, self.engine.symbols))
            elif stop.hit.kind == "line":
                print(self.lines().get(stop.hit.address, ""))
        elif stop and stop.reason == "start":
            print("This is the start of the history.")
        self.show_place()

    def show_place(self) -> None:
        zx = self.zx
        notes = [self.engine.symbols.near(zx.registers.pc), f"frame {zx.frames}, T-state {zx.frame_tstate}"]
        if self.engine.machine.core.halted:
            notes.append("halted")
        if zx.basic.report:
            notes.append(f"BASIC reported {zx.basic.report}")
        elif zx.basic.line is not None and zx.registers.pc < 0x4000:
            notes.append(f"line {zx.basic.line}")
        if (history := self.engine.timeline) and history.end > self.engine.machine.clock:
            notes.append(f"{history.end - self.engine.machine.clock:,} T-states ago")
        print(f"{zx.disassemble()[0]!s:<40} ; {'; '.join(filter(None, notes))}")

    def lines(self) -> dict[int, str]:
        """The BASIC program, if there is one."""
        try:
            return {
                int(row.split()[0]): row for row in self.zx.basic.listing.splitlines() if row[:1].isdigit()
            }
        except Error:
            return {}
