"""`assert_cycles`, and the file cycles.json that holds its baselines."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from rubberkey.errors import Error, UsageError
from rubberkey.files import opening, writing
from rubberkey.frontends.pytest_plugin.current_test import RunningTest, Update

Figures = dict[str, float]

_VERSION = 1
_OF_A_CALL, _OF_A_SWEEP = {"tstates"}, {"inputs", "min", "mean", "max"}
_COMPARED = {"tstates": "it takes", "max": "the most is", "mean": "the mean is"}
_ADVICE = "If that is right, run pytest --update-cycles"


def check(test: RunningTest, result: Any, name: str) -> None:
    __tracebackhide__ = True
    if not (hasattr(result, "tstates") and hasattr(result, "registers")) or hasattr(result, "run"):
        raise UsageError('assert_cycles takes what call or sweep gives, as in assert_cycles(result, "mul")')
    if not (isinstance(name, str) and name and name.isprintable()):
        raise UsageError(f"{name!r} is no name for a baseline: give one such as 'mul'")
    path, new = test.item.path.parent / "cycles.json", _figures(result)
    old = read(path).get(name)
    if test.item.config.getoption("update_cycles"):
        test.updates.append(Update("cycles", str(path), name, new, is_new=new != old))
    elif old is None:
        raise AssertionError(f"{path}: there is no baseline for {name}, at {described(new)}\n{_ADVICE}")
    elif old.get("inputs") != new.get("inputs"):
        change = f"was {described(old)}, and cannot be compared with {described(new)}"
        raise AssertionError(f"{name} {change}\n{_ADVICE}")
    elif dearer := [key for key in _COMPARED if key in new and new[key] > old[key]]:
        changes = [_change(key, old[key], new[key]) for key in dearer]
        changes += [f"the dearest input is {result.worst}"] if "max" in new else []
        raise AssertionError(f"{name} has become dearer: {'; '.join(changes)}\n{_ADVICE}")


def _figures(result: Any) -> Figures:
    if not hasattr(result, "worst"):
        return {"tstates": int(result.tstates)}
    count = int(np.size(result.tstates))
    return {"inputs": count, "min": int(result.min), "mean": float(result.mean), "max": int(result.max)}


def _shown(value: float, places: int = 2) -> str:
    return f"{value:,.{places}f}".rstrip("0").rstrip(".")


def _change(key: str, old: float, new: float) -> str:
    places = max(2, math.ceil(-math.log10(new - old)) + 1)  # one dearer input hardly moves a mean
    return f"{_COMPARED[key]} {_shown(new, places)} T-states, up from {_shown(old, places)}"


def described(figures: Figures) -> str:
    if "tstates" in figures:
        return f"{_shown(figures['tstates'])} T-states"
    least, mean, most, count = (_shown(figures[key]) for key in ("min", "mean", "max", "inputs"))
    return f"{least} to {most} T-states (mean {mean}) over {count} inputs"


def read(path: Path) -> dict[str, Figures]:
    """The baselines by name; none if there is no such file. Raises `Error` if it is damaged."""
    if not path.exists():
        return {}
    data = opening.read_bytes(path)
    try:
        stored = json.loads(data)
    except json.JSONDecodeError as error:
        raise Error(f"{path}: line {error.lineno}: not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise Error(f"{path}: not JSON") from None
    if not (isinstance(stored, dict) and isinstance(stored.get("routines"), dict) and "version" in stored):
        raise Error(f"{path}: not a file of baselines, which has a version and routines")
    if stored["version"] != _VERSION:
        raise Error(f"{path}: version {stored['version']!r} is for a later Rubberkey")
    for name, figures in stored["routines"].items():
        has_keys = isinstance(figures, dict) and figures.keys() in (_OF_A_CALL, _OF_A_SWEEP)
        if not (has_keys and all(type(n) in (int, float) and 0 <= n < 2**63 for n in figures.values())):
            raise Error(f"{path}: {name} needs a number for tstates, or for inputs, min, mean and max")
    return dict(stored["routines"])


def write(path: Path, changed: dict[str, Figures]) -> None:
    """Change these baselines, and keep the rest. Each has a line, so that branches merge."""
    routines = sorted((read(path) | changed).items())
    rows = ",\n".join(f"    {json.dumps(name)}: {json.dumps(figures)}" for name, figures in routines)
    text = f'{{\n  "version": {_VERSION},\n  "routines": {{\n{rows}\n  }}\n}}\n'
    writing.write_atomically(path, text.encode())
