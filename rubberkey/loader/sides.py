"""Pairs further sides and disks with their program, among the files of one folder or zip.

A name or a TZX's title that says "side B" or "disk 2" is enough. A file with no program on it needs less:
a name such as `game2` or `game-levels`, or the program's title.
"""

import io
import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rubberkey.files.opening import Opened
from rubberkey.loader.glance import LARGEST, Glance, glance
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.disk_box import DiskBox
from rubberkey.machine.machine import Machine
from rubberkey_media import archives, formats
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.tape import Tape

OtherSides = tuple[tuple[bytes, str, bool], ...]  # each one's content and name, and whether it comes later

_NUMBERS = {
    word: number
    for words in ("abcdefgh", ("one", "two", "three", "four"), ("i", "ii", "iii", "iv"))
    for number, word in enumerate(words, 1)
}
_MARK = re.compile(
    r"(?:(?i:(?<![a-z])(side|cara|tape|dis[kc]))|(Side|Tape|Dis[kc]))[ _.-]*"
    rf"(?i:([0-9]{{1,2}}(?![0-9])|(?:{'|'.join(_NUMBERS)})(?![a-z])))"
)
_FIRST_SUFFIX = re.compile(r"(?:part)?[1a]$")
_FURTHER_SUFFIX = re.compile(r"(?:(?:part|levels?|data)[0-9]?|[2-9b-d])$")
_FLAGS, _NO_WORD = re.compile(r"\[[^\[\]]*\]"), re.compile(r"[\W_]+")
_TAPES = ".tap", ".tzx", ".pzx", ".csw", ".wav"
_MOST_SIDES = 64  # files that are looked into for one program
_MOST_TITLES = 5000  # and for a title, once for each folder
_FIRST = 1, 1


class _Name(NamedTuple):
    """A file's name or a title, taken apart."""

    base: str  # its letters and digits, up to any mark
    place: tuple[int, int] | None  # which tape or disk, and which side of that
    rest: str  # such as TOSEC's flags, by which two dumps differ

    @classmethod
    def of(cls, text: str) -> "_Name":
        marks = [*_MARK.finditer(text)]
        if not marks:
            return cls(_letters(_FLAGS.sub("", text)), None, _letters("".join(_FLAGS.findall(text))))
        place = {
            (mark[1] or mark[2]).lower() in ("side", "cara"): _NUMBERS.get(mark[3].lower()) or int(mark[3])
            for mark in marks
        }
        before, after = text[: marks[0].start()], text[marks[-1].end() :]
        return cls(_letters(before), (place.get(False, 1), place.get(True, 1)), _letters(after))

    @property
    def is_further(self) -> bool:
        return self.place is not None and self.place > _FIRST


def mark_in(text: str) -> str:
    """The words of a name or a title that say which side it is, such as `tape 1 side b`."""
    return " ".join(f"{mark[1] or mark[2]} {mark[3]}" for mark in _MARK.finditer(text))


def _letters(text: str) -> str:
    return _NO_WORD.sub("", text).casefold()


def _extension(name: str) -> str:
    return os.path.splitext(archives.unpacked_name(name))[1].lower()


def _parsed(name: str) -> _Name:
    folder, _, last = name.rpartition("/")
    parsed = _Name.of(os.path.splitext(archives.unpacked_name(last))[0])
    return parsed._replace(base=f"{folder}/{parsed.base}")


