"""One line of text as the bytes that the ROM's editor would store for it."""

import re
from collections.abc import Callable
from enum import Enum, auto

from rubberkey_media.basic import numbers, tokens
from rubberkey_media.basic.escapes import OWN_NUMBER, RESOLVED_SPACE, VERBATIM, as_bytes
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.basic.words import WORD, Names, ends_word, keywords_at
from rubberkey_media.errors import MediaError

_NUMBER = re.compile(numbers.LITERAL)
_BINARY = re.compile(r"\s*(0[xX][0-9A-Fa-f]+|(?:\s*[01])*)")
_STRING = re.compile(r'"[^"]*("?)')
_COMPARISON = re.compile(r"<\s*[=>]|>\s*=")
_SPACES = re.compile(r"[ \t]*")
_NO_WORD = re.compile(r"(?![A-Za-z:])[!-~]")
_STORED_SPACES = re.compile(f"{RESOLVED_SPACE}*")
_ASSIGNED = re.compile(r"[A-Za-z][A-Za-z0-9 ]*?(?= *=)")
_BEFORE_NAME = tokens.codes("LET", "FOR", "NEXT", "DIM", "FN", "DEF FN")
_BEFORE_EQUALS = tokens.codes("LET", "FOR", "IF", "REM")
_END_OF_EDIT_LINE = bytes([tokens.ENTER, 0x80])


class _Expect(Enum):
    STATEMENT = auto()
    NAME = auto()
    OPERAND = auto()
    OPERATOR = auto()


