"""Undoes what a page does to a listing: lines wrapped over several rows, and prose below or among them."""

import re
from collections import Counter
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from rubberkey_media.basic import tokens
from rubberkey_media.basic.program import LAST_LINE
from rubberkey_media.listing.findings import Severity
from rubberkey_media.listing.rows import (
    MISTYPED,
    NUMBERED,
    Row,
    code_only,
    ends_in_remark,
    ends_in_string,
    is_numbered_line,
    is_statement,
    meant_number,
)
from rubberkey_media.listing.spelling import command_in

Note = Callable[[int, str, Severity], None]

_ALONE = tokens.CONSTANTS | tokens.codes(
    *("CAT", "CLEAR", "CLS", "CODE", "CONTINUE", "COPY", "LIST", "LLIST", "LPRINT", "NEW", "PRINT"),
    *("RANDOMIZE", "REM", "RESTORE", "RETURN", "RUN", "SCREEN$", "STOP"),
)
_SPELLINGS = {code: re.escape(word).replace(r"\ ", r"\s*") for code, word in tokens.KEYWORDS.items()}
_WANT_MORE = "|".join(word for code, word in _SPELLINGS.items() if code not in _ALONE)
_MUST_GO_ON = re.compile(rf"(?i)(?:[-+*/^↑=<>(#]|(?<![A-Z])(?:{_WANT_MORE}|PLAY|GO|DEF|OPEN|CLOSE))$")
_MAY_GO_ON = re.compile(r"(?i)(?:[;,':]|(?<![A-Z])(?:L?PRINT|RANDOMI[SZ]E|RESTORE|CLEAR|RUN|CODE))$")
_CANNOT_START = re.compile(r"(?i)[-+*/^↑=<>(),;:'$]|(?:THEN|TO|STEP|AND|OR|LINE|CODE)(?![A-Z])|SCREEN\$")
_KEYWORD = re.compile(rf"(?i)(?<![A-Z])(?:{'|'.join(sorted(_SPELLINGS.values(), key=len)[::-1])})(?![A-Z])")
_PROSE = re.compile(r"[^\W\d]{2}[,.]? +[^\W\d]{2}|^[A-Z][a-z]+ +[A-Za-z]|://|www\.|©|^\W*([-=*_~.])\1\1")
_CODE_SIGNS = re.compile(r'[";$]|\w\s*=')
_MOST_ROWS = 200  # in one line
_FEWEST_CUTS = 3  # that show a fixed width
_SCREEN_WIDTHS = 32, 64  # at which one cut is enough to suspect it
_NUMBER_AND_COMMAND = re.compile(r"[0-9]+ (?:LET|FOR)(?: \w+)?")  # which alone would pass for a title

# Where two readings are possible.
_SPACE_OR_NONE = "it goes on with the string above, but with a space or without? Join the two"
_REMARK_OR_LINE = "no line number, so it may be a line or more of the REM above; number it or join the two"
_STATEMENT_OR_LINE = "no line number, so it may be a line or more of the one above; number it or join the two"
_DIGITS = "its digits may be a line number or more of the line above; if they go on with it, join the two"
_UNKNOWN = "no line number; if it continues the line above, join the two"


class _Role(Enum):
    LINE = auto()
    REST = auto()  # of the line above
    PROSE = auto()


class _End(Enum):
    """How the line so far ends."""

    CLOSED = auto()
    MAY_GO_ON = auto()
    MUST_GO_ON = auto()
    IN_STRING = auto()
    IN_REMARK = auto()


class _Cuts(NamedTuple):
    width: int = 0  # none, if rows were broken only at spaces
    aligned: bool = False
    is_sure: bool = False

    def room_after(self, row: Row) -> int:
        return self.width - _length(row, self.aligned)


def unwrapped(rows: list[Row], note: Note) -> list[Row]:
    """One row for each line of BASIC. The first of `rows` starts one."""
    return _Page(rows, note).lines


def _number(row: Row) -> int | None:
    found = NUMBERED.match(row.text)
    return int(found[1]) if found else None


def _ending(text: str) -> _End:
    if ends_in_string(text):
        return _End.IN_STRING
    if ends_in_remark(text):
        return _End.IN_REMARK
    code = code_only(text).rstrip()
    if code.count("(") > code.count(")") or _MUST_GO_ON.search(code[-20:]):
        return _End.MUST_GO_ON
    return _End.MAY_GO_ON if _MAY_GO_ON.search(code[-20:]) else _End.CLOSED


def _is_prose(text: str) -> bool:
    return bool(_PROSE.search(_KEYWORD.sub(":", code_only(text))))


def _length(row: Row, aligned: bool) -> int:
    """LIST puts a line's number to the right of four columns, and a page may drop the spaces before it."""
    number = re.match(r"\s*[0-9]+", row.text) if aligned and is_numbered_line(row.text) else None
    return len(row.text) + (max(0, 4 - number.end()) if number else 0)


