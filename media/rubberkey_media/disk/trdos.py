"""TR-DOS's file system, and its two formats: .trd is the whole disk, and .scl is just the files."""

import struct
from collections.abc import Iterator

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.disk.disk import TR_DOS, Disk, DiskFile, Sector
from rubberkey_media.errors import MediaError

SCL_SIGNATURE = b"SINCLAIR"
_SECTOR, _SECTORS = 256, 16
_TRACK = _SECTOR * _SECTORS
_ENTRY, _MOST_FILES = struct.Struct("<8scHHBBB"), 128
_FACTS_AT, _FACTS = 8 * _SECTOR + 0xE1, struct.Struct("<4BHB2x9s2x8s")
_MARK, _WHOLE_DISK = 0x10, 0x16
_SHAPES = {0x16: (80, 2), 0x17: (40, 2), 0x18: (80, 1), 0x19: (40, 1)}  # cylinders and sides, by type
_END, _DELETED = 0, 1  # as a name's first byte
_KINDS = {b"B": "program", b"C": "code", b"D": "data", b"#": "stream"}
_AUTOSTART = b"\x80\xaa"  # follows a program's variables, before its line


def looks_like(data: bytes) -> bool:
    return len(data) >= 9 * _SECTOR and data[_FACTS_AT + 2] in _SHAPES and data[_FACTS_AT + 6] == _MARK


def looks_like_scl(data: bytes) -> bool:
    """A listing's title may start with the same word."""
    return data.startswith(SCL_SIGNATURE) and (len(data) <= 13 or b"\0" in data[:4096])


def read_trd(data: bytes) -> Disk:
    """A file may end where its contents do, and a disk with its own loader may have no catalogue."""
    if not looks_like(data) and (len(data) % _TRACK or len(data) < 40 * _TRACK):
        raise MediaError("not a TR-DOS disk: its ninth sector does not say so")
    cylinders, sides = _SHAPES.get(data[_FACTS_AT + 2], _SHAPES[_WHOLE_DISK])
    count = max(cylinders * sides, -(-len(data) // _TRACK))
    sides = 2 if count > limits.DISK_CYLINDERS else sides
    if count > 2 * limits.DISK_CYLINDERS:
        raise MediaError(f"the disk has more than {limits.DISK_CYLINDERS} cylinders")
    image = Cursor(data.ljust(count * _TRACK, b"\0"))
    places = (divmod(number, sides) for number in range(count))
    records = range(1, _SECTORS + 1)
    return Disk(
        TR_DOS, {at: tuple(Sector(at[0], 0, r, 1, image.take(_SECTOR)) for r in records) for at in places}
    )


def write_trd(disk: Disk) -> tuple[bytes, list[str]]:
    usual = [(r, 1, 0) for r in range(1, _SECTORS + 1)]
    is_usual = all(sorted((s.r, s.n, s.faults) for s in track) == usual for track in disk.tracks.values())
    return _image(disk), [] if is_usual else ["tracks that were formatted in an unusual way are lost"]


def _image(disk: Disk) -> bytes:
    return b"".join(
        disk.sector(*divmod(number, disk.sides), record, _SECTOR)
        for number in range(disk.cylinders * disk.sides)
        for record in range(1, _SECTORS + 1)
    )


def read_scl(data: bytes) -> Disk:
    """The files go end to end on a blank disk."""
    if not data.startswith(SCL_SIGNATURE):
        raise MediaError("not a disk: it does not start as a .scl file does")
    cursor = Cursor(data, len(SCL_SIGNATURE), "the catalogue")
    entries = [cursor.take(_ENTRY.size - 2) for _ in range(cursor.number(1))]
    cylinders, sides = _SHAPES[_WHOLE_DISK]
    catalogue, free, total = b"", _SECTORS, cylinders * sides * _SECTORS
    for entry in entries:
        catalogue += entry + bytes((free % _SECTORS, free // _SECTORS & 0xFF))
        free += entry[-1]
    if len(entries) > _MOST_FILES or free > total:
        raise MediaError("the files do not fit on a disk")
    facts = free % _SECTORS, free // _SECTORS, _WHOLE_DISK, len(entries), total - free, _MARK
    first_track = catalogue.ljust(_FACTS_AT, b"\0") + _FACTS.pack(*facts, b" " * 9, b" " * 8)
    contents = cursor.up_to(wanted := (free - _SECTORS) * _SECTOR)
    disk = read_trd(first_track.ljust(_TRACK, b"\0") + contents)
    return Disk(TR_DOS, disk.tracks, ("the files are cut short",) * (len(contents) < wanted))


def write_scl(disk: Disk) -> tuple[bytes, list[str]]:
    image, losses = write_trd(disk)
    entries = list(_entries(image))
    body = SCL_SIGNATURE + bytes([len(entries)]) + b"".join(entry[:-2] for entry, _ in entries)
    body += b"".join(data for _, data in entries)
    if _image(read_scl(body))[_TRACK:].rstrip(b"\0") != image[_TRACK:].rstrip(b"\0"):
        losses.append("whatever is outside the files is lost, and they may move; .trd keeps all")
    return body + sum(body).to_bytes(4, "little"), losses


def _entries(image: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each file's entry, and all its sectors."""
    for at in range(0, min(_MOST_FILES * _ENTRY.size, len(image)), _ENTRY.size):
        if image[at] == _END:
            return
        if image[at] != _DELETED:
            count, sector, track = _ENTRY.unpack_from(image, at)[-3:]
            start, size = track * _TRACK + sector * _SECTOR, count * _SECTOR
            yield image[at : at + _ENTRY.size], image[start : start + size].ljust(size, b"\0")


def files(disk: Disk) -> list[DiskFile]:
    found = []
    for entry, data in _entries(_image(disk)):
        name, kind, first, second, *_ = _ENTRY.unpack(entry)
        if kind == b"B":
            has_line = data.startswith(_AUTOSTART, first)
            line = int.from_bytes(data[first + 2 : first + 4], "little") if has_line else 0
            found.append(DiskFile(name.rstrip(), "program", data[:first], line or None, second))
        else:
            start = first if kind == b"C" else None
            found.append(DiskFile(name.rstrip(), _KINDS.get(kind, "other"), data[: second or None], start))
    return found
