"""The two disk drives and the disks in them, for either controller.

The whole disk is part of the machine's state, so forks and rewinding take its writes with them. Every
index is masked to its array's size, so that no state of a controller can reach outside.
"""

from collections.abc import Callable
from ctypes import Structure, c_int32, c_int64, c_uint8, c_uint32
from typing import Any, TypeVar

from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula

CYLINDERS, MOST_SECTORS, CAPACITY = 128, 32, 1 << 22
LAST_CYLINDER = 85  # the head's stop
TRACK_BYTES = 6250  # in one turn, at 250 kbit/s
BUFFER_SIZE = _FORMAT_ROOM = 8192
# A sector's faults, as the uPD765 reports them: its status register 1, with register 2 above that.
NO_MARK, BAD_CRC, NO_DATA_MARK, BAD_DATA, DELETED = 0x0001, 0x0020, 0x0100, 0x2000, 0x4000
FM = 0x10000  # beside those: it is written in single density
GAP_BYTE = 0x4E

Function = TypeVar("Function", bound=Callable[..., Any])


def outlined(function: Function) -> Function:
    """Have a compiler make one copy and call it, which keeps the disks out of other ports' way."""
    function.outlined = True  # type: ignore[attr-defined]
    return function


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


class Cable(Structure):
    """What the two drives share."""

    _fields_ = (
        ("is_fitted", c_uint8),  # the machine has a controller
        ("has_b", c_uint8),  # drive B has had a disk; until then a +3 has only drive A
        ("real_time", c_uint8),  # even the ROM's commands are timed
        ("by_rom", c_uint8),  # a ROM's code made the last write to a port
        ("clock_offset", c_int64),  # of the drives' clock from the machine's
    )


def power_on(ula: Ula, board: Board) -> None:
    ula.cable.is_fitted, ula.cable.real_time = 1, board.setting("real_time_disk")


def numbered(ula: Ula, number: int) -> Drive:
    """Drive A or B, by bit 0."""
    return ula.drive_b if number & 1 else ula.drive


def track_under(drive: Drive, side: int) -> TrackEntry:
    return drive.tracks[(drive.cylinder >> (drive.double_stepped & 1) & CYLINDERS - 1) * 2 + (side & 1)]


def sector_under(drive: Drive, side: int, index: int) -> SectorEntry:
    return track_under(drive, side).sectors[index & MOST_SECTORS - 1]


def sector_count(drive: Drive, side: int) -> int:
    return track_under(drive, side).count if drive.size else 0


def legible_count(drive: Drive, side: int, is_fm: bool) -> int:
    """Of the sectors that a controller finds. In the wrong density it finds no marks at all."""
    count = sector_count(drive, side)
    return count if count and (sector_under(drive, side, 0).faults & FM != 0) == is_fm else 0


def has_bad_id(sector: SectorEntry) -> bool:
    return sector.faults & (BAD_CRC | BAD_DATA) == BAD_CRC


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
    sector.faults = sector.faults & FM | (DELETED if deleted else 0)
    sector.length = size if size < sector.length else sector.length  # it is no longer weak
    drive.writes += 1


def spoil(drive: Drive, sector: SectorEntry) -> None:
    """A write that stops short leaves the old CRC."""
    sector.faults |= BAD_CRC | BAD_DATA
    drive.writes += 1


def erase(drive: Drive, side: int) -> None:
    track = track_under(drive, side)
    if not track.room_at and drive.size + _FORMAT_ROOM <= CAPACITY:
        track.room_at = drive.size
        drive.size += _FORMAT_ROOM
    track.count = track.filled = 0
    drive.writes += 1


def add_sector(drive: Drive, side: int, identity: int, size: int, filler: int, faults: int) -> None:
    """On an erased track, if there is room. `identity` is C, H, R and N from the top byte down."""
    track = track_under(drive, side)
    if track.room_at and track.count < MOST_SECTORS and track.filled + size <= _FORMAT_ROOM:
        sector = track.sectors[track.count]
        sector.c, sector.h = identity >> 24, identity >> 16
        sector.r, sector.n = identity >> 8, identity
        sector.faults, sector.start, sector.length = faults, track.room_at + track.filled, size
        for at in range(size):
            store(drive, sector, at, filler)
        track.count += 1
        track.filled += size
        drive.writes += 1


def identity_of(sector: SectorEntry) -> int:
    return sector.c << 24 | sector.h << 16 | sector.r << 8 | sector.n
