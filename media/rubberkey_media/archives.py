"""Getting a program out of a .zip, .gz, .bz2 or .xz, without unpacking more than the limits allow."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import count
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING
from weakref import WeakKeyDictionary

from rubberkey_media import foreign, formats, limits, rzx
from rubberkey_media.disk import hobeta
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable, some
from rubberkey_media.tape.wav import is_wav

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

PROGRAM_EXTENSIONS = (*formats.READERS, ".bas")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# Each extension's signature, and the module that unpacks it.
_PACKERS = {
    ".gz": (rb"\x1f\x8b\x08", "gzip"),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", "bz2"),
    ".xz": (rb"\xfd7zXZ\x00", "lzma"),
}
PACKED_EXTENSIONS = tuple(_PACKERS)
_BOUNDED_METHODS = (0, 8)  # stored and deflated; zipfile cannot unpack the others a little at a time
DEEPEST = 3
_MOST_SNIFFED = 20
Picker = Callable[["ZipFile", str], str | None]  # given a zip and its program, another of its files
_members: WeakKeyDictionary["ZipFile", dict[str, "ZipInfo"]] = WeakKeyDictionary()
_sets: WeakKeyDictionary["ZipFile", dict[str, list[str]]] = WeakKeyDictionary()
_DISK_FILES, _DISK_BYTES = 128, 2544 * 256  # what TR-DOS has room for


class _NotThere(Exception):
    """The zip has no such file beside its program."""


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


def unpack(
    file: IO[bytes], name: str, member: str | None, label: str, pick: Picker | None = None
) -> tuple[bytes, str]:
    """The bytes and name of the program in `file`, which need not be an archive at all.

    `member` picks one from a zip, and `label` is how the user would write the zip's path. With `pick`,
    the file that it names is given in place of the program.
    """
    data = None if file.seekable() else read_bounded(file)
    for _ in range(DEEPEST + 1):
        file = file if data is None else io.BytesIO(data)
        start = file.read(16)
        file.seek(0)
        if is_zip(start):
            with opened_zip(file) as archive:
                name, member = _choose(archive, member, label)
                if pick and member is None and formats.extension_of(name) != ".zip":
                    name, pick = pick(archive, name) or "", None
                    if not name:
                        raise _NotThere
                label = f"{label}/{printable(name)}"
                data = read_program(archive, name)
        elif kind := next((kind for kind, (sign, _) in _PACKERS.items() if re.match(sign, start)), None):
            with unpacking(f"the {kind} file"), import_module(_PACKERS[kind][1]).open(file) as packed:
                data = read_bounded(packed)
            name = unpacked_name(name)
        elif member is None:
            return read_bounded(file) if data is None else data, name
        else:
            raise MediaError(f"no such file: {printable(name)} is neither a folder nor a zip")
    raise MediaError(f"archives are nested more than {DEEPEST} deep")


def is_zip(start: bytes) -> bool:
    return start.startswith(_ZIP)


def unpack_beside(file: IO[bytes], member: str | None, pick: Picker) -> tuple[bytes, str] | None:
    """The bytes and name of a file that is zipped with a program. None if there is none, or no zip."""
    start = file.read(len(_ZIP[0]))
    file.seek(0)
    with suppress(_NotThere):
        return unpack(file, "", member, "", pick) if is_zip(start) else None
    return None


def named_beside(archive: "ZipFile", program: str, names: list[str]) -> str | None:
    """The first of `names`, in any letter case, that is in the program's folder of the zip."""
    folder = PurePosixPath(_as_path(program)).parent
    held = {_as_path(name).lower(): name for name in members(archive)}
    return next((held[path] for name in names if (path := str(folder / name).lower()) in held), None)


def cheats_for(archive: "ZipFile", program: str) -> str | None:
    """The .pok that has a program's name, or else the only one, if the zip has no other program."""
    stem = PurePosixPath(unpacked_name(_as_path(program))).stem
    cheats = [name for name in visible_names(archive) if formats.extension_of(name) == ".pok"]
    own = [name for name in cheats if PurePosixPath(_as_path(name)).stem.lower() == stem.lower()]
    if len(own) == 1 or not cheats:
        return own[0] if own else None
    if len(cheats) == 1 and program_names(archive) == [program]:
        return cheats[0]
    return named_beside(archive, program, [f"{stem}.pok"])


