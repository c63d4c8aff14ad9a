"""A disk drive and the disk in it, for either controller.

The whole disk is part of the machine's state, so forks and rewinding take its writes with them. Every
index is masked to its array's size, so that no state of a controller can reach outside.
"""

from ctypes import Structure, c_int32, c_int64, c_uint8, c_uint32

from rubberkey_ula.state import Ula

CYLINDERS, MOST_SECTORS, CAPACITY = 128, 32, 1 << 22
LAST_CYLINDER = 85  # the head's stop
TRACK_BYTES = 6250  # in one turn, at 250 kbit/s
BUFFER_SIZE = _FORMAT_ROOM = 8192
# A sector's faults, as the uPD765 reports them: its status register 1, with register 2 above that.
NO_MARK, BAD_CRC, NO_DATA_MARK, BAD_DATA, DELETED = 0x0001, 0x0020, 0x0100, 0x2000, 0x4000
GAP_BYTE = 0x4E


class SectorEntry(Structure):
    _fields_ = (
        *((name, c_uint8) for name in "chrn"),  # its ID: cylinder, head, record and size code
        ("faults", c_uint32),
        ("start", c_uint32),  # in `data`
        ("length", c_uint32),  # a multiple of its size holds several readings of a weak sector
    )


class TrackEntry(Structure):
    _fields_ = (
        ("count", c_uint32),
        ("room_at", c_uint32),  # where formatting puts its data; 0 until it has been formatted
        ("filled", c_uint32),
        ("sectors", SectorEntry * MOST_SECTORS),
    )


class Drive(Structure):
    _fields_ = (
        ("size", c_int32),  # of the data in use; 0 with no disk
        ("cylinder", c_uint8),  # under the head
        ("next_sector", c_uint8),  # to come round
        ("double_stepped", c_uint8),  # the disk's tracks are two steps of the head apart
        ("transfers", c_int64),  # sectors read or written
        ("writes", c_int64),  # and those written
        ("tracks", TrackEntry * (2 * CYLINDERS)),
        ("buffer", c_uint8 * BUFFER_SIZE),  # the controller's, for an ID or a whole track
        ("data", c_uint8 * CAPACITY),
    )


def clock(ula: Ula, t: int) -> int:
    return ula.frame * ula.timing.frame + t


def track_under(drive: Drive, side: int) -> TrackEntry:
    return drive.tracks[(drive.cylinder >> (drive.double_stepped & 1) & CYLINDERS - 1) * 2 + (side & 1)]


def sector_under(drive: Drive, side: int, index: int) -> SectorEntry:
    return track_under(drive, side).sectors[index & MOST_SECTORS - 1]


def sector_count(drive: Drive, side: int) -> int:
    return track_under(drive, side).count if drive.size else 0


def turn(drive: Drive, side: int) -> int:
    """The index of the next sector to pass the head, on a track that has any."""
    index = drive.next_sector if drive.next_sector < sector_count(drive, side) else 0
    drive.next_sector = index + 1
    return index


def step(drive: Drive, cylinders: int) -> None:
    to = drive.cylinder + cylinders
    drive.cylinder = 0 if to < 0 else LAST_CYLINDER if to > LAST_CYLINDER else to


def byte_of(drive: Drive, sector: SectorEntry, at: int) -> int:
    return drive.data[sector.start + at & CAPACITY - 1] if 0 <= at < sector.length else GAP_BYTE


def store(drive: Drive, sector: SectorEntry, at: int, value: int) -> None:
    if 0 <= at < sector.length:
        drive.data[sector.start + at & CAPACITY - 1] = value


def finish_writing(drive: Drive, sector: SectorEntry, size: int, deleted: bool) -> None:
    sector.faults = DELETED if deleted else 0
    sector.length = size if size < sector.length else sector.length  # it is no longer weak
    drive.writes += 1


def erase(drive: Drive, side: int) -> None:
    track = track_under(drive, side)
    if not track.room_at and drive.size + _FORMAT_ROOM <= CAPACITY:
        track.room_at = drive.size
        drive.size += _FORMAT_ROOM
    track.count = track.filled = 0
    drive.writes += 1


def add_sector(drive: Drive, side: int, identity: int, size: int, filler: int) -> None:
    """On an erased track, if there is room. `identity` is C, H, R and N from the top byte down."""
    track = track_under(drive, side)
    if track.room_at and track.count < MOST_SECTORS and track.filled + size <= _FORMAT_ROOM:
        sector = track.sectors[track.count]
        sector.c, sector.h = identity >> 24, identity >> 16
        sector.r, sector.n = identity >> 8, identity
        sector.faults, sector.start, sector.length = 0, track.room_at + track.filled, size
        for at in range(size):
            store(drive, sector, at, filler)
        track.count += 1
        track.filled += size
        drive.writes += 1


def identity_of(sector: SectorEntry) -> int:
    return sector.c << 24 | sector.h << 16 | sector.r << 8 | sector.n
