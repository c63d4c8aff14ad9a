"""Judges a CP/M test program by what it prints."""

import re

_LONGEST_LINE = 4096
_CLOSING = re.compile(
    rb"\b(tests? +(complete|finished)|tests +(done|ok)\b|all +tests +passed|cpu +is +operational)", re.I
)
_FAILURE = re.compile(rb"ERROR|FAIL|(?i:\b(errors?|fail(s|ed|ures?)?)\b)")
_NO_FAILURE = re.compile(
    rb"""
    ^.*\.\.\ *(ok|pass(ed)?)\ *$  # a group that passed, whatever its name
    | (?<!\w)(?<!\d[,.])(?<!test\ )(?<!case\ )(?<!group\ )(?<!\#)(0+|no|zero|without)\ +(tests?\ +)?
      (errors?|fail(s|ed|ures?))\b(?!\ *[:=]\ *\d)
    | \b(errors|error\ count|fail(s|ed|ures))\ *[:=]\ *0+\b(?![,.]\d)
    """,
    re.I | re.X,
)


class Verdict:
    """Pass or fail. A pass needs some output, no report of a failure, and any closing line in the file."""

    def __init__(self, code: bytes) -> None:
        self._awaited = {found[0].lower(): found[0] for found in _CLOSING.finditer(code)}
        self._line, self._has_printed = b"", False
        self._failure: bytes | None = None

    def read(self, text: bytes) -> None:
        *lines, self._line = re.split(rb"[\r\n]", self._line + text)
        if len(self._line) > _LONGEST_LINE:
            whole, space, last = self._line.rpartition(b" ")
            lines, self._line = [*lines, whole if space else last], last[-80:]
        for line in lines:
            self._has_printed |= bool(line.strip(b" \t\0"))
            if self._failure is None and _FAILURE.search(_NO_FAILURE.sub(b"", line)):
                self._failure = line
            for found in _CLOSING.finditer(line):
                self._awaited.pop(found[0].lower(), None)

    def fault(self) -> str | None:
        """Why the program has not passed, now that it has returned."""
        self.read(b"\n")
        if self._failure is not None:
            return f"it reported a failure: {self._failure.decode('latin-1').strip()[:120]}"
        if not self._has_printed:
            return "it ended without printing anything"
        if self._awaited:
            return f"it ended without printing its closing line, {min(self._awaited.values()).decode()!r}"
        return None
