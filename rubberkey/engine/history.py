"""A machine's past: one log of checkpoints and inputs, for stepping back, rewinding and RZX recordings.

Going back has a budget of memory, and only it needs regular checkpoints. A recording holds a `Place`,
whose inputs are kept whatever the budget. With neither, nothing is logged.
Every pytest run imports this module, so it imports none of the emulator.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from copy import copy
from itertools import count
from typing import TYPE_CHECKING, ClassVar, NamedTuple

if TYPE_CHECKING:
    from rubberkey.engine.inputs import Input
    from rubberkey.machine.machine import Checkpoint, Machine

SPACING = 100  # frames between checkpoints, until they are thinned
_WIDEST = 64 * SPACING  # past this, forgetting the oldest is better than a long wait
_OVERHEAD = 600  # bytes of Python objects
# A test's recording forgets its older half past either of these. Each change costs the file a snapshot.
_TEST_ENTRIES, _TEST_CHANGES = 50_000, 250
_NUMBERS = count()


class Entry(NamedTuple):
    """An input, and when it was applied."""

    clock: int
    input: Input

    @property
    def size(self) -> int:
        return len(getattr(self.input, "data", b"")) + _OVERHEAD


class Mark(NamedTuple):
    """A checkpoint, and where it lies in the log."""

    clock: int
    position: int  # of the first entry that it lacks
    checkpoint: Checkpoint
    size: int

    @classmethod
    def of(cls, machine: Machine, position: int, checkpoint: Checkpoint | None = None) -> Mark:
        checkpoint = checkpoint or machine.checkpoint()
        return cls(machine.clock, position, checkpoint, sum(len(data) + 200 for _, data in checkpoint.image))


class Segment:
    """The log from one reset or load on. Positions count from there, whatever has been forgotten."""

    def __init__(self) -> None:
        self.number = next(_NUMBERS)
        self.marks: list[Mark] = []  # none unless someone can go back
        self.log: list[Entry] = []
        self.first = 0  # the position of log[0]

    def begin_marks(self, mark: Mark, frame_length: int) -> None:
        self.marks, self._frame_length = [mark], frame_length
        self.end = mark.clock  # the furthest that the machine had been when it last went back
        self._entries_size = self._unmarked_size = 0  # the budget counts only those from the first mark on

    @property
    def start(self) -> int:
        return self.marks[0].clock

    @property
    def next_mark_at(self) -> int:
        return (self.marks[-1].clock // self._frame_length + SPACING) * self._frame_length

    def entry(self, position: int) -> Entry | None:
        return self.log[position - self.first] if position - self.first < len(self.log) else None

    def entries(self, start: int, end: int) -> list[Entry]:
        return self.log[start - self.first : end - self.first]

    def mark_before(self, clock: int) -> Mark:
        """The last mark at or before `clock`, or else the first."""
        return self.marks[max(bisect_right(self.marks, clock, key=lambda mark: mark.clock) - 1, 0)]

    def branch(self, clock: int, position: int) -> bool:
        """Forget what came after this moment, since a new input changes it. False if nothing did."""
        if self.end <= clock and not self.entry(position):
            return False
        self._entries_size -= sum(entry.size for entry in self.log[position - self.first :])
        del self.log[position - self.first :]
        self.marks = [mark for mark in self.marks if mark.clock <= clock and mark.position <= position]
        self.end = clock
        return True

    def append(self, entry: Entry) -> None:
        self.log.append(entry)
        if self.marks:
            self._entries_size += entry.size
            self._unmarked_size += entry.size

    def add_mark(self, mark: Mark) -> None:
        insort(self.marks, mark, key=lambda mark: mark[:2])

    def keep_marks(self, machine: Machine, position: int, budget: int) -> None:
        """Take a checkpoint if one is due, and come within the budget."""
        # Only what lies before a mark can be forgotten.
        if machine.clock >= self.next_mark_at or self._unmarked_size > budget // 8:
            self._unmarked_size = 0
            self.add_mark(Mark.of(machine, position))
        # Thin the checkpoints that are far from here. When that is not enough, forget the oldest.
        now, length, marks = machine.clock, self._frame_length, self.marks
        while self._entries_size + sum(mark.size for mark in marks) > budget and len(marks) > 1:
            spare = [
                (gap / (abs(now - marks[index].clock) + length), index)
                for index in range(1, len(marks) - 1)
                if (gap := marks[index + 1].clock - marks[index - 1].clock) <= _WIDEST * length
            ]
            can_forget = marks[1].clock <= now and marks[1].position <= position
            if can_forget and (not spare or self._entries_size > budget // 2):
                forgotten = self.entries(marks[0].position, marks[1].position)
                self._entries_size -= sum(entry.size for entry in forgotten)
                del marks[0]
            else:
                del marks[min(spare)[1] if spare else 1]


class Moment(NamedTuple):
    """A point to rewind to. It keeps its segment, so a rewind can cross a reset or load."""

    segment: Segment
    clock: int


class Span:
    """An unbroken run of a recording: a checkpoint, and a stretch of one segment's log."""

    def __init__(self, segment: Segment, start: Mark) -> None:
        self.segment, self.start = segment, start
        self.end, self.end_position = start[:2]  # as of the last `History.end_spans`
        self.changes, self.noted_at = 0, -1  # the snapshots that it needs, and the clock of its last input


