"""Breakpoints and watchpoints"""

from rubberkey.debug.monitor.session import Session, command
from rubberkey.errors import UsageError
from rubberkey_media.wording import plural

DIRECTIONS = ("read", "write", "access")


@command("break b", "ADDRESS [if CONDITION]")
def break_at(session: Session, address: str, *, condition: str | None = None) -> None:
    """Stop before an instruction.

    break loop if b == 1 and peek(hl) > 3
    """
    session.add(session.zx.break_at(session.address(address), condition))


@command("line", "LINE[:STATEMENT] [if CONDITION]")
def break_at_line(session: Session, place: str, *, condition: str | None = None) -> None:
    """Stop before a line of BASIC."""
    line, _, statement = place.partition(":")
    number = session.value(line)
    session.add(session.zx.break_at_line(number, condition, statement=session.value(statement or "1")))
    if number not in session.lines():
        print(f"There is no line {number} now.")


@command("watch w", "[read|access] ADDRESS [LENGTH] [if CONDITION]")
def watch(session: Session, *words: str, condition: str | None = None) -> None:
    """Stop after a write to memory, a read, or either.

    The condition can use address, value and old:
    watch score 2 if value < old
    """
    on, address, length = _parts(words, "write")
    size = session.value(length or "1")
    session.add(session.zx.watch(session.address(address), condition, length=size, on=on))


@command("port", "[read|write] PORT [MASK] [if CONDITION]")
def watch_port(session: Session, *words: str, condition: str | None = None) -> None:
    """Stop after an IN or OUT.

    Below 256 only the low byte of the port is compared, unless MASK chooses the bits:
    port write $FE if value & 7 == 2
    """
    on, port, mask = _parts(words, "access")
    bits = session.value(mask) if mask else None
    session.add(session.zx.watch_port(session.value(port), condition, mask=bits, on=on))


def _parts(words: tuple[str, ...], usual: str) -> tuple[str, str, str]:
    on, *rest = words if len(words) > 1 and words[0] in DIRECTIONS else (usual, *words)
    if len(rest) not in (1, 2):
        raise UsageError(
            "give an address or port, and at most one number after it; write sums without spaces"
        )
    return on, rest[0], "".join(rest[1:])


@command("points")
def points(session: Session) -> None:
    """List them."""
    rows = [f"{session.numbers[p]}: {p}; {plural(p.hits, 'hit')}" for p in session.zx.breakpoints]
    print("\n".join(rows) or "There are no breakpoints or watchpoints.")


@command("delete", "[NUMBER...]")
def delete(session: Session, *numbers: str) -> None:
    """Remove some, or all."""
    current = {str(session.numbers[point]): point for point in session.zx.breakpoints}
    for number in numbers:
        if number not in current:
            raise UsageError(f"there is no point {number}")
    for number in numbers or current:
        current[number].remove()
