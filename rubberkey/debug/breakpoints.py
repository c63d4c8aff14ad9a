"""Builds breakpoints and watchpoints of each kind, and describes their hits."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rubberkey.arguments import whole_number
from rubberkey.core.probe import (
    EXECUTE,
    IN,
    INTERRUPTED,
    LEAVE,
    LINE,
    NO_LINE,
    NOWHERE,
    OUT,
    READ,
    WRITE,
    Access,
    Point,
)
from rubberkey.debug.coverage import basic_rows
from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.engine.stop import Breakpoint, Hit
from rubberkey.errors import UsageError
from rubberkey.files.writing import is_same_file
from rubberkey.symbols import expressions
from rubberkey.symbols.source_lines import ends_with
from rubberkey.symbols.table import Address, Symbols, source_line
from rubberkey_media.messages import printable
from rubberkey_ula.paging import PAGE

Condition = str | Callable[[Engine], Any] | None

BY_TAPE = -1  # in place of an access's PC
_KINDS = {EXECUTE: "execute", LINE: "line", READ: "read", WRITE: "write", IN: "in", OUT: "out"}
_KINDS |= {LEAVE: "leave", INTERRUPTED: "interrupt"}
_STACK_MARGIN = 0x100  # how far past a bound the stack is looked for


class Trigger(NamedTuple):
    """What makes a `Breakpoint` fire: its compiled points, and any Python condition."""

    title: str
    parts: tuple[tuple[Point, Address], ...]  # each with its first address, for the bank
    function: Callable[[Engine], Any] | None  # must agree too


def hit_of(point: Breakpoint, access: Access) -> Hit:
    return Hit(
        point,
        _KINDS[access.kind],
        access.address >> 8 if access.kind == LINE else access.address,
        access.value if access.kind & (READ | WRITE | IN | OUT) else None,
        access.old if access.kind == WRITE else None,
        access.pc if access.pc >= 0 else None,
    )


def _trigger(title: str, parts: list[tuple[Point, Address]], condition: Condition, engine: Engine) -> Trigger:
    if not (condition is None or isinstance(condition, str) or callable(condition)):
        raise UsageError(f"a condition is text or a function of the machine, not {condition!r}")
    for point, address in parts:
        banks.bank_of(engine.machine.model, address)
        if not point.condition:
            _set_condition(point, condition if isinstance(condition, str) else "1", engine.symbols)
    title += "" if condition is None else f" if {getattr(condition, '__name__', condition)}"
    return Trigger(title, tuple(parts), condition if callable(condition) else None)


def _set_condition(point: Point, text: str, symbols: Symbols) -> None:
    point.condition, point.guard = expressions.condition(text, symbols.values)


def _part(kinds: int, first: int, last: int, mask: int = -1) -> tuple[Point, Address]:
    in_one_bank = isinstance(first, Address) and first // PAGE == last // PAGE
    point = Point(kinds=kinds, mask=mask, first=first, last=last, place=NOWHERE)
    return point, first if isinstance(first, Address) and in_one_bank else Address(first)


def _span(address: int | str, length: int | str, symbols: Symbols) -> tuple[Address, int, str]:
    first = symbols.address(address)
    last = first + whole_number("the length", symbols.resolve(length), 0x10000 - first, lowest=1) - 1
    return first, last, symbols.describe(first) + (f" to ${last:04X}" if last > first else "")


def at_address(address: int | str, length: int | str, condition: Condition, engine: Engine) -> Trigger:
    if (where := source_line(address)) and length == 1:
        return at_source_line(*where, condition, engine)[0]
    first, last, text = _span(address, length, engine.symbols)
    return _trigger(f"break at {text}", [_part(EXECUTE, first, last)], condition, engine)


def at_source_line(file: str, number: int, condition: Condition, engine: Engine) -> tuple[Trigger, int]:
    """A breakpoint at a source line, and that line's number: a later one if it has no code."""
    path, rows = basic_rows(engine.listing)
    if path and (is_same_file(file, Path(path)) or ends_with(path, file)):
        row, line = min(((row, line) for line, row in rows.items() if row >= number), default=(0, 0))
        if not row:
            raise UsageError(f"{file} has no code from line {number} on")
        return at_line(line, 1, condition, engine), row
    lines = engine.symbols.lines.find(file, number)
    starts = [Address.of(line.address, line.bank) for line in lines]
    name = printable(Path(lines[0].file).name)
    title = f"break at {name}:{lines[0].number}, {engine.symbols.describe(starts[0])}"
    return _trigger(title, [_part(EXECUTE, at, at) for at in starts], condition, engine), lines[0].number


