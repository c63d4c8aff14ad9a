"""The shape of a frame, and the contention that follows from it."""

from ctypes import Structure, c_int32
from typing import NamedTuple

PICTURE_LINES, PICTURE_TSTATES = 192, 128
LONGEST_IDLE = 7  # the most internal cycles that an instruction makes in a row
FETCH_DELAY = 2  # from the first pixel's T-state to the first byte's fetch


class Timing(Structure):
    """In T-states, counted from the start of the frame's interrupt."""

    _fields_ = (
        ("clock", c_int32),  # per second
        ("line", c_int32),
        ("frame", c_int32),
        ("interrupt", c_int32),  # how long INT is held
        ("first_pixel", c_int32),
    )


class Contention(NamedTuple):
    waits: bytes  # of a contended cycle, for each T-state of a line until they end
    lead: int  # how long before the line's first pixel they begin
    only_memory: bool = False  # ports and internal cycles never wait


def contention_delays(first_pixel: int, line: int, contention: Contention, stride: int) -> bytes:
    """At (n - 1) * stride + t: the total wait of n contended 1 T-state cycles that start at t."""
    single = (bytes(LONGEST_IDLE) + contention.waits).ljust(line, b"\0")
    rows = [single]
    for done in range(1, LONGEST_IDLE):
        rows.append(bytes(wait + single[(t + wait + done) % line] for t, wait in enumerate(rows[-1])))
    above = bytes(first_pixel - contention.lead - LONGEST_IDLE)
    return b"".join((above + row * PICTURE_LINES).ljust(stride, b"\0") for row in rows)
