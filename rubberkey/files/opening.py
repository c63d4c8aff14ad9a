"""Opens whatever a user points at: a path, a member of an archive, bytes or a bundled game."""

import hashlib
import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rubberkey.errors import Error, UsageError, WrongType, blaming, warn
from rubberkey.files import overwrite_guard
from rubberkey.files.remembered import Remembered
from rubberkey_media import archives, formats
from rubberkey_media.errors import MediaError
from rubberkey_media.formats import Value
from rubberkey_media.messages import printable
from rubberkey_media.tape.tape import Tape

Target = str | os.PathLike[str]
Source = Target | bytes
_BUFFERS = (bytes, bytearray, memoryview)
_tapes: Remembered[tuple[Value, str, tuple[str, ...]]] = Remembered()


class Origin(NamedTuple):
    """Where a file was found, so that others can be looked for in the same zip."""

    container: Path | bytes
    member: str | None


@dataclass(frozen=True)
class Opened:
    """A file that has been read as a tape, snapshot, screen, disk or recording."""

    name: str  # for messages
    path: Path | None  # the file on disk, which may be an archive; None for bytes and bundled games
    value: Value
    format: str  # the extension that the content deserves, such as ".tzx" or ".bas"
    dialect: str | None = None  # the one that was asked for
    digest: str = ""  # SHA-256 of the content, once unpacked
    text: bytes | None = None  # of a listing, unless it is a bundled one
    inner: str = ""  # the name of the file, or of the archive's member
    origin: Origin | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Fetched:
    """A file's content, unpacked but not yet interpreted."""

    name: str  # for messages
    path: Path | None
    data: bytes | str  # a bundled game is known to be text
    inner: str  # the name of the file, or of the archive's member
    origin: Origin | None = None

    @property
    def is_disk(self) -> bool:
        kind = None if isinstance(self.data, str) else formats.recognise(self.data, self.inner)
        return (kind or formats.extension_of(self.inner)) in formats.DISK_FORMATS

    @property
    def is_listing(self) -> bool:
        return isinstance(self.data, str) or _is_listing(self.data, self.inner)


def open_media(source: Source, *, dialect: str | None = None, name: str | None = None) -> Opened:
    """Read a path, a `games.zip/NAME`, a bundled game or bytes, which `name` may give a file name."""
    found = fetch(source, name)
    data = found.data
    digest = hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()
    key = digest, found.inner, dialect
    with blaming(found.name):
        value, kind, messages = read = _tapes.find(key) or _interpret(data, found.inner, dialect)
    if isinstance(value, Tape):
        _tapes.offer(key, lambda: read, value.size_in_memory)
    warn(found.name, messages)
    text = data if kind == ".bas" and isinstance(data, bytes) else None
    return Opened(found.name, found.path, value, kind, dialect, digest, text, found.inner, found.origin)


def fetch(source: Source, name: str | None = None) -> Fetched:
    """Find and unpack a file, without interpreting it."""
    label = name_of(source)
    label = printable(name) if name else label
    path = origin = None
    data: bytes | str
    with blaming(label):
        if isinstance(source, _BUFFERS):
            data, inner = archives.unpack(io.BytesIO(source), name or "", None, label)
            origin = Origin(bytes(source), None) if archives.is_zip(bytes(source[:4])) else None
        elif located := _locate(Path(source)):
            path, member = located
            with path.open("rb") as file:
                data, inner = archives.unpack(file, path.name, member, label)
            path = path.resolve()
            origin = Origin(path, member) if path.is_file() else None  # a pipe cannot be read again
            overwrite_guard.note_input(path)
        else:
            data, inner = _bundled(os.fspath(source))
    return Fetched(label, path, data, inner, origin)


def zipped_with(opened: Opened, pick: archives.Picker) -> tuple[bytes, str] | None:
    """The bytes and name of the file that `pick` finds in the zip that a program came from, if any."""
    if opened.origin is None:
        return None
    container, member = opened.origin
    with io.BytesIO(container) if isinstance(container, bytes) else container.open("rb") as file:
        return archives.unpack_beside(file, member, pick)


def beside(opened: Opened, names: list[str]) -> tuple[bytes, str] | None:
    """The bytes and name of the first of `names`, in any letter case, in a file's zip or else its folder."""
    if found := zipped_with(opened, lambda archive, program: archives.named_beside(archive, program, names)):
        return found[0], f"{opened.name}: {printable(found[1])}"
    paths = {path.name.lower(): path for path in opened.path.parent.iterdir()} if opened.path else {}
    path = next((paths[name.lower()] for name in names if name.lower() in paths), None)
    return (read_bytes(path), label_of(path)) if path else None


def read_bytes(source: Source) -> bytes:
    """A file just as it is, such as raw machine code."""
    if isinstance(source, _BUFFERS):
        return bytes(source)
    with blaming(label_of(source)), open(source, "rb") as file:
        overwrite_guard.note_input(source)
        return archives.read_bounded(file)


def read_code(source: Source, address: int) -> bytes:
    """Raw machine code, which must fit in memory from `address` on."""
    code = read_bytes(source)
    if not 0 < len(code) <= 0x10000 - address:
        cause = f"{len(code)} bytes do not fit at {address}" if code else "the file is empty"
        raise Error(f"{name_of(source)}: {cause}")
    return code


def checked(source: Source) -> Source:
    """`source` itself, if it is a path or bytes."""
    name_of(source)
    return source


def name_of(source: Source) -> str:
    return "<bytes>" if isinstance(source, _BUFFERS) else label_of(source)


def extension_of(path: Target) -> str:
    """The extension of a path that a user has given, which may be no path at all."""
    return formats.extension_of(label_of(path))


def label_of(path: object) -> str:
    """A path as messages show it. Refuses what is no path."""
    if not isinstance(path, str | os.PathLike):
        raise WrongType(f"expected a path or bytes, not {type(path).__name__}")
    text = os.fsdecode(path)
    if not text or "\0" in text:
        raise UsageError(f"{text!r} is not a file name")
    return printable(text)


def _locate(path: Path) -> tuple[Path, str | None] | None:
    """The file that `path` means, and the name inside it if it goes on into an archive."""
    if path.exists() and not path.is_dir():
        return path, None
    for archive in path.parents:
        if archive.is_file():
            return archive, path.relative_to(archive).as_posix()
    return None


def _bundled(name: str) -> tuple[str, str]:
    from rubberkey import games

    if name in games.GAMES:
        return games.listing(name).decode(), f"{name}.bas"
    if os.path.isdir(name):
        raise MediaError("is a folder, not a file")
    hint = "" if Path(name).suffix else f" (the bundled games are {', '.join(games.GAMES)})"
    raise MediaError(f"no such file{hint}")


def _is_listing(data: bytes, name: str) -> bool:
    if not data or formats.recognise(data, name):
        return False
    from rubberkey_media.listing import convert

    return formats.extension_of(name) == ".bas" or convert.is_listing(data)


def _interpret(data: bytes | str, name: str, dialect: str | None) -> tuple[Value, str, tuple[str, ...]]:
    if isinstance(data, str) or _is_listing(data, name):
        from rubberkey_media.listing import convert

        program = convert.read(data, name=Path(name).stem, dialect=dialect)
        return Tape.of(program.tape_blocks()), ".bas", tuple(program.warnings)
    kind = formats.identify(data, name)
    value = formats.read_as(kind, data)
    return value, kind, value.warnings
