"""Step into, over and out, by instructions and by lines."""

from typing import Any

from rubberkey.core.probe import INSTRUCTION
from rubberkey.debug import basic_lines, breakpoints
from rubberkey.debug.debugger import Debugger
from rubberkey.debug.routines import instruction_at
from rubberkey.engine import banks
from rubberkey.engine.engine import MET, TIMEOUT, Engine
from rubberkey.engine.stop import Stop
from rubberkey.errors import Timeout
from rubberkey.symbols.table import Address

_REPEATS = ("LDIR", "LDDR", "CPIR", "CPDR", "INIR", "INDR", "OTIR", "OTDR")


def other_lines(engine: Engine) -> list[Address] | None:
    """Where every line but the current one starts. None if PC is in no line."""
    core = engine.machine.core
    if (here := banks.visible(engine).line_at(core.pc - core.halted & 0xFFFF)) is None:
        return None
    return every_line(engine, but=here[:2])


def every_line(engine: Engine, but: tuple[str, int] | None = None) -> list[Address]:
    return [
        Address.of(line.address, line.bank) for line in engine.symbols.lines.every_start if line[:2] != but
    ]


def keep_to_this_level(debugger: Debugger, over: bool) -> None:
    """Pass over goals that are met in a further interrupt or, if `over`, in a further call."""
    stack = debugger.calls
    debugger.probe.goal_interrupts = stack.active[stack.depth].interrupts
    if over:
        debugger.probe.goal_depth = stack.depth


class Stepper:
    def __init__(self, debugger: Debugger, timeout: int) -> None:
        self._debugger, self._timeout, machine = debugger, timeout, debugger.machine
        self._engine, self._core = debugger.engine, machine.core
        self._deadline = machine.clock + timeout * machine.frame_length

    def into(self, count: int) -> Stop:
        return self._land(self._steps(count) if count else Stop("step", self._core.pc))

    def out(self) -> Stop:
        self._debugger.pass_here()
        return self._land(self._run(returning=True))

    def over(self) -> Stop:
        return self._land(self._over())

    def line(self, over: bool) -> Stop:
        """Step to another line of assembly, C or BASIC. In code that has no source, step an instruction."""
        debugger = self._debugger
        if (goals := other_lines(self._engine)) is None:
            if basic_lines.is_running(debugger):
                return self._basic_line(0 if over else None)
            return self.over() if over else self.into(1)
        debugger.pass_here()
        with debugger.aiming(goals=goals, returning=True):
            keep_to_this_level(debugger, over)
            return self._land(self._finish())

    def out_of_source(self) -> Stop:
        """Step out of a GO SUB if BASIC is running, and otherwise out of the routine."""
        return self._basic_line(1) if basic_lines.is_running(self._debugger) else self.out()

    def _basic_line(self, returns: int | None) -> Stop:
        """The next line after so many more RETURNs than GO SUBs, or else the program's end."""
        engine = self._engine
        self._debugger.pass_here()
        trigger = breakpoints.at_any_line(basic_lines.other_line(engine.machine, returns))
        with self._debugger.add(trigger) as point:
            stop = engine.wait(lambda: not engine.machine.report, self._timeout)
        if stop.reason == TIMEOUT:
            raise self._timed_out()
        arrived = stop.reason == MET or (stop.hit and stop.hit.breakpoint is point)
        return self._land(Stop("step", stop.pc) if arrived else stop)

    def _over(self) -> Stop:
        core = self._core
        if core.halted:
            return self._run(goals=[core.pc])
        while True:
            instruction, sp = instruction_at(self._engine, core.pc), core.sp
            stop = self._steps(1)
            if stop.hit or self._debugger.probe.step_kind == INSTRUCTION:
                break
            stop = self._run(returning=True)  # an interrupt came first
            if stop.hit or core.pc != instruction.address:
                return stop
        after = instruction.address + len(instruction.code) & 0xFFFF
        if stop.hit:
            return stop
        if core.halted or (instruction.text in _REPEATS and core.pc != after):
            return self._run(goals=[after])
        if instruction.text.startswith(("CALL", "RST")) and core.sp != sp and core.pc != after:
            return self._run(returning=True)
        return stop

    def _steps(self, count: int) -> Stop:
        self._debugger.pass_here()
        return self._run(steps=count)

    def _run(self, **aim: Any) -> Stop:
        with self._debugger.aiming(**aim):
            return self._finish()

    def _finish(self) -> Stop:
        if (stop := self._engine.run_until(self._deadline)) is None:
            raise self._timed_out()
        return stop

    def _timed_out(self) -> Timeout:
        at = banks.visible(self._engine).describe(self._core.pc)
        return Timeout(f"the step did not end in {self._timeout} frames: PC is {at}")

    def _land(self, stop: Stop) -> Stop:
        if not stop.hit:
            self._debugger.pass_here()
        self._engine.reports_seen = self._core.reports
        return stop
