"""A model's timing as a record, and the contention that follows from it."""

from ctypes import Structure, c_int32

PICTURE_LINES, PICTURE_TSTATES = 192, 128
LONGEST_IDLE = 7  # the most internal cycles that an instruction makes in a row
# Longer than any frame, with the instruction that overshoots it.
DELAYS_STRIDE = 71680


class Timing(Structure):
    """In T-states, counted from the start of the frame's interrupt."""

    _fields_ = (
        ("clock", c_int32),  # per second
        ("line", c_int32),
        ("frame", c_int32),
        ("interrupt", c_int32),  # how long INT is held
        ("first_pixel", c_int32),
    )


TIMINGS = {
    "48k": Timing(clock=3_500_000, line=224, frame=224 * 312, interrupt=32, first_pixel=14336),
    "128k": Timing(clock=3_546_900, line=228, frame=228 * 311, interrupt=36, first_pixel=14362),
}


def contention_delays(timing: Timing) -> bytes:
    """At (n - 1) * DELAYS_STRIDE + t: the total wait of n contended 1 T-state cycles that start at t."""
    line = bytes((6, 5, 4, 3, 2, 1, 0, 0)) * (PICTURE_TSTATES // 8) + bytes(timing.line - PICTURE_TSTATES)
    single = (bytes(timing.first_pixel - 1) + line * PICTURE_LINES).ljust(DELAYS_STRIDE + 64, b"\0")
    rows = [single[:DELAYS_STRIDE]]
    for done in range(1, LONGEST_IDLE):
        rows.append(bytes(wait + single[t + wait + done] for t, wait in enumerate(rows[-1])))
    return b"".join(rows)
