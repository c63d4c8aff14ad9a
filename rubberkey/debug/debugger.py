"""Runs a machine for which any debugging feature has been used."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rubberkey.debug.backwards import Replay
from rubberkey.debug.coverage import LineCoverage, Listing, Tally
from rubberkey.debug.instrument import Instrument
from rubberkey.debug.points import Breakpoint
from rubberkey.engine.stop import Stop
from rubberkey.engine.timeline import History
from rubberkey.errors import UsageError
from rubberkey.machine.machine import Machine

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum


class Debugger:
    def __init__(self, zx: Spectrum) -> None:
        self.zx, self.machine = zx, zx._machine
        self.instrument = Instrument(zx)
        self.history: History | None = None
        self._coverages: tuple[LineCoverage, ...] = ()
        self._tally: Tally | None = None
        # Presses and typing that a breakpoint has cut short go on when the machine does.
        self._scripts: deque[Generator[int, None, None]] = deque()
        self._script_frame = 0  # at which the first of them acts next

    # Running

    def run_until(self, clock: int, with_scripts: bool = True) -> Stop | None:
        machine, observers = self.machine, self.zx._observers
        while True:
            frame, limit = machine.ula.frame, clock
            if observers:
                limit = min(clock, (frame + 1) * machine.frame_length)
            elif self._scripts and with_scripts:
                limit = min(clock, max(self._script_frame, frame + 1) * machine.frame_length)
            stop = (self.history or self.instrument).run(limit)
            machine.due = machine.clock if stop else min(clock, machine.clock)
            if machine.ula.frame != frame:
                self._observe()
                if with_scripts:
                    self._advance_scripts()
            if stop or machine.clock >= clock:
                return stop

    def _observe(self) -> None:
        for observe in self.zx._observers:
            observe()

    def nmi(self) -> None:
        due = self.machine.due
        with self.without_points():
            if self.history:
                self.history.plan_nmi()
                self.history.run(self.machine.clock + 1)
            elif self.instrument.is_needed:
                self.instrument.probe.nmi_due = 1
                self.instrument.run(self.machine.clock)
            else:
                self.machine.nmi()
        self.machine.due = due

    def do(self, action: Callable[[Machine], None]) -> None:
        """Something that takes time, though no instruction runs."""
        frame = self.machine.ula.frame
        if self.history:
            self.history.do(action)
        else:
            action(self.machine)
        if self.machine.ula.frame != frame:
            self._observe()

    # Keys

    def perform(self, script: Generator[int, None, None]) -> Stop | None:
        if self.history:
            self.history.catch_up()
            self.history.branch()
        if not self._scripts:
            self._script_frame = self.machine.ula.frame
        self._scripts.append(script)
        try:
            self._advance_scripts()
            while self._scripts:
                if stop := self.run_until(self._script_frame * self.machine.frame_length):
                    return stop
        except BaseException:
            self._drop_scripts()
            raise
        return None

    def _advance_scripts(self) -> None:
        while self._scripts and self.machine.ula.frame >= self._script_frame:
            frames = next(self._scripts[0], None)
            if frames is None:
                self._scripts.popleft()
            self._script_frame = self.machine.ula.frame + (frames or 0)

    def _drop_scripts(self) -> None:
        while self._scripts:
            self._scripts.popleft().close()

    # Points

    def add(self, point: Breakpoint) -> Breakpoint:
        self.instrument.set_points((*self.instrument.points, point))
        point._remove = self._remove
        return point

    def _remove(self, point: Breakpoint) -> None:
        self.instrument.set_points(tuple(other for other in self.instrument.points if other is not point))

    @contextmanager
    def without_points(self) -> Iterator[None]:
        self.instrument.probe.point_count = 0
        try:
            yield
        finally:
            self.instrument.probe.point_count = len(self.instrument.points)

    # History

    def keep_history(self, budget: int) -> None:
        if not budget:
            if self.history:
                self.history.branch()
            self.history = self.machine.on_write = None
        elif self.history:
            self.history.budget = budget
            self.history.trim()
        else:
            self.history = History(self.instrument, budget, self._drop_scripts)

    @contextmanager
    def replay(self) -> Iterator[Replay]:
        if self.history is None:
            raise UsageError("there is no history: call keep_history() first")
        try:
            yield Replay(self.zx, self.history)
        finally:
            self.history.trim()

    def go_back(self, move: Callable[[Replay], Stop]) -> Stop:
        with self.replay() as replay:
            stop = move(replay)
        self.instrument.pass_here()
        self.instrument.find_line()
        self.instrument.probe.line_counted = 0
        self.zx._reports_seen = self.machine.core.reports
        return stop

    # Loading

    @contextmanager
    def restarting(self, listing: Listing | None) -> Iterator[None]:
        machine, probe = self.machine, self.instrument.probe
        core, clock, on_write = machine.core, machine.clock, machine.on_write
        machine.on_write, untouched = None, False
        try:
            yield
            self._count_lines_of(listing)
        except BaseException:
            untouched = machine.core is core and machine.clock == clock
            raise
        finally:
            machine.on_write = on_write
            if not untouched:
                keys = machine.ula.keys, machine.ula.joystick
                self._drop_scripts()
                machine.ula.keys, machine.ula.joystick = keys
                probe.passed = probe.line_counted = 0
                self.instrument.find_line()
                if self.history:
                    self.history.restart()

    # Coverage

    def cover(self, coverage: LineCoverage) -> None:
        if coverage not in self._coverages:
            self._coverages += (coverage,)
            self._count_lines_of(self.zx._listing)

    def _count_lines_of(self, listing: Listing | None) -> None:
        tally = Tally.of(listing) if listing and self._coverages else None
        if tally:
            for coverage in self._coverages:
                coverage._follow(tally)
        self._use(tally)

    def _use(self, tally: Tally | None) -> None:
        probe, self._tally = self.instrument.probe, tally
        probe.covering, probe.covered = tally is not None, tally and tally.counts

    def hand_down(self, fork: Spectrum) -> None:
        """A fork has no breakpoints and no history, but its lines are counted too."""
        if self._coverages:
            child = fork._debug()
            child._coverages = self._coverages
            child._use(self._tally)
