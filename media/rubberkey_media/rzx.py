""".rzx: a snapshot, and for each frame after it the number of opcode fetches and every byte that IN gave."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath, PureWindowsPath
from typing import Any, NamedTuple

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.decoding import one_line
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import spectrum_name
from rubberkey_media.snapshot import sna, szx, z80
from rubberkey_media.snapshot.snapshot import Snapshot

SIGNATURE = b"RZX!"
SNAPSHOT_READERS = {".z80": z80.read, ".szx": szx.read, ".sna": sna.read}
MOST_FRAMES, MOST_BLOCKS, MOST_UNPACKED = 20_000_000, 200_000, 4096 * limits.MEGABYTE

_CREATOR, _SNAPSHOT, _INPUT = 0x10, 0x30, 0x80
_EXTERNAL = _ENCRYPTED = 1
_PACKED = 2
_REPEAT = 0xFFFF  # as a count of reads
_HIDDEN, _HIDDEN_MARK = struct.Struct("<I8s"), b"RBKYside"  # their length, and this
_FRAME = struct.Struct("<HH")
FRAME_RATE = 50  # near enough, for saying how long a recording is
_PART_BYTES = 1 << 17
_SNAPSHOT_BYTES = limits.FILE_BYTES + 8 * limits.MEGABYTE  # ours may hold a tape and a disk


class StoredSnapshot(NamedTuple):
    """A snapshot inside an RZX file. It is read only when needed, since there may be thousands."""

    extension: str
    packed: bytes = b""
    file_name: str | None = None  # if it is kept outside the recording

    def unpack(self) -> bytes:
        return limits.inflate(self.packed, _SNAPSHOT_BYTES, "a snapshot in the recording")

    def read(self) -> Snapshot:
        data = self.unpack()
        extension = ".szx" if data.startswith(szx.SIGNATURE) else self.extension
        if extension not in SNAPSHOT_READERS:
            raise MediaError(f"the recording holds a {extension} snapshot, which is not a known kind")
        return SNAPSHOT_READERS[extension](data)


class Part(NamedTuple):
    """A packed run of whole frames, all checked. One that repeats reads finds them in the same part."""

    section: int
    packed: bytes

    def unpack(self) -> bytes:
        return zlib.decompress(self.packed)


@dataclass
class Section:
    """The frames from one snapshot to the next. Only the first section can lack one."""

    snapshot: StoredSnapshot | None
    first_frame: int
    frames: int = 0
    tstate: int | None = None  # of the frame, at its start


@dataclass(eq=False)
class Recording:
    """An RZX input recording."""

    creator: str = ""
    sections: list[Section] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    warnings: tuple[str, ...] = ()

    @property
    def frames(self) -> int:
        return self.sections[-1].first_frame + self.sections[-1].frames if self.sections else 0

    def first_snapshot(self) -> Snapshot | None:
        stored = self.sections[0].snapshot
        return stored.read() if stored and stored.file_name is None else None

    @property
    def model(self) -> str | None:
        """The model that it starts on, if it says."""
        snapshot = self.first_snapshot()
        return snapshot.model if snapshot else None

    def facts(self) -> dict[str, Any]:
        stored = [section.snapshot for section in self.sections if section.snapshot]
        return {
            "type": "recording",
            "model": self.model,
            "creator": self.creator,
            "frames": self.frames,
            "seconds": self.frames / FRAME_RATE,
            "snapshots": sum(each.file_name is None for each in stored),
            "external_snapshots": [each.file_name for each in stored if each.file_name is not None],
        }


def names_beside(recording: str, given: str | None, is_first: bool) -> list[str]:
    """What a snapshot that is kept outside may be called: as given, or the first one as the recording is."""
    own = [PurePath(recording).stem + extension for extension in SNAPSHOT_READERS if is_first]
    return [name, *own] if (name := PureWindowsPath(given or "").name.strip()) else own


def snapshots_wanted(data: bytes, name: str) -> list[str]:
    """The names of the snapshots that a recording looks for beside it. Its frames are not read."""
    cursor, wanted, is_first = Cursor(data, len(SIGNATURE), "the recording"), [], True
    cursor.fields("BBI")
    for kind, body in islice(_blocks(cursor, may_hide_blocks=True), MOST_BLOCKS):
        if kind == _SNAPSHOT and (given := _snapshot(body).file_name) is not None:
            wanted += names_beside(name, given, is_first)
        elif kind == _INPUT and is_first:
            wanted += names_beside(name, None, is_first)
        is_first &= kind not in (_SNAPSHOT, _INPUT)
    return wanted


def read(data: bytes) -> Recording:
    cursor, recording = Cursor(data, len(SIGNATURE), "the recording"), Recording()
    major, minor, _ = cursor.fields("BBI")
    if major:
        raise MediaError(f"RZX version {major}.{minor} is not known")
    unpacked = 0
    for number, (kind, body) in enumerate(_blocks(cursor, may_hide_blocks=True)):
        if number == MOST_BLOCKS:
            raise MediaError(f"the recording has more than {MOST_BLOCKS:,} blocks")
        if kind == _CREATOR:
            recording.creator = _creator(body)
        elif kind == _SNAPSHOT:
            snapshot = _snapshot(body)
            unpacked += len(snapshot.unpack())
            recording.sections.append(Section(snapshot, recording.frames))
        elif kind == _INPUT:
            unpacked += _add_input(recording, body, MOST_UNPACKED - unpacked)
        if unpacked > MOST_UNPACKED:
            raise MediaError(f"the recording unpacks to more than {MOST_UNPACKED:,} bytes")
    if all(section.tstate is None for section in recording.sections):
        raise MediaError("the recording holds no input")
    if first := recording.first_snapshot():
        recording.warnings = first.warnings
    return recording


def _blocks(cursor: Cursor, may_hide_blocks: bool) -> Iterator[tuple[int, Cursor]]:
    end = len(cursor.data.rstrip(b"\0\x1a"))  # transfers pad files with these
    while cursor.at < end:
        kind, length = cursor.fields("BI")
        if length < 5:
            raise MediaError(f"the recording is damaged: a block at byte {cursor.at - 5} has no length")
        body, hidden = cursor.take(length - 5), b""
        if may_hide_blocks and kind == _INPUT and body[_HIDDEN.size :].endswith(_HIDDEN_MARK):
            start = -_HIDDEN.size - _HIDDEN.unpack(body[-_HIDDEN.size :])[0]
            body, hidden = body[:start], body[start : -_HIDDEN.size]
        yield kind, Cursor(body, what="a block of the recording")
        yield from _blocks(Cursor(hidden, what=cursor.what), may_hide_blocks=False) if hidden else ()


def _creator(body: Cursor) -> str:
    name, (major, minor) = spectrum_name(body.take(20).partition(b"\0")[0]).strip(), body.fields("HH")
    if name == "Fuse":  # it puts two numbers in each field
        major, minor = divmod(major, 256)
    return name if name[-1:].isdigit() else f"{name} {major}.{minor}"


def _snapshot(body: Cursor) -> StoredSnapshot:
    flags, name, length = body.number(4), body.take(4).partition(b"\0")[0], body.number(4)
    extension = "." + spectrum_name(name).strip(". ").lower()
    if flags & _EXTERNAL:
        body.take(4)  # a checksum, whose kind was never specified
        return StoredSnapshot(extension, zlib.compress(b""), one_line(body.up_to(body.left).split(b"\0")[0]))
    data = body.up_to(body.left)
    snapshot = StoredSnapshot(extension, data if flags & _PACKED else zlib.compress(data, 1))
    if len(snapshot.unpack()) < length:
        raise MediaError("a snapshot in the recording is cut short")
    return snapshot


def _add_input(recording: Recording, body: Cursor, room: int) -> int:
    """Add an input block. Returns its unpacked size, which stops growing once it is past `room`."""
    count, tstate, flags = body.fields("IxII")
    if flags & _ENCRYPTED:
        raise MediaError("the recording is encrypted")
    if recording.frames + count > MOST_FRAMES:
        raise MediaError(f"the recording has more than {MOST_FRAMES:,} frames")
    if not recording.sections:
        recording.sections.append(Section(None, 0))
    section, data = recording.sections[-1], body.up_to(body.left)
    if not section.frames:
        section.tstate = tstate
    pieces = _inflated(data) if flags & _PACKED else _pieces(data)
    size, left, rest, reads = 0, count, b"", b""
    while left and size <= room:
        if (piece := next(pieces, None)) is None:
            raise MediaError(f"the recording is cut short at frame {recording.frames + count - left}")
        size += len(piece)
        part, rest, reads, left = _whole_frames(rest + piece, reads, left)
        if part:
            recording.parts.append(Part(len(recording.sections) - 1, zlib.compress(part, 1)))
    if not left:
        next(pieces, None)  # the checksum may lie just past the last frame
    section.frames += count
    return size


def _pieces(data: bytes) -> Iterator[bytes]:
    return (data[at : at + _PART_BYTES] for at in range(0, len(data), _PART_BYTES))


def _inflated(packed: bytes) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    try:
        for waiting in _pieces(packed):
            while piece := inflater.decompress(waiting, _PART_BYTES):
                waiting = inflater.unconsumed_tail
                yield piece
            if inflater.eof:
                return
    except zlib.error:
        raise MediaError("the recording's input is damaged and cannot be unpacked") from None


def _whole_frames(data: bytes, reads: bytes, most: int) -> tuple[bytes, bytes, bytes, int]:
    """Split off whole frames. Returns them, the rest, the last reads and how many frames are wanted."""
    if len(data) >= _FRAME.size and _FRAME.unpack_from(data)[1] == _REPEAT:
        data = data[:2] + len(reads).to_bytes(2, "little") + reads + data[_FRAME.size :]
    at, size, listed = 0, len(data), None
    while most and at + 4 <= size:
        count = data[at + 2] | data[at + 3] << 8
        if count == _REPEAT:
            at += 4
        elif at + 4 + count <= size:
            listed = at
            at += 4 + count
        else:
            break
        most -= 1
    if listed is not None:
        reads = data[listed + 4 : listed + 4 + _FRAME.unpack_from(data, listed)[1]]
    return data[:at], data[at:], reads, most


class Writer:
    """Builds an RZX file from snapshots and frames as they come, and keeps them packed."""

    def __init__(self, creator: str, major: int, minor: int) -> None:
        head = SIGNATURE + struct.pack("<BBI", 0, 13, 0)
        self._file = bytearray(head + _block(_CREATOR, struct.pack("<20sHH", creator.encode(), major, minor)))
        self._input, self._hidden = b"", bytearray()  # the last input block's body, and what follows in it
        self._snapshot: Snapshot | None = None
        self._frames, self._packer, self._packed = 0, zlib.compressobj(), bytearray()
        self._reads: bytes | None = None

    @property
    def is_hidden(self) -> bool:
        """Whether other players will pass over these frames. Then a new snapshot should soon follow.

        Fuse takes an interrupt after a later snapshot that allows one, and others do not. So such a
        snapshot and its frames go after the packed data of the input block before, where only we look.
        """
        return bool(self._input and self._snapshot and self._snapshot.cpu.iff1)

    def add_snapshot(self, snapshot: Snapshot) -> None:
        """Start a section. The snapshot replaces one that no frame has followed."""
        if self._frames:
            self._end_section()
        self._snapshot = snapshot

    def add_frame(self, fetches: int, reads: bytes) -> None:
        repeats = reads and reads == self._reads
        frame = _FRAME.pack(fetches, _REPEAT) if repeats else _FRAME.pack(fetches, len(reads)) + reads
        self._packed += self._packer.compress(frame)
        self._frames, self._reads = self._frames + 1, reads

    def finish(self) -> bytes:
        self._end_section()
        self._end_input()
        return bytes(self._file)

    def _end_section(self) -> None:
        assert self._snapshot
        data = szx.write(self._snapshot)[0]
        packed = struct.pack("<I4sI", _PACKED, b"szx", len(data)) + zlib.compress(data, 1)
        snapshot = _block(_SNAPSHOT, packed)
        head = struct.pack("<IxII", self._frames, self._snapshot.frame_tstate, _PACKED)
        frames = head + self._packed + self._packer.flush()
        if self.is_hidden and self._frames:
            self._hidden += snapshot + _block(_INPUT, frames)
        else:
            is_first = not self._input
            self._end_input()
            self._file += snapshot
            self._input = frames if self._frames or is_first else b""
        self._frames, self._packer, self._packed, self._reads = 0, zlib.compressobj(), bytearray(), None

    def _end_input(self) -> None:
        if self._input:
            tail = self._hidden + _HIDDEN.pack(len(self._hidden), _HIDDEN_MARK) if self._hidden else b""
            self._file += _block(_INPUT, self._input + tail)
        self._input, self._hidden = b"", bytearray()


def _block(kind: int, body: bytes) -> bytes:
    return struct.pack("<BI", kind, len(body) + 5) + body
