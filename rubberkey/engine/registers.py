"""The CPU's registers by the names that users know."""

from collections.abc import Mapping
from typing import Any

from rubberkey.arguments import whole_number
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import SetCpu
from rubberkey.machine.machine import Machine

PAIRS = ("af", "bc", "de", "hl", "af_", "bc_", "de_", "hl_", "ix", "iy", "sp", "pc", "memptr")
_HALVES = {"b": ("bc", 8), "c": ("bc", 0), "d": ("de", 8), "e": ("de", 0), "h": ("hl", 8), "l": ("hl", 0)}
HIGHEST = (
    dict.fromkeys(PAIRS, 0xFFFF) | dict.fromkeys([*_HALVES, *"afir"], 0xFF) | {"im": 2, "iff1": 1, "iff2": 1}
)


def read(machine: Machine, name: str) -> int:
    if name in _HALVES:
        pair, shift = _HALVES[name]
        return getattr(machine.core, pair) >> shift & 0xFF
    return getattr(machine.core, name)


def checked(engine: Engine, values: Mapping[str, Any]) -> dict[str, int]:
    resolve = engine.symbols.resolve
    return {name: whole_number(f"register {name}", resolve(values[name]), HIGHEST[name]) for name in values}


def write(engine: Engine, values: Mapping[str, Any]) -> None:
    for name, number in checked(engine, values).items():
        if name in _HALVES:
            name, shift = _HALVES[name]
            number = getattr(engine.machine.core, name) & ~(0xFF << shift) | number << shift
        engine.apply(SetCpu({name: number} | ({"halted": 0, "trapped_at": 0} if name == "pc" else {})))
