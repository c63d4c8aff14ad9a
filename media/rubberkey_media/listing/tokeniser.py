"""One line of text as the bytes that the ROM's editor would store for it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache

from rubberkey_media.basic import numbers, timex, tokens
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.errors import MediaError
from rubberkey_media.listing.escapes import OWN_NUMBER, RESOLVED_SPACE, VERBATIM, as_bytes
from rubberkey_media.listing.keywords import WORD, Names, ends_word, keywords_at

NO_COMMAND = "a statement starts with "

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
        warn: Callable[[str], None] | None = None,
        *,
        statement_start: bool = True,
        keep_spaces: bool = False,
    ) -> None:
        self.keys = bytearray()
        self.in_remark = False
        self.fault_at = 0  # where in the text `stored` failed
        self._text, self._names, self._warn, self._keep_spaces = text, names, warn, keep_spaces
        self._at = 0
        self._expect = _Expect.STATEMENT if statement_start else _Expect.OPERAND
        self._command: int | None = None
        self._name_end = -1  # where in `keys` the last variable's name ended
        self._in_parameters = False
        self._unclosed = False
        # Where hidden numbers go in `keys`, and their digits; None for a DEF FN parameter.
        self._hidden: list[tuple[int, str | None]] = []
        self._steps: list[tuple[int, int]] = []  # the length of `keys` and the place in the text, at each
        while self._at < len(text):
            self._steps.append((len(self.keys), self._at))
            self._step()

    def origin(self, index: int) -> int:
        """Where in the text the key with this index came from."""
        if index >= len(self.keys):
            return len(self._text)
        keys, at = self._steps[bisect_right(self._steps, (index, len(self._text))) - 1]
        return min(at + index - keys, len(self._text))

    def stored(self) -> bytes:
        """The line after the ROM's syntax check, which adds the hidden numbers."""
        if self._unclosed:
            self.fault_at = self._steps[-1][1]
            raise MediaError("a string has no closing quote")
        line, done = bytearray(), 0
        for index, digits in self._hidden:
            if digits is None:
                form = spare_bytes(self.keys[index - 1], bytes(self.keys[index:]))
            else:
                try:
                    form = hidden_number(digits)
                except MediaError:
                    self.fault_at = self.origin(max(0, index - len(digits.removeprefix("0b0"))))
                    raise
            line += self.keys[done:index] + bytes([tokens.NUMBER]) + form
            done = index
        return bytes(line + self.keys[done:])

    def _step(self) -> None:
        text, at = self._text, self._at
        sign = text[at]
        if self._expect is _Expect.STATEMENT and sign in "{}" and timex.is_sign_at(text, at):
            self._keyword(ord(sign), at + 1)
            return
        if self._expect is _Expect.STATEMENT and self._warn and _NO_WORD.match(sign):
            self._warn(no_command(text, at))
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
        """Read a statement's first word. It must be a command, so no space is needed after it."""
        assigns = self._text.startswith("=", self._skip(_SPACES, word.end()))
        for code, end in keywords_at(self._text, self._at):
            if code in tokens.COMMANDS and (code in _BEFORE_EQUALS or not assigns):
                return code, end
        if found := self._names.timex_keyword(self._text, self._at, is_statement=True):
            return found
        if self._warn:
            self._warn(no_command(self._text, self._at))
        return self._whole_keyword(word)

    def _operator(self, word: re.Match[str]) -> tuple[int | None, int]:
        """Read the word after an operand. It is no variable, but a name may go on after a space."""
        in_name = self._name_end == len(self.keys.rstrip(b" ")) and self._text[self._at - 1] in " \t"
        for code, end in keywords_at(self._text, self._at):
            if self._command and code in tokens.INFIXES and (not in_name or code == CODES["THEN"]):
                return code, end
        return self._whole_keyword(word)

    def _operand(self, word: re.Match[str]) -> tuple[int | None, int]:
        if found := self._names.timex_keyword(self._text, self._at, is_statement=False):
            return found
        if end := self._names.end_of_variable(self._text, word):
            return None, end
        code, end = self._whole_keyword(word)
        if code is not None and (end >= word.end() or code in tokens.PREFIXES or code == CODES["TO"]):
            return code, end
        part = self._names.first_part(self._text, self._at) if self._command else None
        if self._warn and part and part[1] < word.end() and not self._text.startswith(("$", "("), word.end()):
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
            self._at, self.in_remark = len(self._text), True
        elif code == CODES["BIN"] and (digits := _BINARY.match(self._text, self._at)):
            bits = "".join(digits[1].split())
            self.keys += bits.encode()
            self._at = digits.end()
            self._hide(bin_literal(bits))
        elif code in (CODES["THEN"], timex.ON_ERR):
            self._expect = _Expect.STATEMENT
        elif code in _BEFORE_NAME:
            self._expect = _Expect.NAME
        else:
            is_value = code in tokens.CONSTANTS or code == timex.FREE
            self._expect = _Expect.OPERATOR if is_value else _Expect.OPERAND


def no_command(text: str, at: int) -> str:
    """What to say of a statement that starts here with something else."""
    from rubberkey_media.listing.spelling import command_like

    word, rest = WORD.match(text, at), text[at : at + 100]
    shown = word[0] if word else repr(rest[:1]) if rest[:1].isascii() else "an escape"
    if re.match(r'[A-Za-z][A-Za-z0-9]*\$? *(\([^=:"]*\))? *=', rest):
        hint = "; is LET missing?"
    else:
        hint = f"; is {meant} meant?" if (meant := command_like(rest)) else ""
    return f"{NO_COMMAND}{shown}, which is no command{hint}"


def bin_literal(digits: str) -> str:
    return digits if "x" in digits.lower() else f"0b0{digits}"


@lru_cache(maxsize=1024)
def hidden_number(digits: str) -> bytes:
    """The five bytes for a decimal literal, or for BIN's digits after 0b or 0x."""
    if digits[:2].lower() in ("0b", "0x"):
        return numbers.whole(int(digits, 0))
    return numbers.from_digits(digits)


def spare_bytes(last: int, rest: bytes) -> bytes:
    """The five bytes after a DEF FN parameter. The ROM does not clear them, so they hold old text."""
    return (rest + _END_OF_EDIT_LINE)[1 : numbers.SIZE].ljust(numbers.SIZE - 1, b"\0") + bytes([last])
