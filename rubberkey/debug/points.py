"""Breakpoints and watchpoints, and what they see."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rubberkey.arguments import whole_number
from rubberkey.engine import expressions
from rubberkey.engine.engine import Engine
from rubberkey.engine.stop import Breakpoint, Hit
from rubberkey.engine.symbols import Symbols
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

Condition = str | Callable[[Engine], Any] | None

BY_TAPE = -1  # in place of an access's PC
_KINDS = {EXECUTE: "execute", LINE: "line", READ: "read", WRITE: "write", IN: "in", OUT: "out"}


class Trigger(NamedTuple):
    """The workings of a `Breakpoint`."""

    title: str
    point: Point
    function: Callable[[Engine], Any] | None  # must agree too


def hit_of(point: Breakpoint, access: Access) -> Hit:
    return Hit(
        point,
        _KINDS[access.kind],
        access.address >> 8 if access.kind == LINE else access.address,
        None if access.kind in (EXECUTE, LINE) else access.value,
        access.old if access.kind == WRITE else None,
        access.pc if access.pc >= 0 else None,
    )


def _trigger(title: str, point: Point, condition: Condition, symbols: Symbols) -> Trigger:
    if not (condition is None or isinstance(condition, str) or callable(condition)):
        raise UsageError(f"a condition is text or a function of the machine, not {condition!r}")
    point.condition = expressions.condition(condition if isinstance(condition, str) else "1", symbols.values)
    title += "" if condition is None else f" if {getattr(condition, '__name__', condition)}"
    return Trigger(title, point, condition if callable(condition) else None)


def at_address(address: int | str, condition: Condition, symbols: Symbols) -> Trigger:
    at = symbols.address(address)
    return _trigger(f"break at {symbols.describe(at)}", _point(EXECUTE, at, at), condition, symbols)


def at_line(line: int, statement: int, condition: Condition, symbols: Symbols) -> Trigger:
    at = whole_number("the line", line, NO_LINE - 1) << 8 | whole_number("the statement", statement, 127, 1)
    title = f"break at line {line}" + (f":{statement}" if statement > 1 else "")
    return _trigger(title, _point(LINE, at, at), condition, symbols)


def on_memory(address: int | str, length: int, on: str, condition: Condition, symbols: Symbols) -> Trigger:
    first = symbols.address(address)
    last = first + whole_number("the length", symbols.resolve(length), 0x10000 - first, lowest=1) - 1
    point = _point(_chosen(on, READ, WRITE), first, last)
    title = f"watch {on} of {symbols.describe(first)}" + (f" to ${last:04X}" if last > first else "")
    return _trigger(title, point, condition, symbols)


def on_port(port: int | str, mask: int | None, on: str, condition: Condition, symbols: Symbols) -> Trigger:
    number = whole_number("the port", symbols.resolve(port), 0xFFFF)
    title = f"watch {on} of port ${number:02X}"
    if mask is None:
        mask = 0xFF if number <= 0xFF else 0xFFFF
    else:
        title += f" under mask ${whole_number('the mask', mask, 0xFFFF):04X}"
    point = _point(_chosen(on, IN, OUT), number & mask, number & mask, mask)
    return _trigger(title, point, condition, symbols)


def on_place(place: int, symbols: Symbols) -> Trigger:
    """Writes to one byte of one bank, wherever that is paged."""
    point = _point(WRITE, place & 0x3FFF, place & 0x3FFF, 0x3FFF)
    point.place = place
    return _trigger("", point, None, symbols)


def _point(kinds: int, first: int, last: int, mask: int = -1) -> Point:
    return Point(kinds=kinds, mask=mask, first=first, last=last, place=NOWHERE)


def _chosen(on: str, read: int, write: int) -> int:
    if on not in ("read", "write", "access"):
        raise UsageError(f"a watchpoint is on 'read', 'write' or 'access', not {on!r}")
    return {"read": read, "write": write, "access": read | write}[on]
