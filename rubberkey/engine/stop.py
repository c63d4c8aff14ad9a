"""How a run ended."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rubberkey.debug.points import Hit


class _Pair(NamedTuple):
    # "frames" or "tstates" when the time was up; "breakpoint", "watchpoint", "step", or "start" of history
    reason: str
    pc: int


class Stop(_Pair):
    """Why and where a run ended."""

    hit: Hit | None  # what a breakpoint or watchpoint saw; no part of the pair

    def __new__(cls, reason: str, pc: int, hit: Hit | None = None) -> Stop:
        stop = tuple.__new__(cls, (reason, pc))
        stop.hit = hit
        return stop
