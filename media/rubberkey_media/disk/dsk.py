""".dsk: the +3's disks. Reads the standard and the extended form, and writes the extended."""

import struct
from itertools import product

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.disk.disk import FM, PLUS_3, Disk, Sector, Tracks
from rubberkey_media.errors import MediaError

_STANDARD, _EXTENDED = b"MV - CPC", b"EXTENDED"  # tools differ on the words after these
_TRACK = b"Track-Info"
_PAGE, _SIZES_AT, _SECTORS_AT = 256, 0x34, 0x18
_GAP, _FILLER = 0x2A, 0xE5
_MODE_AT, _FM_MODE = 0x13, 1  # in the extended form; 0 is unknown, and 2 is MFM
_SIDES = b"\1", b"\2", b"\x81", b"\x82"


def looks_like(data: bytes) -> bool:
    """Whether this is a .dsk, and not a listing whose title starts with the same word."""
    return data.startswith((_STANDARD, b"EXTENDED CPC")) or (
        data.startswith(_EXTENDED) and data[0x31:0x32] in _SIDES
    )


def read(data: bytes) -> Disk:
    header = Cursor(data, 0, "the disk's header").take(_PAGE)
    cylinders, sides, size = struct.unpack_from("<BBH", header, 0x30)
    sides &= 0x7F  # some tools mark a rare kind of image in the top bit
    is_extended = data.startswith(_EXTENDED)
    if not (1 <= sides <= 2 and 1 <= cylinders * sides <= _PAGE - _SIZES_AT):
        raise MediaError(f"a disk cannot have {cylinders} cylinders and {sides} sides")
    tracks: Tracks = {}
    cursor, warnings = Cursor(data, _PAGE), []
    for number, place in enumerate(product(range(cylinders), range(sides))):
        length = header[_SIZES_AT + number] * _PAGE if is_extended else size
        track = cursor.up_to(length)
        if len(track) >= _PAGE and track.startswith(_TRACK) and (sectors := _sectors(track, is_extended)):
            tracks[place] = sectors
        if len(track) < length:
            warnings.append(f"the disk is cut short at cylinder {place[0]} of {cylinders}")
            break
        if track.strip(b"\0") and not track.startswith(_TRACK):
            raise MediaError(f"the header of cylinder {place[0]}, side {place[1]} is damaged")
    disk = Disk(PLUS_3, tracks, tuple(warnings))
    disk.check_size()
    return disk


def _sectors(track: bytes, is_extended: bool) -> tuple[Sector, ...]:
    size_code, count = track[0x14], track[0x15]
    if count > limits.TRACK_SECTORS:
        raise MediaError(f"a track has more than {limits.TRACK_SECTORS} sectors")
    entries, body = Cursor(track, _SECTORS_AT, "a track"), Cursor(track, _header_size(count))
    sectors, density = [], FM if is_extended and track[_MODE_AT] == _FM_MODE else 0
    for _ in range(count):
        c, h, r, n, faults, length = entries.fields("4B2H")
        # In the standard form all are stored at the track's size, of which an 8K sector has 6K.
        stored = body.up_to(length if is_extended else min(128 << min(size_code, 6), 0x1800))
        data = stored if is_extended else stored[: 128 << min(n, 6)]
        sectors.append(Sector(c, h, r, n, data, faults | density))
    return tuple(sectors)


def _header_size(count: int) -> int:
    return -(-(_SECTORS_AT + 8 * count) // _PAGE) * _PAGE


def write(disk: Disk) -> tuple[bytes, list[str]]:
    disk.check_size(", so the file could not be opened again; a .szx keeps it")
    cylinders = max(disk.cylinders, 1)
    tracks = [_track(*at, disk.tracks.get(at, ())) for at in product(range(cylinders), range(disk.sides))]
    if len(tracks) > _PAGE - _SIZES_AT or any(len(track) > 0xFF * _PAGE for track in tracks):
        raise MediaError("the disk is too large for a .dsk")
    title = b"EXTENDED CPC DSK File\r\nDisk-Info\r\n"
    header = struct.pack("<34s14sBB2x", title, b"Rubberkey", cylinders, disk.sides)
    sizes = bytes(len(track) // _PAGE for track in tracks)
    is_mixed = any(len({sector.is_fm for sector in track}) > 1 for track in disk.tracks.values())
    losses = ["a track with both FM and MFM becomes all MFM; a .szx keeps it"] * is_mixed
    return (header + sizes).ljust(_PAGE, b"\0") + b"".join(tracks), losses


def _track(cylinder: int, side: int, sectors: tuple[Sector, ...]) -> bytes:
    if not sectors:
        return b""
    mode = _FM_MODE if all(each.is_fm for each in sectors) else 0
    header = struct.pack("<16sBBxB", _TRACK + b"\r\n", cylinder, side, mode)
    header += bytes([sectors[0].n, len(sectors), _GAP, _FILLER])
    header += b"".join(struct.pack("<4B2H", *each[:4], each.faults & ~FM, len(each.data)) for each in sectors)
    track = header.ljust(_header_size(len(sectors)), b"\0") + b"".join(each.data for each in sectors)
    return track + bytes(-len(track) % _PAGE)
