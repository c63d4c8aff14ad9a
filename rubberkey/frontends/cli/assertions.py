"""`--assert`: a condition that must hold, and the values that tell why it does not."""

import re
from collections.abc import Iterator
from itertools import accumulate

from rubberkey.engine.engine import Engine
from rubberkey.errors import Failure
from rubberkey.symbols import expressions
from rubberkey.symbols.table import Symbols

_WORD = re.compile(r"""(?i)(d?peek)\s*\(|"[^"]+"|'[^']+'|[$#]?[\w.@?]+""")


def checked(text: str, labels: Symbols) -> str:
    """The same condition. Raises `UsageError` if it is not one."""
    expressions.condition(text, labels.values)
    return text


def require(engine: Engine, text: str) -> None:
    """Raise `Failure` unless the condition holds now."""

    def value(part: str) -> int:
        return expressions.value_now(part, engine.symbols.values, engine.machine.core)

    if not value(text):
        parts = dict.fromkeys(_variable_parts(text))
        values = ", ".join(f"{part} is {value(part)} (0x{value(part):02X})" for part in parts)
        raise Failure(f"{text} is false" + f": {values}" * bool(values))


def _variable_parts(text: str) -> Iterator[str]:
    """The registers, flags and peeks in a condition."""
    for word in _WORD.finditer(text):
        if word[1]:
            depths = accumulate(((sign == "(") - (sign == ")") for sign in text[word.end() :]), initial=1)
            yield text[word.start() : word.end() + [*depths].index(0)]
        elif word[0].lower().removeprefix("@") in expressions.NAMES:
            yield word[0]
