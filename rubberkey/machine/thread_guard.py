"""One thread at a time in a machine. Compiled code runs without the GIL, so a second could crash it."""

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from types import FunctionType
from typing import Any, TypeVar, cast

from rubberkey.errors import Error

Method = TypeVar("Method", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=type)


def in_turn(machine_attribute: str) -> Callable[[Method], Method]:
    """For a method of an object that keeps its machine in that attribute."""
    turn_of = attrgetter(f"{machine_attribute}.turn")

    def guard(method: Method) -> Method:
        @wraps(method)
        def guarded(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            turn = turn_of(self)
            if not turn.acquire(False):
                raise Error("another thread is using this machine: give each thread its own, as with fork()")
            try:
                return method(self, *args, **kwargs)
            finally:
                turn.release()

        return cast(Method, guarded)

    return guard


def all_in_turn(machine_attribute: str, *, but: tuple[str, ...] = ()) -> Callable[[Kind], Kind]:
    """The same for each public method and property that a class defines."""
    guard = in_turn(machine_attribute)

    def guard_class(kind: Kind) -> Kind:
        for name, member in list(vars(kind).items()):
            if name.startswith("_") or name in but:
                continue
            if isinstance(member, FunctionType):
                setattr(kind, name, guard(member))
            elif isinstance(member, property) and member.fget:
                setattr(kind, name, property(guard(member.fget), member.fset and guard(member.fset)))
        return kind

    return guard_class
