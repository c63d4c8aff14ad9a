"""All that is wrong with a listing. The syntax is judged by a ROM, which the caller lends."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rubberkey_media.basic import timex, tokens
from rubberkey_media.check import suggestions, usage
from rubberkey_media.listing import rows
from rubberkey_media.listing.convert import Reading, ReadLine
from rubberkey_media.listing.findings import Finding, Severity
from rubberkey_media.listing.tokeniser import NO_COMMAND, Tokeniser, no_command

_MOST_HINTS = 100  # each takes a few dozen trials
_LONGEST_HINTED = 1000
_STATEMENT = re.compile(rb"[^ :][^:]*")
_HIDDEN_NUMBERS = re.compile(rb'("[^"]*"|\xea.*|[\x10-\x15].|[\x16\x17]..)|\x0e.{5}', re.DOTALL)


class Rejection(NamedTuple):
    at: int  # the index of the key at which the ROM puts its question mark
    report: str  # such as "Nonsense in BASIC"


Scan = Callable[[bytes], Rejection | None]  # takes a line's keys, without its number or ENTER


def review(reading: Reading, scan: Scan | None, *, is_whole: bool = True) -> list[Finding]:
    """A listing's faults, in order. Unless `is_whole`, its lines are to be added to an unseen program."""
    source = reading.source
    if scan:
        source.findings = [found for found in source.findings if not found.message.startswith(NO_COMMAND)]
        checker = _SyntaxChecker(reading, scan)
        for line in reading.lines:
            checker.line(line)
    if is_whole:
        faulty = {found.row for found in source.findings if found.is_error}
        rejected = {line.place for line in source.lines if line.has_any(faulty)}
        doubts = *usage.unset_variables(reading, rejected), *usage.unprinted_graphics(reading)
        for line, index, message in doubts:
            source.note_at(line.line, line.text, line.scanned.origin(index), message, Severity.WARNING)
    return sorted(dict.fromkeys(source.findings), key=lambda found: (found.row, found.column))


def has_timex_basic(scan: Scan) -> bool:
    return scan(bytes([timex.RESET])) is None


class _SyntaxChecker:
    def __init__(self, reading: Reading, scan: Scan) -> None:
        self._source, self._names, self._scan = reading.source, reading.names, scan
        self._is_timex, self._said_timex = has_timex_basic(scan), False
        self._refused = {found.row for found in self._source.findings if found.severity is Severity.REFUSAL}
        self._hints_left = _MOST_HINTS

    def line(self, line: ReadLine) -> None:
        if line.line.has_any(self._refused):
            return
        # The editor takes the hidden numbers out of a line, and the check puts them back.
        keys = _HIDDEN_NUMBERS.sub(lambda found: found[1] or b" " * len(found[0]), bytes(line.scanned.keys))
        whole = self._scan(keys)
        if whole is None:
            return
        # The ROM stops at a line's first fault, so give it the statements one by one.
        code = tokens.masked(keys)
        spans = [found.span() for found in _STATEMENT.finditer(code)]
        faults = [(start, end, fault) for start, end in spans if (fault := self._scan(keys[start:end]))]
        for start, end, fault in faults:
            self._statement(line, keys, start, end, fault)
        if not faults:
            too_many = "; a line has at most 127 statements" * (code.count(b":") + code.count(b"\xcb") >= 127)
            self._note(line, line.scanned.origin(whole.at), whole.report + too_many)

    def _statement(self, line: ReadLine, keys: bytes, start: int, end: int, fault: Rejection) -> None:
        origin, code = line.scanned.origin, tokens.masked(keys[start:end])
        first, at = origin(start), origin(start + fault.at)
        # The ROM has taken one more key by the time that it finds a statement's first to be no command.
        head = start + code.rfind(b"\xcb", 0, fault.at) + 1
        while keys[head : head + 1] == b" ":
            head += 1
        command = keys[head] if head < end else tokens.CODES["REM"]
        is_command = command in tokens.COMMANDS or (self._is_timex and command in timex.COMMANDS)
        if not self._is_timex and (keyword := timex.keyword_in(keys[start:end])):
            if not self._said_timex:
                self._note(line, first, timex.needed_for(keyword))
            self._said_timex = True
        elif command in tokens.KEYWORDS_128 and self._scan(bytes([tokens.CODES["SPECTRUM"]])):
            word = tokens.KEYWORDS_128[command]
            self._note(line, origin(head), f"{word} needs 128 BASIC: use --model 128k")
        elif start == 0 and (meant := rows.meant_number(self._source.written[line.line.place - 1])):
            self._source.note(line.line.place, rows.MISTYPED.format(meant), Severity.ERROR)
        elif not is_command and not (head > start and line.text[origin(head) :][:1].isdigit()):
            self._note(line, origin(head), no_command(line.text, origin(head)))
        else:
            at = at if is_command else origin(head)
            found = self._hint(line.text[first : origin(end)], at - first)
            message = f"{fault.report}: {found[1]}" if found else fault.report
            self._note(line, first + found[0] if found else at, message)

    def _hint(self, text: str, at: int) -> tuple[int, str] | None:
        self._hints_left -= 1
        if self._hints_left < 0 or len(text) > _LONGEST_HINTED:
            return None
        return suggestions.hint(text.rstrip(), min(at, len(text.rstrip())), self._accepts)

    def _accepts(self, text: str) -> bool:
        return self._scan(bytes(Tokeniser(text, self._names).keys)) is None

    def _note(self, line: ReadLine, index: int, message: str) -> None:
        self._source.note_at(line.line, line.text, index, message, Severity.ERROR)
