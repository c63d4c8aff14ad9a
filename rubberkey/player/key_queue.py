"""Plays the host's key changes to the machine in order, no faster than a program can notice them."""

from collections import deque
from typing import NamedTuple

from rubberkey.machine import keys

CAPS, SYMBOL = keys.parse("caps"), keys.parse("symbol")
SHIFTS = CAPS | SYMBOL

_LEAST_HELD = 3  # frames; the ROM needs as many from one press to the next
_LEAST_RELEASED, _LEAST_RELEASED_FOR_ROM = 2, 5  # it takes a key that is back sooner as never let go
_EXTEND = 1 << 100  # stands for both shifts together, which the ROM counts as a key


class Editor(NamedTuple):
    """The state of the ROM's line editor."""

    in_use: bool = False
    busy: bool = False  # with the last key, so that another could be lost


class KeyQueue:
    def __init__(self) -> None:
        self._wanted: deque[int] = deque()
        self._down = 0
        self._recent: deque[tuple[int, int]] = deque(maxlen=_LEAST_RELEASED_FOR_ROM)  # each frame's changes

    def want(self, bits: int) -> None:
        bits |= _EXTEND * (bits == SHIFTS)
        if bits != (self._wanted[-1] if self._wanted else self._down):
            self._wanted.append(bits)

    def clear(self) -> None:
        self._wanted.clear()
        self._down = 0

    def next_frame(self, editor: Editor) -> int:
        """The keys that are down in it."""
        before = self._down
        while self._wanted:
            step = _step_towards(self._down, self._wanted[0])
            if not self._allows(before, step, editor):
                break
            self._down = step
            if step == self._wanted[0]:
                self._wanted.popleft()
        self._recent.appendleft((self._down & ~before, before & ~self._down))
        return self._down & keys.EVERY_KEY

    def _allows(self, before: int, step: int, editor: Editor) -> bool:
        pressed, released = step & ~self._down, self._down & ~step
        changed = (before ^ self._down) | pressed | released
        # A scan that straddles the frame's start would see an arrow's digit without its shift.
        if changed & SHIFTS and changed & keys.EVERY_KEY & ~SHIFTS:
            return False
        if (pressed | released) & (before ^ self._down) or (pressed & ~SHIFTS and editor.busy):
            return False
        least_released = _LEAST_RELEASED_FOR_ROM if editor.in_use else _LEAST_RELEASED
        return not any(
            (age < _LEAST_HELD and released & went_down)
            or (age < least_released and pressed & ~SHIFTS & went_up)
            for age, (went_down, went_up) in enumerate(self._recent, 1)
        )


def _step_towards(down: int, wanted: int) -> int:
    """Keys come up before the shifts change, and go down after."""
    if not (down ^ wanted) & SHIFTS:
        return wanted
    if down & ~wanted & ~SHIFTS & keys.EVERY_KEY:
        return down & (wanted | SHIFTS)
    return wanted & (down | SHIFTS | _EXTEND)
