"""Breakpoints and watchpoints, and what they see."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from rubberkey.arguments import whole_number
from rubberkey.engine import expressions
from rubberkey.engine.symbols import Labels
from rubberkey.errors import UsageError
from rubberkey.machine.compiled.probe import (
    EXECUTE,
    IN,
    LINE,
    NO_LINE,
    NOWHERE,
    OUT,
    READ,
    WRITE,
    Access,
    Point,
)

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum

Condition = str | Callable[["Spectrum"], Any] | None

BY_TAPE = -1  # in place of an access's PC
_KINDS = {EXECUTE: "execute", LINE: "line", READ: "read", WRITE: "write", IN: "in", OUT: "out"}


class Hit(NamedTuple):
    """What stopped a run."""

    breakpoint: Breakpoint
    kind: str  # "execute", "line", "read", "write", "in" or "out"
    address: int  # or the port, or the BASIC line
    value: int | None  # read or written
    old: int | None  # what a write to memory replaced
    pc: int | None  # the instruction that did it; None for a block loaded from tape in no time

    @classmethod
    def _of(cls, point: Breakpoint, access: Access) -> Hit:
        return cls(
            point,
            _KINDS[access.kind],
            access.address >> 8 if access.kind == LINE else access.address,
            None if access.kind in (EXECUTE, LINE) else access.value,
            access.old if access.kind == WRITE else None,
            access.pc if access.pc >= 0 else None,
        )


class Breakpoint:
    """A breakpoint or watchpoint. As a context manager, it is removed at the end of the block."""

    def __init__(self, title: str, point: Point, condition: Condition, labels: Labels) -> None:
        if not (condition is None or isinstance(condition, str) or callable(condition)):
            raise UsageError(f"a condition is text or a function of the machine, not {condition!r}")
        self.hits = 0  # how many forward runs it has stopped
        self._code = expressions.condition(condition if isinstance(condition, str) else "1", labels)
        self._function = condition if callable(condition) else None
        self._point = point
        self._title = title + (
            "" if condition is None else f" if {getattr(condition, '__name__', condition)}"
        )
        self._remove: Callable[[Breakpoint], None] | None = None
        point.condition = self._code

    def remove(self) -> None:
        if self._remove:
            self._remove(self)
            self._remove = None

    def __enter__(self) -> Breakpoint:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    def __str__(self) -> str:
        return self._title

    def __repr__(self) -> str:
        return f"<{self._title}>"


def at_address(address: int | str, condition: Condition, labels: Labels) -> Breakpoint:
    at = labels._address(address)
    return Breakpoint(f"break at {labels._describe(at)}", _point(EXECUTE, at, at), condition, labels)


def at_line(line: int, statement: int, condition: Condition, labels: Labels) -> Breakpoint:
    at = whole_number("the line", line, NO_LINE - 1) << 8 | whole_number("the statement", statement, 127, 1)
    title = f"break at line {line}" + (f":{statement}" if statement > 1 else "")
    return Breakpoint(title, _point(LINE, at, at), condition, labels)


def on_memory(address: int | str, length: int, on: str, condition: Condition, labels: Labels) -> Breakpoint:
    first = labels._address(address)
    last = first + whole_number("the length", labels._resolve(length), 0x10000 - first, lowest=1) - 1
    point = _point(_chosen(on, READ, WRITE), first, last)
    title = f"watch {on} of {labels._describe(first)}" + (f" to ${last:04X}" if last > first else "")
    return Breakpoint(title, point, condition, labels)


def on_port(port: int | str, mask: int | None, on: str, condition: Condition, labels: Labels) -> Breakpoint:
    number = whole_number("the port", labels._resolve(port), 0xFFFF)
    title = f"watch {on} of port ${number:02X}"
    if mask is None:
        mask = 0xFF if number <= 0xFF else 0xFFFF
    else:
        title += f" under mask ${whole_number('the mask', mask, 0xFFFF):04X}"
    point = _point(_chosen(on, IN, OUT), number & mask, number & mask, mask)
    return Breakpoint(title, point, condition, labels)


def on_place(place: int, labels: Labels) -> Breakpoint:
    """Writes to one byte of one bank, wherever that is paged."""
    point = _point(WRITE, place & 0x3FFF, place & 0x3FFF, 0x3FFF)
    point.place = place
    return Breakpoint("", point, None, labels)


def _point(kinds: int, first: int, last: int, mask: int = -1) -> Point:
    return Point(kinds=kinds, mask=mask, first=first, last=last, place=NOWHERE)


def _chosen(on: str, read: int, write: int) -> int:
    if on not in ("read", "write", "access"):
        raise UsageError(f"a watchpoint is on 'read', 'write' or 'access', not {on!r}")
    return {"read": read, "write": write, "access": read | write}[on]