class Tokeniser:
    """Scans text whose escapes are resolved into `keys`, which lack only the hidden numbers."""

    def __init__(
        self,
        text: str,
        names: Names,
        warn: Callable[[str], None] = lambda message: None,
        *,
        statement_start: bool = True,
        keep_spaces: bool = False,
    ) -> None:
        self.keys = bytearray()
        self._text, self._names, self._warn, self._keep_spaces = text, names, warn, keep_spaces
        self._at = 0
        self._expect = _Expect.STATEMENT if statement_start else _Expect.OPERAND
        self._command: int | None = None
        self._name_end = -1  # where in `keys` the last variable's name ended
        self._in_parameters = False
        self._unclosed = False
        # Where hidden numbers go in `keys`, and their digits; None for a DEF FN parameter.
        self._hidden: list[tuple[int, str | None]] = []
        while self._at < len(text):
            self._step()

    def stored(self) -> bytes:
        """The line after the ROM's syntax check, which adds the hidden numbers."""
        if self._unclosed:
            raise MediaError("a string has no closing quote")
        line, done = bytearray(), 0
        for index, digits in self._hidden:
            if digits is None:
                form = spare_bytes(self.keys[index - 1], bytes(self.keys[index:]))
            else:
                form = hidden_number(digits)
            line += self.keys[done:index] + bytes([tokens.NUMBER]) + form
            done = index
        return bytes(line + self.keys[done:])

    def _step(self) -> None:
        text, at = self._text, self._at
        sign = text[at]
        if self._expect is _Expect.STATEMENT and _NO_WORD.match(sign):
            self._warn(f"a statement starts with {sign!r}, which is no command")
        if sign in " \t":
            self.keys += b" " * self._keep_spaces
            self._at += 1
        elif word := WORD.match(text, at):
            self._word(word)
        elif number := _NUMBER.match(text, at):
            self._copy(number.end(), _Expect.OPERATOR)
            self._hide(number[0])
        elif string := _STRING.match(text, at):
            self._copy(string.end(), _Expect.OPERATOR)
            self._unclosed = not string[1]
        elif comparison := _COMPARISON.match(text, at):
            self._keyword(CODES[sign + comparison[0][-1]], comparison.end())
        elif sign == ":":
            self._copy(at + 1, _Expect.STATEMENT)
            self._command, self._in_parameters = None, False
        elif ord(sign) >= VERBATIM:
            self._copy(at + 1, self._expect)
        else:
            self._copy(at + 1, _Expect.OPERATOR if sign in ")$" else _Expect.OPERAND)
            if self._command == CODES["DEF FN"] and sign == "(":
                self._in_parameters = True
            elif self._command == CODES["DEF FN"] and sign == "=":
                self._command, self._in_parameters = CODES["FN"], False

    def _copy(self, end: int, expect: _Expect) -> None:
        self.keys += as_bytes(self._text[self._at : end])
        self._at, self._expect = end, expect

    def _skip(self, pattern: re.Pattern[str], start: int) -> int:
        found = pattern.match(self._text, start)
        return found.end() if found else start

    def _hide(self, digits: str | None) -> None:
        self._copy(self._skip(_STORED_SPACES, self._at), _Expect.OPERATOR)
        if not self._text.startswith(OWN_NUMBER, self._at):
            self._hidden.append((len(self.keys), digits))

    def _word(self, word: re.Match[str]) -> None:
        if self._expect is _Expect.NAME or self._in_parameters:
            code, end = None, max(word.end(), self._skip(_ASSIGNED, self._at))
        elif self._expect is _Expect.STATEMENT:
            code, end = self._statement(word)
        elif self._expect is _Expect.OPERATOR:
            code, end = self._operator(word)
        else:
            code, end = self._operand(word)
        if code is None:
            self._variable(end)
        else:
            self._keyword(code, end)

    def _statement(self, word: re.Match[str]) -> tuple[int | None, int]:
        """A statement must start with a command, so no space is needed after it."""
        assigns = self._text.startswith("=", self._skip(_SPACES, word.end()))
        for code, end in keywords_at(self._text, self._at):
            if code in tokens.COMMANDS and (code in _BEFORE_EQUALS or not assigns):
                return code, end
        self._warn(f"a statement starts with {word[0]}, which is no command" + "; is LET missing?" * assigns)
        return self._whole_keyword(word)

    def _operator(self, word: re.Match[str]) -> tuple[int | None, int]:
        """No variable can follow an operand, but a name may go on after a space."""
        in_name = self._name_end == len(self.keys.rstrip(b" ")) and self._text[self._at - 1] in " \t"
        for code, end in keywords_at(self._text, self._at):
            if self._command and code in tokens.INFIXES and (not in_name or code == CODES["THEN"]):
                return code, end
        return self._whole_keyword(word)

    def _operand(self, word: re.Match[str]) -> tuple[int | None, int]:
        if end := self._names.end_of_variable(self._text, word):
            return None, end
        code, end = self._whole_keyword(word)
        if code is not None and (end >= word.end() or code in tokens.PREFIXES or code == CODES["TO"]):
            return code, end
        part = self._names.first_part(self._text, self._at) if self._command else None
        if part and part[1] < word.end() and not self._text.startswith(("$", "("), word.end()):
            self._warn(f"no variable {word[0]} is ever set, so it is read as words run together")
        return part or (None, word.end())

    def _whole_keyword(self, word: re.Match[str]) -> tuple[int | None, int]:
        for code, end in keywords_at(self._text, self._at):
            if code not in tokens.KEYWORDS_128 and ends_word(self._text, end):
                return code, end
        return None, word.end()

    def _variable(self, end: int) -> None:
        if self._name_end == len(self.keys) and self._text[self._at - 1] in " \t":
            self.keys += b" "  # within a name
        self._copy(end, _Expect.OPERATOR)
        self._name_end = len(self.keys)
        if self._in_parameters:
            self._copy(end + self._text.startswith("$", end), _Expect.OPERATOR)
            self._hide(None)

    def _keyword(self, code: int, end: int) -> None:
        if self._keep_spaces and tokens.space_before(code) and self.keys.endswith(b" "):
            self.keys.pop()
        self.keys.append(code)
        self._at = end + (tokens.space_after(code) and self._text.startswith((" ", "\t"), end))
        if self._expect is _Expect.STATEMENT:
            self._command = code
        if code == CODES["REM"]:
            self._copy(len(self._text if self._keep_spaces else self._text.rstrip(" \t")), _Expect.OPERATOR)
            self._at = len(self._text)
        elif code == CODES["BIN"] and (digits := _BINARY.match(self._text, self._at)):
            bits = "".join(digits[1].split())
            self.keys += bits.encode()
            self._at = digits.end()
            self._hide(bits if "x" in bits.lower() else f"0b0{bits}")
        elif code == CODES["THEN"]:
            self._expect = _Expect.STATEMENT
        elif code in _BEFORE_NAME:
            self._expect = _Expect.NAME
        else:
            self._expect = _Expect.OPERATOR if code in tokens.CONSTANTS else _Expect.OPERAND


def hidden_number(digits: str) -> bytes:
    """The five bytes for a decimal literal, or for BIN's digits after 0b or 0x."""
    if digits[:2].lower() in ("0b", "0x"):
        return numbers.whole(int(digits, 0))
    return numbers.from_digits(digits)


def spare_bytes(last: int, rest: bytes) -> bytes:
    """The ROM does not clear the room after a DEF FN parameter, which keeps pieces of the line round it."""
    return (rest + _END_OF_EDIT_LINE)[1 : numbers.SIZE].ljust(numbers.SIZE - 1, b"\0") + bytes([last])
