"""The past, as checkpoints and the inputs between them, within a budget of memory."""

from __future__ import annotations

from bisect import bisect_right, insort
from typing import NamedTuple

from rubberkey.engine.inputs import Input
from rubberkey.machine.machine import Checkpoint, Machine

SPACING = 100  # frames between checkpoints, until they are thinned
_WIDEST = 64 * SPACING  # past this, forgetting the oldest is better than a long wait
_OVERHEAD = 600  # bytes of Python objects


class Entry(NamedTuple):
    clock: int
    input: Input

    @property
    def size(self) -> int:
        return len(getattr(self.input, "data", b"")) + _OVERHEAD


class Mark(NamedTuple):
    clock: int
    position: int  # of the first entry that it lacks
    checkpoint: Checkpoint
    size: int

    @classmethod
    def of(cls, machine: Machine, position: int) -> Mark:
        checkpoint = machine.checkpoint()
        return cls(machine.clock, position, checkpoint, sum(len(data) + 200 for _, data in checkpoint.image))


class Timeline:
    """From one reset or load on. An entry's position counts from there, whatever has been forgotten."""

    def __init__(self, machine: Machine, budget: int, era: int = 0) -> None:
        self.era = era
        self.budget, self._frame_length = budget, machine.frame_length
        self.marks = [Mark.of(machine, 0)]
        self.end = machine.clock  # the furthest that the machine had been when it last went back
        self._entries: list[Entry] = []  # from the first mark's position
        self._entries_size = self._unmarked_size = 0

    @property
    def start(self) -> int:
        return self.marks[0].clock

    @property
    def next_mark_at(self) -> int:
        return (self.marks[-1].clock // self._frame_length + SPACING) * self._frame_length

    def entry(self, position: int) -> Entry | None:
        index = position - self.marks[0].position
        return self._entries[index] if index < len(self._entries) else None

    def mark_before(self, clock: int) -> Mark:
        """The last at or before `clock`, or else the first."""
        return self.marks[max(bisect_right(self.marks, clock, key=lambda mark: mark.clock) - 1, 0)]

    def branch(self, clock: int, position: int) -> bool:
        """Forget what came after this moment, since it will now go otherwise. False if nothing did."""
        if self.end <= clock and not self.entry(position):
            return False
        self._forget(slice(position - self.marks[0].position, None))
        self.marks = [mark for mark in self.marks if mark.clock <= clock and mark.position <= position]
        self.end = clock
        return True

    def append(self, entry: Entry) -> None:
        self._entries.append(entry)
        self._entries_size += entry.size
        self._unmarked_size += entry.size

    def add_mark(self, mark: Mark) -> None:
        insort(self.marks, mark, key=lambda mark: mark[:2])

    def keep_up(self, machine: Machine, position: int) -> None:
        """Take a checkpoint if one is due, and come within the budget."""
        # Only what lies before a mark can be forgotten.
        if machine.clock >= self.next_mark_at or self._unmarked_size > self.budget // 8:
            self._unmarked_size = 0
            self.add_mark(Mark.of(machine, position))
        # Thin the checkpoints that are far from here. When that is not enough, forget the oldest.
        now, length, marks = machine.clock, self._frame_length, self.marks
        while self._entries_size + sum(mark.size for mark in marks) > self.budget and len(marks) > 1:
            spare = [
                (gap / (abs(now - marks[index].clock) + length), index)
                for index in range(1, len(marks) - 1)
                if (gap := marks[index + 1].clock - marks[index - 1].clock) <= _WIDEST * length
            ]
            can_forget = marks[1].clock <= now and marks[1].position <= position
            if can_forget and (not spare or self._entries_size > self.budget // 2):
                self._forget(slice(marks[1].position - marks[0].position))
                del marks[0]
            else:
                del marks[min(spare)[1] if spare else 1]

    def _forget(self, span: slice) -> None:
        self._entries_size -= sum(entry.size for entry in self._entries[span])
        del self._entries[span]
