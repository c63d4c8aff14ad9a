"""When the index hole, and each sector of a track, passes the head.

An image holds no positions, so a track's sectors are spaced evenly, in the image's order. Times are by
`clock`, and nothing is ticked: a controller works out what has happened when a port is next used.
"""

from rubberkey_ula import drive
from rubberkey_ula.drive import TRACK_BYTES, Drive, outlined
from rubberkey_ula.state import Ula

TURNS_A_SECOND = 5
# In bytes: from the index hole to the first ID; an ID with its mark and CRC; from there to the data.
FIRST_ID, ID_BYTES, ID_TO_DATA, CRC_BYTES = 146, 10, 38, 2


def clock(ula: Ula, t: int) -> int:
    return ula.frame * ula.timing.frame + t + ula.cable.clock_offset


def microseconds(ula: Ula, count: int) -> int:
    return ula.timing.clock * count // 1_000_000


def milliseconds(ula: Ula, count: int) -> int:
    return microseconds(ula, 1000 * count)


def turn_time(ula: Ula) -> int:
    return ula.timing.clock // TURNS_A_SECOND


def byte_time(ula: Ula, is_fm: bool) -> int:
    return ula.timing.clock // (TURNS_A_SECOND * TRACK_BYTES) * (2 if is_fm else 1)


def is_at_index(ula: Ula, now: int) -> bool:
    return now % turn_time(ula) < turn_time(ula) // 50


@outlined
def index_pulse(ula: Ula, now: int, number: int) -> int:
    """When the first, second or a later pulse from now begins."""
    return now - now % turn_time(ula) + number * turn_time(ula)


@outlined
def id_begins(ula: Ula, now: int, index: int, count: int) -> int:
    """When that one of a track's `count` IDs next comes to the head."""
    place = FIRST_ID + index * (TRACK_BYTES - FIRST_ID) // (count if count else 1)
    turn = turn_time(ula)
    return now + (place * byte_time(ula, False) + turn - now % turn) % turn


@outlined
def turn_to(ula: Ula, disk: Drive, side: int, now: int) -> None:
    """Make the drive's next sector the one that really is."""
    count, pulse = drive.sector_count(disk, side), index_pulse(ula, now, 1)
    disk.next_sector = 0
    while disk.next_sector < count and id_begins(ula, now, disk.next_sector, count) >= pulse:
        disk.next_sector += 1