class _Page:
    def __init__(self, rows: list[Row], note: Note) -> None:
        self._rows, self._note = rows, note
        starts = [is_numbered_line(row.text) for row in rows]
        # For each row, the number of the next that is surely a line.
        self._next: list[int | None] = [None] * len(rows)
        for index in range(len(rows) - 2, -1, -1):
            self._next[index] = _number(rows[index + 1]) if starts[index + 1] else self._next[index + 1]
        self._cuts = self._fixed_width(starts)
        self.lines = rows[:1]
        after_prose = False
        for index, row in enumerate(rows[1:], 1):
            role = self._role(index, after_prose)
            if role is _Role.LINE:
                self.lines.append(row)
            elif role is _Role.REST:
                self._join(rows[index - 1], row)
            elif role is not _Role.PROSE:
                note(row.place, role, Severity.REFUSAL)
            elif self._next[index] is not None:
                note(row.place, "skipped, as it is no BASIC", Severity.WARNING)
            elif not after_prose:
                note(row.place, "skipped as a footer, with any text below it", Severity.WARNING)
            after_prose = role is _Role.PROSE

    def _fixed_width(self, starts: list[bool]) -> _Cuts:
        """Whether rows were cut at one column, even within a word, as they are on the screen."""
        last = max((index for index, is_start in enumerate(starts) if is_start), default=0)
        for aligned in False, True:
            lengths = [_length(row, aligned) for row in self._rows]
            width = max(lengths[: last + 1])
            final = len(lengths) - 1
            end = next((at for at in range(last, final) if not 0 <= width - lengths[at] <= 1), final)
            # A row that was cut after a space may have lost it.
            short = Counter(width - lengths[index] for index in range(end) if not starts[index + 1])
            is_sure = short[0] >= _FEWEST_CUTS
            is_likely = short[0] and width in _SCREEN_WIDTHS and not aligned
            if (is_sure or is_likely) and short[0] + short[1] >= 0.8 * short.total():
                return _Cuts(width, aligned, is_sure)
        return _Cuts()

    def _role(self, index: int, after_prose: bool) -> _Role | str:
        """What a row is, or else why that cannot be told."""
        above, row, line = self._rows[index - 1], self._rows[index], self.lines[-1]
        text, number, following = row.text.strip(), _number(row), self._next[index]
        is_last, touches = following is None, row.place == above.last + 1
        in_order = number is not None and (_number(line) or 0) <= number <= (following or LAST_LINE)
        can_join = not after_prose and line.last - line.place < _MOST_ROWS
        end = _ending(line.text) if can_join else _End.CLOSED
        was_cut = can_join and self._cuts.room_after(above) in (0, 1)
        is_prose = _is_prose(text) and not is_statement(text)
        has_code = bool(_CODE_SIGNS.search(text))

        is_mistyped = number is not None and not was_cut and command_in(text.lstrip("0123456789 "))
        if is_numbered_line(text) or is_mistyped or (in_order and _NUMBER_AND_COMMAND.fullmatch(text)):
            if end is _End.IN_STRING and not in_order and text.count('"') % 2:
                return _Role.REST
            wants_number = was_cut or end in (_End.MUST_GO_ON, _End.IN_STRING) or (can_join and not in_order)
            return _Role.REST if wants_number and re.match(r"[0-9]+\s*:", text) else _Role.LINE
        if meant := meant_number(text):
            return MISTYPED.format(meant)
        if end is _End.IN_STRING:
            may_split_word = was_cut and not self._cuts.is_sure and (above.text[-1] + row.text[0]).isalpha()
            return _SPACE_OR_NONE if may_split_word else _Role.REST
        may_be_prose = is_prose and not has_code and (is_last or not self._cuts.is_sure)
        if end is _End.MUST_GO_ON or (was_cut and (end is _End.IN_REMARK or not may_be_prose)):
            return _Role.REST
        if in_order and re.match(r"[0-9]+\s*[A-Za-z]", text) and (has_code or not is_prose):
            return _Role.REST if _CANNOT_START.match(text.lstrip("0123456789 ")) else _Role.LINE
        if in_order and text.isdigit() and not is_last and end is not _End.MAY_GO_ON:
            return _DIGITS if above.text[-1].isdigit() else _Role.LINE
        if is_last and (after_prose or text.upper() == "RUN"):
            return _Role.PROSE
        if end is _End.IN_REMARK and is_statement(text):
            return _REMARK_OR_LINE
        if end is _End.IN_REMARK:
            return _Role.REST if touches or not is_last else _Role.PROSE
        if is_prose and (is_last or not has_code):
            return _Role.PROSE
        if end is _End.MAY_GO_ON or (can_join and _CANNOT_START.match(text)):
            return _Role.REST
        if is_statement(text):
            return _STATEMENT_OR_LINE
        if is_last and not has_code and not (number is not None and touches):
            return _Role.PROSE
        return _UNKNOWN if number is None else _DIGITS

    def _join(self, above: Row, row: Row) -> None:
        line = self.lines[-1]
        in_string = ends_in_string(line.text)
        if self._cuts.width:
            gap, rest = " " * self._cuts.room_after(above), row.text
        else:
            gap, rest = " " * (not line.text.endswith(" ")), row.text.lstrip()
        self.lines[-1] = Row(line.place, row.last, line.text + gap + rest)
        how = f", with {'a' if gap else 'no'} space added to the string" * in_string
        self._note(row.place, f"joined to the line above{how}", Severity.WARNING)
