"""Looking"""

from rubberkey.debug import wording
from rubberkey.debug.monitor.session import Session, command

_LINES_SHOWN = 10


@command("registers r")
def registers(session: Session) -> None:
    """Show the registers."""
    print(wording.registers(session.zx.registers))
    if session.zx.model == "128k":
        print(f"rom={session.value('@rom')} bank={session.value('@bank')}")
    session.show_place()


@command("memory m", "ADDRESS [LENGTH]")
def memory(session: Session, address: str, length: str = "64") -> None:
    """Show bytes."""
    start = session.address(address)
    print(
        wording.dump(start, session.zx._machine.read(start, session.number("the length", length, 0x10000, 1)))
    )


@command("disassemble d", "[ADDRESS] [COUNT]")
def disassemble(session: Session, address: str = "@pc", count: str = "10") -> None:
    """Show instructions."""
    zx = session.zx
    for instruction in zx.disassemble(session.address(address), session.value(count)):
        if name := zx.labels._names.get(instruction.address):
            print(f"{name}:")
        print(f"{'>' if instruction.address == zx.registers.pc else ' '} {instruction}")


@command("stack", "[COUNT]")
def stack(session: Session, count: str = "8") -> None:
    """Show the words on the stack."""
    zx = session.zx
    for level, word in enumerate(zx._machine.stack(session.number("the count", count, 0x8000))):
        print(f"${zx.registers.sp + 2 * level & 0xFFFF:04X}  {zx.labels._describe(word)}")


@command("print p", "EXPRESSION", whole_line=True)
def evaluate(session: Session, expression: str) -> None:
    """Work out an expression; see `help expressions`."""
    value = session.value(expression)
    print(f"{value} = {session.zx.labels._describe(value)}" if 0 <= value <= 0xFFFF else value)


@command("screen")
def screen(session: Session) -> None:
    """Show the screen as text."""
    print(session.zx.screen.text)


@command("list l", "[LINE] [COUNT]")
def list_program(session: Session, first: str = "", count: str = "") -> None:
    """Show the BASIC program, or 10 lines of it from LINE."""
    lines = session.lines()
    start = session.value(first or "0")
    size = session.number("the count", count) if count else _LINES_SHOWN if first else len(lines)
    shown = [number for number in lines if number >= start][:size]
    rows = [f"{'>' if number == session.zx.basic.line else ' '} {lines[number]}" for number in shown]
    print("\n".join(rows) or "There are no such lines of BASIC.")


@command("variables v", "[NAME...]")
def variables(session: Session, *names: str) -> None:
    """Show BASIC's variables."""
    known = session.zx.basic.variables
    for name in names or known:
        print(f"{name} = {known[name]!r}" if name in known else f"{name} is not set")
