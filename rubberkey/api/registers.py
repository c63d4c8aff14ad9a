"""`zx.registers`."""

from typing import Any

from rubberkey.arguments import whole_number
from rubberkey.engine.symbols import Labels
from rubberkey.machine.machine import Machine

_PAIRS = ("af", "bc", "de", "hl", "af_", "bc_", "de_", "hl_", "ix", "iy", "sp", "pc", "memptr")
_HALVES = {"b": ("bc", 8), "c": ("bc", 0), "d": ("de", 8), "e": ("de", 0), "h": ("hl", 8), "l": ("hl", 0)}
HIGHEST = (
    dict.fromkeys(_PAIRS, 0xFFFF) | dict.fromkeys([*_HALVES, *"afir"], 0xFF) | {"im": 2, "iff1": 1, "iff2": 1}
)


class Registers:
    """The CPU's registers by their lower-case names, with `_` for the alternates. All can be assigned."""

    __slots__ = ("_labels", "_machine")
    _machine: Machine
    _labels: Labels

    def __init__(self, machine: Machine, labels: Labels) -> None:
        object.__setattr__(self, "_machine", machine)
        object.__setattr__(self, "_labels", labels)

    def __getattr__(self, name: str) -> int:
        if _known(name) in _HALVES:
            pair, shift = _HALVES[name]
            return getattr(self._machine.core, pair) >> shift & 0xFF
        return getattr(self._machine.core, name)

    def __setattr__(self, name: str, value: Any) -> None:
        core = self._machine.core
        highest = HIGHEST[_known(name)]
        number = whole_number(f"register {name}", self._labels._resolve(value), highest)
        if name in _HALVES:
            name, shift = _HALVES[name]
            number = getattr(core, name) & ~(0xFF << shift) | number << shift
        setattr(core, name, number)
        if name == "pc":
            core.halted = core.trapped_at = 0

    def __dir__(self) -> list[str]:
        return list(HIGHEST)

    def __repr__(self) -> str:
        pairs = " ".join(f"{name}={getattr(self, name):04X}" for name in _PAIRS)
        return f"<{pairs} i={self.i:02X} r={self.r:02X} im={self.im} iff1={self.iff1} iff2={self.iff2}>"


def _known(name: str) -> str:
    if name not in HIGHEST:
        raise AttributeError(f"the Z80 has no register {name!r}")
    return name
