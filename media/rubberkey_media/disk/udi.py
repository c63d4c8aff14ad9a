""".udi: whole tracks as the head meets them, with their gaps, marks and checksums."""

from __future__ import annotations

import struct
from binascii import crc_hqx
from bisect import bisect_right
from itertools import product

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.disk.disk import (
    BAD_DATA,
    BAD_ID,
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
from rubberkey_media.lazy_numpy import NDArray, np

SIGNATURE = b"UDI!"
_HEADER = "I3BxI"  # the length, version, last cylinder, last side, and length of an extra header
_MFM, _FM, _MIXED, _WEAK, _MORE_READINGS, _PACKED = 0, 1, 2, 0x80, 0x83, 0xF0  # kinds of track
_SYNC = b"\xa1\xa1\xa1"  # before each mark, except in FM, where the mark itself has the odd clock
_ID_MARK, _DATA_MARK, _DELETED_MARK = 0xFE, 0xFB, 0xF8
_ID_BYTES = 7  # with its mark and checksum
_REACH = 100  # bytes from an ID within which its data begins
_TURN, _GAP, _LEAD = 6250, b"\x4e", bytes(12)
_FM_GAP = b"\xff"  # in FM a turn, a lead and the gap after an ID have half as many bytes
_FILLERS, _MOST_NOISE = b"\x4e\0\xff\xfc", 4  # the last marks the index hole
_FIRST_GAP, _GAP_AFTER_ID, _LONGEST_GAP = 10, 22, 60


def read(data: bytes) -> Disk:
    limits.check_image(data)
    cursor = Cursor(data, len(SIGNATURE), "the disk")
    length, version, last_cylinder, last_side, extra = cursor.fields(_HEADER)
    if version:
        raise MediaError(f"UDI version {version + 1} is not known")
    check_shape(last_cylinder + 1, last_side + 1)
    if len(data) < length:
        raise MediaError(f"the disk is cut short: it has {len(data):,} of its {length + 4:,} bytes")
    cursor.take(extra)
    tracks: Tracks = {}
    hiding = []
    for place in product(range(last_cylinder + 1), range(last_side + 1)):
        track = _next_track(cursor, f"cylinder {place[0]}, side {place[1]}")
        if sectors := track.sectors():
            tracks[place] = sectors
            hiding += [place[0]] * track.has_data_in_gaps
    warnings = [
        f"cylinder {n} has data between its sectors, which is lost; a copy protection may need it"
        for n in hiding[:1]
    ]
    if data[length : length + 4] != _checksum(data[:length]):
        warnings = ["the file's checksum is wrong, so it may be damaged"]
    return of_either(tracks, tuple(warnings))


def _next_track(cursor: Cursor, name: str) -> _Track:
    kind, length = cursor.fields("BH")
    for _ in range(limits.TRACK_SECTORS):
        if kind == _MORE_READINGS:  # their length, with their number in its low bits
            cursor.take(max(0, (length & ~7) * (length & 7) - 3))
            kind, length = cursor.fields("BH")
    if kind == _PACKED:
        packed_length, (kind, length) = length + 1, cursor.fields("BH")
        cursor = Cursor(limits.inflate(cursor.take(packed_length), 2 * length + 3, name), 0, name)
    if kind & ~_WEAK not in (_MFM, _FM, _MIXED):
        raise MediaError(f"the header of {name} is damaged")
    data, marked = cursor.take(length), _bits(cursor, length)
    if kind & _MIXED:
        _bits(cursor, length)  # which bytes are FM, as their marks show too
    weak = _bits(cursor, length) if kind & _WEAK else np.zeros(length, bool)
    return _Track(kind & ~_WEAK, data, marked, weak)


def _bits(cursor: Cursor, count: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(cursor.take((count + 7) // 8), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").astype(bool)


class _Track:
    def __init__(self, kind: int, data: bytes, marked: NDArray[np.bool_], weak: NDArray[np.bool_]) -> None:
        self._kind = kind
        self._bytes, self._marked, self._weak = np.frombuffer(data, np.uint8), marked, weak
        self._after_sync = np.roll(marked & (self._bytes == _SYNC[0]), 1)
        self._in_gap = ~marked

    @property
    def has_data_in_gaps(self) -> bool:
        """Whether what `sectors` has passed over is more than filler and the noise where writes begin."""
        return len(self._bytes[self._in_gap].tobytes().translate(None, _FILLERS)) > _MOST_NOISE

    def sectors(self) -> tuple[Sector, ...]:
        ids = self._marks(_ID_MARK, _ID_MARK)
        if len(ids) > limits.TRACK_SECTORS:
            raise MediaError(f"a track has more than {limits.TRACK_SECTORS} sectors")
        starts, turn = self._marks(_DELETED_MARK, _DATA_MARK), len(self._bytes)
        starts += [start + turn for start in starts[:1]]
        found = []
        for at, following in zip(ids, [*ids[1:], *(first + turn for first in ids[:1])], strict=True):
            field, is_good = self._field(at, _ID_BYTES)
            is_fm = self._kind == _FM or (self._kind == _MIXED and not self._after_sync[at])
            faults = (0 if is_good else BAD_ID) | (FM if is_fm else 0)
            sector = Sector(field[1], field[2], field[3], field[4], b"", faults)
            start = next(iter(starts[bisect_right(starts, at) :][:1]), following)
            if start < min(following, at + _REACH):
                found.append(self._with_data(sector, start % turn))
            else:
                found.append(sector._replace(faults=sector.faults | NO_DATA))
        return tuple(found)

    def _marks(self, lowest: int, highest: int) -> list[int]:
        is_mark = (self._after_sync | self._marked) & (self._bytes >= lowest) & (self._bytes <= highest)
        return list(np.flatnonzero(is_mark).tolist())

    def _field(self, at: int, length: int) -> tuple[bytes, bool]:
        """The bytes from a mark, which may go on past the index hole, and whether their checksum fits."""
        places = np.arange(at, at + length) % len(self._bytes)
        field, self._in_gap[places] = self._bytes[places].tobytes(), False
        return field, crc_hqx(_SYNC * bool(self._after_sync[at]) + field, 0xFFFF) == 0

    def _with_data(self, sector: Sector, at: int) -> Sector:
        size = sector_size(sector.n)
        field, is_good = self._field(at, size + 3)
        is_good |= bool(sector.faults & BAD_ID)  # a controller gets no further, and BAD_DATA would hide that
        data, faults = field[1:-2], (0 if is_good else BAD_DATA) | (DELETED if field[0] < 0xFA else 0)
        weak = self._weak.take(np.arange(at + 1, at + 1 + size), mode="wrap")
        if weak.any():  # a second reading, in which those bytes differ
            data += (np.frombuffer(data, np.uint8) ^ weak * np.uint8(0xFF)).tobytes()
        return sector._replace(data=data, faults=sector.faults | faults)


def write(disk: Disk) -> tuple[bytes, list[str]]:
    disk.check_size(", so the file could not be opened again; a .szx keeps it")
    cylinders = max(disk.cylinders, 1)
    body = b"".join(_stored(disk.tracks.get(at, ())) for at in product(range(cylinders), range(disk.sides)))
    length = len(SIGNATURE) + struct.calcsize("<" + _HEADER) + len(body)
    image = SIGNATURE + struct.pack("<" + _HEADER, length, 0, cylinders - 1, disk.sides - 1, 0) + body
    return image + _checksum(image), []


def _stored(sectors: tuple[Sector, ...]) -> bytes:
    """A track, with gaps as wide as one turn has room for."""
    densities = {sector.is_fm for sector in sectors}
    kind = _MIXED if len(densities) > 1 else _FM if True in densities else _MFM
    turn, filler = (_TURN // 2, _FM_GAP) if kind == _FM else (_TURN, _GAP)
    track, marked, in_fm, weak = bytearray(filler * _FIRST_GAP), 0, 0, 0

    def add(is_fm: bool, mark: int, content: bytes, is_bad: bool, gap: int) -> int:
        """Gives the place of the content."""
        nonlocal marked, in_fm
        lead, sync, begin = _LEAD[: len(_LEAD) >> is_fm], b"" if is_fm else _SYNC, len(track)
        field = sync + bytes([mark]) + content
        marked |= (0b1 if is_fm else 0b111) << begin + len(lead)
        track.extend(lead + field + (crc_hqx(field, 0xFFFF) ^ is_bad).to_bytes(2))
        track.extend((_FM_GAP if is_fm else _GAP) * gap)
        in_fm |= (1 << len(track)) - (1 << begin) if is_fm else 0
        return begin + len(lead) + len(sync) + 1

    before_marks = len(_LEAD) if kind == _FM else 2 * (len(_LEAD) + len(_SYNC))
    framing = before_marks + _ID_BYTES + (_GAP_AFTER_ID >> (kind == _FM)) + 3
    room = turn - _FIRST_GAP - sum(framing + sector_size(sector.n) for sector in sectors)
    gap = min(max(room // max(len(sectors), 1), 1), _LONGEST_GAP)
    for sector in sectors:
        is_fm, size = sector.is_fm, sector_size(sector.n)
        add(is_fm, _ID_MARK, bytes(sector[:4]), sector.faults & BAD_DATA == BAD_ID, _GAP_AFTER_ID >> is_fm)
        if not sector.lacks_data:
            data, again = sector.data[:size].ljust(size, b"\0"), sector.data[size : 2 * size]
            mark = _DELETED_MARK if sector.faults & DELETED else _DATA_MARK
            start = add(is_fm, mark, data, sector.has_bad_data, gap)
            if len(again) == size and len(sector.data) % size == 0:
                weak |= sum(1 << at for at in range(size) if data[at] != again[at]) << start
    length = max(len(track), turn)
    if length > 0xFFFF:
        raise MediaError("a track is too long for a .udi")
    bitmaps = [marked] + [in_fm] * (kind == _MIXED) + [weak] * bool(weak)
    maps = b"".join(bits.to_bytes((length + 7) // 8, "little") for bits in bitmaps)
    return struct.pack("<BH", kind | (_WEAK if weak else 0), length) + track.ljust(length, filler) + maps


def _checksum(data: bytes) -> bytes:
    """The format's own CRC-32, which differs from zlib's in that its shifts keep the sign."""
    table, total = [], 0
    for entry in range(256):
        for _ in range(8):
            entry = entry >> 1 ^ (0xEDB88320 - (1 << 32) if entry & 1 else 0)
        table.append(entry)
    for byte in data:
        total = total >> 8 ^ table[total & 0xFF ^ byte]
    return (~total).to_bytes(4, "little", signed=True)
