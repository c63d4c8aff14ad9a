"""The monitor's commands that change the machine: registers, POKEs, keys, loading and saving."""

from rubberkey.engine.registers import HIGHEST
from rubberkey.frontends import debug_text
from rubberkey.frontends.debug_text import typed, unquoted
from rubberkey.frontends.monitor.session import Monitor, command
from rubberkey.symbols.table import Address


@command("set", "REGISTER=VALUE...")
def set_registers(monitor: Monitor, first: str, *others: str) -> None:
    """Change registers."""
    given = debug_text.assignments((first, *others))
    values = {name: monitor.number(f"register {name}", text, HIGHEST[name]) for name, text in given.items()}
    for name, value in values.items():
        setattr(monitor.cpu.registers, name, value)


@command("poke", "ADDRESS BYTE...")
def poke(monitor: Monitor, address: str, first: str, *others: str) -> None:
    """Change memory. A byte can be a character, as in "A"."""
    start, data = monitor.address(address), [monitor.value(text) for text in (first, *others)]
    monitor.cpu.memory[start : start + len(data)] = data


@command("press", "KEY [FRAMES]")
def press(monitor: Monitor, key: str, frames: str = "5") -> None:
    """Press a key, such as d, enter, symbol+p or joy-fire.

    If a breakpoint cuts it short, the rest of the press comes when the machine runs on.
    """
    monitor.report(monitor.zx.press(key, monitor.value(frames)))


@command("hold", "KEY")
def hold(monitor: Monitor, key: str) -> None:
    """Put a key down."""
    monitor.zx.hold(key)


@command("release", "[KEY]")
def release(monitor: Monitor, key: str | None = None) -> None:
    """Let go of a key, or of all."""
    monitor.zx.release(key)


@command("type", "TEXT", whole_line=True)
def type_text(monitor: Monitor, text: str) -> None:
    r"""Type text, which may be in quotes; \n is ENTER."""
    monitor.report(monitor.zx.type(typed(unquoted(text))))


@command("wait", "TEXT", whole_line=True)
def wait(monitor: Monitor, text: str) -> None:
    """Run until the screen shows TEXT, which may be in quotes."""
    monitor.report(monitor.zx.wait_for(unquoted(text), monitor.timeout))


@command("nmi")
def nmi(monitor: Monitor) -> None:
    """Take a non-maskable interrupt."""
    monitor.cpu.nmi()
    monitor.show_place()


@command("reset")
def reset(monitor: Monitor) -> None:
    """Switch off and on. The history starts anew."""
    monitor.zx.reset()
    monitor.show_place()


@command("load", "FILE [ADDRESS]")
def load(monitor: Monitor, path: str, address: str = "") -> None:
    """Load a file, or raw code at ADDRESS."""
    monitor.cpu.load(path, address=monitor.address(address) if address else None)
    monitor.show_place()


@command("labels", "[FILE]")
def labels(monitor: Monitor, path: str = "") -> None:
    """Load a label file, or list the labels."""
    if path:
        monitor.cpu.load_labels(path)
    else:
        known = sorted(
            monitor.engine.symbols.labels.values(), key=lambda label: (label.value, label.bank or 0)
        )
        rows = [f"{Address.of(label.value, label.bank).text}  {label.name}" for label in known]
        print("\n".join(rows) or "There are no labels.")


@command("save", "FILE")
def save(monitor: Monitor, path: str) -> None:
    """Save a snapshot or the screen, by extension."""
    monitor.zx.save(path)
