"""Getting a program out of a .zip or .gz, without unpacking more than the limits allow."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING

from rubberkey_media import formats, limits
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.wav import is_wav
from rubberkey_media.wording import printable, some

if TYPE_CHECKING:
    from zipfile import ZipFile

PROGRAM_EXTENSIONS = (*formats.READERS, ".bas")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP = b"\x1f\x8b\x08"
_BOUNDED_METHODS = (0, 8)  # stored and deflated; zipfile cannot unpack the others a little at a time
DEEPEST = 3
_MOST_SNIFFED = 20


def read_bounded(file: IO[bytes]) -> bytes:
    whole = io.BytesIO()
    piece = file.read(limits.MEGABYTE)
    limit = limits.RECORDING_BYTES if is_wav(piece) else limits.FILE_BYTES
    while piece:
        whole.write(piece)
        if whole.tell() > limit:
            raise MediaError(f"too large: the limit is {limit // limits.MEGABYTE:,} MB, packed or unpacked")
        piece = file.read(limits.MEGABYTE)
    return whole.getvalue()


def unpack(file: IO[bytes], name: str, member: str | None, label: str) -> tuple[bytes, str]:
    """The bytes and name of the program in `file`, which need not be an archive at all.

    `member` picks one from a zip, and `label` is how the user would write the zip's path.
    """
    if not file.seekable():
        file = io.BytesIO(read_bounded(file))
    for _ in range(DEEPEST + 1):
        start = file.read(4)
        file.seek(0)
        if start.startswith(_ZIP):
            with opened_zip(file) as archive:
                name, member = _choose(archive, member, label)
                label = f"{label}/{printable(name)}"
                data = read_member(archive, name)
        elif start.startswith(_GZIP):
            import gzip

            with unpacking("the .gz file"), gzip.GzipFile(fileobj=file) as packed:
                data = read_bounded(packed)  # type: ignore[arg-type]
            name = _without_gz(name)
        elif member is None:
            return read_bounded(file), name
        else:
            raise MediaError(f"no such file: {printable(name)} is neither a folder nor a zip")
        file = io.BytesIO(data)
    raise MediaError(f"archives are nested more than {DEEPEST} deep")


def _without_gz(name: str) -> str:
    return name[:-3] if name.lower().endswith(".gz") else name


@contextmanager
def unpacking(what: str) -> Iterator[None]:
    from zipfile import BadZipFile

    try:
        yield
    except NotImplementedError:
        raise MediaError(f"{what} is packed by a method that cannot be read here; unpack it first") from None
    except (BadZipFile, EOFError, OSError, OverflowError, ValueError, zlib.error):
        raise MediaError(f"{what} is damaged or cut short") from None


@contextmanager
def opened_zip(file: IO[bytes]) -> Iterator["ZipFile"]:
    from zipfile import ZipFile

    with unpacking("the zip"), ZipFile(file) as archive:
        yield archive


def read_member(archive: "ZipFile", name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.flag_bits & 1:
        raise MediaError("the zip needs a password; unpack it first")
    if entry.compress_type not in _BOUNDED_METHODS:
        raise NotImplementedError
    with archive.open(name) as file:
        return read_bounded(file)


def program_names(archive: "ZipFile") -> list[str]:
    """Programs by their names or, failing that, by content. A picture counts only if it is all there is."""
    names = [
        name
        for name in dict.fromkeys(archive.namelist())
        if not name.endswith("/") and "__MACOSX/" not in name and not PurePosixPath(name).name.startswith(".")
    ]
    kinds = {name: formats.extension_of(_without_gz(name)) for name in names}
    screens = [name for name in names if kinds[name] == ".scr"]
    found = [name for name in names if kinds[name] in (*PROGRAM_EXTENSIONS, ".zip") and kinds[name] != ".scr"]
    if found or screens or len(names) > _MOST_SNIFFED:
        return found or screens
    small = [name for name in names if archive.getinfo(name).file_size <= 2 * limits.MEGABYTE]
    return [name for name in small if _is_program(read_member(archive, name))]


def _is_program(data: bytes) -> bool:
    from rubberkey_media.basic.text import is_listing

    return formats.recognise(data) is not None or is_listing(data)


def _choose(archive: "ZipFile", member: str | None, label: str) -> tuple[str, str | None]:
    """A name in this zip, and what is left of `member` if it goes on into a zip inside."""
    for name in archive.namelist() if member else ():
        if f"{member}/".startswith(f"{name}/"):
            return name, str(member)[len(name) + 1 :] or None
    names = program_names(archive)
    shown = [printable(name) for name in names]
    if member is not None:
        wanted = member.lower()
        matches = [name for name in names if f"/{name.lower()}".replace("\\", "/").endswith(f"/{wanted}")]
        if len(matches) == 1:
            return matches[0], None
        raise MediaError(f"no such file in the zip, which holds {some(shown) or 'no program'}")
    if not names:
        raise MediaError("the zip holds no tape, snapshot, screen or BASIC listing")
    if len(names) > 1:
        raise MediaError(
            f'the zip holds {len(names):,} programs: {some(shown)}; choose one as "{label}/{shown[0]}"'
        )
    return names[0], None
