"""The game library: recent programs, bundled games, and what is in folders and zips."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rubberkey.errors import Error, blaming
from rubberkey.files import opening
from rubberkey.games import GAMES
from rubberkey.loader.glance import glance
from rubberkey.player import folders, json_files
from rubberkey.player.program import EXTENSIONS, Playable
from rubberkey_media import archives, limits, titles
from rubberkey_media.messages import printable
from rubberkey_media.titles import Credits

FOLDER, FILE, RECENT, BUNDLED, SAVED = "folder", "file", "recent", "bundled", "saved"
SIDE = "side"  # another of the program that is being played
_MOST_RECENT = 30
_MOST_FOLDERS = 5000  # that a search goes into


class Item(NamedTuple):
    """A program, folder or zip in the library."""

    source: str  # as a command would take it
    name: str
    kind: str
    folded: str  # the name as it is searched and sorted

    @classmethod
    def of(cls, source: str, kind: str, name: str | None = None) -> "Item":
        name = name or os.path.basename(source)
        return cls(source, name, kind, name.casefold())


def bundled() -> list[Item]:
    return [Item.of(name, BUNDLED) for name in GAMES]


def recent() -> list[Item]:
    """The recently played programs that are still there, newest first."""
    return [Item.of(source, RECENT) for source in _recent_sources() if file_holding(source)]


def note_played(program: Playable) -> None:
    if program.source and program.path and not program.is_own_save:
        source = os.path.abspath(program.source)
        sources = [source, *(other for other in _recent_sources() if other != source)]
        with suppress(Error):  # not worth a message over the game
            json_files.update(folders.recent_file(), {"programs": sources[:_MOST_RECENT]})


def _recent_sources() -> list[str]:
    sources = json_files.read(folders.recent_file()).get("programs")
    return [each for each in sources if isinstance(each, str)] if isinstance(sources, list) else []


def saved_tapes() -> list[Item]:
    """What the player's programs have SAVEd, newest first."""
    with suppress(Error, OSError):
        tapes = [item._replace(kind=SAVED) for item in contents(folders.tapes()) if item.kind == FILE]
        return sorted(tapes, key=lambda item: os.path.getmtime(item.source), reverse=True)
    return []


def file_holding(source: str) -> str | None:
    """The file itself, or the zip that it is in."""
    while not os.path.exists(source) and source != os.path.dirname(source):
        source = os.path.dirname(source)
    return source if os.path.isfile(source) else None


def credits_of(source: str) -> Credits:
    """The title, publisher and year that a program's file or its name gives."""
    named = titles.in_name(source)
    if archives.unpacked_name(source).lower().endswith((".tzx", ".pzx", ".zip")):
        with suppress(Error, OSError):
            if not os.path.isfile(source) or os.path.getsize(source) <= limits.MEGABYTE:  # it must be quick
                found = opening.fetch(source)
                if isinstance(found.data, bytes):
                    named = named.filled_from(titles.in_name(found.inner))
                    return glance(found.data, found.inner).credits.filled_from(named)
    return named


def members(path: Path) -> list[str]:
    with blaming(printable(str(path))), path.open("rb") as file, archives.opened_zip(file) as archive:
        return archives.program_names(archive)


def contents(folder: Path) -> list[Item]:
    """Folders and then programs, by name. A zip counts as a folder."""
    with blaming(printable(str(folder))):
        if folder.is_file():
            items = [Item.of(os.path.join(folder, name), FILE, name) for name in members(folder)]
        else:
            with os.scandir(folder) as entries:
                items = [*filter(None, map(_item_for, entries))]
    return sorted(items, key=lambda item: (item.kind != FOLDER, item.folded))


def browse(folder: Path) -> tuple[Path, list[Item]]:
    """A folder's full path, and its contents under a ".." that leads up."""
    with blaming(printable(str(folder))):
        folder = folder.resolve()
    up = [Item.of(str(folder.parent), FOLDER, "..")] * (folder != folder.parent)
    return folder, up + contents(folder)


def _item_for(entry: os.DirEntry[str]) -> Item | None:
    with suppress(OSError):
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            return None
        if entry.is_dir():
            return Item.of(entry.path, FOLDER, entry.name)
        if entry.name.lower().endswith(EXTENSIONS) and entry.is_file():
            return Item.of(entry.path, FILE, entry.name)
    return None


def below(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The programs of each folder under those, nearest first. Links could lead in circles."""
    waiting = deque(item for item in items if item.kind == FOLDER)
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder, found = waiting.popleft().source, []
        with suppress(Error):
            found = [] if os.path.islink(folder) else contents(Path(folder))
        waiting += (item for item in found if item.kind == FOLDER)
        yield [item for item in found if item.kind == FILE]


def searched(credits: Credits) -> str:
    """A title, publisher and year as they are searched."""
    return " ".join(str(each) for each in credits if each).casefold()


def matching(items: list[Item], search: str, words: Mapping[str, str]) -> list[Item]:
    """Those with every word in their names or their sources' `words`. Names that start so come first."""
    folded = search.casefold()
    for word in folded.split():
        items = [item for item in items if word in item.folded or word in words.get(item.source, "")]
    return sorted(items, key=lambda item: not item.folded.startswith(folded))
