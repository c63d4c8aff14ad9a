"""Snow: while I points into contended memory, the refresh after an opcode fetch spoils the ULA's own.

No fetch looks for that. While it lasts, the run loop takes the picture's lines one instruction at a
time, and notes each one's fetches beforehand.
"""

from typing import Any

from rubberkey.compiler.hints import outlined, rarely
from rubberkey_ula.logs import SNOW_REPEATS, SNOW_STRAYS, SNOW_TARGET, log_change
from rubberkey_ula.paging import is_contended
from rubberkey_ula.timing import FETCH_DELAY, MARGIN, PICTURE_LINES, PICTURE_TSTATES

_FETCH = 4  # T-states. The cell that is spoiled is the one whose bitmap is fetched as this ends


def is_falling(bus: Any) -> bool:
    """Bit 6 of I rules most programs out at once: these models contend only two quarters of memory."""
    return rarely(bus.i & 0x40 != 0) and is_contended(bus.locate(bus.i << 8)) and bus.ula.has_snow != 0


@outlined
def prepare(bus: Any) -> None:
    """Call before a stretch. Ends it before the beam's next fetches, or notes its only instruction."""
    timing, t = bus.ula.timing, bus.t
    top = timing.first_pixel - MARGIN
    if t >= top + PICTURE_LINES * timing.line:
        return
    beat = (t - top) % timing.line
    if t < top or beat >= MARGIN + PICTURE_TSTATES:
        clear_until = top if t < top else t - beat + timing.line
        bus.deadline = clear_until if clear_until < bus.deadline else bus.deadline
        return
    bus.deadline = 0
    number, fetches = 0, _fetches(bus)
    while number < fetches:
        t = _fetch(bus, t, bus.pc + number & 0xFFFF, bus.r + number)
        number += 1


@outlined
def stay_halted(bus: Any) -> None:
    """Make a HALT's fetches one by one, until the deadline."""
    while True:
        bus.wait(_fetch(bus, bus.t, bus.pc, bus.r) - bus.t - _FETCH)
        bus.t += _FETCH
        bus.fetches += 1
        if bus.t >= bus.deadline:
            return


def _fetches(bus: Any) -> int:
    """How many opcode fetches the next instruction makes."""
    first, second = bus.peek(bus.pc), bus.peek(bus.pc + 1 & 0xFFFF)
    if first | 0x20 == 0xFD:
        return 1 if second | 0x20 == 0xFD else 3 if second == 0xED else 2
    return 2 if first == 0xCB or first == 0xED else 1


def _fetch(bus: Any, t: int, address: int, r: int) -> int:
    """Note any snow from a fetch that is due at `t`, and give the T-state of its end."""
    timing = bus.ula.timing
    end = t + _FETCH + (bus.memory_delays[t] if is_contended(bus.locate(address)) else 0)
    since = end - timing.first_pixel - FETCH_DELAY
    if 0 <= since < PICTURE_LINES * timing.line:
        beat = since % timing.line
        if beat < PICTURE_TSTATES and beat & 5 == 0:
            log_change(bus.ula, end + 2, SNOW_TARGET, SNOW_REPEATS if beat & 2 else SNOW_STRAYS | r & 0x7F)
    return end
