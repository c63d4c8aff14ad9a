"""Skips the wait in a HALT that lies in contended memory, exactly."""

from typing import Any

from rubberkey_ula.timing import MARGIN, PICTURE_LINES
from rubberkey_z80 import interrupts


def stay_halted(bus: Any) -> None:
    """No fetch waits in the border, and a line that ends where it began is followed by the same again."""
    deadline, line = bus.deadline, bus.ula.timing.line
    top = bus.ula.timing.first_pixel - MARGIN
    bottom = top + PICTURE_LINES * line
    while True:
        start, fetches = bus.t, bus.fetches
        in_picture = top <= start < bottom
        end = start + line if in_picture else top if start < top else deadline
        bus.deadline = end if end < deadline else deadline
        interrupts.stay_halted(bus, in_picture)
        lines = ((bottom if bottom < deadline else deadline) - bus.t) // line
        if in_picture and bus.t == end and lines > 0:
            bus.t += lines * line
            bus.fetches += lines * (bus.fetches - fetches)
        if bus.t >= deadline:
            bus.deadline = deadline
            bus.note_contended(bus.peek(bus.pc), bus.t - 4)  # the last fetch may have been a skipped one
            return
