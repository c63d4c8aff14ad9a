"""The labels and source lines of a symbol file, whichever assembler or compiler wrote it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

ASSEMBLY_REACH, C_REACH = 4, 0x400  # the most bytes of code that one record of a line stands for
KEYWORDS = ("ASSERTION", "WPMEM", "LOGPOINT")  # of the comments that DeZog obeys
IN_MACRO = re.compile(r"\d[\d.]*>")  # how sjasmplus starts the name of a macro's local label


class Label(NamedTuple):
    name: str
    value: int
    constant: bool = False  # known not to be a place in the program
    bank: int | None = None
    local: bool = False  # known to lie inside another label's routine
    module: str = ""  # tells it from another of the same name


class SourceLine(NamedTuple):
    file: str
    number: int
    address: int
    bank: int | None = None
    reach: int = ASSEMBLY_REACH


class Comment(NamedTuple):
    """A comment that holds one of the `KEYWORDS`. In a macro, its line is that of the macro's use."""

    file: str
    number: int
    address: int
    bank: int | None
    text: str


@dataclass
class SymbolTable:
    labels: list[Label] = field(default_factory=list)
    lines: list[SourceLine] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    in_capitals: bool = False  # the file does not keep the names' case
    comments: list[Comment] = field(default_factory=list)
    has_assertions: bool = False  # if the source has ASSERTION comments, they are among `comments`


def banked(value: int) -> tuple[int, int | None]:
    """The address and bank in a linker's value, which keeps the bank above the address."""
    return value & 0xFFFF, value >> 16 or None