def unpacked_name(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(PACKED_EXTENSIONS) else name


@contextmanager
def unpacking(what: str) -> Iterator[None]:
    from lzma import LZMAError
    from zipfile import BadZipFile

    try:
        yield
    except NotImplementedError:
        raise MediaError(f"{what} is packed by a method that cannot be read here; unpack it first") from None
    except (BadZipFile, EOFError, LZMAError, OSError, OverflowError, ValueError, zlib.error):
        raise MediaError(f"{what} is damaged or cut short") from None


@contextmanager
def opened_zip(file: IO[bytes]) -> Iterator["ZipFile"]:
    from zipfile import ZipFile

    with unpacking("the zip"), ZipFile(file) as archive:
        yield archive


def members(archive: "ZipFile") -> dict[str, "ZipInfo"]:
    """A zip's files. Of several with one path, the last keeps its name, and the others get ~2 and so on."""
    if archive not in _members:
        entries = [entry for entry in archive.infolist() if entry.filename and not entry.is_dir()]
        holders = {_as_path(entry.filename): entry for entry in entries}
        numbers = count(2)
        found = _members[archive] = {}
        for entry in entries:
            name = entry.filename
            folder, slash, last = _as_path(name).rpartition("/")
            stem, dot, rest = last.partition(".")
            while holders.setdefault(_as_path(name), entry) is not entry:
                name = f"{folder}{slash}{stem}~{next(numbers)}{dot}{rest}"
            found[name] = entry
    return _members[archive]


def _as_path(name: str) -> str:
    """A member's name as it would come out of a path that went on into the zip."""
    return PurePosixPath(name.replace("\\", "/").lstrip("/")).as_posix()


def visible_names(archive: "ZipFile") -> list[str]:
    return [
        name
        for name in members(archive)
        if "__MACOSX/" not in name and not PurePosixPath(name).name.startswith(".")
    ]


def read_member(archive: "ZipFile", name: str) -> bytes:
    entry = members(archive)[name]
    if entry.flag_bits & 1:
        raise MediaError("the zip needs a password; unpack it first")
    if entry.compress_type not in _BOUNDED_METHODS:
        raise NotImplementedError
    with archive.open(entry) as file:
        return read_bounded(file)


def read_program(archive: "ZipFile", name: str) -> bytes:
    """A member's bytes or, for a Hobeta program that has other files with it, a .scl of them all."""
    if others := _hobeta_sets(archive).get(name):
        return hobeta.joined({each: read_member(archive, each) for each in (name, *others)})
    return read_member(archive, name)


def _hobeta_sets(archive: "ZipFile") -> dict[str, list[str]]:
    """Each Hobeta program, with the files of its folder that it may load, if they would fit on a disk.

    `boot` takes them all. Without that, each BASIC program is its own, and takes those of other types.
    """
    if archive not in _sets:
        folders: dict[PurePosixPath, list[str]] = {}
        for name in filter(hobeta.is_named_as, visible_names(archive)):
            folders.setdefault(PurePosixPath(_as_path(name)).parent, []).append(name)
        found = _sets[archive] = {}
        for names in folders.values():
            size = sum(members(archive)[name].file_size - hobeta.HEADER for name in names)
            if len(names) <= _DISK_FILES and size <= _DISK_BYTES:
                programs = [name for name in names if formats.extension_of(name) == hobeta.PROGRAM]
                boots = [name for name in programs if PurePosixPath(_as_path(name)).stem.lower() == "boot"]
                firsts = boots[:1] or programs
                found |= {first: [name for name in names if name not in firsts] for first in firsts}
    return _sets[archive]


def program_names(archive: "ZipFile") -> list[str]:
    """Programs by their names or, failing that, by content. A picture counts only if it is all there is."""
    loaded = {name for others in _hobeta_sets(archive).values() for name in others}
    names = [name for name in visible_names(archive) if name not in loaded]
    kinds = {name: formats.extension_of(unpacked_name(name)) for name in names}
    screens = [name for name in names if kinds[name] == ".scr"]
    found = [name for name in names if kinds[name] in (*PROGRAM_EXTENSIONS, ".zip") and kinds[name] != ".scr"]
    if found or screens or len(names) > _MOST_SNIFFED:
        return _without_snapshots_of_recordings(archive, found) or screens
    small = [name for name in names if members(archive)[name].file_size <= 2 * limits.MEGABYTE]
    return [name for name in small if _is_program(read_member(archive, name))]


def _without_snapshots_of_recordings(archive: "ZipFile", names: list[str]) -> list[str]:
    """A snapshot that a recording starts from is no second program."""
    recordings = [name for name in names if formats.extension_of(name) == ".rzx"]
    snapshots = {name for name in names if formats.extension_of(name) in rzx.SNAPSHOT_READERS}
    wanted = set()
    for name in recordings if snapshots else ():
        path = PurePosixPath(_as_path(name))
        with suppress(MediaError), unpacking("the recording"):  # it is refused when it is opened
            given = rzx.snapshots_wanted(read_member(archive, name), path.name)
            wanted |= {str(path.parent / each).lower() for each in given}
    return [name for name in names if name not in snapshots or _as_path(name).lower() not in wanted]


def _is_program(data: bytes) -> bool:
    from rubberkey_media.listing.convert import is_listing

    return formats.recognise(data) is not None or is_listing(data)


def _choose(archive: "ZipFile", member: str | None, label: str) -> tuple[str, str | None]:
    """A name in this zip, and what is left of `member` if it goes on into a zip inside."""
    wanted = _as_path(member or "")
    for name in members(archive) if member else ():
        if f"{wanted}/".startswith(f"{(path := _as_path(name))}/"):
            return name, wanted[len(path) + 1 :] or None
    names = program_names(archive)
    shown = [printable(name) for name in names]
    if member is not None:
        matches = [name for name in names if f"/{_as_path(name)}".lower().endswith(f"/{wanted.lower()}")]
        if len(matches) == 1:
            return matches[0], None
        raise MediaError(f"no such file in the zip, which holds {some(shown) or 'no program'}")
    if not names:
        for name in visible_names(archive):
            if what := foreign.BY_EXTENSION.get(formats.extension_of(name)):
                raise MediaError(f"{printable(name)}: {foreign.refusal(what)}")
        raise MediaError("the zip holds no tape, snapshot, screen or BASIC listing")
    if len(names) > 1:
        raise MediaError(
            f'the zip holds {len(names):,} programs: {some(shown)}; choose one as "{label}/{shown[0]}"'
        )
    return names[0], None
