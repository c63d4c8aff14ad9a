"""What is wrong or doubtful in a listing, and where."""

from enum import Enum, auto
from typing import NamedTuple


class Severity(Enum):
    WARNING = auto()
    ERROR = auto()  # the program can be stored, but it is not what was meant
    REFUSAL = auto()  # there is no knowing what to store


class Finding(NamedTuple):
    row: int  # of the text file, from 1
    column: int  # in characters, from 1
    message: str
    severity: Severity
    text: str  # that row

    @property
    def is_error(self) -> bool:
        return self.severity is not Severity.WARNING

    def excerpt(self, width: int) -> tuple[str, int]:
        """At most so much of the row, safe to show, and the index in that of the faulty character."""
        start = max(0, min(self.column - width // 2, len(self.text) - width))
        signs = self.text[start : start + width]
        shown = "".join(sign if sign.isprintable() else " " if sign.isspace() else "?" for sign in signs)
        return shown, self.column - 1 - start

    def __str__(self) -> str:
        return f"line {self.row}: {self.message}"
