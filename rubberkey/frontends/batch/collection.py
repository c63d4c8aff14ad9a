"""Walks folders and zips for programs."""

import io
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZipFile

from rubberkey import games
from rubberkey.errors import Error
from rubberkey.frontends.batch.unrunnable import UNRUNNABLE, kind_of
from rubberkey.loader import sides
from rubberkey_media import archives, formats, limits
from rubberkey_media.errors import MediaError

_EXTENSIONS = (*archives.PROGRAM_EXTENSIONS, ".zip", *UNRUNNABLE)


class Found(NamedTuple):
    """A program's file in a collection, not yet read."""

    path: str  # as other commands take it, such as games/all.zip/chess.tap
    read: Callable[[], bytes]  # call it before asking for the next; may raise MediaError or OSError
    place: "Place"


class Place(NamedTuple):
    """Where a file's other sides would be."""

    shelf: sides.Shelf
    name: str  # the file's on that shelf, or that of the zip that holds nothing else
    path_of: Callable[[str], str]  # from a name there to a row's path


_NOWHERE = Place(sides.Shelf((), str.encode), "", str)


class Collection:
    """The programs in some folders and zips, in order of name. Each iteration walks them afresh."""

    def __init__(self, paths: Sequence[str], excluded: Path) -> None:
        for path in paths:
            if not os.path.exists(path) and path not in games.GAMES:
                raise Error(f"{path}: no such file or folder")
        self._paths, self._excluded = paths, os.path.realpath(excluded)
        self.passed_over = 0  # files in the last walk that are no programs

    def __iter__(self) -> Iterator[Found]:
        self.passed_over = 0
        shelf_in = lru_cache(1)(sides.in_folder)  # a shell's * names a folder's files one by one
        for path in map(Path, self._paths):
            if path.is_dir():
                yield from self._in_folder(path, (self._excluded,))
            elif path.exists():
                yield from _in_file(path, shelf_in(path.parent))
            else:
                yield Found(str(path), partial(games.listing, str(path)), _NOWHERE)

    def _in_folder(self, folder: Path, avoided: tuple[str, ...]) -> Iterator[Found]:
        real = os.path.realpath(folder)
        if real in avoided:  # a link may lead back to a folder above it
            return
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            yield Found(_label(folder), partial(_fail, error), _NOWHERE)
            return
        shelf = sides.in_folder(folder)
        for name in names:
            if name.startswith(".") or name == "__MACOSX":
                continue
            path = folder / name
            if os.path.isdir(path):
                yield from self._in_folder(path, (*avoided, real))
            elif _may_be_program(path):
                yield from _in_file(path, shelf)
            else:
                self.passed_over += 1


def _may_be_program(path: Path) -> bool:
    extension = kind_of(path.name)
    if extension:
        return extension in _EXTENSIONS
    with suppress(OSError, MediaError):
        return path.stat().st_size <= limits.MEGABYTE and formats.recognise(_read(path)) is not None
    return False


def _in_file(path: Path, shelf: sides.Shelf) -> Iterator[Found]:
    def path_of(name: str) -> str:
        return _program_in(_label(path.parent / name), partial(_open, path.parent / name))

    found = Found(_label(path), partial(_read, path), Place(shelf, path.name, path_of))
    return _unzipped(found, partial(_open, path), archives.DEEPEST)


def _program_in(path: str, open_file: Callable[[], IO[bytes]]) -> str:
    """The path of a file's row, which for a zip is that of its first program."""
    with closing(_unzipped(Found(path, bytes, _NOWHERE), open_file, archives.DEEPEST)) as programs:
        return next(programs).path


def _unzipped(found: Found, open_file: Callable[[], IO[bytes]], depth: int) -> Generator[Found, None, None]:
    """The programs in a zip. Anything else, a bad zip included, is left for the worker to judge."""
    with ExitStack() as stack:
        names = []
        if depth and formats.extension_of(found.path) == ".zip":
            with suppress(OSError, MediaError), archives.unpacking("the zip"):
                archive = stack.enter_context(ZipFile(stack.enter_context(open_file())))
                names = sorted({*archives.program_names(archive), *_unrunnable(archive)})
        if not names:
            yield found
            return

        def path_of(name: str) -> str:
            return _program_in(f"{found.path}/{name}", lambda: io.BytesIO(_read_member(archive, name)))

        shelf = sides.Shelf(names, partial(_read_member, archive))
        for name in names:
            place = Place(shelf, name, path_of) if len(names) > 1 else found.place
            member = Found(f"{found.path}/{name}", partial(_read_member, archive, name), place)
            yield from _unzipped(member, partial(_in_memory, member), depth - 1)


def _unrunnable(archive: ZipFile) -> list[str]:
    return [name for name in archives.visible_names(archive) if kind_of(name) in UNRUNNABLE]


def _open(path: Path) -> IO[bytes]:
    if path.exists() and not path.is_file():
        raise MediaError("is not an ordinary file")  # a pipe would block for ever
    return path.open("rb")


def _read(path: Path) -> bytes:
    with _open(path) as file:
        return archives.read_bounded(file)


def _read_member(archive: ZipFile, name: str) -> bytes:
    with archives.unpacking("the zip"):
        return archives.read_program(archive, name)


def _in_memory(found: Found) -> IO[bytes]:
    return io.BytesIO(found.read())


def _fail(error: OSError) -> bytes:
    raise error


def _label(path: Path) -> str:
    """A path as text. Old archives have names that are not UTF-8; escaping keeps them apart."""
    return os.fsencode(path.as_posix()).decode("utf-8", "backslashreplace")
