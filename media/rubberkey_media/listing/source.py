"""A text file as numbered lines of BASIC: its encoding, notation, title, comments and labels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rubberkey_media import limits
from rubberkey_media.basic import charset, timex
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import escapes, headers, labelled, markup
from rubberkey_media.listing.findings import Finding, Severity
from rubberkey_media.listing.headers import Headers
from rubberkey_media.listing.rows import (
    LABEL,
    NUMBERED,
    Line,
    Row,
    ends_in_string,
    is_numbered_line,
    is_statement,
    joined_at_backslashes,
    meant_number,
    without_padding,
)
from rubberkey_media.messages import printable

_STREAM = r"\s*#[0-9]{1,2}[;,]"  # no comment, but what follows PRINT on a wrapped line
_LONGEST_ALIGNED = 3000  # characters, as matching two texts takes time by the square


@dataclass
class Source:
    """A listing's rows, headers and lines, and the faults found so far."""

    written: list[str]  # every row, just as it is in the file
    strict: bool  # the first refusal is raised, and not only noted
    is_eight_bit: bool = False  # the file has a byte for each character, so its code page is a guess
    dialect: str = "plain"
    headers: Headers = field(default_factory=Headers)
    lines: list[Line] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def note(self, place: int, message: str, severity: Severity = Severity.WARNING, column: int = 0) -> None:
        text = self.written[place - 1]
        column = column or len(text) - len(text.lstrip()) + 1
        finding = Finding(place, column, printable(message), severity, text)
        if self.strict and severity is Severity.REFUSAL:
            raise MediaError(str(finding))
        self.findings.append(finding)

    def refuse(self, place: int, message: str) -> None:
        self.note(place, message, Severity.REFUSAL)

    @contextmanager
    def refusing(self, place: int) -> Iterator[None]:
        try:
            yield
        except MediaError as error:
            self.refuse(place, str(error))

    def note_at(self, line: Line, text: str, index: int, message: str, severity: Severity) -> None:
        """Note a fault at `index` in `text`, which is what has become of the line's rows."""
        written = "\n".join(self.written[line.place - 1 : line.last])
        before = written[: _origin(text, index, written)].split("\n")
        self.note(line.place + len(before) - 1, message, severity, len(before[-1]) + 1)


def _origin(text: str, index: int, written: str) -> int:
    if (start := written.rfind(text)) >= 0:
        return start + index
    if len(written) > _LONGEST_ALIGNED:
        return index * len(written) // max(len(text), 1)
    from difflib import SequenceMatcher

    changes = SequenceMatcher(None, text, written, autojunk=False).get_opcodes()
    found = (min(to + index - at, max(to, to_end - 1)) for _, at, end, to, to_end in changes if index < end)
    return next(found, len(written.rstrip()))


def rows_of(written: list[str]) -> list[Row]:
    """The rows that are not blank, with plain quotes and spaces."""
    rows = (Row(place, place, charset.without_typography(text)) for place, text in enumerate(written, 1))
    return [row for row in rows if row.text.strip()]


def parse(data: bytes | str, dialect: str | None, strict: bool = True) -> Source:
    if dialect is not None and dialect not in escapes.DIALECTS:
        raise MediaError(f"unknown dialect {dialect!r}; choose from {', '.join(escapes.DIALECTS)}")
    if len(data) > limits.LISTING_BYTES:
        raise MediaError(f"too large for a listing: the limit is {limits.LISTING_BYTES >> 20} MB")
    text = data if isinstance(data, str) else markup.text_of(data)
    source = Source(markup.plain_rows(text), strict, isinstance(data, bytes) and len(text) == len(data))
    has_no_escapes = dialect == "plain"
    if dialect == timex.DIALECT:
        source.headers.timex, dialect = True, None
    rows, comments, keys = _without_headers(source)
    has_labels = labelled.is_labelled(rows)
    if not has_labels and not source.headers.verbatim:
        rows = _without_title(rows, source)
    has_errors_to_show = not strict and any(found.is_error for found in source.findings)
    if not rows and not keys - {"Check", "Auto", "dialect"} and not has_errors_to_show:
        if markup.is_web_page(text):
            raise MediaError("this is a web page with no BASIC in it")
        raise MediaError('no BASIC in it: a line is a number and a statement, such as 10 PRINT "hello"')

    dialect = dialect or ("basin" if keys & {"Check", "Var"} else None)
    source.dialect, clash = (dialect, None) if dialect else _guess_dialect(rows)
    lines = joined_at_backslashes(rows) if source.dialect in escapes.BACKSLASH_DIALECTS else rows
    streams = [row for row in comments if rows and row.place > rows[0].place and re.match(_STREAM, row.text)]
    if not has_labels and _is_broken(lines):
        from rubberkey_media.listing.unwrap import unwrapped

        lines = unwrapped(sorted(lines + streams), source.note)
        if not dialect:  # prose has no say in it
            kept = {place for line in lines for place in range(line.place, line.last + 1)}
            source.dialect, clash = _guess_dialect([row for row in rows if row.place in kept])
    else:
        for row in streams:
            source.note(row.place, "skipped as a comment; if it continues the line above, join the two")
    if clash:
        source.refuse(clash.place, clash.text)
    source.lines = labelled.numbered(lines, source.refuse) if has_labels else _numbered(lines, source)
    if not has_no_escapes:
        source.lines = [line._replace(text=escapes.with_udg_signs(line.text)) for line in source.lines]
    return source


