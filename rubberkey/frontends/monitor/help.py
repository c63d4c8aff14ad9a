"""The monitor's `help` and `quit`."""

from difflib import get_close_matches

from rubberkey.errors import UsageError
from rubberkey.frontends.monitor.session import COMMANDS, TOPICS, Command, Monitor, command

_EXPRESSIONS = """\
Any number can be an expression. Except in `print` and after `if`, write it without spaces.

numbers    10 is decimal; $8000, #8000, 0x8000 and 8000h are hexadecimal; 0b101 is binary
characters "A" is 65
labels     table, table+2
addresses  also 3:$C000 for a bank's, and game.asm:12 for a line's
registers  a f b c d e h l af bc de hl af_ bc_ de_ hl_ ix iy sp pc i r im iff1 iff2 memptr
flags      carry zero sign parity
machine    frame_tstate, line (of BASIC), and the 128K's bank and rom
memory     peek(hl) is a byte, and dpeek(sp) a word
accesses   address, value and old, in a watchpoint's condition
operators  or and not == != < <= > >= | ^ & << >> + - * / % ~ ( ), ranked as in Python

If a label is spelt like one of these, 'line' is the label and @line the machine's."""


@command("help ?", "[COMMAND|expressions]")
def show_help(monitor: Monitor, topic: str = "") -> None:
    """List the commands, or explain one.

    At the prompt, Tab completes, the arrows recall, and an empty line repeats a step.
    """
    if topic == "expressions":
        print(_EXPRESSIONS)
    elif topic:
        found = find(topic)
        print(f"{_heading(found)}\n\n{found.help}")
    else:
        for module, heading in TOPICS.items():
            print(f"{heading}:")
            for name, each in COMMANDS.items():
                if name == each.names[0] and each.function.__module__ == f"{__package__}.{module}":
                    print(f"  {', '.join(each.names):<16}{each.help.splitlines()[0]}")
        print("`help COMMAND` gives its arguments.")


@command("quit q")
def leave(monitor: Monitor) -> None:
    """Leave. So does Ctrl-D."""
    monitor.finished = True


def find(name: str) -> Command:
    if name.lower() not in COMMANDS:
        close = get_close_matches(name.lower(), COMMANDS, 1)
        raise UsageError(f"there is no command {name!r}; {f'is it {close[0]}?' if close else 'try help'}")
    return COMMANDS[name.lower()]


def _heading(found: Command) -> str:
    return f"{' | '.join(found.names)} {found.usage}".strip()
