"""Going back, and asking about the past. Both replay it on a copy, so a search disturbs nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rubberkey.debug import points
from rubberkey.debug.code import instruction_at
from rubberkey.debug.instrument import Instrument
from rubberkey.debug.points import BY_TAPE, Breakpoint, Hit
from rubberkey.debug.tracing import Trace, tracing
from rubberkey.engine.stop import Stop
from rubberkey.engine.timeline import SPACING, History, Mark, Player
from rubberkey.machine.compiled.probe import INSTRUCTION, Access
from rubberkey_ula.paging import is_rom

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum

_SHORTEST_STEP, _STEP_GUESS = 4, 32  # T-states


@dataclass(frozen=True)
class Write:
    """How a byte came to be what it is."""

    by: str  # "instruction", "interrupt", "tape" or "poke"
    pc: int
    instruction: str | None
    old: int
    value: int
    tstates: int  # these three are as they were just before
    frame: int
    frame_tstate: int
    line: int | None  # of BASIC, if a program was running


class Replay:
    """A copy of the machine, that can be put at any moment of its history."""

    def __init__(self, zx: Spectrum, history: History) -> None:
        history.catch_up()
        self._history, self._now = history, zx._machine.clock
        self._zx = zx._bare_fork()
        self._machine = self._zx._machine
        self._instrument = Instrument(self._zx)
        self._instrument.counts_hits = False
        self._player = Player(history, self._instrument, 0)

    def step_back(self, count: int) -> Stop:
        return self._arrive("step" if self._undo(count) else "start")

    def latest_steps(self, count: int) -> Trace:
        self._undo(count)
        with tracing(self._instrument, count) as trace:
            self._player.run(self._now)
        return trace

    def _undo(self, count: int) -> bool:
        """Count the steps from far enough back, and then take fewer. False if there are not so many."""
        if count * _SHORTEST_STEP > self._now - self._history.start:
            self._go_to(self._history.start)
            return False
        probe, reach = self._instrument.probe, _STEP_GUESS * (count + 2)
        while True:
            start = max(self._now - reach, self._history.start)
            self._go_to(start)
            origin, steps = Mark.of(self._machine, self._player.position), probe.steps
            with self._instrument.aiming(steps=1 << 60):
                self._player.run(self._now)
            spare = probe.steps - steps - count
            if spare > 0 or start == self._history.start:  # the first may be only part of a wait
                break
            reach *= 8
        self._restore(origin)
        if spare > 0:
            with self._instrument.aiming(steps=spare):
                self._player.run(self._now)
        return spare >= 0

    def run_back(self, breakpoints: Sequence[Breakpoint]) -> Stop:
        for start, end in self._stretches() if breakpoints else ():
            if found := self._last_hit(start, end, breakpoints):
                hit, access = Hit._of(*found), found[1]
                self._go_to(access.clock)
                return self._arrive("breakpoint" if hit.value is None else "watchpoint", hit)
        self._go_to(self._history.start)
        return self._arrive("start")

    def last_write(self, place: int) -> Write | None:
        machine, watchpoint = self._machine, points.on_place(place, self._zx.labels)
        pokes: list[tuple[int, Write]] = []  # the latest, and its clock

        def note_poke(start: int, old: bytes, data: bytes) -> None:
            if 0 <= place - start < len(data):
                pokes[:] = [
                    (machine.clock, self._write("poke", None, old[place - start], data[place - start]))
                ]

        for start, end in () if is_rom(place) else self._stretches():
            machine.on_write = note_poke
            found = self._last_hit(start, end, [watchpoint])
            machine.on_write = None
            if pokes and not (found and found[1].clock >= pokes[0][0]):
                return pokes[0][1]
            if found:
                return self._explain(found[1])
        return None

    def _explain(self, access: Access) -> Write:
        self._go_to(access.clock)
        if access.pc == BY_TAPE:
            return self._write("tape", None, access.old, access.value)
        text = instruction_at(self._zx, access.pc).text
        as_instruction = self._write("instruction", text, access.old, access.value)
        as_interrupt = self._write("interrupt", None, access.old, access.value)
        with self._instrument.aiming(steps=1):
            self._player.run(self._now)
        return as_instruction if self._instrument.probe.step_kind == INSTRUCTION else as_interrupt

    def _write(self, by: str, instruction: str | None, old: int, value: int) -> Write:
        zx = self._zx
        line = None if self._machine.report else zx.basic.line
        return Write(
            by, zx.registers.pc, instruction, old, value, zx.tstates, zx.frames, zx.frame_tstate, line
        )

    def _stretches(self) -> Iterator[tuple[Mark, int]]:
        """From each mark to the next, the latest first."""
        end = self._now
        for mark in reversed([mark for mark in self._history.marks if mark.clock <= end]):
            yield mark, end
            end = mark.clock

    def _last_hit(
        self, start: Mark, end: int, breakpoints: Sequence[Breakpoint]
    ) -> tuple[Breakpoint, Access] | None:
        instrument = self._instrument
        self._restore(start)
        instrument.set_points(breakpoints)
        instrument.probe.passed, instrument.latest = 0, None
        # Only a function needs the machine to stand still at each hit.
        instrument.probe.passing = not any(point._function for point in breakpoints)
        while self._player.run(end):
            pass
        instrument.set_points(())
        return instrument.latest

    def _restore(self, mark: Mark) -> None:
        self._machine.restore(mark.checkpoint)
        self._player.position = mark.position

    def _go_to(self, clock: int) -> None:
        mark, length = self._history.mark_before(clock), self._machine.frame_length
        self._restore(mark)
        if clock - mark.clock > 2 * SPACING * length:  # thinned, and likely to be visited again
            self._player.run((clock // length - SPACING) * length)
            self._history.add_mark(Mark.of(self._machine, self._player.position))
        self._player.run(clock)

    def _arrive(self, reason: str, hit: Hit | None = None) -> Stop:
        """Put the real machine where the copy is."""
        self._player.run(self._machine.clock)
        player = self._history.player
        self._machine.due = self._machine.clock
        player.machine.restore(self._machine.checkpoint())
        player.position = self._player.position
        self._history.settle()
        return Stop(reason, self._machine.core.pc, hit)