def _is_broken(rows: list[Row]) -> bool:
    """Whether the rows cannot be read as one line each. If they can, that is how they are read."""
    numbers = [NUMBERED.match(row.text) for row in rows]
    kept = {int(found[1]): row for found, row in zip(numbers, rows, strict=True) if found}
    return not all(numbers) or any(ends_in_string(row.text) for row in kept.values())


def _without_headers(source: Source) -> tuple[list[Row], list[Row], set[str]]:
    """The rows that are neither headers nor comments, the comments, and the headers' names."""
    rows, comments, keys = [], [], set()
    for row in rows_of(source.written):
        text = row.text.strip()
        if header := headers.OURS.match(text) or headers.BASIN.match(text):
            with source.refusing(row.place):
                source.headers.take(header[1], header[2].strip())
            keys.add(header[1])
        elif not text.startswith(("#", "```")):
            rows.append(row)
        else:
            comments.append(row)
    return rows, comments, keys


def _without_title(rows: list[Row], source: Source) -> list[Row]:
    for index, row in enumerate(rows):
        numbered = NUMBERED.match(row.text)
        if is_numbered_line(row.text) or (numbered and "=" in row.text):
            return rows[index:]
        if meant := meant_number(row.text):
            message = f"skipped, but it looks like BASIC with a mistyped number; is {meant} meant?"
            source.note(row.place, message)
        elif numbered:
            from rubberkey_media.listing.spelling import command_in

            command = command_in(numbered[2])
            hint = f"; is {command} meant?" if command else ""
            message = f"taken for a title, as no command follows its number{hint}"
            source.note(row.place, message, Severity.ERROR if command else Severity.WARNING)
        elif LABEL.match(row.text) or is_statement(row.text):
            source.note(row.place, "skipped, but it looks like BASIC with no line number")
    return []


def _guess_dialect(rows: list[Row]) -> tuple[str, Row | None]:
    """The notation that the rows use, and a message with its place if they disagree."""
    escaped: list[Row] = []
    stray: list[Row] = []
    braced: list[Row] = []
    for index, row in enumerate(rows):
        if "\\" in row.text or "{" in row.text:
            continued = index + 1 < len(rows) and not is_numbered_line(rows[index + 1].text)
            for written, is_escape in escapes.backslashes(without_padding(row.text)):
                found = escaped if is_escape or (written == "\\" and continued) else stray
                found.append(row._replace(text=written))
            braced += [row._replace(text=written) for written in escapes.braces(row.text)]
    if escaped and (stray or braced):
        other, dialect = (stray[0], "plain") if stray else (braced[0], "bas2tap")
        return "zmakebas", other._replace(
            text=f"{other.text} suggests {dialect} notation, but {escaped[0].text} in line "
            f"{escaped[0].place} is a zmakebas escape; choose with --dialect"
        )
    # An unknown \{word} is far likelier a mistyped escape than text, and so must get its warning.
    is_mistyped = stray and not braced and all(row.text.startswith("\\{") and row.text[2:] for row in stray)
    return "zmakebas" if escaped or is_mistyped else "bas2tap" if braced else "plain", None


def _numbered(rows: list[Row], source: Source) -> list[Line]:
    lines = []
    for row in rows:
        if found := NUMBERED.match(row.text):
            lines.append(Line(row.place, row.last, int(found[1]), found[2]))
        else:
            source.refuse(row.place, "no line number")
    return lines