class Place:
    """A recording's hold on the history: the spans that lead from its start to the present."""

    def __init__(self, *spans: Span) -> None:
        self.spans = [*spans]


class History:
    """The current segment, the machine's position in it, and everyone who holds a place."""

    records_tests: ClassVar[bool] = False  # whether every `Spectrum` is to have a `test_place`

    def __init__(self, segment: Segment | None = None, position: int = 0, budget: int = 0) -> None:
        self.segment, self.position = segment or Segment(), position  # of the next entry
        self.budget = budget  # in bytes, for going back; 0 if no one can
        self.places: list[Place] = []
        self.test_place: Place | None = None  # one of them; bounded, and starts anew at a reset or load

    def set_budget(self, machine: Machine, budget: int) -> None:
        if not budget:
            self.segment.marks = []
        elif not self.budget:
            self.segment.begin_marks(Mark.of(machine, self.position), machine.frame_length)
        self.budget = budget
        self.keep_up(machine)

    def keep_up(self, machine: Machine) -> None:
        """Take a checkpoint if one is due, and drop the inputs that no one needs any longer."""
        segment = self.segment
        if self.budget:
            segment.keep_marks(machine, self.position, self.budget)
        held = [span.start.position for each in self.places for span in each.spans if span.segment is segment]
        needed = min([segment.marks[0].position if self.budget else self.position, *held])
        del segment.log[: needed - segment.first]
        segment.first = needed

    def append(self, machine: Machine, entry: Entry) -> None:
        """Log a new input that has just been applied."""
        self.segment.append(entry)
        self.position += 1
        if self.budget:
            self.keep_up(machine)

    def begin_segment(self, machine: Machine, checkpoint: Checkpoint) -> None:
        """Put the machine at a checkpoint that does not follow from its past, as a reset or load does."""
        self.end_spans(machine)
        machine.restore(checkpoint)
        earlier, self.segment, self.position = self.segment, Segment(), 0
        if self.budget:
            earlier.end = earlier.next_mark_at  # so that a return to it finds a future to forget
            self.segment.begin_marks(Mark.of(machine, 0, checkpoint), machine.frame_length)
        if self.test_place:
            self.test_place.spans.clear()
        for place in self.places:
            place.spans.append(Span(self.segment, Mark.of(machine, 0, checkpoint)))

    def move_to(self, machine: Machine, checkpoint: Checkpoint, other: History) -> None:
        """Put the machine at another moment of its history. Recordings leave out whatever came after."""
        self.end_spans(machine)
        self.segment.end = max(self.segment.end, machine.clock)
        machine.restore(checkpoint)
        self.segment, self.position = other.segment, other.position
        now = self.segment.number, machine.clock, self.position
        for spans in (place.spans for place in self.places):
            while spans and (spans[-1].segment.number, *spans[-1].start[:2]) > now:
                spans.pop()
            if not (spans and spans[-1].segment is self.segment and machine.clock <= spans[-1].end):
                spans.append(self._new_span(machine))

    # Recordings

    def hold(self, machine: Machine) -> Place:
        """Keep every input from now on, until the place is taken out of `places`."""
        self.places.append(Place(self._new_span(machine)))
        return self.places[-1]

    def record_test(self, machine: Machine) -> None:
        """Hold a place in case a test fails, if a test runner has asked for that."""
        if self.records_tests and not self.test_place:
            self.test_place = self.hold(machine)

    def end_spans(self, machine: Machine) -> None:
        """Bring every recording up to this moment."""
        for place in self.places:
            place.spans[-1].end, place.spans[-1].end_position = machine.clock, self.position

    def bound_test_place(self, machine: Machine, clock: int, needs_snapshot: bool) -> None:
        """Count an input that has just been applied, and forget the older half if there are too many."""
        assert self.test_place
        span = self.test_place.spans[-1]
        span.changes += needs_snapshot and span.noted_at != clock
        span.noted_at = clock
        if self.position - span.start.position > _TEST_ENTRIES or span.changes > _TEST_CHANGES:
            self.end_spans(machine)
            self.test_place.spans = [span, self._new_span(machine)]
            self.keep_up(machine)

    def fork(self) -> History:
        """A fork's history: only the test's recording, in a log of its own."""
        if not self.test_place:
            return History()
        place, copies = Place(*map(copy, self.test_place.spans)), dict[Segment, Segment]()
        for span in place.spans:
            if span.segment not in copies:
                copies[span.segment] = own = copy(span.segment)
                own.marks, own.log = [], own.log[:]
            span.segment = copies[span.segment]
        twin = History(copies[self.segment], self.position)
        del twin.segment.log[twin.position - twin.segment.first :]
        twin.places, twin.test_place = [place], place
        return twin

    def _new_span(self, machine: Machine) -> Span:
        return Span(self.segment, Mark.of(machine, self.position))
