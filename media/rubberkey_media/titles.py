"""A program's title, publisher and year, from a tape's archive block or from a TOSEC-style file name."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from rubberkey_media import archives
from rubberkey_media.decoding import one_line
from rubberkey_media.messages import printable
from rubberkey_media.tape.tape import Tape

# Title v1.1 (demo) (1984-05-01)(Publisher)(48K)(Side A)[a]; an x stands for a digit that is not known.
_TOSEC = re.compile(r"(.+?) *\(((?:19|20)[\dx?]{2})(?:-[\dx]{2}){0,2}\) ?\(((?:[^()]|\([^()]*\))*)\)")
_DEMO = re.compile(r" *\(demo[\w-]*\)$")
_LATE_ARTICLE = re.compile(r"^((?:(?! - ).)+), (The|An?|El|Las?|Los|Les?|Il|Der|Die|Das)(?=$| - | v\d| \()")
_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])")
_LONGEST = 255  # signs, as in a TZX

Notes = tuple[bytes, ...]  # not yet decoded, which is slow to start


class Credits(NamedTuple):
    """What a file says of its program. Each is None where it does not say."""

    title: str | None = None
    publisher: str | None = None
    year: int | None = None

    def filled_from(self, other: "Credits") -> "Credits":
        return Credits(self.title or other.title, self.publisher or other.publisher, self.year or other.year)


def in_name(path: str) -> Credits:
    """What a TOSEC-style name gives: the file's own, or else that of the zip around it."""
    parts = PurePosixPath(archives.unpacked_name(path)).parts
    for name in *parts[-1:], *(part for part in reversed(parts[:-1]) if part.lower().endswith(".zip")):
        if found := _TOSEC.match(printable(name[:_LONGEST])):
            title = _LATE_ARTICLE.sub(r"\2 \1", _DEMO.sub("", found[1])).strip()
            return Credits(title or None, _known(found[3]), _year(found[2]))
    return Credits()


def notes_on(tape: Tape) -> Notes:
    """The title, publisher and year in the first archive block of a TZX or PZX."""
    words = next((block.words for block in tape.blocks if block.kind == "archive"), ())
    fields: dict[str, bytes] = {}
    label = None
    for word in words if isinstance(words, tuple) else ():  # each label and its value; a PZX's are bytes
        if word in ("; ", ": "):
            continue
        if label is None:
            label = word.decode("latin-1") if isinstance(word, bytes) else word.removesuffix(": ")
        elif isinstance(word, bytes):
            fields.setdefault(label, word[:_LONGEST])
            label = None
    return tuple(fields.get(name, b"").rstrip(b"\0") for name in ("Title", "Publisher", "Year"))


def in_notes(notes: Notes) -> Credits:
    title, publisher, year = (one_line(note) if note else "" for note in notes)
    return Credits(title or None, _known(publisher), _year(year))


def _known(publisher: str) -> str | None:
    return publisher.strip() if publisher.strip("-? ") else None


def _year(text: str) -> int | None:
    found = _YEAR.search(text)
    return int(found[0]) if found else None
