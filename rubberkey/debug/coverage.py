"""Which lines of BASIC, assembly and C have run, as LCOV."""

from __future__ import annotations

import re
import weakref
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from ctypes import Array
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubberkey import games
from rubberkey.core.probe import NO_LINE, LineCount, Probe
from rubberkey.debug.listings import stored_lines
from rubberkey.engine.engine import Listing
from rubberkey.errors import Error, warn
from rubberkey.machine import storage
from rubberkey.symbols.source_lines import SourceLines
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import convert
from rubberkey_ula.models import Model
from rubberkey_ula.paging import PAGE

Counts = Mapping[str, Mapping[Any, int]]

_LITERALS = re.compile(rb'"[^"]*"|\x0e.{5}', re.S)
_DECLARATIONS = (CODES["DATA"], CODES["DEF FN"])


class LineCounts:
    """How often each source line has run. REM, DATA and DEF FN lines need not run, and are left out."""

    counts_code = True  # assembly and C, beside BASIC

    def __init__(self) -> None:
        self.uncounted: list[str] = []  # why BASIC programs that were loaded have no counts
        self._totals: dict[str, Counter[int]] = {}
        self._open: list[tuple[weakref.ref[Any], Callable[[], Counts]]] = []

    @property
    def counts(self) -> dict[str, dict[int, int]]:
        """For each file's path, the count at each line of that file."""
        total = LineCounts()
        total.merge(self._totals)
        for _, read in self._open:
            total.merge(read())
        return {path: dict(sorted(lines.items())) for path, lines in sorted(total._totals.items())}

    def merge(self, counts: Counts) -> None:
        """Add another's `counts`, which may have been through JSON.

        Args:
            counts: The `counts` of another run.
        """
        for path, lines in counts.items():
            self._totals.setdefault(path, Counter()).update({int(line): n for line, n in lines.items()})

    def lcov(self) -> str:
        """Format the counts for coverage tools. If there are none, a warning says why.

        Returns:
            The text of an LCOV file.

        Raises:
            Error: A source file's name is not one line of UTF-8.
        """
        rows, counts = [], self.counts
        if not counts:
            warn("the coverage is empty", self.uncounted or ["no listing or source lines were loaded"])
        for path, lines in counts.items():
            if not path.isprintable():
                raise Error(f"{path}: LCOV cannot hold this name, which is not one line of UTF-8")
            rows += ["TN:", f"SF:{path}", *(f"DA:{line},{count}" for line, count in lines.items())]
            rows += [f"LF:{len(lines)}", f"LH:{sum(map(bool, lines.values()))}", "end_of_record"]
        return "".join(f"{row}\n" for row in rows)


def note_uncounted(counts: LineCounts, reason: str | None) -> None:
    if reason and reason not in counts.uncounted:
        counts.uncounted.append(reason)


def _follow(counts: LineCounts, counter: object, read: Callable[[], Counts]) -> None:
    """Add a live counter to `counts`. This is no method, since users see LineCounts."""
    entries = counts._open  # noqa: SLF001
    for entry in [entry for entry in entries if entry[0]() is None]:  # no machine is left to add to it
        counts.merge(entry[1]())
        entries.remove(entry)
    entries.append((weakref.ref(counter), read))


class CodeCounters:
    """The lines of assembly and C, read off a probe's counters from now until it is closed."""

    def __init__(self, probe: Probe, model: Model, lines: SourceLines) -> None:
        self._starts = lines.every_start
        self._hits = np.frombuffer(probe.costs, np.int64)[1::2].reshape(-1, PAGE)
        self._ran_at = np.frombuffer(probe.addresses, np.uint16).reshape(-1, PAGE)
        self._addresses = np.array([line.address for line in self._starts])
        places = model.bank_places if model.is_paged else {}
        pages = np.array([places.get(line.bank, -PAGE) // PAGE for line in self._starts])  # type: ignore[arg-type]
        self._in_bank = (pages == -1) | (pages == np.arange(len(self._hits))[:, None])
        self._first, self._final = self._now(), None

    def _now(self) -> NDArray[np.int64]:
        return self._hits[:, self._addresses % PAGE]

    def _read(self) -> Counts:
        if self._final is not None:
            return self._final
        here = self._in_bank & (self._ran_at[:, self._addresses % PAGE] == self._addresses)
        counts: dict[str, dict[int, int]] = {}
        for line, hits in zip(
            self._starts, ((self._now() - self._first) * here).sum(0).tolist(), strict=True
        ):
            rows = counts.setdefault(line.file, {})
            rows[line.number] = max(rows.get(line.number, 0), hits)
        return counts

    def add_to(self, counts: LineCounts, machine: object) -> None:
        _follow(counts, machine, self._read)

    def close(self) -> None:
        self._final = self._read()  # type: ignore[assignment]


class BasicCounters:
    """The counters of one loading of a listing. Compiled code adds to them."""

    def __init__(self, path: str, rows: dict[int, int]) -> None:
        self.path, self.rows = path, rows
        self.counts: Array[Any] = storage.allocate(LineCount * (NO_LINE + 1))

    def add_to(self, counts: LineCounts) -> None:
        _follow(counts, self, partial(_read, self.path, self.rows, self.counts))


def basic_rows(listing: Listing | None, *, idle_too: bool = False) -> tuple[str | None, dict[int, int]]:
    """A listing's file, and the row of each line that does something. Bytes and archives have none."""
    if listing:
        name, dialect = listing
        path = Path(games.__file__).with_name(f"{name}.bas") if name in games.GAMES else Path(name)
        with suppress(OSError, MediaError):
            if convert.is_listing(data := path.read_bytes()):
                rows = convert.source_lines(data, dialect=dialect) if idle_too else _rows(data, dialect)
                return str(path), rows
    return None, {}


def _read(path: str, rows: dict[int, int], counts: Any) -> dict[str, dict[int, int]]:
    # A line can run without its first statement: after a RETURN, or if that is empty.
    return {path: {row: counts[line].hits or min(counts[line].statements, 1) for line, row in rows.items()}}


@lru_cache(maxsize=16)
def _rows(data: bytes, dialect: str | None) -> dict[int, int]:
    """The row of the file for each BASIC line that does something."""
    rows, stored = convert.source_lines(data, dialect=dialect), convert.read(data, dialect=dialect).lines
    for number, body in stored_lines(stored):
        if not _does_something(body):
            rows.pop(number, None)
    return rows


def _does_something(body: bytes) -> bool:
    code = _LITERALS.sub(b"", body).partition(bytes([CODES["REM"]]))[0]
    starts = [statement.strip()[:1] for statement in code.split(b":")]
    return any(start and start[0] not in _DECLARATIONS for start in starts)
