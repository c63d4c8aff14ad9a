"""Listings: text files to programs and back."""

import re
from functools import partial
from typing import NamedTuple

from rubberkey_media.basic import charset, tokens, variables
from rubberkey_media.basic.program import LAST_LINE, LINE_LIMIT, NAME_LENGTH, Program
from rubberkey_media.decoding import split_rows
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import escapes, headers, labelled, markup, rows, source
from rubberkey_media.listing.findings import Severity
from rubberkey_media.listing.keywords import Names
from rubberkey_media.listing.rows import Line
from rubberkey_media.listing.source import Source
from rubberkey_media.listing.tokeniser import Tokeniser

_MOST_WARNINGS = 10
_SNIFFED = 1 << 18
# What DOS's £, shading, lines and blocks look like in Windows-1252, and a byte that means nothing there.
_FROM_DOS = set(bytes([0x81, 0x9C, *range(0xB0, 0xE0)]).decode("cp1252", "replace"))


class ReadLine(NamedTuple):
    line: Line
    text: str  # with its escapes resolved
    scanned: Tokeniser
    stored: bytes  # from its number to its ENTER; empty if it was refused


class Reading(NamedTuple):
    """A listing once it is tokenised, with the text that each line came from."""

    source: Source
    lines: list[ReadLine]
    names: Names


def is_listing(data: bytes) -> bool:
    """Whether a file is text with BASIC in it."""
    try:
        found = source.rows_of(markup.plain_rows(markup.text_of(data[:_SNIFFED])))
    except MediaError:
        return False
    if any(re.search("[\0-\x08\x0e-\x19]", row.text) for row in found):
        return False
    numbered = any(rows.is_numbered_line(row.text) or headers.OURS.match(row.text) for row in found)
    has_signs = any(set('"=@') & set(row.text) or labelled.sets_step(row.text) for row in found)
    return numbered or (has_signs and labelled.is_labelled(found))


def has_lines(text: str) -> bool:
    """Whether text has any of a program's lines, and not only commands or prose."""
    found = source.rows_of(split_rows(text))
    has_signs = any(rows.LABEL.match(row.text) or labelled.sets_step(row.text) for row in found)
    has_labels = has_signs and labelled.is_labelled(found)
    return has_labels or any(rows.is_numbered_line(row.text) for row in found)


def read(data: bytes | str, *, name: str = "", dialect: str | None = None) -> Program:
    """Tokenise a listing. `name` goes on the tape unless the listing has its own."""
    listing, lines, _ = examine(data, dialect)
    head = listing.headers
    first = lines[0].line.number if lines else None
    return Program(
        lines=b"".join(line.stored for line in lines) + bytes(head.tail),
        variables=bytes(head.variables),
        name=head.name or _tape_name(name),
        autostart=(first if head.autostart is None else head.autostart) if head.starts_itself else None,
        warnings=few([str(finding) for finding in listing.findings]),
    )


def examine(data: bytes | str, dialect: str | None, strict: bool = True) -> Reading:
    """Tokenise a listing line by line. Unless `strict`, go on past refusals, so as to find them all."""
    listing = source.parse(data, dialect, strict)
    lines = _in_order(listing)
    texts = [
        escapes.resolve(_with_stand_ins(line, listing), listing.dialect, partial(listing.note, line.place))
        for line in lines
    ]
    saved = [variable.name for variable in variables.split(bytes(listing.headers.variables))[0]]
    names = Names(texts, saved, listing.headers.timex)
    read_lines = [_read_line(*pair, names, listing) for pair in zip(lines, texts, strict=True)]
    return Reading(listing, read_lines, names)


def few(warnings: list[str]) -> tuple[str, ...]:
    """The first warnings, and a count of the rest."""
    more = len(warnings) - _MOST_WARNINGS
    return (*warnings[:_MOST_WARNINGS], *[f"and {more} more warnings"] * (more > 0))


def source_lines(data: bytes, *, dialect: str | None = None) -> dict[int, int]:
    """Each BASIC line's number, and the line of the text file, from 1, on which it starts."""
    return {line.number: line.place for line in _in_order(source.parse(data, dialect))}


def write(program: Program) -> str:
    """A listing that `read` turns back into the same program."""
    from rubberkey_media.listing import lister

    return lister.header_lines(program) + lister.program_lines(program.lines, program.variables)


def _in_order(listing: Source) -> list[Line]:
    """The lines as the editor would keep them: sorted, and each replacing any earlier of its number."""
    last = LINE_LIMIT - 1 if listing.headers.verbatim else LAST_LINE
    for line in listing.lines:
        if line.number > last:
            listing.refuse(line.place, f"the line number {line.number} is over {last}")
    lines = [line for line in listing.lines if line.number <= last]
    if listing.headers.verbatim:
        return lines
    kept: dict[int, Line] = {}
    for line in lines:
        if earlier := kept.get(line.number):
            listing.note(line.place, f"replaces line {earlier.place}, which is also numbered {line.number}")
        elif not line.text:
            listing.note(line.place, f"nothing follows the line number {line.number}")
        kept[line.number] = line
    return [kept[number] for number in sorted(kept) if kept[number].text]


def _with_stand_ins(line: Line, listing: Source) -> str:
    """Replace characters that the Spectrum lacks. Outside a REM they refuse the listing."""
    lacking = escapes.lacking(line.text)
    if not lacking:
        return line.text
    first = min(map(line.text.index, lacking))
    message, severity = charset.lack_of(line.text[first]), Severity.REFUSAL
    text = line.text.translate({ord(sign): charset.stand_in(sign) for sign in lacking})
    if Tokeniser(escapes.resolve(text[:first], listing.dialect), Names(())).in_remark:
        others = ", and stand-ins for others" if len(lacking) > 1 else ""
        message, severity = f"{message}, so the REM has {text[first]} for it{others}", Severity.WARNING
    if listing.is_eight_bit and lacking & _FROM_DOS:
        message += "; the file may be in a DOS code page, and if so should be saved as UTF-8"
    listing.note_at(line, line.text, first, message, severity)
    return text


def _read_line(line: Line, resolved: str, names: Names, listing: Source) -> ReadLine:
    text, own_frame, false_length = resolved.rstrip(" \t").partition(escapes.OWN_FRAME)
    scanned, stored = Tokeniser(text, names, partial(listing.note, line.place)), b""
    try:
        if not re.fullmatch(r"[0-9]{0,5}", false_length):
            raise MediaError("\\{length=N} and \\{no enter} can only end a line")
        body = scanned.stored() + bytes([tokens.ENTER] * (bool(false_length) or not own_frame))
        length = int(false_length or len(body))
        if length > 0xFFFF:
            raise MediaError("the line is too long for the Spectrum")
        stored = line.number.to_bytes(2, "big") + length.to_bytes(2, "little") + body
    except MediaError as error:
        listing.note_at(line, text, scanned.fault_at, str(error), Severity.REFUSAL)
    return ReadLine(line, text, scanned, stored)


def _tape_name(name: str) -> bytes:
    stem = re.sub(r"(?i)\.(bas|txt)$", "", re.split(r"[/\\]", name)[-1])
    return bytes(charset.CODES.get(sign, ord("?")) for sign in stem[:NAME_LENGTH]).ljust(NAME_LENGTH)
