"""What was done to a machine, kept so that it can be done again on a copy that writes an input recording.

Unlike a timeline it goes on across resets and loads. The pytest plugin imports it, so it imports nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from rubberkey.engine.inputs import Input
    from rubberkey.machine.machine import Checkpoint, Machine

# A trail forgets its older half past either of these. Each change costs the recording a snapshot.
_TRAIL_ENTRIES, _TRAIL_CHANGES = 50_000, 250


class Take:
    """An unbroken run from one checkpoint."""

    def __init__(self, checkpoint: Checkpoint, start: int, era: int) -> None:
        self.checkpoint, self.era = checkpoint, era
        self.start = self.end = start  # clocks; the last take's end is the machine's
        self.entries: list[tuple[int, int, Input]] = []  # each with its clock and its place in the timeline
        self.changes = 0


class Journal:
    trails_wanted: ClassVar[bool] = False

    def __init__(self, machine: Machine, era: int, is_trail: bool = False) -> None:
        """A trail goes back no further than the last reset or load, and is bounded."""
        self.takes, self._is_trail = [Take(machine.checkpoint(), machine.clock, era)], is_trail

    def copy(self) -> Journal:
        from copy import copy

        twin = copy(self)
        twin.takes = [copy(take) for take in self.takes]
        for take in twin.takes:
            take.entries = take.entries[:]
        return twin

    def note(self, machine: Machine, clock: int, position: int, given: Input, is_change: bool) -> None:
        """Call once it has been applied."""
        take = self.takes[-1]
        take.changes += is_change and not (take.entries and take.entries[-1][0] == clock)
        take.entries.append((clock, position, given))
        if self._is_trail and (len(take.entries) > _TRAIL_ENTRIES or take.changes > _TRAIL_CHANGES):
            take.end = machine.clock
            self.takes = [take, Take(machine.checkpoint(), machine.clock, take.era)]

    def start_again(self, checkpoint: Checkpoint, clock: int, era: int, left_at: int) -> None:
        self.takes[-1].end = left_at
        if self._is_trail:
            self.takes.clear()
        self.takes.append(Take(checkpoint, clock, era))

    def cut_back(self, machine: Machine, era: int, position: int, left_at: int) -> None:
        """The machine has been put at another moment of its history. Whatever came after is left out."""
        takes, clock = self.takes, machine.clock
        takes[-1].end = left_at
        while takes and (takes[-1].era, takes[-1].start) > (era, clock):
            takes.pop()
        if takes and takes[-1].era == era and clock <= takes[-1].end:
            entries = takes[-1].entries
            while entries and entries[-1][:2] > (clock, position):
                entries.pop()
        else:
            takes.append(Take(machine.checkpoint(), clock, era))