def at_line(line: int, statement: int, condition: Condition, engine: Engine) -> Trigger:
    if not engine.machine.rom_end:
        raise UsageError("a bare Z80 has no BASIC")
    at = whole_number("the line", line, NO_LINE - 1) << 8 | whole_number("the statement", statement, 127, 1)
    title = f"break at line {line}" + (f":{statement}" if statement > 1 else "")
    return _trigger(title, [_part(LINE, at, at)], condition, engine)


def at_any_line(condition: str) -> Trigger:
    """Every statement of a BASIC program, with its line and its number as `address`."""
    point, address = _part(LINE, 0, (NO_LINE << 8) - 1)
    _set_condition(point, condition, Symbols())
    return Trigger("", ((point, address),), None)


def on_leaving(address: int | str, length: int | str, condition: Condition, engine: Engine) -> Trigger:
    first, last, text = _span(address, length, engine.symbols)
    return _trigger(f"break on leaving {text}", [_part(LEAVE, first, last)], condition, engine)


def on_interrupt(condition: Condition, engine: Engine) -> Trigger:
    return _trigger("break on an interrupt", [_part(INTERRUPTED, 0, 0xFFFF)], condition, engine)


def on_stack(lowest: int | str, highest: int | str | None, condition: Condition, engine: Engine) -> Trigger:
    """A stack overflow check. It watches pushes and pops, not SP, which programs also point at data."""
    symbols = engine.symbols
    low = int(symbols.address(lowest, lowest=1))
    title = f"break on the stack going below {symbols.describe(low)}"
    tests = [(_part(WRITE, max(low - _STACK_MARGIN, 0), low - 1), "@address - @sp")]
    if highest is not None:
        high = int(symbols.address(highest, lowest=low))
        title += f" or above {symbols.describe(high)}"
        tests.append((_part(READ, high, min(high + _STACK_MARGIN, 0xFFFF)), "@sp - 1 - @address"))
    for (point, _), distance in tests:
        also = f" and ({condition})" if isinstance(condition, str) else ""
        _set_condition(point, f"{distance} & $FFFF < 2{also}", symbols)
    return _trigger(title, [part for part, _ in tests], condition, engine)


def on_memory(
    address: int | str, length: int | str, on: str, condition: Condition, engine: Engine
) -> Trigger:
    first, last, text = _span(address, length, engine.symbols)
    return _trigger(
        f"watch {on} of {text}", [_part(_chosen(on, READ, WRITE), first, last)], condition, engine
    )


def on_port(port: int | str, mask: int | None, on: str, condition: Condition, engine: Engine) -> Trigger:
    number = whole_number("the port", engine.symbols.resolve(port), 0xFFFF)
    title = f"watch {on} of port ${number:02X}"
    if mask is None:
        mask = 0xFF if number <= 0xFF else 0xFFFF
    else:
        title += f" under mask ${whole_number('the mask', mask, 0xFFFF):04X}"
    part = _part(_chosen(on, IN, OUT), number & mask, number & mask, mask)
    return _trigger(title, [part], condition, engine)


def on_place(place: int, engine: Engine) -> Trigger:
    """Writes to one byte of one bank, wherever that is paged."""
    part = _part(WRITE, place % PAGE, place % PAGE)
    part[0].place = place
    return _trigger("", [part], None, engine)


def _chosen(on: str, read: int, write: int) -> int:
    if on not in ("read", "write", "access"):
        raise UsageError(f"a watchpoint is on 'read', 'write' or 'access', not {on!r}")
    return {"read": read, "write": write, "access": read | write}[on]
