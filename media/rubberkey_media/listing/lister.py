"""A program as readable text, with an escape wherever the plain form would give other bytes."""

import re
import struct
from dataclasses import dataclass
from itertools import accumulate, pairwise

from rubberkey_media.basic import charset, numbers, timex, tokens, variables
from rubberkey_media.basic.program import LAST_LINE, LINE_LIMIT, Program
from rubberkey_media.basic.tokens import CODES, ENTER
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import escapes, headers
from rubberkey_media.listing.keywords import Names
from rubberkey_media.listing.rows import is_numbered_line
from rubberkey_media.listing.tokeniser import Tokeniser, bin_literal, hidden_number, spare_bytes

_LITERAL = re.compile(numbers.LITERAL.encode())
_BINARY = re.compile(rb"\xc4(0[xX][0-9A-Fa-f]+|[01]*)")
_WORD = re.compile(rb"[A-Za-z][A-Za-z0-9]*(?: [A-Za-z][A-Za-z0-9]*)*")
_PARAMETER = re.compile(rb"[A-Za-z]\$?")
_STRING = re.compile(rb'"[^"]*"')
_HIDDEN = re.compile(rb"\x0e.{5}", re.DOTALL)
_TO_ENTER = re.compile(rb"(?:\x0e.{5}|[^\r])*+\r", re.DOTALL)
_KIND_NAMES = {kind: name for name, kind in headers.KINDS.items()}
_BEFORE_STATEMENT = CODES["THEN"], timex.ON_ERR
_MOST_REPAIRS = 20  # to one line, before all of it is escaped
_BYTES_PER_ROW = 32


def header_lines(program: Program) -> str:
    name = quoted_text(program.name.rstrip(b" "))
    rows = [f'#name "{name}"', f"#autostart {'none' if program.autostart is None else program.autostart}"]
    found, rest = variables.split(program.variables)
    rows += [f"#var {_variable(variable)}" for variable in found] + _hex_rows("#var-bytes", rest)
    return "".join(f"{row}\n" for row in rows)


def program_lines(stored: bytes, saved_variables: bytes = b"") -> str:
    is_timex = any(timex.uses(stored))
    lines, tail = _split(stored, is_timex)
    saved = [variable.name for variable in variables.split(saved_variables)[0]]
    # An escape in one line can hide a variable's name, and so change how another line is read.
    while True:
        texts = [line.resolved() for line in lines]
        names = Names(texts, saved, is_timex)
        if not sum(line.repair(names) for line in lines):
            break
    rows = [line.row() for line in lines]
    order = [line.number for line in lines] + [LAST_LINE + 1]
    regular = all(a < b for a, b in pairwise(order)) and all(map(is_numbered_line, rows[:1]))
    dialect = [f"#dialect {timex.DIALECT}"] * (is_timex and not Names(texts).is_timex)
    rows = dialect + ["#verbatim"] * (not regular) + rows + _hex_rows("#bytes", tail)
    return "".join(f"{row}\n" for row in rows)


def quoted_text(data: bytes) -> str:
    """Bytes that the tokeniser leaves alone, as in a string or after REM."""
    parts, at = [], 0
    while at < len(data):
        code = data[at]
        name, count = tokens.CONTROLS.get(code, ("", 0))
        operands = data[at + 1 : at + 1 + count]
        if name and len(operands) == count:
            values = [int.from_bytes(operands, "little")] if name == "TAB" else list(operands)
            parts.append(f"\\{{{name} {','.join(map(str, values))}}}")
            at += count
        else:
            parts.append(_character(code))
        at += 1
    text = "".join(parts)
    if escapes.braces(text):  # they would pass for bas2tap's notation
        text = "".join(_escaped(b"{") if part == "{" else part for part in parts)
    return escapes.BRACKETED_UDG.sub(lambda found: _escaped(b"[") + found[0][1:], text)


def _character(code: int) -> str:
    if code in tokens.KEYWORDS:
        return f"\\{{{tokens.KEYWORDS[code]}}}"
    if code >= charset.FIRST_UDG:
        return "\\" + chr(ord("a") + code - charset.FIRST_UDG)
    if code < 0x20 or code == charset.FIRST_BLOCK:
        return _escaped(bytes([code]))
    return {0x5C: "\\\\", 0x5E: "^"}.get(code, charset.CHARACTERS[code])


