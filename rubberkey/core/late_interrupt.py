"""A late 48K's INT begins so near T-state 0 that only a plain opcode fetch which ends there sees it.

The run loop takes such a machine's last instructions of a frame one at a time, to know how they end.
"""

from typing import Any

_LEAD = 32  # T-states; more than any instruction takes in the border


def prepare(bus: Any) -> None:
    """Call before a stretch. Ends it near the frame's end, or after one instruction from there on."""
    near = bus.ula.timing.frame - _LEAD
    if bus.deadline > near:
        bus.deadline = near


def conclude(bus: Any, start: int, fetches: int) -> None:
    """Call after it, with `t` and `fetches` as they were. INT then waits as it does after EI."""
    if bus.t == bus.ula.timing.frame and bus.iff1 and bus.t - start != 4 * (bus.fetches - fetches):
        bus.interrupts_deferred_at = bus.fetches
