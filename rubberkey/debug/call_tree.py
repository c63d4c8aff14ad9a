"""The profiler's call tree: the T-states of each chain of calls, by the routines' names."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubberkey.core.call_stack import OUTERMOST, CallStack, PathCost
from rubberkey.debug.charts import WAITING
from rubberkey.debug.routines import called_name, routine_name
from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.symbols.table import Address

Nodes = NDArray[np.void]
_COUNTED = ["calls", "tstates", "halted"]


class FunctionCost(NamedTuple):
    """What a routine took by itself, how often it was called, and what it took with its callees."""

    tstates: int  # its own time
    hits: int  # how often it was called
    inclusive: int  # its time with that of its callees
    halted: int  # how much of `inclusive` was spent waiting in HALT


def read(stack: CallStack, since: Nodes | None = None) -> Nodes:
    nodes = np.frombuffer(stack.nodes, np.dtype(PathCost), stack.node_count).copy()
    for name in _COUNTED if since is not None else ():
        nodes[name][: len(since)] -= since[name]  # type: ignore[arg-type, index]
    return nodes


class CallTree:
    def __init__(self, engine: Engine, nodes: Nodes, costliest: Address) -> None:
        """`costliest` names the outermost code if that has called nothing."""
        model, names = engine.machine.model, dict[int, str]()
        if len(callees := nodes[(nodes["parent"] == OUTERMOST) & (nodes["calls"] > 0)]):
            usual = callees[callees["calls"].argmax()]
            costliest = banks.at_place(model, int(usual["site"]), int(usual["site_place"]))
        self._paths: list[tuple[str, ...]] = [(), (routine_name(engine, costliest),)]  # TOP and OUTERMOST
        for parent, entry, place in nodes[["parent", "entry", "entry_place"]][OUTERMOST + 1 :].tolist():
            if place not in names:
                names[place] = called_name(engine, banks.at_place(model, entry, place))
            self._paths.append((*self._paths[parent], names[place]))
        self._costs: list[tuple[int, int, int]] = nodes[_COUNTED].tolist()

    @property
    def paths(self) -> dict[tuple[str, ...], int]:
        totals = Counter[tuple[str, ...]]()
        for path, (_, tstates, halted) in zip(self._paths, self._costs, strict=True):
            totals[path] += tstates - halted
            totals[(*path, WAITING)] += halted
        return dict(+totals)

    @property
    def working(self) -> list[tuple[str, int, int, int]]:
        """Each routine's name, time alone, calls, and time with callees, without the wait in HALT."""
        alone = Counter[str]()
        for path, tstates in self.paths.items():
            alone[path[-1]] += tstates
        rows = [
            (name, alone[name], cost.hits, cost.inclusive - cost.halted)
            for name, cost in self.functions.items()
        ]
        return sorted(rows, key=lambda row: -row[3])

    @property
    def functions(self) -> dict[str, FunctionCost]:
        """The cost of each routine. One that calls itself is counted once."""
        own, hits, inclusive, waits = (Counter[str]() for _ in range(4))
        for path, (calls, tstates, halted) in zip(self._paths, self._costs, strict=True):
            if calls or tstates:
                own[path[-1]] += tstates
                hits[path[-1]] += calls
                for name in dict.fromkeys(path):
                    inclusive[name] += tstates
                    waits[name] += halted
        return {
            name: FunctionCost(own[name], hits[name], n, waits[name]) for name, n in inclusive.most_common()
        }
