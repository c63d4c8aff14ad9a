"""A tape in the deck: where its blocks lie among the pulses that compiled code plays."""

import ctypes
from bisect import bisect_left, bisect_right
from functools import cache, cached_property

from rubberkey.machine.deck_pulses import pulses_for
from rubberkey_media.tape.block import Block, pause_block
from rubberkey_media.tape.signal import CLOCK, Pause
from rubberkey_media.tape.tape import Tape
from rubberkey_ula import deck
from rubberkey_ula.state import Deck

_LEAST_PILOT = 16  # pulses left, for a block to count as not yet begun


class Cassette:
    """A tape as pulses. It never changes, so forks and checkpoints share it; the `Deck` has the position."""

    def __init__(
        self, tape: Tape, winds_back: bool = False, others: tuple[Tape, ...] = (), left: int = 0
    ) -> None:
        self.tape = tape
        self.others, self.left = others, left  # its other sides, the next first, and how many are yet to come
        self.winds_back = winds_back  # by itself, when the ROM is asked for a block that has passed
        self.pulses = tape.signal.words
        self.starts = tape.signal.offsets  # for each step of the playing order
        self._audible = [step for step, index in enumerate(tape.order) if not tape.blocks[index].silent]
        self._pointers: dict[int, ctypes._Pointer[ctypes.c_uint32]] = {}  # by the CPU's clock

    def __reduce__(self) -> tuple[type, tuple[Tape, bool, tuple[Tape, ...], int]]:
        return Cassette, (self.tape, self.winds_back, self.others, self.left)

    def connect(self, state: Deck, clock: int) -> None:
        if clock not in self._pointers:
            pointer = ctypes.pointer(ctypes.c_uint32.from_buffer(pulses_for(self.tape, clock).obj))
            self._pointers.setdefault(clock, pointer)  # another thread's deck may be playing its own
        state.pulses, state.length = self._pointers[clock], len(self.pulses)

    def turned(self, sides: int = 1) -> "Cassette":
        """The side that comes so many after this one."""
        ring = (self.tape, *self.others)
        left = self.left - sides if sides <= self.left else self.left + len(ring) - sides
        return Cassette(ring[sides], self.winds_back, ring[sides + 1 :] + ring[:sides], left)

    @cached_property
    def other_sides(self) -> list["Cassette"]:
        return [self.turned(sides) for sides in range(1, len(self.others) + 1)]

    def block(self, step: int) -> Block:
        return self.tape.blocks[self.tape.order[step]]

    def step_at(self, index: int) -> int:
        return bisect_right(self.starts, index) - 1

    def next_step(self, index: int) -> int | None:
        """The step that a loader would hear from this pulse on, if there is any."""
        step, steps = self.step_at(index), len(self.tape.order)
        if step < steps and index > self.starts[step] and self.starts[step + 1] - index <= deck.BLOCK_END:
            step += 1
        later = bisect_left(self._audible, step)
        return self._audible[later] if later < len(self._audible) else None

    def last_step(self, index: int) -> int | None:
        """The last step with any sound that has gone by."""
        upcoming = self.next_step(index)
        passed = len(self._audible) if upcoming is None else bisect_left(self._audible, upcoming)
        return self._audible[passed - 1] if passed else None

    def block_start(self, number: int) -> int:
        """The pulse at which one of the file's blocks first plays, or the next if a jump passes over it."""
        order = self.tape.order
        later = (step for step, index in enumerate(order) if index > number)
        return int(self.starts[order.index(number) if number in order else next(later, -1)])

    def place_after(self, step: int) -> int:
        """Where an instant load leaves the tape. A loader of the program's own may count on the pause.

        Only the second between two of the ROM's blocks is passed over, as their pilot tones are long.
        """
        end = self.starts[step + 1]
        following, pause = self.next_step(end), int(self.pulses[end - 1]) & deck.LENGTH_BITS
        if following is None or (self.block(following).kind == "standard" and pause <= CLOCK):
            return end
        return end - 1 if pause > deck.GAP else end

    @cached_property
    def first_steps(self) -> dict[bytes | tuple[int, int], int]:
        """Where a header first is, by its type and name; and a block without one, by its flag and length."""
        found: dict[bytes | tuple[int, int], int] = {}
        announced = None
        for step in self._audible:
            block = self.block(step)
            data, header = block.data or b"", block.header
            if header:
                found.setdefault(data[1:12], step)
            elif data and len(data) - 2 != announced:
                found.setdefault((data[0], len(data) - 2), step)
            announced = header.length if header else None
        return found

    def loadable_step(self, index: int) -> int | None:
        """The next step, if it is a standard block that is still in its pilot tone."""
        step = self.next_step(index)
        if step is None or not (block := self.block(step)).standard or block.data is None:
            return None
        return step if self.starts[step + 1] - index >= 16 * len(block.data) + _LEAST_PILOT else None


@cache
def silence() -> Cassette:
    """A blank tape. Only a tape in the deck tells whether a loader is listening."""
    return Cassette(Tape((pause_block(Pause(10 * CLOCK)),), (0,), b""))