def _escaped(data: bytes) -> str:
    return "".join(f"\\{{{code}}}" for code in data)


def _hex_rows(key: str, data: bytes) -> list[str]:
    starts = range(0, len(data), _BYTES_PER_ROW)
    return [f"{key} {data[start : start + _BYTES_PER_ROW].hex(' ').upper()}" for start in starts]


def _variable(variable: variables.Variable) -> str:
    data = variable.data
    if variable.name.endswith("$"):
        value = f'"{quoted_text(data)}"'
    else:
        starts = range(0, len(data) - numbers.SIZE + 1, numbers.SIZE)
        values = [numbers.spell(data[start : start + numbers.SIZE]) for start in starts]
        if variable.kind == variables.LOOP:
            values += map(str, struct.unpack("<HB", data[-3:]))
        value = ", ".join(values)
    shape = f"({', '.join(map(str, variable.shape))})" if variable.shape else ""
    return f"{variable.name}: {_KIND_NAMES[variable.kind]}{shape} = {value}"


@dataclass
class _Piece:
    data: bytes
    text: str
    keyword: int | None = None
    escaped: bool = False

    def escape(self) -> None:
        self.text, self.keyword, self.escaped = _escaped(self.data), None, True


class _ListedLine:
    def __init__(self, number: int, body: bytes, frame: str, is_timex: bool) -> None:
        self.number, self._body, self._frame = number, body, frame
        self._pieces = _pieces(body, is_timex)

    def row(self) -> str:
        return f"{self.number} {self._text()}{self._frame}"

    def resolved(self) -> str:
        return escapes.resolve(self._text() + self._frame, "zmakebas")

    def repair(self, names: Names) -> bool:
        """Escape pieces until the text gives the line's bytes. True if any needed it."""
        repairs = 0
        while (wrong := self._first_wrong_byte(names)) is not None:
            repairs += 1
            ends = accumulate(len(piece.data) for piece in self._pieces)
            plain = [(piece, end) for piece, end in zip(self._pieces, ends, strict=True) if not piece.escaped]
            suspects = [piece for piece, end in plain if end > wrong][:1]
            for piece in suspects if suspects and repairs <= _MOST_REPAIRS else self._pieces:
                piece.escape()
        return repairs > 0

    def _first_wrong_byte(self, names: Names) -> int | None:
        text = self._text()
        try:
            made = Tokeniser(escapes.resolve(text, "zmakebas"), names).stored()
        except MediaError:
            return 0
        if made == self._body:
            # The reader would take these for other tools' notations and for LIST's cursor.
            is_misread = escapes.braces(text) or escapes.BRACKETED_UDG.search(text) or text.startswith(">")
            return 0 if is_misread else None
        pairs = enumerate(zip(made, self._body, strict=False))
        return next((index for index, (a, b) in pairs if a != b), min(len(made), len(self._body) - 1))

    def _text(self) -> str:
        """The pieces with the spaces that LIST prints, and those that keep a keyword from a word."""
        parts = [""]
        for piece in self._pieces:
            keyword, before = piece.keyword, parts[-1][-1:]
            touches = before.isalnum() and piece.text[:1].isalnum()
            if keyword is None:
                parts.append(piece.text)
            else:
                is_spaced = tokens.space_before(keyword) or keyword in timex.COMMANDS or touches
                lead = " " * (before not in ("", " ") and is_spaced)
                trail = " " * (tokens.space_after(keyword) and keyword != timex.FREE)
                parts.append(lead + piece.text + trail)
        return "".join(parts).rstrip(" ")


