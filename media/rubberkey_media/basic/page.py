"""Undoes what a page does to a listing: lines wrapped over several rows, and prose below or among them."""

import re
from collections import Counter
from collections.abc import Callable
from enum import Enum, auto

from rubberkey_media.basic import tokens
from rubberkey_media.basic.findings import Severity
from rubberkey_media.basic.rows import (
    NUMBERED,
    Row,
    code_only,
    ends_in_remark,
    ends_in_string,
    is_numbered_line,
    is_statement,
    meant_number,
)

Note = Callable[[int, str, Severity], None]

_ALONE = tokens.CONSTANTS | tokens.codes(
    *("CAT", "CLEAR", "CLS", "CODE", "CONTINUE", "COPY", "LIST", "LLIST", "LPRINT", "NEW", "PRINT"),
    *("RANDOMIZE", "REM", "RESTORE", "RETURN", "RUN", "SCREEN$", "STOP"),
)
_SPELLINGS = {code: re.escape(word).replace(r"\ ", r"\s*") for code, word in tokens.KEYWORDS.items()}
_WANT_MORE = "|".join(word for code, word in _SPELLINGS.items() if code not in _ALONE)
_MUST_GO_ON = re.compile(rf"(?i)(?:[-+*/^↑=<>(#]|(?<![A-Z])(?:{_WANT_MORE}|GO|DEF|OPEN|CLOSE))$")
_MAY_GO_ON = re.compile(r"(?i)(?:[;,':]|(?<![A-Z])(?:L?PRINT|RANDOMI[SZ]E|RESTORE|CLEAR|RUN|CODE))$")
_CANNOT_START = re.compile(r"(?i)[-+*/^↑=<>(),;:'$]|(?:THEN|TO|STEP|AND|OR|LINE|CODE)(?![A-Z])|SCREEN\$")
_KEYWORD = re.compile(rf"(?i)(?<![A-Z])(?:{'|'.join(sorted(_SPELLINGS.values(), key=len)[::-1])})(?![A-Z])")
_PROSE = re.compile(r"[^\W\d]{2}[,.]? +[^\W\d]{2}|://|www\.|©|^\W*([-=*_~.])\1\1")
_CODE_SIGNS = re.compile(r'[";$]|\w\s*=')
_MOST_ROWS = 200  # in one line
_FEWEST_CUTS = 3  # that show a fixed width
_SCREEN_WIDTH = 32


class _Role(Enum):
    LINE = auto()
    REST = auto()  # of the line above
    PROSE = auto()


def mended(rows: list[Row], note: Note) -> list[Row]:
    """One row for each line of BASIC. The first of `rows` starts one."""
    return _Page(rows, note).lines


def _number(row: Row) -> int | None:
    found = NUMBERED.match(row.text)
    return int(found[1]) if found else None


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
        self._width, self._aligned = self._fixed_width(starts)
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

    def _fixed_width(self, starts: list[bool]) -> tuple[int, bool]:
        """The column at which rows were cut even within a word, as on the screen, or 0."""
        body = [index for index, following in enumerate(self._next) if following is not None]
        for aligned in False, True:
            lengths = [_length(row, aligned) for row in self._rows]
            width = max((lengths[index] for index in body), default=0)
            # A row that was cut after a space may have lost it.
            short = Counter(width - lengths[index] for index in body if not starts[index + 1])
            if short[0] >= _FEWEST_CUTS and short[0] + short[1] >= 0.8 * short.total():
                return width, aligned
        return 0, False

    def _role(self, index: int, after_prose: bool) -> _Role | str:
        """What a row is, or else why that cannot be told."""
        above, row, line = self._rows[index - 1], self._rows[index], self.lines[-1]
        text, number, following = row.text.strip(), _number(row), self._next[index]
        is_last = following is None
        in_order = number is not None and (_number(line) or 0) <= number <= (following or 9999)
        can_join = not after_prose and line.last - line.place < _MOST_ROWS
        in_string = can_join and ends_in_string(line.text)
        in_remark = can_join and not in_string and ends_in_remark(line.text)
        code = code_only(line.text).rstrip() if can_join and not in_remark else ""
        must_go_on = code.count("(") > code.count(")") or bool(_MUST_GO_ON.search(code[-20:]))
        was_cut = can_join and 0 <= self._width - _length(above, self._aligned) <= 1
        is_prose = _is_prose(text) and not is_statement(text)

        if is_numbered_line(text):
            is_operand = re.match(r"[0-9]+\s*:", text) and (must_go_on or (code and not in_order))
            closes_string = in_string and not in_order and text.count('"') % 2
            return _Role.REST if is_operand or closes_string else _Role.LINE
        if meant := meant_number(text):
            return f"its line number is mistyped; is {meant} meant?"
        if in_string:
            if (
                not self._width
                and len(above.text) == _SCREEN_WIDTH
                and (above.text[-1] + row.text[0]).isalpha()
            ):
                return "it goes on with the string above, but with a space or without? Join the two"
            return _Role.REST
        if must_go_on or (was_cut and (in_remark or not is_prose)):
            return _Role.REST
        if (
            in_order
            and re.match(r"[0-9]+\s*[A-Za-z]", text)
            and not (is_prose and _CODE_SIGNS.search(text) is None)
        ):
            is_rest = _CANNOT_START.match(text.lstrip("0123456789 "))
            return _Role.REST if is_rest else _Role.LINE
        if is_last and (after_prose or text.upper() == "RUN"):
            return _Role.PROSE
        if in_remark:
            if is_statement(text):
                return "no line number, so it may be more of the REM above or a line; join it or number it"
            return _Role.PROSE if is_last and row.place > above.last + 1 else _Role.REST
        is_only_prose = is_prose and (is_last or not _CODE_SIGNS.search(text))
        if code and not is_only_prose and (_MAY_GO_ON.search(code[-20:]) or _CANNOT_START.match(text)):
            return _Role.REST
        if is_statement(text):
            return (
                "no line number, so it may be a line or more of the one above; number it, or start it with :"
            )
        may_be_code = _CODE_SIGNS.search(text) or (text[0].isdigit() and row.place == above.last + 1)
        if is_only_prose or (is_last and not may_be_code):
            return _Role.PROSE
        if number is not None:
            return "its digits may be a line number or more of the line above; if they go on, join the two"
        return "no line number; if it continues the line above, join the two"

    def _join(self, above: Row, row: Row) -> None:
        line = self.lines[-1]
        in_string = ends_in_string(line.text)
        if self._width:
            gap, rest = " " * (self._width - _length(above, self._aligned)), row.text
        else:
            gap, rest = " " * (not line.text.endswith(" ")), row.text.lstrip()
        self.lines[-1] = Row(line.place, row.last, line.text + gap + rest)
        how = f", with {'a' if gap else 'no'} space added to the string" * in_string
        self._note(row.place, f"joined to the line above{how}", Severity.WARNING)
