"""Changing things"""

from rubberkey.cli.run import typed
from rubberkey.debug import wording
from rubberkey.debug.monitor.session import Session, command
from rubberkey.registers import HIGHEST


@command("set", "REGISTER=VALUE...")
def set_registers(session: Session, first: str, *others: str) -> None:
    """Change registers."""
    given = wording.assignments((first, *others))
    values = {name: session.number(f"register {name}", text, HIGHEST[name]) for name, text in given.items()}
    for name, value in values.items():
        setattr(session.zx.registers, name, value)


@command("poke", "ADDRESS BYTE...")
def poke(session: Session, address: str, first: str, *others: str) -> None:
    """Change memory."""
    start, data = session.address(address), [session.value(text) for text in (first, *others)]
    session.zx.memory[start : start + len(data)] = data


@command("press", "KEY [FRAMES]")
def press(session: Session, key: str, frames: str = "5") -> None:
    """Press a key, such as d, enter, symbol+p or joy-fire.

    If a breakpoint cuts it short, the rest of the press comes when the machine runs on.
    """
    session.report(session.zx.press(key, session.value(frames)))


@command("hold", "KEY")
def hold(session: Session, key: str) -> None:
    """Put a key down."""
    session.zx.hold(key)


@command("release", "[KEY]")
def release(session: Session, key: str | None = None) -> None:
    """Let go of a key, or of all."""
    session.zx.release(key)


@command("type", "TEXT", whole_line=True)
def type_text(session: Session, text: str) -> None:
    r"""Type text; \n is ENTER."""
    session.report(session.zx.type(typed(text)))


@command("wait", "TEXT", whole_line=True)
def wait(session: Session, text: str) -> None:
    """Run until the screen shows TEXT."""
    session.report(session.zx.wait_for(text, session.timeout))


@command("nmi")
def nmi(session: Session) -> None:
    """Take a non-maskable interrupt."""
    session.zx.nmi()
    session.show_place()


@command("reset")
def reset(session: Session) -> None:
    """Switch off and on. The history starts anew."""
    session.zx.reset()
    session.show_place()


@command("load", "FILE [ADDRESS]")
def load(session: Session, path: str, address: str = "") -> None:
    """Load a file, or raw code at ADDRESS."""
    session.zx.load(path, address=session.address(address) if address else None)
    session.show_place()


@command("labels", "[FILE]")
def labels(session: Session, path: str = "") -> None:
    """Load a label file, or list the labels."""
    if path:
        session.zx.load_labels(path)
    else:
        rows = [
            f"${value:04X}  {name}" for name, value in sorted(session.zx.labels.items(), key=lambda i: i[1])
        ]
        print("\n".join(rows) or "There are no labels.")


@command("save", "FILE")
def save(session: Session, path: str) -> None:
    """Save a snapshot or the screen, by extension."""
    session.zx.save(path)