class Shelf:
    """The tapes and disks that lie together. `read` gives a file's bytes, and is called only as needed."""

    def __init__(self, names: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._names, self._read = names, read
        self.glance = lru_cache(2 * _MOST_SIDES)(self._glance)

    def unpacked(self, name: str) -> tuple[bytes, str]:
        """A file's content, and its name inside any packing. Raises `MediaError` or `OSError`."""
        return archives.unpack(io.BytesIO(self._read(name)), name, None, name)

    def program_of(self, name: str) -> str | None:
        """The file whose further side or disk this is, if any."""
        first = self._by_name(name) or self._by_title(name)
        if first and self.glance(first).is_data:  # as with a tape of questions that has two sides
            return self._by_content(first) or first
        return first or self._by_content(name)

    def sides_of(self, name: str) -> list[str]:
        """All the sides that go with this file, in order. Of several dumps of one, the most alike."""
        first = self.program_of(name) or name
        own, title = _parsed(first), self._title(first)
        candidates = [*islice(self._starting(_FIRST_SUFFIX.sub("", own.base)), _MOST_SIDES)]
        candidates += islice(self._named(own.base), _MOST_SIDES)
        if title and title.place:
            candidates += self._titled.get(title.base, ())
        by_place = {self._place(first, own): first}
        for other in sorted({*candidates} - {first}, key=partial(_unlikeness, name)):
            if (other == name or self._may_follow(first, other)) and self._is_of(other, first):
                by_place.setdefault(self._place(other, own), other)
        return [first, *(by_place[place] for place in sorted(by_place) if by_place[place] != first)]

    def others(self, name: str) -> tuple[list[str], int]:
        """A file's other sides, from the next round to the one before, and how many come after it."""
        sides = self.sides_of(name)
        at = sides.index(name) if name in sides else 0
        return sides[at + 1 :] + sides[:at], len(sides) - at - 1

    def tapes_of(self, name: str) -> OtherSides:
        """The content of a tape's other sides. One that cannot be read is left out."""
        names, later = self.others(name)
        found = []
        for number, other in enumerate(names):
            with suppress(MediaError, OSError):
                found.append((*self.unpacked(other), number < later))
        return tuple(found)

    def _is_of(self, name: str, first: str) -> bool:
        found = self.program_of(name)
        return found == first or bool(found and _parsed(found)[:2] == _parsed(first)[:2])

    def _may_follow(self, first: str, other: str) -> bool:
        """Whether it is worth reading, as most files of a collection are not."""
        own, parsed = _parsed(first), _parsed(other)
        is_suffixed = _FURTHER_SUFFIX.sub("", parsed.base) in (own.base, _FIRST_SUFFIX.sub("", own.base))
        return parsed.base == own.base or is_suffixed or self._title(first) is not None

    def _place(self, name: str, first: _Name) -> tuple[bool, tuple[int, int], str]:
        parsed, title = _parsed(name), self._title(name)
        if parsed.base == first.base and parsed.place:
            return False, parsed.place, ""
        if title and title.place:
            return False, title.place, ""
        return parsed.base != first.base, parsed.place or _FIRST, parsed.base

    def _by_name(self, name: str) -> str | None:
        own = _parsed(name)
        if not own.is_further:
            return None
        places = {other: _parsed(other) for other in islice(self._named(own.base), _MOST_SIDES)}
        marked = [other for other, each in places.items() if each.place == _FIRST]
        return self._likest(name, marked) or self._likest(name, [o for o in places if not places[o].place])

    def _by_title(self, name: str) -> str | None:
        own = self._title(name)
        if not (own and own.is_further) or _parsed(name).place == _FIRST:
            return None
        titles = {other: self._title(other) for other in self._titled.get(own.base, ())}
        return self._likest(name, [other for other, each in titles.items() if each and each.place == _FIRST])

    def _by_content(self, name: str) -> str | None:
        if not self.glance(name).is_data:
            return None

        def candidates() -> Iterator[Iterable[str]]:
            base, place, _ = _parsed(name)
            if not place and (stem := _FURTHER_SUFFIX.sub("", base)) != base:
                yield (other for suffix in ("", "1", "a", "part1") for other in self._named(stem + suffix))
            if title := self._title(name):
                yield self._titled.get(title.base, ())

        for others in candidates():
            firsts = (o for o in islice(others, _MOST_SIDES) if not _parsed(o).is_further)
            if found := self._likest(name, [o for o in firsts if not self.glance(o).is_data]):
                return found
        return None

    def _likest(self, name: str, others: list[str]) -> str | None:
        kind = others and self.glance(name).kind
        in_order = sorted(others, key=partial(_unlikeness, name))
        return next((o for o in in_order if kind and o != name and self.glance(o).kind == kind), None)

    def _glance(self, name: str) -> Glance:
        with suppress(MediaError, OSError):
            return glance(*self.unpacked(name))
        return Glance()

    def _title(self, name: str) -> _Name | None:
        title = self.glance(name).notes[0].decode("latin-1")  # it is only compared with others
        parsed = _Name.of(title) if title else None
        is_telling = parsed and parsed.base
        return (
            parsed._replace(base=f"{name.rpartition('/')[0]}/{parsed.base}")
            if parsed and is_telling
            else None
        )

    @cached_property
    def _by_base(self) -> list[tuple[str, str]]:
        wanted = {*_TAPES, ".zip", *(each for each in formats.READERS if formats.kind_of(each) == "a disk")}
        return sorted((_parsed(name).base, name) for name in self._names if _extension(name) in wanted)

    def _from(self, base: str) -> Iterator[tuple[str, str]]:
        entries = self._by_base
        return map(entries.__getitem__, range(bisect_left(entries, (base, "")), len(entries)))

    def _named(self, base: str) -> Iterator[str]:
        return (name for _, name in takewhile(lambda entry: entry[0] == base, self._from(base)))

    def _starting(self, base: str) -> Iterator[str]:
        return (name for _, name in takewhile(lambda entry: entry[0].startswith(base), self._from(base)))

    @cached_property
    def _titled(self) -> dict[str, list[str]]:
        names = (name for _, name in self._by_base if _extension(name) in (".tzx", ".pzx"))
        found = defaultdict(list)
        for name in islice(names, _MOST_TITLES):
            if title := self._title(name):
                found[title.base].append(name)
        return {base: each[:_MOST_SIDES] for base, each in found.items()}


def _unlikeness(name: str, other: str) -> tuple[bool, bool, int, str]:
    own, parsed = _parsed(name), _parsed(other)
    return parsed.rest != own.rest, _extension(name) != _extension(other), len(other), other


def supply(machine: Machine, sides: OtherSides) -> None:
    """Let the tape in the deck be turned over to its other sides. A damaged one is left out."""
    tapes, left = [], 0
    for data, name, is_later in sides:
        with suppress(MediaError):
            if isinstance(tape := _read(data, name), Tape):
                tapes.append(tape)
                left += is_later
    if tapes and machine.cassette:
        machine.cassette = Cassette(machine.cassette.tape, True, tuple(tapes), left)
        machine.cassette.connect(machine.ula.deck, machine.model.timing.clock)


def supply_from_beside(machine: Machine, opened: Opened) -> None:
    """Give a machine the other sides of its tape or disk, from that file's folder or zip."""
    if isinstance(opened.value, Tape | Disk):
        _, shelf, name = around(opened.name)
        if isinstance(opened.value, Disk):
            machine.disk_box = _box(shelf, name, opened.value)
        else:
            supply(machine, shelf.tapes_of(name))


def _box(shelf: Shelf, name: str, own: Disk) -> DiskBox | None:
    """None for a program of one disk. One that is damaged, or for another model, is left out."""
    found = {}
    for number, other in enumerate(shelf.sides_of(name), 1):
        with suppress(MediaError, OSError):
            disk = own if other == name else _read(*shelf.unpacked(other))
            if isinstance(disk, Disk) and disk.model == own.model:
                found[other] = disk, _parsed(other).place or (number, 1)
    if name not in found or len(found) == 1:
        return None
    disks, places = zip(*found.values(), strict=True)
    return DiskBox(disks, places, [*found].index(name))


def _read(data: bytes, name: str) -> object:
    return formats.READERS[formats.identify(data, name)](data)


def in_folder(folder: Path) -> Shelf:
    """The shelf of a folder's files. Only ordinary files of a side's size are ever read."""

    def names() -> Iterator[str]:
        with suppress(OSError):
            yield from (name for name in os.listdir(folder) if not name.startswith("."))

    def read(name: str) -> bytes:
        if not (path := folder / name).is_file():
            raise MediaError("is not an ordinary file")
        with path.open("rb") as file:
            is_archive = _extension(name) == ".zip"  # of one program, or it is no side
            if is_archive and path.stat().st_size > LARGEST:
                raise MediaError("too large")
            return archives.read_bounded(file)

    return Shelf(names(), read)


def around(source: str | os.PathLike[str]) -> tuple[Path, Shelf, str]:
    """The folder or zip in which a file has its sides, the shelf of that, and the file's name there."""
    path = Path(source)
    holder = next((each for each in (path, *path.parents) if each.is_file()), path)

    def read(name: str) -> bytes:
        with holder.open("rb") as file, archives.opened_zip(file) as archive:
            return archives.read_program(archive, name)

    if holder != path:
        with suppress(MediaError, OSError), holder.open("rb") as file, archives.opened_zip(file) as archive:
            names, wanted = archives.program_names(archive), f"/{path.relative_to(holder).as_posix()}".lower()
            name = next((each for each in names if f"/{PurePosixPath(each)}".lower().endswith(wanted)), None)
            if len(names) > 1:
                return holder, Shelf(names if name else (), read), name or path.name
    return holder.parent, in_folder(holder.parent), holder.name
