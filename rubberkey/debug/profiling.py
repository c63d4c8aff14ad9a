"""`zx.profile`: where the T-states go."""

from __future__ import annotations

import json
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rubberkey.arguments import whole_number
from rubberkey.debug.code import instruction_at
from rubberkey.debug.debugger import Debugger
from rubberkey.engine.basic import Basic
from rubberkey.errors import Error, UsageError
from rubberkey.machine.compiled.probe import NO_LINE
from rubberkey_ula.paging import PAGE

Key = TypeVar("Key")

JSON_VERSION = 1
_ROM_REACH = 0x100
_WIDEST_LINE = 60


class Cost(NamedTuple):
    """The time that was spent somewhere, and how often it was reached."""

    tstates: int
    hits: int


class _Counters(NamedTuple):
    addresses: NDArray[np.int64]
    lines: NDArray[np.int64]
    contended: int


class Profile:
    """Each `by_` maps to a Cost, the dearest first. They can be read during the block, and after it."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._engine = debugger.engine  # for the text of instructions and lines
        self._final: _Counters | None = None

    def __enter__(self) -> Profile:
        if not self._debugger.users:
            self._debugger.find_line()
        self._start = self._read()
        self._debugger.users += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._debugger.users -= 1
        self._final, self._engine = self._counters(), self._engine.bare_fork()

    def _read(self) -> _Counters:
        probe = self._debugger.probe
        addresses, lines = (
            np.frombuffer(a, np.int64).reshape(-1, 2) for a in (probe.costs, probe.line_costs)
        )
        return _Counters(addresses.copy(), lines[:NO_LINE].copy(), probe.contended)

    def _counters(self) -> _Counters:
        if self._final:
            return self._final
        now, then = self._read(), self._start
        return _Counters(
            now.addresses - then.addresses, now.lines - then.lines, now.contended - then.contended
        )

    @property
    def tstates(self) -> int:
        """All that have passed."""
        return int(self._counters().addresses[:, 0].sum())

    @property
    def contended(self) -> int:
        """How many of the T-states were lost to the ULA."""
        return self._counters().contended

    @property
    def by_address(self) -> dict[int, Cost]:
        """An instruction's time, with any wait in HALT. An interrupt's counts where it arrives."""
        return _costs(self._counters().addresses)

    @property
    def by_line(self) -> dict[int, Cost]:
        """A BASIC line has the time from each of its statements to the next one. Hits are of its first."""
        return _costs(self._counters().lines)

    @property
    def by_label(self) -> dict[str, Cost]:
        """A label has the time of the code from there to the next label. Hits are of its own address."""
        symbols, by_address = self._engine.symbols, self.by_address
        totals: dict[str, Cost] = {}
        for address, cost in by_address.items():
            start = symbols.before(address)
            # A small value is likely a constant, unless code has run at it.
            if start is None or (start < PAGE and (start not in by_address or address - start >= _ROM_REACH)):
                name, hits = "(ROM)" if address < PAGE else "(no label)", 0
            else:
                name, hits = symbols.names[start], cost.hits if address == start else 0
            so_far = totals.get(name, Cost(0, 0))
            totals[name] = Cost(so_far.tstates + cost.tstates, so_far.hits + hits)
        return _dearest_first(totals)

    def table(self, by: str | None = None, top: int = 20) -> str:
        """By "label", "line" or "address". The default is the first of those that has anything to show."""
        by = by or ("label" if self._engine.symbols.values else "line" if self.by_line else "address")
        if by not in ("address", "label", "line"):
            raise UsageError(f"a profile is by 'address', 'label' or 'line', not {by!r}")
        costs, total = getattr(self, f"by_{by}"), self.tstates
        shown = list(costs.items())[: whole_number("top", top)]
        listing = self._listing() if by == "line" else {}
        rows = [f"{'T-states':>13} {'share':>6} {'hits':>11}  {by}"]
        for key, cost in shown:
            text = self._describe(key) if by == "address" else listing.get(key, key)
            rows.append(f"{cost.tstates:13,} {cost.tstates / (total or 1):6.1%} {cost.hits:11,}  {text}")
        if rest := total - sum(cost.tstates for _, cost in shown):
            rows.append(f"{rest:13,} {rest / total:6.1%} {'':11}  the rest")
        rows.append(f"{total:13,} in all, {self.contended:,} of them lost to contention")
        return "\n".join(rows)

    def json(self) -> str:
        """All of it, as the text that `rubberkey profile --json` prints."""
        symbols = self._engine.symbols
        addresses = [
            {"address": address, "label": symbols.near(address) or None}
            | {"instruction": instruction_at(self._engine, address).text}
            | cost._asdict()
            for address, cost in self.by_address.items()
        ]
        whole: dict[str, Any] = {
            "version": JSON_VERSION,
            "tstates": self.tstates,
            "contended": self.contended,
        }
        whole["addresses"] = addresses
        whole["labels"] = [{"label": name} | cost._asdict() for name, cost in self.by_label.items()]
        whole["lines"] = [{"line": line} | cost._asdict() for line, cost in self.by_line.items()]
        return json.dumps(whole, indent=1)

    def __str__(self) -> str:
        return self.table()

    def _describe(self, address: int) -> str:
        return f"{self._engine.symbols.describe(address)}  {instruction_at(self._engine, address).text}"

    def _listing(self) -> dict[int, str]:
        try:
            rows = Basic(self._engine.machine).listing.splitlines()
        except Error:
            return {}
        return {
            int(row.split()[0]): row if len(row) <= _WIDEST_LINE else f"{row[: _WIDEST_LINE - 3]}..."
            for row in rows
            if row[:1].isdigit()
        }


def _costs(counters: NDArray[np.int64]) -> dict[int, Cost]:
    used = np.flatnonzero(counters.any(axis=1))
    return _dearest_first(dict(zip(used.tolist(), map(Cost._make, counters[used].tolist()), strict=True)))


def _dearest_first(costs: dict[Key, Cost]) -> dict[Key, Cost]:
    return dict(sorted(costs.items(), key=lambda item: -item[1].tstates))
