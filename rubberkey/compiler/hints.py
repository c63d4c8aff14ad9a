"""What compiled code may tell the compiler. Uncompiled, these do nothing."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def outlined(function: Function) -> Function:
    """Compile one copy and call it. All other functions are inlined."""
    function.outlined = True  # type: ignore[attr-defined]
    return function


def rarely(condition: bool) -> bool:
    """Compiled code is laid out to run straight on when the condition is false."""
    return condition
