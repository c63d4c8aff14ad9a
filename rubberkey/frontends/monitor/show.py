"""The monitor's commands that show registers, memory, disassembly, the screen and BASIC."""

from rubberkey.engine import banks
from rubberkey.frontends import debug_text
from rubberkey.frontends.monitor.session import Monitor, command

_LINES_SHOWN = 10


@command("registers r")
def registers(monitor: Monitor) -> None:
    """Show the registers."""
    print(debug_text.registers(monitor.cpu.registers))
    if monitor.engine.machine.model.is_paged:
        print(f"rom={monitor.value('@rom')} bank={monitor.value('@bank')}")
    monitor.show_place()


@command("memory m", "ADDRESS [LENGTH]")
def memory(monitor: Monitor, address: str, length: str = "64") -> None:
    """Show bytes."""
    start, size = monitor.address(address), monitor.number("the length", length, 0x10000, 1)
    print(debug_text.dump(start, banks.read(monitor.engine.machine, start, size)))


@command("disassemble d", "[ADDRESS] [COUNT]")
def disassemble(monitor: Monitor, address: str = "@pc", count: str = "10") -> None:
    """Show instructions."""
    zx, start = monitor.cpu, monitor.address(address)
    is_paged_in = banks.locate(monitor.engine.machine, start) == monitor.engine.machine.locate(start)
    for instruction in zx.disassemble(start, monitor.value(count)):
        if name := monitor.symbols_at(start).names.get(instruction.address):
            print(f"{name}:")
        print(f"{'>' if is_paged_in and instruction.address == zx.registers.pc else ' '} {instruction}")


@command("stack", "[COUNT]")
def stack(monitor: Monitor, count: str = "8") -> None:
    """Show the words on the stack."""
    zx = monitor.cpu
    for level, word in enumerate(monitor.engine.machine.stack(monitor.number("the count", count, 0x8000))):
        print(f"${zx.registers.sp + 2 * level & 0xFFFF:04X}  {monitor.symbols.describe(word)}")


@command("print p", "EXPRESSION", whole_line=True)
def evaluate(monitor: Monitor, expression: str) -> None:
    """Work out an expression; see `help expressions`."""
    value = monitor.engine.symbols.banked(expression, monitor.value)
    print(f"{value} = {monitor.symbols.describe(value)}" if 0 <= value <= 0xFFFF else value)


@command("screen")
def screen(monitor: Monitor) -> None:
    """Show the screen as text."""
    print(monitor.zx.screen.text)


@command("list l", "[LINE] [COUNT]")
def list_program(monitor: Monitor, first: str = "", count: str = "") -> None:
    """Show the BASIC program, or 10 lines of it from LINE."""
    lines = monitor.lines()
    start = monitor.value(first or "0")
    size = monitor.number("the count", count) if count else _LINES_SHOWN if first else len(lines)
    shown = [number for number in lines if number >= start][:size]
    rows = [f"{'>' if number == monitor.zx.basic.line else ' '} {lines[number]}" for number in shown]
    print("\n".join(rows) or "There are no such lines of BASIC.")


@command("variables v", "[NAME...]")
def variables(monitor: Monitor, *names: str) -> None:
    """Show BASIC's variables."""
    known = monitor.zx.basic.variables
    for name in names or known:
        print(f"{name} = {known[name]!r}" if name in known else f"{name} is not set")
