"""+3DOS's file system, which is CP/M's."""

import re
import struct
from typing import NamedTuple

from rubberkey_media.disk.disk import Disk, DiskFile

_SECTOR, _ENTRY, _RECORD, _HEADER = 512, 32, 128, 128
_LIVE_ENTRY = re.compile(rb"[\0-\x0f][!-~][ -~]{10}")  # once the attribute bits are cleared
_WITHOUT_ATTRIBUTES = bytes(code & 0x7F for code in range(256))
_KINDS = ("program", "number array", "character array", "code")
_NO_AUTOSTART, _BOOT_SUM = 0x8000, 3


class _Shape(NamedTuple):
    sidedness: int = 0  # 1 if the sides alternate, and 2 if one follows the other
    cylinders: int = 40
    sectors: int = 9
    reserved_tracks: int = 1
    block_size: int = 1024
    catalogue_blocks: int = 2
    first_record: int = 1


def _shape(disk: Disk) -> _Shape:
    """A disk's format. The CPC's two are known by their record numbers; others may describe themselves."""
    first = min((sector.r for sector in disk.tracks.get((0, 0), ())), default=1)
    if first in (0x41, 0xC1):
        return _Shape(reserved_tracks=2 if first == 0x41 else 0, first_record=first)
    kind, sidedness, cylinders, sectors, size, reserved, shift, blocks = disk.sector(0, 0, 1, 8)
    has_tracks = size == 2 and cylinders and 1 <= sectors <= 11
    if kind in (0, 3) and has_tracks and 3 <= shift <= 5 and 0 < blocks < 17:
        return _Shape(sidedness & 3, cylinders, sectors, reserved, 128 << shift, blocks)
    return _Shape()


def is_bootable(disk: Disk) -> bool:
    return sum(disk.sector(0, 0, 1, _SECTOR)) & 0xFF == _BOOT_SUM


def _data_area(disk: Disk, shape: _Shape) -> bytes:
    places = [(cylinder, 0) for cylinder in range(shape.cylinders)]
    if shape.sidedness == 1:
        places = [(cylinder, side) for cylinder, _ in places for side in (0, 1)]
    elif shape.sidedness == 2:
        places += [(cylinder, 1) for cylinder, _ in reversed(places)]
    records = range(shape.first_record, shape.first_record + shape.sectors)
    return b"".join(disk.sector(*at, r, _SECTOR) for at in places[shape.reserved_tracks :] for r in records)


def files(disk: Disk) -> list[DiskFile]:
    shape = _shape(disk)
    area, size = _data_area(disk, shape), shape.block_size
    pointers = "<16B" if len(area) <= 256 * size else "<8H"
    extents: dict[bytes, dict[int, bytes]] = {}  # by user and name, then by number
    for at in range(0, min(shape.catalogue_blocks * size, len(area)), _ENTRY):
        entry = area[at : at + _ENTRY]
        key = entry[:1] + entry[1:12].translate(_WITHOUT_ATTRIBUTES)
        if _LIVE_ENTRY.fullmatch(key):
            extents.setdefault(key, {})[entry[14] << 5 | entry[12] & 31] = entry
    found = []
    for key, entries in extents.items():
        blocks = [block for n in sorted(entries) for block in struct.unpack(pointers, entries[n][16:])]
        length = (max(entries) * 128 + entries[max(entries)][15]) * _RECORD
        data = b"".join(area[block * size :][:size] for block in blocks[: len(area) // size] if block)
        found.append(_file(b".".join(filter(None, (key[1:9].rstrip(), key[9:].rstrip()))), data[:length]))
    return found


def _file(name: bytes, data: bytes) -> DiskFile:
    if not (data.startswith(b"PLUS3DOS\x1a") and len(data) >= _HEADER and data[15] < len(_KINDS)):
        return DiskFile(name, "data", data)
    kind, length, first, second = struct.unpack_from("<B3H", data, 15)
    has_start = _KINDS[kind] == "code" or (_KINDS[kind] == "program" and first < _NO_AUTOSTART)
    return DiskFile(name, _KINDS[kind], data[_HEADER:][:length], first if has_start else None, second)
