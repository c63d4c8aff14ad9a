"""The `rubberkey` command. Each subcommand is a module with `configure(parser)` and `execute(args)`."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from rubberkey.errors import Error, MediaWarning
from rubberkey.terminal import complain
from rubberkey.version import __version__

# Only the chosen command's module is imported.
COMMANDS = {
    "play": "play in a window (the default); B-Jack when no file is given",
    "run": "run headless; steps run in the order given",
    "cpm": "run a CP/M test program such as zexdoc.com",
    "info": "show what a tape or snapshot holds",
    "list": "print a file's BASIC program as text",
    "convert": "convert between formats, by extension",
    "batch": "get a picture and a listing of every program in a collection",
    "call": "count the T-states of a routine",
    "profile": "show where the T-states go",
    "debug": "open the monitor",
}


class _CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = [*(sys.argv[1:] if argv is None else argv)]  # here `list` may be the command's module
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # screens hold signs that some terminals lack
    named = bool(words) and words[0] in COMMANDS
    name = words.pop(0) if named else "play"
    parser = _CommandParser(
        prog=f"rubberkey {name}" if named else "rubberkey",
        description=COMMANDS[name] if named else "A ZX Spectrum 48K and 128K. Plays FILE in a window.",
        epilog=None if named else _overview(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if not named:
        parser.add_argument("--version", action="version", version=f"rubberkey {__version__}")
    command = import_module(f"rubberkey.frontends.cli.{name}")
    command.configure(parser)
    # Before Python 3.12, a list of positionals that may be empty cannot otherwise follow an option.
    args = parser.parse_intermixed_args(words) if name == "call" else parser.parse_args(words)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", MediaWarning)
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            status: int = command.execute(args)
        sys.stdout.flush()
        return status
    except Error as error:
        complain(error)
        return 2
    except TimeoutError as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`. Keep Python's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _overview() -> str:
    from rubberkey.games import GAMES

    def table(rows: dict[str, str]) -> str:
        return "\n".join(f"  {name:<12}{summary}" for name, summary in rows.items())

    return f"commands (rubberkey COMMAND --help):\n{table(COMMANDS)}\n\nbundled games:\n{table(GAMES)}"
