"""Finds and verifies ROM images. Holds none."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from rubberkey_roms.catalogue import ROMS

PAGE = 16384
LARGEST_FILE = 8 * PAGE
RomPath = str | os.PathLike[str]
RomChoice = RomPath | Sequence[RomPath] | bytes | None
Identity = tuple[str, int]  # a name in the catalogue, and an edition

_PROGRAM_FILES = ("PROGRAMFILES", "PROGRAMFILES(X86)")
_BY_HASH = {
    digest: (name, number) for name, rom in ROMS.items() for number, digest in enumerate(rom.editions)
}


class RomError(Exception):
    """A ROM is missing or wrong. The message is one line that names the file and the cause."""


def identify(page: bytes) -> Identity | None:
    return _BY_HASH.get(hashlib.sha1(page).hexdigest())


def recognise(image: bytes) -> Iterator[tuple[Identity, bytes]]:
    """The known ROMs in a file, which may hold several end to end."""
    for start in range(0, len(image), PAGE):
        for page in {image[start : start + size] for size in (PAGE, PAGE // 2)}:
            if identity := identify(page):
                yield identity, page


def own_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("rubberkey", appauthor=False) / "roms"


def _skoolkit() -> list[Path]:
    """The folder of SkoolKit's data files. SkoolKit itself is not imported."""
    spec = find_spec("skoolkit")
    return [Path(folder, "resources") for folder in (spec and spec.submodule_search_locations) or ()]


def folders() -> list[Path]:
    """Where ROMs are looked for."""
    named = [Path(folder) for folder in os.environ.get("RUBBERKEY_ROMS", "").split(os.pathsep) if folder]
    shared = [
        Path(prefix, "share", program)
        for prefix in ("/usr", "/usr/local", "/opt/homebrew")
        for program in ("spectrum-roms", "fuse", "zesarux")
    ]
    windows = [Path(os.environ[name], "Fuse", "roms") for name in _PROGRAM_FILES if name in os.environ]
    home = Path(os.path.expanduser("~/.spectrum-roms"))
    return [*_skoolkit(), *named, own_folder(), home, *shared, *windows]


def survey() -> dict[Identity, tuple[Path, bytes]]:
    """Each known ROM in those folders, under whatever name, and the first file that has it."""
    found: dict[Identity, tuple[Path, bytes]] = {}
    for folder in folders():
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                for identity, page in recognise(_candidate(path)):
                    found.setdefault(identity, (path, page))
    return found


def could_hold_roms(size: int) -> bool:
    return 0 < size <= LARGEST_FILE and size % (PAGE // 2) == 0


def _candidate(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file() and could_hold_roms(path.stat().st_size):
            return path.read_bytes()
    return b""


def matching_set(names: tuple[str, ...], found: dict[Identity, tuple[Path, bytes]]) -> list[Identity] | None:
    """The best edition of which every one of these ROMs was found."""
    for edition in range(max(len(ROMS[name].editions) for name in names)):
        wanted = [(name, min(edition, len(ROMS[name].editions) - 1)) for name in names]
        if all(identity in found for identity in wanted):
            return wanted
    return None


@cache
def genuine(names: tuple[str, ...]) -> bytes:
    """The makers' ROMs end to end."""
    for folder in _skoolkit():  # which spares the usual models a search
        pages = [_candidate(folder / name) for name in names]
        if [*map(identify, pages)] == [(name, 0) for name in names]:
            return b"".join(pages)
    found = survey()
    if identities := matching_set(names, found):
        return b"".join(found[identity][1] for identity in identities)
    missing = next(name for name in names if (name, 0) not in found)
    raise RomError(f"{missing}: this ROM was not found; {ROMS[missing].source}")


def find(names: tuple[str, ...], choice: RomChoice = None) -> bytes:
    """The chosen ROM, else the one that RUBBERKEY_ROM names, else the genuine one."""
    sizes = [ROMS[name].size for name in names]
    if isinstance(choice, bytes):
        return _sized(choice, sum(sizes), "<bytes>", len(choice))
    if choice is None:
        choice = [path for path in os.environ.get("RUBBERKEY_ROM", "").split(os.pathsep) if path]
    paths = [choice] if isinstance(choice, str | os.PathLike) else list(choice)
    if not paths:
        return genuine(names)
    if len(paths) > len(names):
        raise RomError(f"{paths[-1]}: one ROM file too many for this model")
    if len(paths) == 1:
        sizes = [sum(sizes)]
    elif len(paths) < len(names):
        raise RomError(f"{paths[-1]}: this model takes one ROM file, or {len(names)}")
    return b"".join(_read(Path(path), size) for path, size in zip(paths, sizes, strict=True))


def _read(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return _sized(file.read(size + 1), size, path, path.stat().st_size)
    except OSError as error:
        raise RomError(f"{path}: {error.strerror}") from None


def _sized(image: bytes, size: int, name: object, found: int) -> bytes:
    if len(image) != size:
        raise RomError(f"{name}: wrong size for a ROM: {found} bytes, where {size} are needed")
    return image
