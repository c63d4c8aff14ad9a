""".fdi: each sector with its ID, so that protected disks fit."""

import struct
from itertools import product

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.disk.disk import (
    BAD_DATA,
    DELETED,
    FM,
    NO_DATA,
    Disk,
    Sector,
    Tracks,
    check_shape,
    of_either,
    sector_size,
)
from rubberkey_media.errors import MediaError

SIGNATURES = b"FDI\0", b"FDI\1"  # the last byte is its write protection
_HEADER, _TRACK, _SECTOR = "5H", "I2xB", "5BH"
# A sector's flags. Bit n says that its checksum fits size code n.
_GOOD_SIZES, _NO_DATA, _DELETED = 0x3F, 0x40, 0x80


def read(data: bytes) -> Disk:
    limits.check_image(data)
    cursor = Cursor(data, len(SIGNATURES[0]), "the list of tracks")
    cylinders, sides, _, data_at, extra = cursor.fields(_HEADER)
    check_shape(cylinders, sides)
    cursor.take(extra)
    tracks: Tracks = {}
    cut_at = None
    for place in product(range(cylinders), range(sides)):
        track_at, count = cursor.fields(_TRACK)
        if count > limits.TRACK_SECTORS:
            raise MediaError(f"a track has more than {limits.TRACK_SECTORS} sectors")
        for c, h, r, n, flags, at in [cursor.fields(_SECTOR) for _ in range(count)]:
            start, size = data_at + track_at + at, sector_size(n)
            is_stored = start + size <= len(data)
            if flags & _GOOD_SIZES and not is_stored:
                cut_at = cut_at or place
                continue
            faults = _faults(flags, n) if is_stored else NO_DATA
            sector = Sector(c, h, r, n, b"" if faults == NO_DATA else data[start : start + size], faults)
            tracks[place] = (*tracks.get(place, ()), sector)
    if cut_at and not tracks:
        raise MediaError("the disk is cut short before its first sector")
    cut = (f"the disk is cut short at cylinder {cut_at[0]} of {cylinders}",) if cut_at else ()
    return of_either(tracks, cut)


def _faults(flags: int, size_code: int) -> int:
    if flags & (_GOOD_SIZES | _NO_DATA) == _NO_DATA:
        return NO_DATA
    return (0 if flags & _good(size_code) else BAD_DATA) | (DELETED if flags & _DELETED else 0)


def _good(size_code: int) -> int:
    return sector_size(size_code) // 128


def _flags(sector: Sector) -> int:
    if sector.lacks_data:
        return _NO_DATA
    good = 0 if sector.has_bad_data else _good(sector.n)
    return good | (_DELETED if sector.faults & DELETED else 0)


def write(disk: Disk) -> tuple[bytes, list[str]]:
    disk.check_size(", so the file could not be opened again; a .szx keeps it")
    cylinders = max(disk.cylinders, 1)
    entries, body, is_whole = bytearray(), bytearray(), True
    for place in product(range(cylinders), range(disk.sides)):
        sectors, track_at = disk.tracks.get(place, ()), len(body)
        entries += struct.pack("<" + _TRACK, track_at, len(sectors))
        for sector in sectors:
            if len(body) - track_at > 0xFFFF:
                raise MediaError("a track is too long for a .fdi")
            flags, size = _flags(sector), 0 if sector.lacks_data else sector_size(sector.n)
            entries += struct.pack("<" + _SECTOR, *sector[:4], flags, len(body) - track_at)
            body += sector.data[:size].ljust(size, b"\0")
            is_whole &= len(sector.data) <= size and _faults(flags, sector.n) == sector.faults & ~FM
    comment_at = len(SIGNATURES[0]) + struct.calcsize(_HEADER) + len(entries)
    header = struct.pack("<" + _HEADER, cylinders, disk.sides, comment_at, comment_at + 1, 0)
    losses = [] if is_whole else ["weak sectors and IDs with bad checksums become good ones; .udi keeps all"]
    if any(sector.is_fm for track in disk.tracks.values() for sector in track):
        losses.append("tracks in FM become MFM; .udi keeps all")
    return SIGNATURES[0] + header + entries + b"\0" + body, losses
