"""The shape of a frame, and the contention that follows from it."""

from ctypes import Structure, c_int32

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


def contention_delays(timing: Timing, waits: tuple[int, ...], stride: int) -> bytes:
    """At (n - 1) * stride + t: the total wait of n contended 1 T-state cycles that start at t."""
    line = (bytes(waits) * (PICTURE_TSTATES // 8)).ljust(timing.line, b"\0")
    single = (bytes(timing.first_pixel - 1) + line * PICTURE_LINES).ljust(stride + 64, b"\0")
    rows = [single[:stride]]
    for done in range(1, LONGEST_IDLE):
        rows.append(bytes(wait + single[t + wait + done] for t, wait in enumerate(rows[-1])))
    return b"".join(rows)
