"""The shape of a frame, and the contention that follows from it."""

from ctypes import Structure, c_int32
from typing import NamedTuple

PICTURE_LINES, PICTURE_TSTATES = 192, 128
LONGEST_IDLE = 7  # the most internal cycles that an instruction makes in a row
MARGIN = 16  # by which the first wait of a line may come before its first pixel
DELAYS_STRIDE = 72_000  # of a row of waits: any model's frame, and the instruction that overshoots it
COPY_ROUND, COPY_ROWS = 21, LONGEST_IDLE  # the T-states of a round of LDIR; where its rows of waits start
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


def contention_delays(first_pixel: int, line: int, contention: Contention) -> bytes:
    """In row n - 1, at t: the total wait of n contended 1 T-state cycles that start at t."""
    single = (bytes(LONGEST_IDLE) + contention.waits).ljust(line, b"\0")
    rows = [single]
    for done in range(1, LONGEST_IDLE):
        rows.append(bytes(wait + single[(t + wait + done) % line] for t, wait in enumerate(rows[-1])))
    above = bytes(first_pixel - contention.lead - LONGEST_IDLE)
    return b"".join((above + row * PICTURE_LINES).ljust(DELAYS_STRIDE, b"\0") for row in rows)


def copy_delays(first_pixel: int, line: int, contention: Contention) -> bytes:
    """The total wait of a round of LDIR that starts at t.

    Row n - 1 is for contended code, source and target as bits 2, 1 and 0 of n.
    """
    single = (bytes(COPY_ROUND) + contention.waits).ljust(2 * line, b"\0")
    internal = [(1, 0 if contention.only_memory else 1)] * 7  # with the target on the bus
    rows = []
    for kind in range(1, 8):
        ends = [*range(COPY_ROUND + len(contention.waits))]
        for length, bit in (4, 4), (4, 4), (3, 2), (3, 1), *internal:
            ends = [t + single[t] + length for t in ends] if kind & bit else [t + length for t in ends]
        rows.append(bytes(end - start - COPY_ROUND for start, end in enumerate(ends)).ljust(line, b"\0"))
    above = bytes(first_pixel - contention.lead - COPY_ROUND)
    return b"".join((above + row * PICTURE_LINES).ljust(DELAYS_STRIDE, b"\0") for row in rows)
