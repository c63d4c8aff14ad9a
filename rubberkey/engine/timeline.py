"""The past, as checkpoints and the events between them, within a budget of memory."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import NamedTuple

from rubberkey.debug.instrument import Instrument
from rubberkey.engine.inputs import Controls, Event
from rubberkey.engine.stop import Stop
from rubberkey.machine.machine import Checkpoint, Machine

SPACING = 100  # frames between checkpoints, until they are thinned
_WIDEST = 64 * SPACING  # past this, forgetting the oldest is better than a long wait
_SIZE = attrgetter("size")


class Mark(NamedTuple):
    clock: int
    position: int  # of the first event that it lacks
    checkpoint: Checkpoint
    size: int

    @classmethod
    def of(cls, machine: Machine, position: int) -> Mark:
        checkpoint = machine.checkpoint()
        return cls(machine.clock, position, checkpoint, sum(len(data) + 200 for _, data in checkpoint.image))


class Player:
    """Runs a machine, and does to it again whatever was done at each moment."""

    def __init__(self, history: History, instrument: Instrument, position: int) -> None:
        self.history, self.instrument, self.machine = history, instrument, instrument.machine
        self.position = position  # of the next event

    def run(self, clock: int) -> Stop | None:
        machine, event = self.machine, self._apply_due()
        while machine.clock < clock:
            if event and event.clock <= machine.clock:
                self.instrument.probe.nmi_due = 1
                self.position += 1
                stop = self.instrument.run(machine.clock)
            else:
                stop = self.instrument.run(min(clock, event.clock) if event else clock)
            event = self._apply_due()
            if stop:
                return Stop(stop.reason, machine.core.pc, stop.hit)
        return None

    def _apply_due(self) -> Event | None:
        """Gives the next event that is left."""
        while (
            (event := self.history.event(self.position))
            and event.action
            and event.clock <= self.machine.clock
        ):
            self.position += 1
            event.action(self.machine)
        return event


class History:
    def __init__(self, instrument: Instrument, budget: int, on_branch: Callable[[], None]) -> None:
        self.budget, self._on_branch = budget, on_branch
        self._machine = instrument.machine
        self.player = Player(self, instrument, 0)
        self.restart()

    def restart(self) -> None:
        self.marks = [Mark.of(self._machine, 0)]
        self._events: list[Event] = []  # from the first mark's position
        self._events_size = self._unmarked_size = self.player.position = 0
        self.end = self._machine.clock  # the furthest that the machine has been
        self.settle()

    def settle(self) -> None:
        """Whatever differs from now, by the next run, was done from outside."""
        machine = self._machine
        self._seen, self._seen_at = Controls.of(machine), machine.clock
        self.end = max(self.end, machine.clock)
        machine.on_write = self._note_write

    @property
    def start(self) -> int:
        return self.marks[0].clock

    @property
    def size(self) -> int:
        return self._events_size + sum(map(_SIZE, self.marks))

    def event(self, position: int) -> Event | None:
        index = position - self.marks[0].position
        return self._events[index] if index < len(self._events) else None

    def mark_before(self, clock: int) -> Mark:
        """The last at or before `clock`, or else the first."""
        return self.marks[max(bisect_right(self.marks, clock, key=lambda mark: mark.clock) - 1, 0)]

    # Recording

    def catch_up(self) -> None:
        """Note what has been done to the registers, the keys and the deck."""
        machine = self._machine
        if machine.clock != self._seen_at:  # it has run without us
            self.restart()
        elif (now := Controls.of(machine)) != self._seen and now != self._seen.after_a_look(machine.core.t):
            self.branch()
            self._seen = now = Controls.of(machine)
            self._add(Event(machine.clock, now.apply, len(now.head) + len(now.tail)))

    def do(self, action: Callable[[Machine], None]) -> None:
        """Something that takes time."""
        self.catch_up()
        self.branch()
        clock = self._machine.clock
        action(self._machine)
        self.settle()
        self._add(Event(clock, action))

    def plan_nmi(self) -> None:
        self.catch_up()
        self.branch()
        self._events.append(event := Event(self._machine.clock, None))
        self._events_size += event.size

    def _note_write(self, place: int, old: bytes, data: bytes) -> None:
        self.branch()
        self._add(Event(self._machine.clock, methodcaller("write_at", place, bytes(data)), len(data)))

    def branch(self) -> None:
        """Forget what came after this moment, since it will now go otherwise."""
        clock, position = self._machine.clock, self.player.position
        if self.end > clock or self.event(position):
            kept = position - self.marks[0].position
            self._events_size -= sum(event.size for event in self._events[kept:])
            del self._events[kept:]
            self.marks = [mark for mark in self.marks if mark.clock <= clock and mark.position <= position]
            self.end = clock
            self._on_branch()

    def _add(self, event: Event) -> None:
        self._events.append(event)
        self._events_size += event.size
        self._unmarked_size += event.size
        self.player.position += 1
        if self._unmarked_size > self.budget // 8:  # only what lies before a mark can be forgotten
            self._mark_now()
        else:
            self.trim()

    def run(self, clock: int) -> Stop | None:
        """Through whatever has been recorded from here, and on."""
        self.catch_up()
        machine = self._machine
        length, stop = machine.frame_length, None
        machine.on_write = None
        try:
            while True:
                if machine.clock // length >= self.marks[-1].clock // length + SPACING:
                    self._mark_now()
                next_mark = (self.marks[-1].clock // length + SPACING) * length
                stop = self.player.run(min(clock, next_mark))
                if stop or machine.clock >= clock:
                    return stop
        finally:
            self.settle()

    # The budget

    def _mark_now(self) -> None:
        self._unmarked_size = 0
        self.add_mark(Mark.of(self._machine, self.player.position))
        self.trim()

    def add_mark(self, mark: Mark) -> None:
        insort(self.marks, mark, key=lambda mark: mark[:2])

    def trim(self) -> None:
        """Thin the checkpoints that are far from here. When that is not enough, forget the oldest."""
        now, length = self._machine.clock, self._machine.frame_length
        while self.size > self.budget and len(self.marks) > 1:
            marks = self.marks
            spare = [
                (gap / (abs(now - marks[index].clock) + length), index)
                for index in range(1, len(marks) - 1)
                if (gap := marks[index + 1].clock - marks[index - 1].clock) <= _WIDEST * length
            ]
            can_forget = marks[1].clock <= now and marks[1].position <= self.player.position
            if can_forget and (not spare or self._events_size > self.budget // 2):
                count = marks[1].position - marks[0].position
                self._events_size -= sum(event.size for event in self._events[:count])
                del self._events[:count], marks[0]
            else:
                del marks[min(spare)[1] if spare else 1]
