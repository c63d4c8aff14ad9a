"""Drives a machine on the instrumented core, for as long as any debugging feature needs that."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext

import numpy as np
from numpy.typing import NDArray

from rubberkey.compiler.native import native
from rubberkey.core.call_stack import DEEPEST, OUTERMOST, CallStack, PathCost
from rubberkey.core.probe import (
    EXECUTE,
    GOAL,
    LEAVE,
    NO_LINE,
    NOWHERE,
    STOPPED,
    WRITE,
    Access,
    Guard,
    Point,
)
from rubberkey.core.probed import PROBED
from rubberkey.debug import call_stack
from rubberkey.debug.breakpoints import BY_TAPE, Trigger, hit_of
from rubberkey.debug.coverage import BasicCounters, CodeCounters, LineCounts, basic_rows, note_uncounted
from rubberkey.debug.frame_log import LONGEST_RUN, FrameLog
from rubberkey.debug.listings import listing_of, running_line, why_uncounted
from rubberkey.engine import banks
from rubberkey.engine.driver import Driver
from rubberkey.engine.engine import Engine
from rubberkey.engine.stop import Breakpoint, Hit, Stop
from rubberkey.machine import storage
from rubberkey.machine.thread_guard import guard_method
from rubberkey_ula.paging import PAGE


def debugger_of(engine: Engine) -> Debugger:
    if not isinstance(engine.driver, Debugger):
        engine.driver = Debugger(engine)
    return engine.driver


def _mark(marks: NDArray[np.uint8], point: Point) -> None:
    first, end, kinds = point.first, point.last + 1, point.kinds
    if kinds == LEAVE:
        marks[:first] |= LEAVE
        marks[first if point.place != NOWHERE else end :] |= LEAVE  # another bank there is outside too
    elif point.place != NOWHERE:  # wherever its bank is paged
        marks.reshape(-1, PAGE)[:, first % PAGE :][:, : end - first] |= kinds
    elif point.mask != -1:
        marks[np.arange(0x10000) & point.mask == first] |= kinds
    elif kinds < LEAVE:
        marks[first:end] |= kinds


class Debugger(Driver):
    """The engine's driver while breakpoints, a profile, a trace or coverage are on. It owns the probe."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.machine)
        self.engine = engine
        self.probe = probe = storage.new_probe()
        self.points: Mapping[Breakpoint, Trigger] = {}
        self.users = 0  # of the counters, the call stack and the goals
        self.frame_log: FrameLog | None = None  # while there is a profile
        self.kept_calls: dict[tuple[int, int], bytes] = {}  # the call stack at the history's marks
        self._followed = NOWHERE  # the `moment` at which the call stack was last right
        self._profiles = 0
        self._owners: list[Breakpoint] = []  # of each compiled point
        self._code_counters: CodeCounters | None = None
        self.counts_hits = True
        self.latest: tuple[Breakpoint, Access] | None = None  # to have fired
        self.coverages: tuple[LineCounts, ...] = ()
        self._basic_counters: BasicCounters | None = None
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
        kinds, self.probe.point_count, self.probe.point_kinds = self.probe.point_kinds, 0, 0
        try:
            yield
        finally:
            self.probe.point_count, self.probe.point_kinds = len(self._owners), kinds

    @guard_method("machine")
    def set_points(self, points: Mapping[Breakpoint, Trigger]) -> None:
        probe, model = self.probe, self.machine.model
        parts = [(owner, *part) for owner, trigger in points.items() for part in trigger.parts]
        array = (Point * len(parts))(*(point for _, point, _ in parts))
        marks, kinds = np.frombuffer(probe.marks, np.uint8), 0
        marks &= GOAL
        for point, (_, _, address) in zip(array, parts, strict=True):
            if address.bank in model.banks and (bank := banks.bank_of(model, address)) is not None:
                point.place = model.bank_places[bank] + address % PAGE
            kinds |= point.kinds
            _mark(marks, point)
        self.points, self._array, self._owners = points, array, [owner for owner, _, _ in parts]
        probe.points, probe.point_count, probe.point_kinds = array, len(parts), kinds
        guards = [point.guard for point in array if point.kinds == EXECUTE]
        probe.guard = guards[0] if len(guards) == 1 else Guard()

    @contextmanager
    def aiming(self, *, steps: int = 0, goals: Iterable[int] = (), returning: bool = False) -> Iterator[None]:
        """Also end runs after so many steps, at any of the goals, or when this routine returns.

        Within the block, `goal_depth` and `goal_interrupts` in the probe can be lowered.
        """
        probe, stepping, model = self.probe, self.probe.stepping, self.machine.model
        probe.stepping |= bool(steps)
        probe.last_step, probe.goal_depth, probe.goal_interrupts = probe.steps + steps, DEEPEST, DEEPEST
        if returning:
            probe.floor, probe.out_depth = self.machine.core.sp, self.calls.depth
        pages: dict[int, int] = {}
        for goal in goals:
            bank = banks.bank_of(model, goal)
            pages[goal] = pages.get(goal, 0) | (-1 if bank is None else 1 << model.bank_places[bank] // PAGE)
        marks, addresses = np.frombuffer(probe.marks, np.uint8), np.fromiter(pages, np.intp)
        np.frombuffer(probe.goals, np.int64)[addresses] = list(pages.values())
        marks[addresses] |= GOAL
        self.users += 1
        try:
            yield
        finally:
            self.users -= 1
            marks[addresses] &= 0xFF ^ GOAL
            probe.stepping, probe.last_step, probe.out_depth = stepping, 0, NOWHERE

    # The call stack

    @property
    def calls(self) -> CallStack:
        """The call stack. What the probe missed is replayed from any history, or read off the stack."""
        machine, segment = self.machine, self.engine.history.segment
        if self._followed != self._moment:
            data = self.kept_calls.get((machine.clock, self._moment))
            if data is None and segment.marks and not self.engine.is_replica:
                twin = self.replica()
                twin.engine.go_to_mark(segment.mark_before(machine.clock))
                with twin.aiming():
                    twin.engine.run_until(machine.clock)
                data = call_stack.saved(twin.calls)
            call_stack.restore(self.probe.calls, call_stack.guessed(machine) if data is None else data)
            self.trust_calls()
        return self.probe.calls

    def trust_calls(self) -> None:
        """Mark the call stack as right. Otherwise a PC that was set from outside starts it anew."""
        self._followed = self._moment

    @property
    def _moment(self) -> int:
        return self.machine.core.fetches << 16 | self.machine.core.pc

    def _keep_calls(self) -> None:
        stack, machine, segment = self.calls, self.machine, self.engine.history.segment
        if segment.marks and segment.marks[-1].clock == machine.clock and not self.engine.is_replica:
            self.kept_calls[machine.clock, self._moment] = call_stack.saved(stack)
            if len(self.kept_calls) > 2 * len(segment.marks):
                clocks = {mark.clock for mark in segment.marks}
                for moment in [moment for moment in self.kept_calls if moment[0] not in clocks]:
                    del self.kept_calls[moment]

    def replica(self) -> Debugger:
        """The debugger of a copy that can be put at any moment of the history."""
        twin = debugger_of(self.engine.replica(self.engine.history.segment))
        twin.kept_calls, twin.counts_hits = self.kept_calls, False
        return twin

    @contextmanager
    def profiling(self) -> Iterator[FrameLog]:
        stack = self.calls
        if not self.frame_log:
            self.find_line()
            if stack.node_count:
                ctypes.memset(stack.buckets, 0, ctypes.sizeof(stack.buckets))
                ctypes.memset(stack.nodes, 0, stack.node_count * ctypes.sizeof(PathCost))
            stack.timing, stack.node_count = 1, OUTERMOST + 1
            call_stack.find_nodes(stack)
            self.frame_log, self.probe.counting = FrameLog(self.probe, self.machine), 1
        self.users, self._profiles = self.users + 1, self._profiles + 1
        try:
            yield self.frame_log
        finally:
            self.users, self._profiles = self.users - 1, self._profiles - 1
            if not self._profiles:
                self.frame_log, stack.timing, self.probe.counting = None, 0, bool(self._code_counters)

    # Running

    @property
    def has_passed(self) -> bool:
        """Whether a breakpoint at PC will let the machine go on."""
        return self.probe.passed == self._moment

    def pass_here(self) -> None:
        self.probe.passed = self._moment

    def find_line(self) -> None:
        """Take up BASIC's line, after a time in which the probe did not follow it."""
        line = running_line(self.machine)
        self.probe.line = NO_LINE if line is None or self.machine.report or self.machine.awaits_key else line

    @property
    def is_needed(self) -> bool:
        """Whether any feature needs the instrumented core. If not, the ordinary one runs."""
        probe = self.probe
        return bool(self.points or self.users or probe.stepping or probe.covering or self._code_counters)

    def run(self, clock: int) -> Stop | None:
        machine, probe = self.machine, self.probe
        if not self.is_needed:
            return super().run(clock)
        self._keep_calls()
        if self.frame_log:
            self.frame_log.gather()
            clock = min(clock, (machine.ula.frame + LONGEST_RUN) * machine.frame_length)
        while True:
            outside, machine.on_write = machine.on_write, self.note_write if self.points else None
            try:
                machine.core.probe, probe.arrived = self._pointer, 0
                reason = machine.run_until(clock, enter=native(PROBED[type(machine.core)]).run)
            finally:
                machine.core.probe, machine.on_write = None, outside
                self.trust_calls()
            hit = self.collect() if probe.fired else None
            if hit and not probe.passing:
                return Stop("watchpoint" if hit.value is not None else "breakpoint", machine.core.pc, hit)
            if probe.arrived:
                return Stop("step", machine.core.pc)
            if reason != STOPPED:
                return self.stop_for(reason)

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
        for point, compiled in zip(self._owners, self._array, strict=True):
            if compiled.fired:
                compiled.fired = 0
                fired.append((point, Access.from_buffer_copy(compiled.access)))
        agreed = [each for each in fired if not (ask := self.points[each[0]].function) or ask(self.engine)]
        if not agreed:
            return None
        for point in dict(agreed):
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
            self.count_code()

    def _after_load(self) -> None:
        self.probe.passed = self.probe.line_counted = 0
        self._followed = NOWHERE
        self.kept_calls.clear()
        self.find_line()
        self._count_listing()
        self.count_code()
        if self.points:
            self.set_points(self.points)  # another model may keep its banks elsewhere
        if self.frame_log:
            self.frame_log.begin()

    def count_code(self) -> None:
        """Count the lines of assembly and C anew, as when there are other symbols."""
        if self._code_counters:
            self._code_counters.close()
        wanted = [coverage for coverage in self.coverages if coverage.counts_code]
        lines = self.engine.symbols.lines
        self._code_counters = (
            CodeCounters(self.probe, self.machine.model, lines) if wanted and lines.all else None
        )
        self.probe.counting = bool(self._code_counters or self.frame_log)
        for coverage in wanted if self._code_counters else ():
            self._code_counters.add_to(coverage, self)  # type: ignore[union-attr]

    def _count_listing(self) -> None:
        path, rows = basic_rows(listing_of(self.engine) if self.coverages else None)
        counters = BasicCounters(path, rows) if path else None
        for coverage in self.coverages:
            if counters:
                counters.add_to(coverage)
            else:
                note_uncounted(coverage, why_uncounted(self.engine))
        self.count_in(counters)

    def count_in(self, counters: BasicCounters | None) -> None:
        self._basic_counters = counters
        self.probe.covering, self.probe.covered = counters is not None, counters and counters.counts

    def equip_fork(self, engine: Engine) -> None:
        """Count a fork's lines too. It gets no breakpoints and no history."""
        if self.coverages:
            debugger_of(engine).coverages = self.coverages
            debugger_of(engine).count_in(self._basic_counters)
            debugger_of(engine).count_code()
