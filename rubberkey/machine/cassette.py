"""A tape in the deck: where its blocks lie among the pulses that compiled code plays."""

import ctypes
from bisect import bisect_left, bisect_right

from rubberkey_media.tape.block import Block
from rubberkey_media.tape.tape import Tape
from rubberkey_ula import deck
from rubberkey_ula.state import Deck

_LEAST_PILOT = 16  # pulses left, for a block to count as not yet begun


class Cassette:
    """Never changes, so forks and checkpoints share it. The position is in the `Deck`."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.pulses = tape.signal.pulses
        self.starts: list[int] = tape.signal.starts.tolist()  # for each step of the playing order
        self._audible = [step for step, index in enumerate(tape.order) if not tape.blocks[index].silent]
        self._pointer = self.pulses.ctypes.data_as(ctypes.POINTER(ctypes.c_uint32))

    def __reduce__(self) -> tuple[type, tuple[Tape]]:
        return Cassette, (self.tape,)

    def connect(self, state: Deck) -> None:
        state.pulses, state.length = self._pointer, len(self.pulses)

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

    def loadable_step(self, index: int) -> int | None:
        """The same, if it is a standard block that is still in its pilot tone."""
        step = self.next_step(index)
        if step is None or not (block := self.block(step)).standard or block.data is None:
            return None
        return step if self.starts[step + 1] - index >= 16 * len(block.data) + _LEAST_PILOT else None
