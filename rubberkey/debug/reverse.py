"""Reverse debugging: stepping back and searching the past. Both replay it on a copy of the machine."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rubberkey.core.probe import INSTRUCTION, Access
from rubberkey.debug import basic_lines, breakpoints
from rubberkey.debug.breakpoints import BY_TAPE, Trigger, hit_of
from rubberkey.debug.debugger import Debugger
from rubberkey.debug.listings import running_line
from rubberkey.debug.routines import instruction_at
from rubberkey.debug.stepping import keep_to_this_level, other_lines
from rubberkey.debug.tracing import Trace
from rubberkey.engine import banks
from rubberkey.engine.history import Mark
from rubberkey.engine.stop import Breakpoint, Hit, Stop
from rubberkey.errors import UsageError
from rubberkey.machine.machine import Location

_SHORTEST_STEP, _STEP_GUESS = 4, 32  # T-states


@dataclass(frozen=True)
class Write:
    """The last write to a byte: what made it, and when."""

    by: str  # "instruction", "interrupt", "tape" or "poke"
    pc: int  # where the CPU was
    instruction: str | None  # the instruction's text, if one did it
    old: int  # the byte before
    value: int  # the byte that was written
    tstates: int  # `zx.tstates` just before the write
    frame: int  # `zx.frames` then
    frame_tstate: int  # `zx.frame_tstate` then
    line: int | None  # the line of BASIC, if a program was running
    bank: int | None = None  # the bank that `pc` was in, on a machine that pages


class Reverser:
    """A copy of the machine, that can be put at any moment of its history."""

    def __init__(self, debugger: Debugger) -> None:
        self._real, engine = debugger, debugger.engine
        if not engine.history.budget:
            raise UsageError("there is no history: call keep_history() first")
        self._segment, self._now = engine.history.segment, engine.machine.clock
        engine.history.keep_up(engine.machine)  # the last search may have left marks
        self._debugger = debugger.replica()
        self._copy, self._machine = self._debugger.engine, self._debugger.machine

    def step_back(self, count: int) -> Stop:
        return self._arrive("step" if self._undo(count) else "start")

    def line_back(self) -> Stop:
        """Go back to the start of the line that ran before this one, over any call."""
        if (goals := other_lines(self._copy)) is None:
            if not basic_lines.is_running(self._real):
                return self.step_back(1)
            point = breakpoints.at_any_line(basic_lines.other_line(self._machine, 0, entering=False))
            stop = self.run_back_to(point)
            return Stop("step", stop.pc) if stop else self._to_start()
        debugger, probe = self._debugger, self._debugger.probe
        self._copy.go_to_mark(self._segment.mark_before(self._now))
        with debugger.aiming():  # so that depths are counted as the search will count them
            self._copy.run_until(self._now)
        probe.passing, probe.goal_before, probe.goal_passed = 1, self._now, 0
        with debugger.aiming(goals=goals):
            keep_to_this_level(debugger, over=True)
            for start, end in self._stretches():
                self._copy.go_to_mark(start)
                self._copy.run_until(end)
                if probe.goal_passed:
                    break
        probe.passing = 0
        if not probe.goal_passed:
            return self._to_start()
        self._copy.seek(probe.goal_passed)
        return self._arrive("step")

    def latest_steps(self, count: int) -> Trace:
        self._undo(count)
        with Trace(self._debugger, count) as trace:
            self._copy.run_until(self._now)
        return trace

    def _undo(self, count: int) -> bool:
        """Count the steps from far enough back, and then take fewer. False if there are not so many."""
        if count * _SHORTEST_STEP > self._now - self._segment.start:
            self._copy.seek(self._segment.start)
            return False
        probe, reach = self._debugger.probe, _STEP_GUESS * (count + 2)
        while True:
            start = max(self._now - reach, self._segment.start)
            self._copy.seek(start)
            origin, steps = Mark.of(self._machine, self._copy.history.position), probe.steps
            with self._debugger.aiming(steps=1 << 60):
                self._copy.run_until(self._now)
            spare = probe.steps - steps - count
            if spare > 0 or start == self._segment.start:  # the first may be only part of a wait
                break
            reach *= 8
        self._copy.go_to_mark(origin)
        if spare > 0:
            with self._debugger.aiming(steps=spare):
                self._copy.run_until(self._now)
        return spare >= 0

    def run_back(self) -> Stop:
        return self._run_back(self._real.points) or self._to_start()

    def run_back_to(self, trigger: Trigger) -> Stop | None:
        """Go back to where a trigger last fired, past any breakpoints. If it never did, stay here."""
        return self._run_back({Breakpoint(trigger.title, lambda _: None): trigger})

    def _run_back(self, breakpoints: Mapping[Breakpoint, Trigger]) -> Stop | None:
        for start, end in self._stretches() if breakpoints else ():
            if found := self._last_hit(start, end, breakpoints):
                hit, access = hit_of(*found), found[1]
                self._copy.seek(access.clock)
                return self._arrive("breakpoint" if hit.value is None else "watchpoint", hit)
        return None

    def _to_start(self) -> Stop:
        self._copy.seek(self._segment.start)
        return self._arrive("start")

    def last_write(self, location: Location) -> Write | None:
        machine, place = self._machine, self._machine.place(location)
        watchpoint = {Breakpoint("", lambda _: None): breakpoints.on_place(place, self._copy)}
        pokes: list[tuple[int, Write]] = []  # the latest, and its clock

        def note_poke(start: int, old: bytes, data: bytes) -> None:
            if 0 <= place - start < len(data):
                pokes[:] = [
                    (machine.clock, self._write("poke", None, old[place - start], data[place - start]))
                ]

        for start, end in () if location.in_rom else self._stretches():
            machine.on_write = note_poke
            found = self._last_hit(start, end, watchpoint)
            machine.on_write = None
            if pokes and not (found and found[1].clock >= pokes[0][0]):
                return pokes[0][1]
            if found:
                return self._explain(found[1])
        return None

    def _explain(self, access: Access) -> Write:
        self._copy.seek(access.clock)
        if access.pc == BY_TAPE:
            return self._write("tape", None, access.old, access.value)
        text = instruction_at(self._copy, access.pc).text
        as_instruction = self._write("instruction", text, access.old, access.value)
        as_interrupt = self._write("interrupt", None, access.old, access.value)
        with self._debugger.aiming(steps=1):
            self._copy.run_until(self._now)
        return as_instruction if self._debugger.probe.step_kind == INSTRUCTION else as_interrupt

    def _write(self, by: str, instruction: str | None, old: int, value: int) -> Write:
        machine = self._machine
        when = machine.clock - machine.first_tstate, machine.ula.frame - machine.first_frame, machine.core.t
        line = None if machine.report else running_line(machine)
        pc = machine.core.pc
        return Write(by, pc, instruction, old, value, *when, line, banks.here(machine, pc).bank)

    def _stretches(self) -> Iterator[tuple[Mark, int]]:
        """From each mark to the next, the latest first."""
        end = self._now
        for mark in reversed([mark for mark in self._segment.marks if mark.clock <= end]):
            yield mark, end
            end = mark.clock

    def _last_hit(
        self, start: Mark, end: int, breakpoints: Mapping[Breakpoint, Trigger]
    ) -> tuple[Breakpoint, Access] | None:
        debugger = self._debugger
        self._copy.go_to_mark(start)
        debugger.set_points(breakpoints)
        debugger.probe.passed, debugger.latest = 0, None
        # Only a function needs the machine to stand still at each hit.
        debugger.probe.passing = not any(trigger.function for trigger in breakpoints.values())
        while self._copy.run_until(end):
            pass
        debugger.set_points({})
        return debugger.latest

    def _arrive(self, reason: str, hit: Hit | None = None) -> Stop:
        """Put the real machine where the copy is."""
        real = self._real
        real.engine.catch_up_with(self._copy)
        real.pass_here()
        real.find_line()
        real.probe.line_counted = 0
        return Stop(reason, self._machine.core.pc, hit)
