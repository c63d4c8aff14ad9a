"""Checks a sweep's arguments, and numbers their combinations."""

from collections.abc import Collection, Iterable
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubberkey.debug.call_cost import checked_frame_tstate, wrapped
from rubberkey.engine.engine import Engine
from rubberkey.engine.registers import HIGHEST
from rubberkey.errors import UsageError
from rubberkey.symbols.expressions import FLAGS

MOST_INPUTS = 1 << 26


class Axis(NamedTuple):
    """One swept argument."""

    name: str  # a register, a flag, "frame_tstate" or "stack"
    values: NDArray[np.int64]  # as given, so perhaps negative
    position: int = 0  # among the stack's arguments


def _is_swept(name: str, value: Any) -> bool:
    if isinstance(value, str) or (isinstance(value, bytes) and name == "stack"):
        return False
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return False
    if not isinstance(value, Collection):
        raise UsageError(f"{name} takes a range, list or array, not {type(value).__name__}")
    return True


def _length(values: Collection[Any]) -> int:
    if isinstance(values, range) and values:  # whose `len` can overflow
        return (values[-1] - values[0]) // values.step + 1
    return len(values)


def _checked(engine: Engine, name: str, values: Collection[Any]) -> NDArray[np.int64]:
    if not _length(values):
        raise UsageError(f"{name} has no values to sweep")
    if name == "sp":
        raise UsageError("sp cannot be swept, as the return address lies there")

    def check(value: Any) -> int:
        number = engine.symbols.resolve(value)
        if name == "frame_tstate":
            checked_frame_tstate(engine.machine, number)
        elif name in HIGHEST:
            wrapped(engine, f"register {name}", number, HIGHEST[name])
        elif name in FLAGS:
            wrapped(engine, f"the flag {name}", number, 1)
        elif name == "stack":
            wrapped(engine, "a stack argument", number, 0xFFFF)
        else:
            raise UsageError(f"the Z80 has no register {name!r}")
        return int(number)

    if isinstance(values, range):
        first, _ = check(values[0]), check(values[-1])
        return np.arange(len(values)) * (values.step if values[1:] else 1) + first
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "iub":
        check(int(values.min())), check(int(values.max()))
        return values.astype(np.int64)
    return np.fromiter(map(check, values), np.int64)


class Inputs:
    """Every combination of a sweep's arguments. The last axis changes fastest."""

    def __init__(self, engine: Engine, arguments: dict[str, Any]) -> None:
        if isinstance(stack := arguments.get("stack", ()), str | bytes) or not isinstance(stack, Iterable):
            raise UsageError(f"stack takes a list of words and bytes objects, not {stack!r}")
        self._arguments = arguments = arguments | {"stack": list(stack)}
        swept = [
            (name, each, position)
            for name, value in arguments.items()
            for position, each in enumerate(value if name == "stack" else [value])
            if _is_swept(name, each)
        ]
        self.count = prod(_length(values) for _, values, _ in swept)
        if self.count > MOST_INPUTS:
            raise UsageError(f"a sweep of {self.count:,} inputs is over the limit of {MOST_INPUTS:,}")
        self.axes = [Axis(name, _checked(engine, name, values), position) for name, values, position in swept]
        self.shape = tuple(len(axis.values) for axis in self.axes)

    def whole(self, index: int) -> dict[str, Any]:
        """All the arguments of one input, as `call` takes them."""
        found = self._arguments | {"stack": [*self._arguments["stack"]]}
        for axis, at in zip(self.axes, np.unravel_index(index, self.shape), strict=True):
            if axis.name == "stack":
                found["stack"][axis.position] = int(axis.values[at])
            else:
                found[axis.name] = int(axis.values[at])
        return found

    def swept(self, index: int) -> dict[str, Any]:
        """Those of them that are swept."""
        whole = self.whole(index)
        return {axis.name: whole[axis.name] for axis in self.axes}


def described(arguments: dict[str, Any]) -> str:
    """An input as "h=3 e=255"."""
    return " ".join(f"{name}={value}" for name, value in arguments.items())
