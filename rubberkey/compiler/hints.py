"""What compiled code may tell the compiler. Uncompiled, it is plain Python."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # such a call releases the GIL


def outlined(function: Function) -> Function:
    """Compile one copy and call it. All other functions are inlined."""
    function.outlined = True  # type: ignore[attr-defined]
    return function


def rarely(condition: bool) -> bool:
    """Compiled code is laid out to run straight on when the condition is false."""
    return condition


def opaque(number: int) -> int:
    """The same number. LLVM cannot see that, and so keeps the branch that leads here."""
    return number


def call_native(entry: int, *arguments: int) -> int:
    """Call the C function at an address, such as another compiled unit's entry."""
    return int(ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + len(arguments)))(entry)(*arguments))


def seen(word: Any) -> int:
    """The first of an array that threads share. Compiled, it comes with all that its writer did before."""
    return int(word[0])


def swapped(word: Any, old: int, new: int) -> bool:
    """Whether it was `old`, and so is now `new`. Compiled, that is one indivisible step."""
    if was_old := bool(word[0] == old):
        word[0] = new
    return was_old
