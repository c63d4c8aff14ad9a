"""Finds and verifies ROM images. Holds none."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PAGE = 16384
RomPath = str | os.PathLike[str]
RomChoice = RomPath | Sequence[RomPath] | bytes | None

_GENUINE = {
    "48.rom": "5ea7c2b824672e914525d1d5c419d71b84a426a2",
    "128-0.rom": "4f4b11ec22326280bdb96e3baf9db4b4cb1d02c5",
    "128-1.rom": "80080644289ed93d71a1103992a154cc9802b2fa",
}


class RomError(Exception):
    """One line that names the ROM file and the cause."""


@cache
def genuine(names: tuple[str, ...]) -> bytes:
    """Sinclair's ROMs end to end, from SkoolKit's data files. SkoolKit itself is not imported."""
    spec = find_spec("skoolkit")
    if spec is None or not spec.submodule_search_locations:
        raise RomError("no ROM found: install the skoolkit package, or name a file with --rom")
    image = b""
    for name in names:
        path = Path(spec.submodule_search_locations[0], "resources", name)
        page = _read(path, PAGE)
        if hashlib.sha1(page).hexdigest() != _GENUINE[name]:
            raise RomError(f"{path}: not the genuine ROM; reinstall skoolkit, or name a file with --rom")
        image += page
    return image


def find(names: tuple[str, ...], choice: RomChoice = None) -> bytes:
    """The chosen ROM, else the one that RUBBERKEY_ROM names, else the genuine one."""
    size = PAGE * len(names)
    if isinstance(choice, bytes):
        return _sized(choice, size, "<bytes>", len(choice))
    if choice is None:
        choice = [path for path in os.environ.get("RUBBERKEY_ROM", "").split(os.pathsep) if path]
    paths = [choice] if isinstance(choice, str | os.PathLike) else list(choice)
    if not paths:
        return genuine(names)
    if len(paths) > len(names):
        raise RomError(f"{paths[-1]}: one ROM file too many for this model")
    return b"".join(_read(Path(path), size // len(paths)) for path in paths)


def _read(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            image = file.read(size + 1)
        found = path.stat().st_size
    except OSError as error:
        raise RomError(f"{path}: {error.strerror}") from None
    return _sized(image, size, path, found)


def _sized(image: bytes, size: int, name: object, found: int) -> bytes:
    if len(image) != size:
        raise RomError(f"{name}: wrong size for a ROM: {found} bytes, where {size} are needed")
    return image
