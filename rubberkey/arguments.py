"""Checks numbers from outside before they reach compiled code, which checks nothing."""

import operator
from typing import Any

from rubberkey.errors import UsageError, WrongType

UNBOUNDED = 1 << 62


def whole_number(what: str, value: Any, highest: int = UNBOUNDED, lowest: int = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise WrongType(f"{what} must be a whole number, not {value!r}") from None
    if not lowest <= number <= highest:
        allowed = f"{lowest} or more" if highest == UNBOUNDED else f"from {lowest} to {highest}"
        raise UsageError(f"{what} must be {allowed}, not {number}")
    return number
