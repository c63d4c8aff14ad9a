"""Where nothing answers a read, the CPU sees what the ULA is fetching."""

from rubberkey_ula.devices import UNANSWERED, Device, Port, Stateless
from rubberkey_ula.paging import attribute_row, bitmap_row, screen_place
from rubberkey_ula.state import Ula
from rubberkey_ula.timing import FETCH_DELAY, PICTURE_LINES, PICTURE_TSTATES


def read(ula: Ula, t: int, port: int) -> int:
    since = t - ula.timing.first_pixel - FETCH_DELAY
    y, beat = since // ula.timing.line, since % ula.timing.line
    if since < 0 or y >= PICTURE_LINES or beat >= PICTURE_TSTATES or beat & 4:
        return UNANSWERED
    x = beat >> 3 << 1 | beat >> 1 & 1
    return ula.memory[screen_place(ula.shadow_shown) + (attribute_row(y) if beat & 1 else bitmap_row(y)) + x]


def held(ula: Ula, t: int) -> int:
    """The last byte that the CPU or the picture had moved by `t`. Only the +2A and +3 keep it."""
    first = ula.timing.first_pixel + FETCH_DELAY
    if t < first or not ula.holds_bus:
        return ula.last_contended
    y = (t - first) // ula.timing.line
    y = y if y < PICTURE_LINES else PICTURE_LINES - 1
    start = first + y * ula.timing.line
    beat = t - start if t - start < PICTURE_TSTATES else PICTURE_TSTATES - 1
    fetched_at = start + (beat & ~7 | 3 if beat & 4 else beat)
    # The CPU waits for a run of fetches, so a cycle that begins with the last of them moves its byte later.
    return ula.last_contended if ula.last_contended_at >= fetched_at else read(ula, fetched_at, 0)


def hold(ula: Ula, t: int) -> None:
    """Fix what is held, before the screen that it may have come from is changed for the other."""
    ula.last_contended = held(ula, t)
    ula.last_contended_at = t


DEVICE = Device(Stateless, (Port(0, 0, read),))
