"""A text file as numbered lines of BASIC: its encoding, notation, title, comments and labels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from rubberkey_media.basic import charset, escapes, headers, tokens
from rubberkey_media.basic.headers import Headers
from rubberkey_media.basic.words import ends_word, keywords_at
from rubberkey_media.errors import MediaError
from rubberkey_media.wording import decoded

# LIST marks the current line with a > after its number.
_NUMBERED = re.compile(r"\s*([0-9]{1,9})(?![0-9])\s*>?\s*(.*)")
# What follows the number in titles such as `2048 for the Spectrum` and `1984 Newcastle`.
_PROSE = re.compile(r"(?:(?i:for|let)|(?!Rem|Restore|Randomi|Continue)[A-Z][a-z]{6})[A-Za-z ,.'!?()-]*")
_LABEL = re.compile(r"\s*@([^\s:]+):\s*(.*)")
_LABEL_USE = re.compile(r'"[^"]*"|\\.|\b(?i:REM)\b.*|@([^\s:]+)')
_FIRST_AUTOMATIC, _AUTOMATIC_STEP = 10, 2  # as zmakebas numbers a listing with labels


class Row(NamedTuple):
    place: int  # the line of the text file, from 1
    text: str


class Line(NamedTuple):
    place: int
    number: int
    text: str


@dataclass
class Source:
    dialect: str = "plain"
    headers: Headers = field(default_factory=Headers)
    lines: list[Line] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, place: int, message: str) -> None:
        self.warnings.append(f"line {place}: {message}")


@contextmanager
def at_line(place: int) -> Iterator[None]:
    try:
        yield
    except MediaError as error:
        raise MediaError(f"line {place}: {error}") from None


def rows_of(data: bytes | str) -> list[Row]:
    """The lines that are not blank, with plain quotes and spaces."""
    whole = data if isinstance(data, str) else decoded(data)
    texts = re.split(r"\r*\n|[\r\x85\u2028]", whole.rstrip("\x1a\0"))
    rows = (Row(place, charset.without_typography(text)) for place, text in enumerate(texts, 1))
    return [row for row in rows if row.text.strip()]


def is_numbered_line(text: str) -> bool:
    """Whether this is a line of BASIC and not, say, the title `3D Maze`."""
    found = _NUMBERED.match(text)
    if not found or _PROSE.fullmatch(found[2].rstrip()):
        return False
    return _starts_with_command(found[2]) or found[2].startswith(("\\{", "{", ":"))


def is_unnumbered_program(rows: list[Row]) -> bool:
    """Whether nearly every row is a statement or a label, as zmakebas -l takes them."""
    texts = [row.text.strip() for row in _joined(rows) if not row.text.lstrip().startswith("#")]
    statements = sum(bool(_LABEL.match(text)) or _starts_with_command(text, whole=True) for text in texts)
    return statements > 0.9 * len(texts) and not any(map(is_numbered_line, texts))


def _starts_with_command(text: str, whole: bool = False) -> bool:
    found = keywords_at(text, 0)
    return any(code in tokens.COMMANDS and (not whole or ends_word(text, end)) for code, end in found)


def parse(data: bytes | str, dialect: str | None) -> Source:
    if dialect is not None and dialect not in escapes.DIALECTS:
        raise MediaError(f"unknown dialect {dialect!r}; choose from {', '.join(escapes.DIALECTS)}")
    source, rows, keys = Source(), [], set()
    for row in rows_of(data):
        text = row.text.strip()
        if header := headers.OURS.match(text) or headers.BASIN.match(text):
            with at_line(row.place):
                source.headers.take(header[1], header[2].strip())
            keys.add(header[1])
        elif not text.startswith(("#", "```")):
            rows.append(row)
    unnumbered = is_unnumbered_program(rows)
    if not unnumbered and not source.headers.verbatim:
        rows = _without_title(rows, source)
    if not rows and not keys - {"Check", "Auto"}:
        raise MediaError('no BASIC in it: a line is a number and a statement, such as 10 PRINT "hello"')
    source.dialect = dialect or ("basin" if keys & {"Check", "Var"} else _guess_dialect(rows))
    if source.dialect in escapes.BACKSLASH_DIALECTS:
        rows = _joined(rows)
    source.lines = _labelled(rows) if unnumbered else [_numbered(row) for row in rows]
    return source


def _without_title(rows: list[Row], source: Source) -> list[Row]:
    for index, row in enumerate(rows):
        numbered = _NUMBERED.match(row.text)
        if is_numbered_line(row.text) or (numbered and "=" in row.text):
            return rows[index:]
        if numbered:
            source.warn(row.place, "taken for a title, as no command follows its number")
    return []


def _guess_dialect(rows: list[Row]) -> str:
    escaped: list[Row] = []
    stray: list[Row] = []
    braced: list[Row] = []
    for index, row in enumerate(rows):
        if "\\" in row.text or "{" in row.text:
            continued = index + 1 < len(rows) and not is_numbered_line(rows[index + 1].text)
            for written, is_escape in escapes.backslashes(_without_padding(row.text)):
                found = escaped if is_escape or (written == "\\" and continued) else stray
                found.append(Row(row.place, written))
            braced += [Row(row.place, written) for written in escapes.braces(row.text)]
    if escaped and (stray or braced):
        other, dialect = (stray[0], "plain") if stray else (braced[0], "bas2tap")
        raise MediaError(
            f"line {other.place}: {other.text} suggests {dialect} notation, but {escaped[0].text} in line "
            f"{escaped[0].place} is a zmakebas escape; choose with --dialect"
        )
    return "zmakebas" if escaped else "bas2tap" if braced else "plain"


def _without_padding(text: str) -> str:
    """Drop spaces after a final backslash, unless they are the two of a blank block graphic."""
    return text.rstrip() if text.rstrip().endswith("\\") and not text.endswith("\\  ") else text


def _joined(rows: list[Row]) -> list[Row]:
    joined: list[Row] = []
    continued = False
    for place, text in rows:
        text = _without_padding(text)
        continues = (len(text) - len(text.rstrip("\\"))) % 2 == 1
        start = joined.pop() if continued else Row(place, "")
        joined.append(Row(start.place, start.text + text[: len(text) - continues]))
        continued = continues
    return joined


def _numbered(row: Row) -> Line:
    found = _NUMBERED.match(row.text)
    if not found:
        raise MediaError(f"line {row.place}: no line number; if it continues the line above, join the two")
    return Line(row.place, int(found[1]), found[2])


def _labelled(rows: list[Row]) -> list[Line]:
    lines: list[Line] = []
    labels: dict[str, int] = {}
    for place, text in rows:
        number = _FIRST_AUTOMATIC + _AUTOMATIC_STEP * len(lines)
        if label := _LABEL.match(text):
            if label[1] in labels:
                raise MediaError(f"line {place}: the label @{label[1]} is defined twice")
            labels[label[1]], text = number, label[2]
        if text:
            lines.append(Line(place, number, text))

    def number_for(use: re.Match[str]) -> str:
        if use[1] and use[1] not in labels:
            raise MediaError(f"the label @{use[1]} is not defined")
        return str(labels[use[1]]) if use[1] else use[0]

    for index, line in enumerate(lines):
        with at_line(line.place):
            lines[index] = line._replace(text=_LABEL_USE.sub(number_for, line.text))
    return lines
