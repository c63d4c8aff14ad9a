"""TR-DOS's file system, and its two formats: .trd is the whole disk, and .scl is just the files."""

import struct
from collections.abc import Iterator
from itertools import product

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
    """Whether this is a .scl, and not a listing whose title starts with the same word."""
    return data.startswith(SCL_SIGNATURE) and (len(data) <= 13 or b"\0" in data[:4096])


def read_trd(data: bytes) -> Disk:
    """Read a .trd. It may end where its contents do, and a disk with its own loader may lack a catalogue."""
    if not looks_like(data) and (len(data) % _TRACK or len(data) < 40 * _TRACK):
        raise MediaError("not a TR-DOS disk: its ninth sector does not say so")
    cylinders, sides = _shape(data)
    count = max(cylinders * sides, -(-len(data) // _TRACK))
    if count > 2 * limits.DISK_CYLINDERS:
        raise MediaError(f"the disk has more than {limits.DISK_CYLINDERS} cylinders")
    if sides == 1 and count > cylinders:
        used = max(n + 1 for n in range(count) if n == 0 or not _is_blank(data[n * _TRACK :][:_TRACK]))
        if used > limits.DISK_CYLINDERS or (count >= 2 * cylinders and _skips_a_side(data, used)):
            sides = 2
        else:
            count = max(cylinders, used)
    image = Cursor(data.ljust(count * _TRACK, b"\0"))
    places = (divmod(number, sides) for number in range(count))
    records = range(1, _SECTORS + 1)
    tracks = {at: tuple(Sector(at[0], 0, r, 1, image.take(_SECTOR)) for r in records) for at in places}
    return Disk(TR_DOS, tracks)


def _shape(image: bytes) -> tuple[int, int]:
    return _SHAPES.get(image[_FACTS_AT + 2], _SHAPES[_WHOLE_DISK])


def _is_blank(data: bytes) -> bool:
    return not data.strip(data[:1])


def _skips_a_side(image: bytes, used: int) -> bool:
    """Whether a long image of a one-sided disk has the unused side between its tracks, not padding after.

    Then the place of the first file is blank, and there is data past the end of the last.
    """
    free_sector, free_track = image[_FACTS_AT : _FACTS_AT + 2]
    return _is_blank(image[_TRACK : 2 * _TRACK]) and used > free_track + bool(free_sector)


def write_trd(disk: Disk) -> tuple[bytes, list[str]]:
    image, losses = _image(disk), _odd_tracks(disk)
    unused = range(disk.cylinders if _shape(image)[1] == 1 else 0)
    if all(_is_blank(_track(disk, cylinder, 1)) for cylinder in unused):
        return image, losses
    # TR-DOS's FORMAT blanks that first track. Otherwise the disk's own loader may use both sides.
    if not _is_blank(_track(disk, 0, 1)) and read_trd(both := _image(disk, 2)).sides == 2:
        return both, losses
    return image, [
        *losses,
        "the disk is one-sided, and what was left on its other side is lost; .udi keeps all",
    ]


def _odd_tracks(disk: Disk) -> list[str]:
    last = max(disk.tracks, default=(0, 0))
    own = product(range(disk.cylinders or 1), range(min(disk.sides, _shape(_track(disk, 0, 0))[1])))
    is_usual = all(_is_usual(disk, place) for place in {*disk.tracks, *own} if place <= last)
    return [] if is_usual else ["tracks that were formatted in an unusual way are lost; .udi keeps all"]


def _is_usual(disk: Disk, place: tuple[int, int]) -> bool:
    found = sorted((s.r, s.c, s.n, len(s.data), s.faults) for s in disk.tracks.get(place, ()))
    return found == [(r, place[0], 1, _SECTOR, 0) for r in range(1, _SECTORS + 1)]


def starts_itself(disk: Disk) -> bool:
    """Whether the ninth sector is too long for TR-DOS's buffer, so that reading it runs the disk's loader."""
    return any(sector.r == 9 and len(sector.data) > _SECTOR for sector in disk.tracks.get((0, 0), ()))


def fits_trd(disk: Disk) -> bool:
    """Whether a .trd gives back every sector."""
    image, losses = write_trd(disk)
    return not losses and _image(read_trd(image)).rstrip(b"\0") == _image(disk).rstrip(b"\0")


def _track(disk: Disk, cylinder: int, side: int) -> bytes:
    return b"".join(disk.sector(cylinder, side, record, _SECTOR) for record in range(1, _SECTORS + 1))


def _image(disk: Disk, sides: int = 0) -> bytes:
    """The tracks as TR-DOS numbers them, which is by the disk's type, whatever else is formatted."""
    cylinders, own_sides = _shape(_track(disk, 0, 0))
    places = product(range(max(cylinders, disk.cylinders)), range(sides or own_sides))
    return b"".join(_track(disk, *place) for place in places)


def read_scl(data: bytes) -> Disk:
    """Read a .scl, by putting its files end to end on a blank disk."""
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
    image, losses = _image(disk), _odd_tracks(disk)
    entries = list(_entries(image))
    body = SCL_SIGNATURE + bytes([len(entries)]) + b"".join(entry[:-2] for entry, _ in entries)
    body += b"".join(data for _, data in entries)
    if not losses and _image(read_scl(body))[_TRACK:].rstrip(b"\0") != write_trd(disk)[0][_TRACK:].rstrip(
        b"\0"
    ):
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
