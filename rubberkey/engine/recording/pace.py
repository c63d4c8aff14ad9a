"""Real time, as a recording sees it."""

from fractions import Fraction

from rubberkey_ula.timing import TIMINGS


def frame_seconds(model: str) -> Fraction:
    timing = TIMINGS[model]
    return Fraction(timing.frame, timing.clock)
