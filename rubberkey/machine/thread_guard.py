"""One thread at a time in a machine. Compiled code runs without the GIL, so a second could crash it."""

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from types import FunctionType
from typing import Any, TypeVar, cast

from rubberkey.errors import Error

Method = TypeVar("Method", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=type)
_IN_USE = "another thread is using this machine: give each thread its own, as with fork()"


def guard_method(machine_attribute: str) -> Callable[[Method], Method]:
    """Guard a method of an object that keeps its machine in that attribute."""
    lock_of = attrgetter(f"{machine_attribute}.lock")

    def guard(method: Method) -> Method:
        @wraps(method)
        def guarded(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            lock = lock_of(self)
            if not lock.acquire(False):
                raise Error(_IN_USE)
            try:
                return method(self, *args, **kwargs)
            finally:
                lock.release()

        return cast(Method, guarded)

    return guard


def _guard_getter(machine_attribute: str, getter: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """As `guard_method`, in half the time, since no arguments are passed on."""
    lock_of = attrgetter(f"{machine_attribute}.lock")

    @wraps(getter)
    def guarded(self: Any) -> Any:
        __tracebackhide__ = True
        lock = lock_of(self)
        if not lock.acquire(False):
            raise Error(_IN_USE)
        try:
            return getter(self)
        finally:
            lock.release()

    return guarded


def guard_class(machine_attribute: str, *, but: tuple[str, ...] = ()) -> Callable[[Kind], Kind]:
    """Guard each public method and property that a class defines."""
    guard = guard_method(machine_attribute)

    def decorate(kind: Kind) -> Kind:
        for name, member in list(vars(kind).items()):
            if name.startswith("_") or name in but:
                continue
            if isinstance(member, FunctionType):
                setattr(kind, name, guard(member))
            elif isinstance(member, property) and member.fget:
                getter = _guard_getter(machine_attribute, member.fget)
                setattr(kind, name, property(getter, member.fset and guard(member.fset)))
        return kind

    return decorate
