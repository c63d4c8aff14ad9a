"""What a program's symbols say under DeZog's rules: its cases, ASSERTIONs, WPMEMs and LOGPOINTs."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rubberkey.debug.dezog_expressions import Expression, Term, int32, shown
from rubberkey.engine import registers
from rubberkey.errors import Error, UsageError, warn
from rubberkey.machine.machine import Machine
from rubberkey.symbols.table import Address, Symbols
from rubberkey_media.labels.table import Comment, SourceLine
from rubberkey_media.messages import printable

WRAPPER, CALL = "UNITTEST_TEST_WRAPPER", "UNITTEST_CALL_ADDR"
SET_UP, SUCCESS = "UNITTEST_START", "UNITTEST_TEST_READY_SUCCESS"
_STACK_ENDS = "UNITTEST_STACK_BOTTOM", "UNITTEST_STACK"

_UP_TO_REMARK = r"(?:'.'|[^;])*"
_FORMATS: dict[str, Callable[[int], str]] = {
    "hex8": lambda n: f"0x{n & 0xFF:02X}",
    "hex16": lambda n: f"0x{n & 0xFFFF:04X}",
    "uint8": lambda n: str(n & 0xFF),
    "uint16": lambda n: str(n & 0xFFFF),
    "int8": lambda n: str((n + 0x80) % 0x100 - 0x80),
    "int16": lambda n: str((n + 0x8000) % 0x10000 - 0x8000),
    "bits": lambda n: f"{n & 0xFFFF:0{16 if n > 0xFF else 8}b}",
}


class Guard(NamedTuple):
    """Bytes that no case may touch."""

    start: Address
    length: int
    access: str  # "r", "w" or "rw"
    owner: str  # as in "the WPMEM at game.asm:7"


class Check(NamedTuple):
    """An ASSERTION or a LOGPOINT."""

    address: Address
    place: str
    keyword: str
    text: str


def place_of(line: Comment | SourceLine) -> str:
    """A file and a line, from the current folder if the file is under it."""
    path = Path(line.file)
    with suppress(ValueError, OSError):
        path = path.relative_to(os.path.realpath("."))
    return printable(f"{path}:{line.number}")


def cases(symbols: Symbols, name: object) -> list[str]:
    """The test cases in the order of the symbol file `name`, with each suite's together.

    Raises `Error` if there are none, if a label of the harness is missing, or if the assertions are lost.
    """
    for label in (WRAPPER, CALL, SUCCESS, SET_UP, *_STACK_ENDS):
        if label not in symbols.values:
            raise Error(f"{name}: there is no label {label}, which UNITTEST_INITIALIZE should define")
    if not symbols.has_assertions:
        raise Error(
            f"{name}: it keeps no ASSERTION comments, so every case would pass: use sjasmplus's listing, "
            "or its .sld with SLDOPT COMMENT WPMEM, LOGPOINT, ASSERTION in the source"
        )
    first_seen: dict[tuple[str, ...], int] = {}
    ranks: dict[str, list[int]] = {}
    for label, details in symbols.labels.items():
        parts = tuple(label.split("."))
        if parts[-1].startswith("UT_") and not details.constant:
            ranks[label] = [first_seen.setdefault(parts[: n + 1], len(ranks)) for n in range(len(parts))]
    if not ranks:
        raise Error(f"{name}: there are no test cases, whose labels start with UT_")
    return sorted(ranks, key=ranks.__getitem__)


def _after(keyword: str, symbols: Symbols) -> Iterator[tuple[Comment, str]]:
    """Each comment that has the keyword as a word of its own, and what follows that."""
    pattern = re.compile(rf"\b{keyword}(?=[\s,]|$)\s*({'.*' if keyword == 'LOGPOINT' else _UP_TO_REMARK})")
    for comment in symbols.comments:
        if found := pattern.search(comment.text):
            yield comment, found[1].strip()


def checks(symbols: Symbols) -> list[Check]:
    """The LOGPOINTs, and then the ASSERTIONs."""
    return [
        Check(Address.of(comment.address, comment.bank), place_of(comment), keyword, text)
        for keyword in ("LOGPOINT", "ASSERTION")
        for comment, text in _after(keyword, symbols)
    ]


def guards(symbols: Symbols) -> list[Guard]:
    """The ends of the stack, and the WPMEMs. Raises `Error` for one that cannot be worked out."""
    found = [Guard(symbols.address(label), 2, "rw", "the end of the stack") for label in _STACK_ENDS]
    for comment, text in _after("WPMEM", symbols):
        where, length, access = [*map(str.strip, text.split(",")), "", ""][:3]
        try:
            address, count = (
                int32(Expression(t or "1", symbols.values, {}).value()) for t in (where, length)
            )
        except UsageError as error:
            raise Error(f"{place_of(comment)}: WPMEM: {error}") from None
        start = Address(address & 0xFFFF) if where else Address.of(comment.address, comment.bank)
        if access.lower() in ("", "r", "w", "rw"):
            found.append(Guard(start, count, access.lower() or "rw", f"the WPMEM at {place_of(comment)}"))
        else:
            warn(place_of(comment), [f"this WPMEM guards nothing: its access is {access!r}, not r, w or rw"])
    return [each._replace(length=min(each.length, 0x10000 - each.start)) for each in found if each.length > 0]


class Evaluator:
    """Works out ASSERTIONs and LOGPOINTs in a machine as it stands."""

    def __init__(self, machine: Machine, labels: Mapping[str, int]) -> None:
        def part(pair: str, shift: int) -> int:
            return registers.read(machine, pair) >> shift & 0xFF

        whole = registers.HIGHEST.keys() - {"memptr", "iff1", "iff2"}
        names: dict[str, Term] = {n.replace("_", "'"): partial(registers.read, machine, n) for n in whole}
        halves = {"ix": ("ixh", "ixl"), "iy": ("iyh", "iyl")}
        halves |= {f"{pair}_": (f"{pair[0]}'", f"{pair[1]}'") for pair in ("af", "bc", "de", "hl")}
        for pair, (high, low) in halves.items():
            names |= {high: partial(part, pair, 8), low: partial(part, pair, 0)}
        self._machine, self._labels, self._registers = machine, labels, names
        self._for_logs = names | {
            "remote.tstates": lambda: machine.clock - machine.first_tstate,
            "remote.cpufrequency": lambda: machine.model.timing.clock,
        }
        self._parsed: dict[str, Expression] = {}

    def fault(self, text: str) -> str | None:
        """Why an assertion fails, or None if it holds."""
        if text in ("", "false"):
            return f"ASSERTION {text}".strip() + " was reached"
        try:
            if text not in self._parsed:
                self._parsed[text] = Expression(text, self._labels, self._registers)
        except UsageError as error:
            return f"ASSERTION {error}"
        expression = self._parsed[text]
        return None if expression.holds() else f"ASSERTION {text} is false: {expression.filled_in()}"

    def message(self, text: str) -> str:
        """A LOGPOINT's text, with the value of each `${expression:format}`."""
        return re.sub(r"\$\{([^{}:]*)(?::([^{}]*))?\}", self._value_text, text)

    def _value_text(self, found: re.Match[str]) -> str:
        try:
            value = Expression(found[1], self._labels, self._for_logs, self._machine.core.peek).value()
        except UsageError as error:
            return f"<{error}>"
        style = _FORMATS.get((found[2] or "").strip())
        return style(int32(value)) if style else shown(value)
