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


DEVICE = Device(Stateless, (Port(0, 0, read),))
