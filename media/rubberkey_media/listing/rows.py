"""The rows of a text file, and what each looks like before any is tokenised."""

import re
from typing import NamedTuple

from rubberkey_media.basic import timex, tokens
from rubberkey_media.listing.keywords import ends_word, keywords_at

# LIST marks the current line with a > after its number.
NUMBERED = re.compile(r"\s*([0-9]{1,9})(?![0-9])\s*>?\s*(.*)")
LABEL = re.compile(r"\s*@([^\s:]+):\s*(.*)")
# What scanners and typists put for digits.
AS_DIGITS = str.maketrans("OolI|SBZ", "00111582")
MISTYPED = "its line number is mistyped; is {} meant?"

# What follows the number in titles such as `2048 for the Spectrum` and `1984 Newcastle`.
_PROSE = re.compile(r"(?:(?i:for|let)|(?!Rem|Restore|Randomi|Continue)[A-Z][a-z]{6})[A-Za-z ,.'!?()-]*")
# An escape, a stored space, an empty statement, or the signs that the 2068's commands are stored as.
_OTHER_START = re.compile(r"\\[{*]|\\#[0-9]{3}|[{:␣]|\}[^:,]+,|©\s*[:#*]")
_STRING_OR_REM = re.compile(r'"[^"]*("?)|((?:^[\s0-9>]*|:\s*|THEN\s*)REM|\bREM\b).*', re.IGNORECASE)


class Row(NamedTuple):
    """A row of the text file, with any that continue it."""

    place: int  # the line of the text file, from 1
    last: int  # the last that has been joined to it
    text: str


class Line(NamedTuple):
    """A numbered line of BASIC, and the rows that it came from."""

    place: int
    last: int
    number: int
    text: str

    def has_any(self, places: set[int]) -> bool:
        return not places.isdisjoint(range(self.place, self.last + 1))


def is_numbered_line(text: str) -> bool:
    """Whether this is a line of BASIC and not, say, the title `3D Maze`."""
    found = NUMBERED.match(text)
    if not found or _PROSE.fullmatch(found[2].rstrip()):
        return False
    rest = found[2]
    return starts_with_command(rest) or bool(_OTHER_START.match(rest)) or timex.starts_statement(rest)


def starts_with_command(text: str, whole: bool = False) -> bool:
    found = keywords_at(text, 0)
    return any(code in tokens.COMMANDS and (not whole or ends_word(text, end)) for code, end in found)


def is_statement(text: str) -> bool:
    """Whether this is BASIC with no line number and not, say, the title `Draw Poker`."""
    text = text.strip()
    if not starts_with_command(text, whole=True):
        return timex.starts_statement(text)
    first, *others = text.split()
    is_plain = len(others) < 3 and not first.istitle() and all(len(word) < 4 for word in others)
    return is_plain or first == "REM" or bool(re.search(r'["=@$;]|^\S+\s+(\w+\s+)?[0-9]+\s*($|[,:])', text))


def meant_number(text: str) -> str | None:
    """The line number that a mistyped one stands for: the 10 of `l0 LET a=5`."""
    found = re.match(r"\s*([0-9OolI|SBZ]{1,4})\s+(.*)", text)
    if not found or found[1].isdigit() or not is_statement(found[2]):
        return None
    return found[1].translate(AS_DIGITS) if re.search(r"[0-9]|^[lI|][OoS]", found[1]) else None


def ends_in_string(text: str) -> bool:
    return text.count('"') % 2 == 1 and any(found[1] == "" for found in _STRING_OR_REM.finditer(text))


def ends_in_remark(text: str) -> bool:
    return any(found[2] for found in _STRING_OR_REM.finditer(text))


def code_only(text: str) -> str:
    """A line with every string emptied, and nothing after REM."""
    return _STRING_OR_REM.sub(lambda found: found[2] or '""', text)


def without_padding(text: str) -> str:
    """Drop spaces after a final backslash, unless they are the two of a blank block graphic."""
    return text.rstrip() if text.rstrip().endswith("\\") and not text.endswith("\\  ") else text


def joined_at_backslashes(rows: list[Row]) -> list[Row]:
    groups: list[list[Row]] = []
    continued = False
    for row in rows:
        text = without_padding(row.text)
        if not continued:
            groups.append([])
        continued = (len(text) - len(text.rstrip("\\"))) % 2 == 1
        groups[-1].append(Row(row.place, row.last, text[: len(text) - continued]))
    return [Row(group[0].place, group[-1].last, "".join(row.text for row in group)) for group in groups]
