"""Drives a machine on the instrumented core, for as long as any debugging feature needs that."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

import numpy as np

from rubberkey.compiler.native import native
from rubberkey.debug.coverage import LineCounts, Tally
from rubberkey.debug.points import BY_TAPE, Trigger, hit_of
from rubberkey.engine.basic import Basic
from rubberkey.engine.driver import Driver
from rubberkey.engine.engine import Engine
from rubberkey.engine.stop import Breakpoint, Hit, Stop
from rubberkey.machine import storage
from rubberkey.machine.compiled import traps
from rubberkey.machine.compiled.probe import (
    EXECUTE,
    GOAL,
    LINE,
    NO_LINE,
    NOWHERE,
    STOPPED,
    WRITE,
    Access,
    Point,
    Probe,
)
from rubberkey.machine.compiled.probed import PROBED
from rubberkey.machine.turns import in_turn
from rubberkey_ula.paging import PAGE


def debugger_of(engine: Engine) -> Debugger:
    if not isinstance(engine.driver, Debugger):
        engine.driver = Debugger(engine)
    return engine.driver


class Debugger(Driver):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.machine)
        self.engine = engine
        self.probe = probe = storage.allocate(Probe)
        probe.goal, probe.line = NOWHERE, NO_LINE
        self.points: Mapping[Breakpoint, Trigger] = {}
        self.users = 0  # of the counters
        self.counts_hits = True
        self.latest: tuple[Breakpoint, Access] | None = None  # to have fired
        self.coverages: tuple[LineCounts, ...] = ()
        self._tally: Tally | None = None
        self._pointer = ctypes.pointer(probe)
        engine.load_hooks.append(self._after_load)

    # Points

    def add(self, trigger: Trigger) -> Breakpoint:
        point = Breakpoint(trigger.title, self._remove)
        self.set_points({**self.points, point: trigger})
        return point

    def _remove(self, point: Breakpoint) -> None:
        self.set_points({other: trigger for other, trigger in self.points.items() if other is not point})

    @contextmanager
    def without_points(self) -> Iterator[None]:
        self.probe.point_count = 0
        try:
            yield
        finally:
            self.probe.point_count = len(self.points)

    @in_turn("machine")
    def set_points(self, points: Mapping[Breakpoint, Trigger]) -> None:
        probe, self.points = self.probe, points
        self._array = (Point * len(points))(*(trigger.point for trigger in points.values()))
        probe.points, probe.point_count = self._array, len(points)
        marks = np.frombuffer(probe.marks, np.uint8)
        marks &= GOAL
        for point in self._array:
            if point.kinds == LINE:
                marks[[traps.STATEMENT_AT, self.machine.landmarks.statement_at]] |= EXECUTE
            elif point.mask == -1:
                marks[point.first : point.last + 1] |= point.kinds
            else:
                marks[np.arange(0x10000) & point.mask == point.first] |= point.kinds

    @contextmanager
    def aiming(self, *, steps: int = 0, goal: int = NOWHERE, returning: int = 0) -> Iterator[None]:
        """Runs also end after so many steps, on coming to an address, or when this routine returns."""
        probe, stepping = self.probe, self.probe.stepping
        probe.stepping |= bool(steps or returning)
        probe.last_step, probe.goal, probe.returning = probe.steps + steps, goal, returning
        probe.floor, probe.nested_at = self.machine.core.sp, NOWHERE
        if goal != NOWHERE:
            probe.marks[goal] |= GOAL
        try:
            yield
        finally:
            probe.marks[goal] &= ~GOAL
            probe.stepping, probe.last_step, probe.goal, probe.returning = stepping, 0, NOWHERE, 0

    @property
    def has_passed(self) -> bool:
        """Whether a breakpoint at PC will let the machine go on."""
        return self.probe.passed == self.machine.core.fetches << 16 | self.machine.core.pc

    def pass_here(self) -> None:
        self.probe.passed = self.machine.core.fetches << 16 | self.machine.core.pc

    def find_line(self) -> None:
        """Take up BASIC's line, after a time in which the probe did not follow it."""
        line = Basic(self.machine).line
        self.probe.line = NO_LINE if line is None or self.machine.report or self.machine.awaits_key else line

    @property
    def is_needed(self) -> bool:
        """If not, the ordinary core runs."""
        probe = self.probe
        return bool(self.points or self.users or probe.stepping or probe.covering or probe.goal >= 0)

    def run(self, clock: int) -> Stop | None:
        machine, probe = self.machine, self.probe
        if not self.is_needed:
            return super().run(clock)
        while True:
            outside, machine.on_write = machine.on_write, self.note_write if self.points else None
            try:
                machine.core.probe, probe.arrived = self._pointer, 0
                reason = machine.run_until(clock, enter=native(PROBED[type(machine.core)]).run)
            finally:
                machine.core.probe, machine.on_write = None, outside
            hit = self.collect() if probe.fired else None
            if hit and not probe.passing:
                return Stop("watchpoint" if hit.value is not None else "breakpoint", machine.core.pc, hit)
            if probe.arrived:
                return Stop("step", machine.core.pc)
            if reason != STOPPED:
                return None

    def nmi(self, stoppable: bool) -> Stop | None:
        if not self.is_needed:
            return super().nmi(stoppable)
        due, self.probe.nmi_due = self.machine.due, 1
        with nullcontext() if stoppable else self.without_points():
            stop = self.run(self.machine.clock)
        self.machine.due = due
        return stop

    def collect(self) -> Hit | None:
        """The latest of the points that have fired and whose functions agree; of equals, the first set."""
        self.probe.fired, fired = 0, []
        for point, compiled in zip(self.points, self._array, strict=True):
            if compiled.fired:
                compiled.fired = 0
                fired.append((point, Access.from_buffer_copy(compiled.access)))
        agreed = [each for each in fired if not (ask := self.points[each[0]].function) or ask(self.engine)]
        if not agreed:
            return None
        for point, _ in agreed:
            point.hits += self.counts_hits
        self.latest = max(agreed, key=lambda each: each[1].clock)
        return hit_of(*self.latest)

    def note_write(self, place: int, old: bytes, data: bytes) -> None:
        """Show the watchpoints what a tape trap has loaded."""
        machine = self.machine
        core = PROBED[type(machine.core)].from_buffer(machine.core)  # whose methods also run as plain Python
        marks = np.frombuffer(self.probe.marks, np.uint8)
        for start in range(place % PAGE, 0x10000, PAGE):
            if core.locate(start) == place:
                for offset in np.flatnonzero(marks[start : start + len(data)] & WRITE).tolist():
                    core.check(
                        Access(WRITE, start + offset, data[offset], old[offset], BY_TAPE, machine.clock)
                    )

    # Coverage

    def cover(self, coverage: LineCounts) -> None:
        if coverage not in self.coverages:
            self.coverages += (coverage,)
            self._count_listing()

    def _after_load(self) -> None:
        self.probe.passed = self.probe.line_counted = 0
        self.find_line()
        self._count_listing()

    def _count_listing(self) -> None:
        tally = Tally.of(self.engine.listing) if self.engine.listing and self.coverages else None
        if tally:
            for coverage in self.coverages:
                tally.add_to(coverage)
        self.count_in(tally)

    def count_in(self, tally: Tally | None) -> None:
        self._tally, self.probe.covering, self.probe.covered = (
            tally,
            tally is not None,
            tally and tally.counts,
        )

    def equip_fork(self, engine: Engine) -> None:
        """A fork has no breakpoints and no history, but its lines are counted too."""
        if self.coverages:
            debugger_of(engine).coverages = self.coverages
            debugger_of(engine).count_in(self._tally)
