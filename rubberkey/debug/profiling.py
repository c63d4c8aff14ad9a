"""`zx.profile`: the profiler, which counts T-states by address, label, line and routine."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rubberkey.arguments import whole_number
from rubberkey.core.probe import NO_LINE
from rubberkey.core.probed import progress
from rubberkey.debug import call_tree, charts
from rubberkey.debug.call_tree import CallTree, FunctionCost
from rubberkey.debug.debugger import Debugger
from rubberkey.debug.frame_log import LoggedFrame
from rubberkey.debug.listings import lines_in
from rubberkey.debug.routines import instruction_at
from rubberkey.debug.work import Work, pieces
from rubberkey.engine import banks
from rubberkey.errors import UsageError
from rubberkey.symbols.table import Address, Symbols
from rubberkey_media.messages import plural, printable, some

Key = TypeVar("Key")

JSON_VERSION = 1
TABLES = ("label", "line", "address", "function", "source")
_ROM_REACH = 0x100
_WIDEST_LINE = 60


class Cost(NamedTuple):
    """The time that was spent somewhere, and how often it was reached."""

    tstates: int  # the time spent there
    hits: int  # how often it was reached


class _Spot(NamedTuple):
    """An instruction that has run."""

    address: Address
    tstates: int
    hits: int
    halted: int


class _Counters(NamedTuple):
    spots: list[_Spot]  # the costliest first
    lines: NDArray[np.int64]
    contended: int
    nodes: call_tree.Nodes
    frames: list[LoggedFrame]
    work: list[Work]


class Profile:
    """Where the T-states went, during a `with` block or after. Each `by_` has the costliest first."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._engine = debugger.engine  # for the text of instructions and lines
        self._final: _Counters | None = None
        self._running = ExitStack()

    def __enter__(self) -> Profile:
        probe = self._debugger.probe
        self._log = self._running.enter_context(self._debugger.profiling())
        self._log.gather()
        self._first_frame, self._busy_before = len(self._log.ended), self._log.busy_so_far
        self._start = self._by_place(), self._by_line(), probe.contended, call_tree.read(probe.calls)
        return self

    def __exit__(self, *_: object) -> None:
        with self._running:
            self._final, self._engine = self._counters(), self._engine.bare_fork()
        del self._start

    def _by_place(self) -> NDArray[np.int64]:
        probe = self._debugger.probe
        costs = np.frombuffer(probe.costs, np.int64).reshape(-1, 2)
        return np.stack([*costs.T, np.frombuffer(probe.waits, np.int64)])

    def _by_line(self) -> NDArray[np.int64]:
        return np.frombuffer(self._debugger.probe.line_costs, np.int64).reshape(-1, 2)[:NO_LINE].copy()

    def _counters(self) -> _Counters:
        if self._final:
            return self._final
        probe, model = self._debugger.probe, self._engine.machine.model
        places, lines, contended, nodes = self._start
        places = self._by_place() - places
        spots = [
            _Spot(banks.at_place(model, probe.addresses[place], place), *places[:, place].tolist())
            for place in np.flatnonzero(places[0] | places[1]).tolist()
        ]
        spots.sort(key=lambda spot: (-spot.tstates, spot.address))
        self._log.gather()
        frames = [*self._log.ended[self._first_frame :], *filter(None, [self._log.unfinished()])]
        if frames and (before := self._busy_before):
            woken = frames[0].woken_after
            woken = None if woken is None or woken < before else woken - before
            frames[0] = frames[0]._replace(busy=max(frames[0].busy - before, 0), woken_after=woken)
        work = pieces(frames, progress(self._engine.machine.core))
        tree = call_tree.read(probe.calls, since=nodes)
        return _Counters(spots, self._by_line() - lines, probe.contended - contended, tree, frames, work)

    # Totals and frames

    @property
    def tstates(self) -> int:
        """All the T-states that have passed."""
        return sum(spot.tstates for spot in self._counters().spots)

    @property
    def contended(self) -> int:
        """How many of the T-states were lost to the ULA."""
        return self._counters().contended

    @property
    def halted(self) -> int:
        """How many of the T-states were spent waiting in HALT."""
        return sum(spot.halted for spot in self._counters().spots)

    @property
    def busy(self) -> list[int]:
        """The T-states of each frame that were not spent in HALT. The first and last may be partial."""
        return [frame.busy for frame in self._counters().frames]

    @property
    def work(self) -> list[Work]:
        """What was done from each HALT to the next, without loading. The last may be partial."""
        return self._counters().work

    @property
    def missed_interrupts(self) -> list[int]:
        """The frames in which none was taken, as indexes of `busy`."""
        return [index for index, frame in enumerate(self._counters().frames) if frame.missed]

    @property
    def worst_frame(self) -> int | None:
        """The index in `busy` of the first of the busiest frames."""
        return busy.index(max(busy)) if (busy := self.busy) else None

    @property
    def first_frame(self) -> int:
        """What `zx.frames` was in the first frame of `busy`."""
        return next((frame.number for frame in self._counters().frames), 0)

    # Costs

    @property
    def by_address(self) -> dict[int, Cost]:
        """An instruction's time, with any wait in HALT. An interrupt's counts where it arrives."""
        return _summed((int(spot.address), *spot[1:3]) for spot in self._counters().spots)

    @property
    def by_location(self) -> dict[tuple[int | None, int], Cost]:
        """The cost by bank and address. The bank is None in ROM, and on a machine that pages none."""
        return _summed(
            ((spot.address.bank, int(spot.address)), *spot[1:3]) for spot in self._counters().spots
        )

    @property
    def by_line(self) -> dict[int, Cost]:
        """The cost of each BASIC line, from each statement to the next. Hits are of its first."""
        lines = self._counters().lines
        used = np.flatnonzero(lines.any(axis=1))
        return _summed(zip(used.tolist(), lines[used, 0].tolist(), lines[used, 1].tolist(), strict=True))

    @property
    def by_label(self) -> dict[str, Cost]:
        """The cost of the code from each label to the next. Hits are of the label's own address."""
        return self._by_label(self._counters().spots)

    @property
    def by_source(self) -> dict[tuple[str, int], Cost]:
        """The cost of each line of assembly or C, by file and number. Hits are of its first instruction."""
        return self._by_source(self._counters().spots)

    @property
    def by_function(self) -> dict[str, FunctionCost]:
        """The cost of each routine, from its first instruction through its return, without interrupts."""
        return self._tree().functions

    def _symbols(self, address: Address) -> Symbols:
        return self._engine.symbols.under(banks.usual_paging(address))

    def _by_label(self, spots: list[_Spot]) -> dict[str, Cost]:
        rom_end = self._engine.machine.rom_end
        ran = {(spot.address.bank, int(spot.address)): spot.address for spot in spots}

        def start_of(address: Address) -> int | None:
            start = self._symbols(address).before(address)
            while start and (address.bank, start) not in ran and is_inside_one(address.bank, start):
                start = self._symbols(address).before(start - 1)  # a constant, or an operand's name
            if start is None or start >= rom_end:
                return start
            # A small value is likely a constant, unless code has run at it.
            return start if (address.bank, start) in ran and address - start < _ROM_REACH else None

        def is_inside_one(bank: int | None, start: int) -> bool:
            earlier = [ran[bank, at] for at in range(start - 3, start) if (bank, at) in ran]
            return any(at + len(instruction_at(self._engine, at).code) > start for at in earlier)

        def row(spot: _Spot) -> tuple[str, int, int]:
            if (start := start_of(spot.address)) is None:
                return "(ROM)" if spot.address < rom_end else "(no label)", spot.tstates, 0
            return self._symbols(spot.address).names[start], spot.tstates, spot.hits * (spot.address == start)

        return _summed(map(row, spots))

    def _by_source(self, spots: list[_Spot]) -> dict[tuple[str, int], Cost]:
        starts = self._engine.symbols.lines.starts
        return _summed(
            ((line.file, line.number), spot.tstates, spot.hits * (spot.address == line.address and is_start))
            for spot in spots
            if (line := self._symbols(spot.address).line_at(spot.address))
            for is_start in [line in starts[line.file][line.number]]
        )

    def _tree(self) -> CallTree:
        counters = self._counters()
        return CallTree(
            self._engine, counters.nodes, next((spot.address for spot in counters.spots), Address(0))
        )

    # As text

    def table(self, by: str | None = None, top: int = 20) -> str:
        """Lay the profile out as a table, the costliest first.

        Args:
            by: "label", "line", "address", "function" or "source". By default it is by label if there are
                labels, or else by BASIC line if any ran, or else by address.
            top: The most rows to show.

        Returns:
            The table's text.

        Raises:
            Error: `by` is none of those, or `top` is not a whole number.
        """
        by = by or ("label" if self._engine.symbols.values else "line" if self.by_line else "address")
        if by not in TABLES:
            raise UsageError(f"a profile is by {', '.join(map(repr, TABLES))}, not {by!r}")
        top, total, halted = whole_number("top", top), self.tstates, self.halted

        def row(tstates: int, hits: int | None, text: str) -> str:
            count = "" if hits is None else f"{hits:,}"
            return f"{tstates:13,} {tstates / (total or 1):6.1%} {count:>11}  {text}"

        rows = [f"{'T-states':>13} {'share':>6} {'hits':>11}  {by}"]
        if by == "function":
            rows[0] = f"{'with callees':>13} {'share':>6} {'calls':>11}  {'alone':>13}  function"
            for name, alone, hits, inclusive in self._tree().working[:top]:
                rows.append(row(inclusive, hits, f"{alone:13,}  {name}"))
        else:
            halted *= by != "line"  # PAUSE is a part of its line
            costs, describe = self._working(by)
            shown = list(costs.items())[:top]
            rows += [row(*cost, describe(key)) for key, cost in shown]
            if rest := total - halted - sum(cost.tstates for _, cost in shown):
                rows.append(row(rest, None, "the rest"))
        if halted:
            rows.append(row(halted, None, charts.WAITING))
        rows.append(f"{total:13,} in all, {self.contended:,} of them lost to contention")
        return "\n".join(
            map(printable, rows + self._frame_rows() * bool(halted and self._engine.machine.rom_end))
        )

    def _working(self, by: str) -> tuple[dict[Any, Cost], Callable[[Any], str]]:
        """Costs without the wait in HALT, and the words for each key."""
        spots = [spot._replace(tstates=spot.tstates - spot.halted) for spot in self._counters().spots]
        if by == "line":
            listing = lines_in(self._engine.machine)
            return self.by_line, lambda line: _shortened(listing.get(line, str(line)))
        if by == "label":
            return self._by_label(spots), str
        if by == "source":
            return self._by_source(spots), lambda key: f"{Path(key[0]).name}:{key[1]}"
        costs = _summed(((spot.address, spot.address.bank), *spot[1:3]) for spot in spots)
        return costs, lambda key: f"{self._symbols(key[0]).describe(key[0])}  {self._text_at(key[0])}"

    def _text_at(self, address: Address) -> str:
        return instruction_at(self._engine, address).text

    def _frame_rows(self) -> list[str]:
        frames = self._counters().frames
        if not frames:
            return []
        worst = max(frames, key=lambda frame: frame.busy)
        missed = [frame.number for frame in frames if frame.missed]
        mean = sum(frame.busy for frame in frames) // len(frames)
        rows = [f"{mean:13,} busy in the mean of {plural(len(frames), 'frame')}"]
        rows.append(f"{worst.busy:13,} busy in the worst, frame {worst.number}")
        if missed:
            words = "interrupt, in frame" if len(missed) == 1 else "interrupts, in frames"
            rows.append(f"{len(missed):13,} missed {words} {some(missed)}")
        return rows

    def json(self) -> str:
        """Give the whole profile as JSON.

        Returns:
            The text that `rubberkey profile --json` prints.
        """
        costliest = {int(spot.address): spot.address for spot in reversed(self._counters().spots)}

        def code(address: Address) -> dict[str, Any]:
            label = self._symbols(address).near(address) or None
            return {"address": address, "label": label, "instruction": self._text_at(address)}

        whole: dict[str, Any] = {"version": JSON_VERSION}
        whole |= {"tstates": self.tstates, "contended": self.contended}
        whole["addresses"] = [
            code(costliest[address]) | cost._asdict() for address, cost in self.by_address.items()
        ]
        whole["labels"] = [{"label": name} | cost._asdict() for name, cost in self.by_label.items()]
        whole["lines"] = [{"line": line} | cost._asdict() for line, cost in self.by_line.items()]
        whole["locations"] = [
            {"bank": bank} | code(Address.of(address, bank)) | cost._asdict()
            for (bank, address), cost in self.by_location.items()
            if bank is not None
        ]
        whole["functions"] = [{"function": name} | cost._asdict() for name, cost in self.by_function.items()]
        whole["sources"] = [
            {"file": file, "line": line} | cost._asdict() for (file, line), cost in self.by_source.items()
        ]
        for name in "halted", "first_frame", "busy", "worst_frame", "missed_interrupts":
            whole[name] = getattr(self, name)
        return json.dumps(whole, indent=1)

    def flame_graph(self) -> str:
        """Draw a flame graph of the calls.

        Returns:
            The text of an SVG file.
        """
        return charts.flame_graph(self._tree().paths)

    def speedscope(self) -> str:
        """Give the flame graph's data for the speedscope viewer.

        Returns:
            The text of a JSON file.
        """
        return charts.speedscope(self._tree().paths)

    def plot(self, budget: int | None = None) -> str:
        """Draw how busy each frame was, and mark the missed interrupts.

        Args:
            budget: Work from one HALT to the next that takes more T-states than this is marked.

        Returns:
            The text of an SVG file.

        Raises:
            Error: The budget is not a whole number.
        """
        budget = None if budget is None else whole_number("the budget", budget)
        length = self._engine.machine.frame_length
        slow = [piece for piece in self.work if budget is not None and piece.tstates > budget]
        over = {frame for piece in slow for frame in range(piece.first_frame, piece.last_frame + 1)}
        return charts.frame_plot(self.busy, self.missed_interrupts, self.first_frame, length, budget, over)

    def __str__(self) -> str:
        return self.table()


def _shortened(row: str) -> str:
    return row if len(row) <= _WIDEST_LINE else f"{row[: _WIDEST_LINE - 3]}..."


def _summed(rows: Iterable[tuple[Key, int, int]]) -> dict[Key, Cost]:
    totals: dict[Key, Cost] = {}
    for key, tstates, hits in rows:
        so_far = totals.get(key, (0, 0))
        totals[key] = Cost(so_far[0] + tstates, so_far[1] + hits)
    return dict(sorted(totals.items(), key=lambda item: -item[1].tstates))
