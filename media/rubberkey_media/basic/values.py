"""BASIC's variables as Python values."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from rubberkey_media.basic import charset, numbers, variables
from rubberkey_media.basic.variables import Variable
from rubberkey_media.errors import MediaError

_SHOWN_DIGITS = 9


class Loop:
    """A FOR loop's variable: a number, with the rest of the loop as attributes."""

    value: float
    limit: float
    step: float
    line: int  # where NEXT goes back to
    statement: int


class _WholeLoop(Loop, int):
    pass


class _FractionalLoop(Loop, float):
    pass


class Variables(Mapping[str, Any]):
    """BASIC's variables by name, in any case. An array is `a()` if there is a number `a`, else either."""

    def __init__(self, area: bytes) -> None:
        found = variables.split(area)[0]
        plain = {variable.name for variable in found if not variable.shape}
        self._found: dict[str, Variable] = {}
        for variable in found:
            clashes = variable.shape and variable.name in plain
            self._found.setdefault(variable.name + ("()" if clashes else ""), variable)

    def __getitem__(self, name: str) -> Any:
        key = str(name).replace(" ", "").lower()
        variable = self._found.get(key) or self._found.get(key.removesuffix("()"))
        if variable is None or (key.endswith("()") and not variable.shape):
            raise KeyError(name)
        return _value(variable)

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return repr(dict(self))


def _value(variable: Variable) -> Any:
    data, shape = variable.data, variable.shape
    items: list[Any]
    if variable.name.endswith("$"):
        text = charset.as_text(data)
        if len(shape) < 2:
            return text
        items, shape = _chunks(text, shape[-1]), shape[:-1]
    elif variable.kind == variables.LOOP:
        return _loop(data)
    else:
        items = [_number(form) for form in _chunks(data, numbers.SIZE)]
    for size in reversed(shape):
        items = _chunks(items, size)
    return items[0]


def _chunks(items: Any, size: int) -> list[Any]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _loop(data: bytes) -> Loop:
    value, limit, step = map(_number, _chunks(data[:-3], numbers.SIZE))
    loop = _WholeLoop(value) if isinstance(value, int) else _FractionalLoop(value)
    loop.value, loop.limit, loop.step = value, limit, step
    loop.line, loop.statement = struct.unpack("<HB", data[-3:])
    return loop


def _number(form: bytes) -> float:
    """A five-byte number as an int, or else the shortest decimal that gives it, so that .1 is 0.1."""
    exact = numbers.value_of(form)
    if exact == int(exact) and abs(exact) <= 1 << 32:
        return int(exact)
    for digits in range(1, _SHOWN_DIGITS + 1):
        text = f"{abs(exact):.{digits}g}"
        with suppress(MediaError):
            readings = numbers.from_digits(text), numbers.parse(text)
            if abs(exact) in map(numbers.value_of, readings):
                return float(text) if exact > 0 else -float(text)
    return exact
