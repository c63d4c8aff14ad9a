"""A machine's `Probe`, and runs on the instrumented core."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from rubberkey.compiler.native import native
from rubberkey.debug.points import BY_TAPE, Breakpoint, Hit
from rubberkey.engine.stop import Stop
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
from rubberkey_ula.paging import PAGE

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum


class Instrument:
    def __init__(self, zx: Spectrum) -> None:
        self.zx, self.machine = zx, zx._machine
        self.probe = probe = storage.allocate(Probe)
        probe.goal, probe.line = NOWHERE, NO_LINE
        self.points: Sequence[Breakpoint] = ()
        self.users = 0  # of the counters
        self.counts_hits = True
        self.latest: tuple[Breakpoint, Access] | None = None  # to have fired
        self._pointer = ctypes.pointer(probe)

    def set_points(self, points: Sequence[Breakpoint]) -> None:
        probe, self.points = self.probe, points
        self._array = (Point * len(points))(*(point._point for point in points))
        probe.points, probe.point_count = self._array, len(points)
        marks = np.frombuffer(probe.marks, np.uint8)
        marks &= GOAL
        for point in self._array:
            if point.kinds == LINE:
                marks[[traps.STATEMENT_AT, traps.STATEMENT_AT_128]] |= EXECUTE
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
        line = self.zx.basic.line
        self.probe.line = NO_LINE if line is None or self.machine.report or self.machine.awaits_key else line

    @property
    def is_needed(self) -> bool:
        """If not, the ordinary core runs."""
        probe = self.probe
        return bool(
            self.points or self.users or probe.stepping or probe.covering or probe.nmi_due or probe.goal >= 0
        )

    def run(self, clock: int) -> Stop | None:
        """None if `clock` came first."""
        machine, probe = self.machine, self.probe
        probed = self.is_needed
        while True:
            outside, machine.on_write = machine.on_write, self.note_write if self.points else None
            try:
                if not probed:
                    machine.run_until(clock)
                    return None
                machine.core.probe, probe.arrived = self._pointer, 0
                reason = machine.run_until(clock, enter=native(PROBED[machine.model]).run)
            finally:
                machine.core.probe, machine.on_write = None, outside
            hit = self.collect() if probe.fired else None
            if hit and not probe.passing:
                return Stop("watchpoint" if hit.value is not None else "breakpoint", machine.core.pc, hit)
            if probe.arrived:
                return Stop("step", machine.core.pc)
            if reason != STOPPED:
                return None

    def collect(self) -> Hit | None:
        """The latest of the points that have fired and whose functions agree; of equals, the first set."""
        self.probe.fired, fired = 0, []
        for point, compiled in zip(self.points, self._array, strict=True):
            if compiled.fired:
                compiled.fired = 0
                fired.append((point, Access.from_buffer_copy(compiled.access)))
        agreed = [each for each in fired if each[0]._function is None or each[0]._function(self.zx)]
        if not agreed:
            return None
        for point, _ in agreed:
            point.hits += self.counts_hits
        self.latest = max(agreed, key=lambda each: each[1].clock)
        return Hit._of(*self.latest)

    def note_write(self, place: int, old: bytes, data: bytes) -> None:
        """Show the watchpoints what a tape trap has loaded."""
        machine = self.machine
        core = PROBED[machine.model].from_buffer(machine.core)  # whose methods also run as plain Python
        marks = np.frombuffer(self.probe.marks, np.uint8)
        for start in range(place % PAGE, 0x10000, PAGE):
            if core.locate(start) == place:
                for offset in np.flatnonzero(marks[start : start + len(data)] & WRITE).tolist():
                    core.check(
                        Access(WRITE, start + offset, data[offset], old[offset], BY_TAPE, machine.clock)
                    )
