"""How a run ended, and the breakpoint or watchpoint that ended it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Breakpoint:
    """A breakpoint or watchpoint. As a context manager, it is removed at the end of the block."""

    hits: int  # how many forward runs it has stopped

    def __init__(self, title: str, remove: Callable[[Breakpoint], None]) -> None:
        self.hits, self._title, self._remove = 0, title, remove

    def remove(self) -> None:
        """Take it away. Doing so twice does no harm."""
        self._remove(self)

    def __enter__(self) -> Breakpoint:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    def __str__(self) -> str:
        return self._title

    def __repr__(self) -> str:
        return f"<{self._title}>"


class Hit(NamedTuple):
    """What stopped a run."""

    breakpoint: Breakpoint  # the breakpoint or watchpoint
    kind: str  # "execute", "line", "read", "write", "in", "out", "leave" or "interrupt"
    address: int  # the address or port, the BASIC line, or where PC has gone
    value: int | None  # the byte that was read or written
    old: int | None  # what a write to memory replaced
    pc: int | None  # the instruction that did it; None for a block loaded from tape in no time


class _Pair(NamedTuple):
    reason: str  # why the run ended
    pc: int  # the address of the next instruction


class Stop(_Pair):
    """Why and where a run ended, as the pair `(reason, pc)`.

    `reason` is "frames" or "tstates" when the time was up. Otherwise it is "breakpoint", "watchpoint",
    "step", "start" for the start of the history, or "halt" on a bare Z80. `pc` is the address of the next
    instruction.
    """

    hit: Hit | None = None  # what a breakpoint or watchpoint saw; no part of the pair

    def __new__(cls, reason: str, pc: int, hit: Hit | None = None) -> Stop:
        stop = tuple.__new__(cls, (reason, pc))
        if hit:
            stop.hit = hit
        return stop
