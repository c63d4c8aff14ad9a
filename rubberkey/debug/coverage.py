"""Which lines of a BASIC listing have run, as LCOV."""

from __future__ import annotations

import re
import weakref
from collections import Counter
from collections.abc import Mapping
from ctypes import Array
from functools import lru_cache
from pathlib import Path
from typing import Any

from rubberkey import games
from rubberkey.engine.engine import Listing
from rubberkey.machine import storage
from rubberkey.machine.compiled.probe import NO_LINE, LineCount
from rubberkey_media.basic import text
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.errors import MediaError

_LITERALS = re.compile(rb'"[^"]*"|\x0e.{5}', re.S)
_DECLARATIONS = (CODES["DATA"], CODES["DEF FN"])


class LineCounts:
    """Lines that hold only REM, DATA or DEF FN are left out, since they need not run."""

    def __init__(self) -> None:
        self._totals: dict[str, Counter[int]] = {}
        self._open: list[tuple[weakref.ref[Tally], str, dict[int, int], Any]] = []

    @property
    def counts(self) -> dict[str, dict[int, int]]:
        """For each file's path, the count at each line of that file."""
        total = LineCounts()
        total.merge(self._totals)
        for entry in self._open:
            total.merge(_read(*entry[1:]))
        return {path: dict(sorted(lines.items())) for path, lines in sorted(total._totals.items())}

    def merge(self, counts: Mapping[str, Mapping[Any, int]]) -> None:
        """Add another's `counts`, which may have been through JSON."""
        for path, lines in counts.items():
            self._totals.setdefault(path, Counter()).update({int(line): n for line, n in lines.items()})

    def lcov(self) -> str:
        """The counts as the text of an LCOV file."""
        rows = []
        for path, lines in self.counts.items():
            rows += ["TN:", f"SF:{path}", *(f"DA:{line},{count}" for line, count in lines.items())]
            rows += [f"LF:{len(lines)}", f"LH:{sum(map(bool, lines.values()))}", "end_of_record"]
        return "".join(f"{row}\n" for row in rows)

    def _follow(self, tally: Tally) -> None:
        earlier, self._open = self._open, [(weakref.ref(tally), tally.path, tally.rows, tally.counts)]
        for entry in earlier:
            if entry[0]() is None:  # no machine is left to add to it
                self.merge(_read(*entry[1:]))
            else:
                self._open.append(entry)


class Tally:
    """The counters of one loading of a listing. Compiled code adds to them."""

    def __init__(self, path: str, rows: dict[int, int]) -> None:
        self.path, self.rows = path, rows
        self.counts: Array[Any] = storage.allocate(LineCount * (NO_LINE + 1))

    def add_to(self, counts: LineCounts) -> None:
        counts._follow(self)  # noqa: SLF001 - users see LineCounts, and need not see this

    @classmethod
    def of(cls, listing: Listing) -> Tally | None:
        """None for a listing that is no file of its own, such as bytes or part of an archive."""
        name, dialect = listing
        path = Path(games.__file__).with_name(f"{name}.bas") if name in games.GAMES else Path(name)
        try:
            data = path.read_bytes()
            return cls(str(path), _rows(data, dialect)) if text.is_listing(data) else None
        except (OSError, MediaError):
            return None


def _read(path: str, rows: dict[int, int], counts: Any) -> dict[str, dict[int, int]]:
    # A line can run without its first statement: after a RETURN, or if that is empty.
    return {path: {row: counts[line].hits or min(counts[line].statements, 1) for line, row in rows.items()}}


@lru_cache(maxsize=16)
def _rows(data: bytes, dialect: str | None) -> dict[int, int]:
    """The row of the file for each BASIC line that does something."""
    rows, stored = text.source_lines(data, dialect=dialect), text.read(data, dialect=dialect).lines
    while len(stored) >= 4:
        end = 4 + int.from_bytes(stored[2:4], "little")
        if not _does_something(stored[4:end]):
            rows.pop(int.from_bytes(stored[:2]), None)
        stored = stored[end:]
    return rows


def _does_something(body: bytes) -> bool:
    code = _LITERALS.sub(b"", body).partition(bytes([CODES["REM"]]))[0]
    starts = [statement.strip()[:1] for statement in code.split(b":")]
    return any(start and start[0] not in _DECLARATIONS for start in starts)
