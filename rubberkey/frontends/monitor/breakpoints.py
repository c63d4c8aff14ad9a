"""The monitor's commands for breakpoints and watchpoints."""

from rubberkey.errors import UsageError
from rubberkey.frontends.monitor.session import Monitor, command
from rubberkey.symbols.table import source_line
from rubberkey_media.messages import plural

DIRECTIONS = ("read", "write", "access")


@command("break b", "ADDRESS [LENGTH] [if CONDITION]")
def break_at(monitor: Monitor, address: str, length: str = "1", *, condition: str | None = None) -> None:
    """Stop before an instruction or a source line, or anywhere in LENGTH bytes.

    break game.asm:12
    break 3:$C000
    break loop if b == 1 and peek(hl) > 3
    """
    place = address if source_line(address) else monitor.address(address)
    monitor.add(monitor.cpu.break_at(place, condition, length=monitor.value(length)))


@command("leave", "ADDRESS LENGTH [if CONDITION]")
def break_on_leaving(monitor: Monitor, address: str, length: str, *, condition: str | None = None) -> None:
    """Stop when PC leaves these bytes, other than for an interrupt.

    In the condition, address is where it has gone:
    leave start end-start if address != $10
    """
    monitor.add(
        monitor.cpu.break_on_leaving(monitor.address(address), condition, length=monitor.value(length))
    )


@command("interrupt", "[if CONDITION]")
def break_on_interrupt(monitor: Monitor, *, condition: str | None = None) -> None:
    """Stop when an interrupt has been taken."""
    monitor.add(monitor.cpu.break_on_interrupt(condition))


@command("bounds", "LOWEST [HIGHEST] [if CONDITION]")
def break_on_stack(monitor: Monitor, lowest: str, highest: str = "", *, condition: str | None = None) -> None:
    """Stop when a push takes SP below LOWEST, or a pop above HIGHEST."""
    top = monitor.address(highest) if highest else None
    monitor.add(monitor.cpu.break_on_stack(monitor.address(lowest), top, condition))


@command("line", "LINE[:STATEMENT] [if CONDITION]")
def break_at_line(monitor: Monitor, place: str, *, condition: str | None = None) -> None:
    """Stop before a line of BASIC."""
    line, _, statement = place.partition(":")
    number = monitor.value(line)
    monitor.add(monitor.cpu.break_at_line(number, condition, statement=monitor.value(statement or "1")))
    if number not in monitor.lines():
        print(f"There is no line {number} now.")


@command("watch w", "[read|access] ADDRESS [LENGTH] [if CONDITION]")
def watch(monitor: Monitor, *words: str, condition: str | None = None) -> None:
    """Stop after a write to memory, a read, or either.

    The condition can use address, value and old:
    watch score 2 if value < old
    """
    on, address, length = _parts(words, "write")
    size = monitor.value(length or "1")
    monitor.add(monitor.cpu.watch(monitor.address(address), condition, length=size, on=on))


@command("port", "[read|write] PORT [MASK] [if CONDITION]")
def watch_port(monitor: Monitor, *words: str, condition: str | None = None) -> None:
    """Stop after an IN or OUT.

    Below 256 only the low byte of the port is compared, unless MASK chooses the bits:
    port write $FE if value & 7 == 2
    """
    on, port, mask = _parts(words, "access")
    bits = monitor.value(mask) if mask else None
    monitor.add(monitor.cpu.watch_port(monitor.value(port), condition, mask=bits, on=on))


def _parts(words: tuple[str, ...], usual: str) -> tuple[str, str, str]:
    on, *rest = words if len(words) > 1 and words[0] in DIRECTIONS else (usual, *words)
    if len(rest) not in (1, 2):
        raise UsageError(
            "give an address or port, and at most one number after it; write sums without spaces"
        )
    return on, rest[0], "".join(rest[1:])


@command("points")
def points(monitor: Monitor) -> None:
    """List them."""
    rows = [f"{monitor.numbers.get(p, '-')}: {p}; {plural(p.hits, 'hit')}" for p in monitor.cpu.breakpoints]
    print("\n".join(rows) or "There are no breakpoints or watchpoints.")


@command("delete", "[NUMBER...]")
def delete(monitor: Monitor, *numbers: str) -> None:
    """Remove some, or all."""
    current = {
        str(monitor.numbers[point]): point for point in monitor.cpu.breakpoints if point in monitor.numbers
    }
    for number in numbers:
        if number not in current:
            raise UsageError(f"there is no point {number}")
    for number in numbers or current:
        current[number].remove()