def _split(stored: bytes, is_timex: bool) -> tuple[list[_ListedLine], bytes]:
    """The lines, and whatever follows the last."""
    lines, at = [], 0
    while at + 4 <= len(stored):
        number = int.from_bytes(stored[at : at + 2])
        length = int.from_bytes(stored[at + 2 : at + 4], "little")
        if number >= LINE_LIMIT:
            break
        end, frame = at + 4 + length, ""
        if length == 0 or end > len(stored):  # a false length, a common guard against MERGE
            to_enter = _TO_ENTER.match(stored, at + 4)
            if not to_enter:
                break
            end = to_enter.end()
        body = stored[at + 4 : end]
        if body[-1] != ENTER:
            frame = "\\{no enter}"
        elif len(body) != length or length == 1:
            frame = f"\\{{length={length}}}"
        lines.append(_ListedLine(number, body.removesuffix(bytes([ENTER])), frame, is_timex))
        at = end
    return lines, stored[at:]


def _pieces(body: bytes, is_timex: bool) -> list[_Piece]:
    pieces: list[_Piece] = []
    at, statement_start, in_definition, in_parameters = 0, True, False, False
    while at < len(body):
        code = body[at]
        if code == CODES["REM"]:
            return [*pieces, _Piece(body[at : at + 1], "REM", code), _remark(body[at + 1 :])]
        if binary := _BINARY.match(body, at):
            pieces.append(_Piece(body[at : at + 1], "BIN", code))
            piece = _with_hidden(body, at + 1, binary.end(), _expected(bin_literal(binary[1].decode())))
            at += 1
        elif code in tokens.KEYWORDS or (statement_start and code in tokens.KEYWORDS_128):
            piece = _Piece(body[at : at + 1], (tokens.KEYWORDS | tokens.KEYWORDS_128)[code], code)
        elif is_timex and code in (timex.COMMANDS if statement_start else timex.FUNCTIONS):
            piece = _Piece(body[at : at + 1], timex.KEYWORDS[code], code)
        elif in_parameters and (parameter := _PARAMETER.match(body, at)):
            rest = _HIDDEN.sub(b"", body[parameter.end() :]).lstrip(b" ")
            piece = _with_hidden(body, at, parameter.end(), spare_bytes(parameter[0][-1], rest))
        elif literal := _LITERAL.match(body, at):
            piece = _with_hidden(body, at, literal.end(), _expected(literal[0].decode()))
        elif run := _STRING.match(body, at) or _WORD.match(body, at):
            piece = _Piece(run[0], quoted_text(run[0]))
        elif hidden := _HIDDEN.match(body, at):
            piece = _Piece(hidden[0], _own_number(hidden[0]))
        elif code == 0x20:
            after_number = bool(pieces) and _HIDDEN.search(pieces[-1].data)
            piece = _Piece(b" ", _escaped(b" ") if after_number else escapes.STORED_SPACE)
        else:
            data = body[at : at + 1 + tokens.CONTROLS.get(code, ("", 0))[1]]
            piece = _Piece(data, _escaped(data) if data == b'"' else quoted_text(data))
        pieces.append(piece)
        at += len(piece.data)
        is_lead = code <= 0x20 and piece.keyword is None
        ends_statement = code == ord(":") or piece.keyword in _BEFORE_STATEMENT
        statement_start = ends_statement or (statement_start and is_lead)
        in_definition = code == CODES["DEF FN"] or (in_definition and code not in b"=:")
        in_parameters = in_definition and (in_parameters or code == ord("("))
    return pieces


def _remark(data: bytes) -> _Piece:
    text = quoted_text(data)
    return _Piece(data, text.rstrip(" ").ljust(len(text), escapes.STORED_SPACE))


def _expected(digits: str) -> bytes | None:
    try:
        return hidden_number(digits)
    except MediaError:
        return None


def _with_hidden(body: bytes, start: int, end: int, expected: bytes | None) -> _Piece:
    """Digits or a parameter, the spaces after them, and the hidden number if it is not the expected one."""
    spaces = len(body) - end - len(body[end:].lstrip(b" "))
    text = body[start:end].decode() + escapes.STORED_SPACE * spaces
    hidden = _HIDDEN.match(body, end + spaces)
    if not hidden:
        return _Piece(body[start : end + spaces], text + "\\{=}")
    own = "" if hidden[0][1:] == expected else _own_number(hidden[0])
    return _Piece(body[start : hidden.end()], text + own)


def _own_number(hidden: bytes) -> str:
    return f"\\{{={numbers.spell(hidden[1:])}}}"
