"""What makes a program a game: its actions, its rewards and its end."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rubberkey.api.spectrum import Spectrum
from rubberkey.errors import Error, UsageError
from rubberkey.machine import keys

Function = Callable[[Spectrum], Any]

_NUMBERS = int, float, Real, np.bool_


class Rules(NamedTuple):
    """An environment's checked arguments: its actions, its timing and the user's functions."""

    keys: tuple[int, ...]  # of each action
    frames: int
    sticky: float
    max_episode_steps: int | None
    max_idle_frames: int
    functions: Mapping[str, Function]  # by the argument's name; only those that were given

    def keys_of(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.keys):
            raise UsageError(f"an action is a whole number from 0 to {len(self.keys) - 1}, not {action!r}")
        return self.keys[number]

    def ask(self, name: str, zx: Spectrum, kind: Callable[[Any], Any], default: Any) -> Any:
        """One of the user's functions, with its answer as that `kind`."""
        function = self.functions.get(name)
        if function is None:
            return default
        try:
            answer = function(zx)
        except Exception as error:
            raise Error(f"the {name} function raised {type(error).__name__}: {error}") from error
        try:
            return kind(answer)
        except (TypeError, ValueError) as error:
            raise Error(f"the {name} function gave {answer!r:.80}: {error}") from None


def finite(answer: Any) -> float:
    if not isinstance(answer, _NUMBERS) or not math.isfinite(answer):
        raise ValueError("a finite number is needed")
    return float(answer)


def parsed_actions(actions: Iterable[str]) -> tuple[int, ...]:
    if isinstance(actions, str) or not isinstance(actions, Iterable) or not (actions := tuple(actions)):
        raise UsageError(f'actions is a list of keys, such as ["", "o", "p", "o+space"], not {actions!r}')
    return tuple(0 if action == "" else keys.parse(action) for action in actions)


def given_functions(**functions: Function | None) -> dict[str, Function]:
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise UsageError(f"{name} is a function of the machine, not {function!r}")
    return {name: function for name, function in functions.items() if function is not None}


def probability(what: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise UsageError(f"{what} is a probability from 0 to 1, not {value!r}")
    return float(value)
