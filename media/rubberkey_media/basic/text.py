"""Listings: text files to programs and back."""

import re
from collections.abc import Callable
from functools import partial

from rubberkey_media.basic import charset, escapes, headers, source, tokens, variables
from rubberkey_media.basic.escapes import DIALECTS
from rubberkey_media.basic.program import LAST_LINE, LINE_LIMIT, NAME_LENGTH, Program
from rubberkey_media.basic.source import Line, Source
from rubberkey_media.basic.tokeniser import Tokeniser
from rubberkey_media.basic.words import Names
from rubberkey_media.errors import MediaError

__all__ = ["DIALECTS", "is_listing", "read", "source_lines", "write"]

_MOST_WARNINGS = 10
_SNIFFED = 1 << 18


def is_listing(data: bytes) -> bool:
    """Whether a file is text with BASIC in it."""
    rows = source.rows_of(data[:_SNIFFED])
    if any(re.search("[\0-\x08\x0e-\x19]", row.text) for row in rows):
        return False
    numbered = any(source.is_numbered_line(row.text) or headers.OURS.match(row.text) for row in rows)
    return numbered or (
        source.is_unnumbered_program(rows) and any(set('"=@') & set(row.text) for row in rows)
    )


def read(data: bytes | str, *, name: str = "", dialect: str | None = None) -> Program:
    """Tokenise a listing. `name` goes on the tape unless the listing has its own."""
    listing = source.parse(data, dialect)
    head = listing.headers
    lines = _in_order(listing)
    saved = [variable.name for variable in variables.split(bytes(head.variables))[0]]
    stored = _tokenised(lines, listing, saved)
    first = lines[0].number if lines else None
    warnings = listing.warnings[:_MOST_WARNINGS]
    if len(listing.warnings) > _MOST_WARNINGS:
        warnings.append(f"and {len(listing.warnings) - _MOST_WARNINGS} more warnings")
    return Program(
        lines=stored + bytes(head.tail),
        variables=bytes(head.variables),
        name=head.name or _tape_name(name),
        autostart=(first if head.autostart is None else head.autostart) if head.starts_itself else None,
        warnings=tuple(warnings),
    )


def source_lines(data: bytes, *, dialect: str | None = None) -> dict[int, int]:
    """Each BASIC line's number, and the line of the text file, from 1, on which it starts."""
    return {line.number: line.place for line in _in_order(source.parse(data, dialect))}


def write(program: Program) -> str:
    """A listing that `read` turns back into the same program."""
    from rubberkey_media.basic import lister

    return lister.header_lines(program) + lister.program_lines(program.lines, program.variables)


def _in_order(listing: Source) -> list[Line]:
    """The lines as the editor would keep them: sorted, and each replacing any earlier of its number."""
    last = LINE_LIMIT - 1 if listing.headers.verbatim else LAST_LINE
    for line in listing.lines:
        if line.number > last:
            raise MediaError(f"line {line.place}: the line number {line.number} is over {last}")
    if listing.headers.verbatim:
        return listing.lines
    kept: dict[int, Line] = {}
    for line in listing.lines:
        if earlier := kept.get(line.number):
            listing.warn(line.place, f"replaces line {earlier.place}, which is also numbered {line.number}")
        elif not line.text:
            listing.warn(line.place, f"nothing follows the line number {line.number}")
        kept[line.number] = line
    return [kept[number] for number in sorted(kept) if kept[number].text]


def _tokenised(lines: list[Line], listing: Source, saved: list[str]) -> bytes:
    texts = []
    for line in lines:
        with source.at_line(line.place):
            texts.append(escapes.resolve(line.text, listing.dialect, partial(listing.warn, line.place)))
    names = Names(texts, saved)
    stored = bytearray()
    for line, text in zip(lines, texts, strict=True):
        with source.at_line(line.place):
            stored += line.number.to_bytes(2, "big") + _framed(text, names, partial(listing.warn, line.place))
    return bytes(stored)


def _framed(text: str, names: Names, warn: Callable[[str], None]) -> bytes:
    """A line's length, statements and ENTER."""
    text, own_frame, false_length = text.rstrip(" \t").partition(escapes.OWN_FRAME)
    if not re.fullmatch(r"[0-9]{0,5}", false_length):
        raise MediaError("\\{length=N} and \\{no enter} can only end a line")
    body = Tokeniser(text, names, warn).stored()
    if false_length or not own_frame:
        body += bytes([tokens.ENTER])
    length = int(false_length or len(body))
    if length > 0xFFFF:
        raise MediaError("the line is too long for the Spectrum")
    return length.to_bytes(2, "little") + body


def _tape_name(name: str) -> bytes:
    stem = re.sub(r"(?i)\.(bas|txt)$", "", re.split(r"[/\\]", name)[-1])
    return bytes(charset.CODES.get(sign, ord("?")) for sign in stem[:NAME_LENGTH]).ljust(NAME_LENGTH)
