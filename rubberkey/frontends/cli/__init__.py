"""The `rubberkey` command. Each subcommand is a module with `configure(parser)` and `execute(args)`."""

import argparse
import atexit
import gc
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from rubberkey.errors import Error, MediaWarning
from rubberkey.files.overwrite_guard import protecting_inputs
from rubberkey.games import GAMES
from rubberkey.terminal import complain, exit_on_signals, safe_streams
from rubberkey.version import __version__
from rubberkey_media.messages import printable

# Only the chosen command's module is imported.
COMMANDS = {
    "play": "play in a window (the default); B-Jack when no file is given",
    "run": "run headless; steps run in the order given",
    "cpm": "run a CP/M test program such as zexdoc.com",
    "info": "show what a tape, disk or snapshot holds",
    "list": "print a file's BASIC program as text",
    "check": "find the faults in a BASIC listing, with the ROM's own syntax checker",
    "convert": "convert between formats, by extension",
    "batch": "get a picture and a listing of every program in a collection",
    "call": "count the T-states of a routine",
    "test": "run a program's DeZog unit tests",
    "profile": "show where the T-states go",
    "roms": "show which ROMs are found, or keep more with `roms add PATH`",
    "debug": "open the monitor",
    "dap": "serve an editor's debugger, by the Debug Adapter Protocol",
    "compile": "compile everything ahead of time, for images and CI",
}
_KEEPING_STATE = ("play", "dap")  # these go back to their own snapshots, and then save over them

atexit.register(gc.freeze)  # Python's last collections would take a tenth of a short command's time


class _CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = [*(sys.argv[1:] if argv is None else argv)]  # here `list` may be the command's module
    with safe_streams() as results, exit_on_signals():
        try:
            status = _dispatch(words)
        except SystemExit as end:  # after --help, too
            results.flush()
            if end.code or not results.failure:
                raise
            status = 0
        results.flush()
        if results.failure:
            complain(f"standard output: {results.failure.strerror}")
        return status or 2 * bool(results.failure)


def _dispatch(words: list[str]) -> int:
    if words[:1] == ["help"]:
        topics = [word for word in words[1:] if word not in ("help", "-h", "--help")]
        if topics and topics[0] not in COMMANDS:
            complain(f"there is no command {topics[0]!r}: use {', '.join(COMMANDS)}")
            return 2
        words = [*topics[:1], "--help"]
    named = bool(words) and words[0] in COMMANDS
    name = words.pop(0) if named else "play"
    parser = _CommandParser(
        prog=f"rubberkey {name}" if named else "rubberkey",
        description=COMMANDS[name] if named else "A ZX Spectrum. Plays FILE in a window.",
        epilog=None if named else _overview(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if not named:
        parser.add_argument("--version", action="version", version=f"rubberkey {__version__}")
    try:
        command = _command(name)
        command.configure(parser)
        # Before Python 3.12, a list of positionals that may be empty cannot otherwise follow an option.
        args = parser.parse_intermixed_args(words) if name == "call" else parser.parse_args(words)
        with warnings.catch_warnings(), nullcontext() if name in _KEEPING_STATE else protecting_inputs():
            warnings.simplefilter("always", MediaWarning)
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            return int(command.execute(args))
    except Error as error:
        complain(error)
        return error.exit_status
    except KeyboardInterrupt:
        return 130


@cache
def _command(name: str) -> ModuleType:
    """Modules last for good, so searching them for garbage would only slow the start."""
    gc.disable()
    try:
        return import_module(f"rubberkey.frontends.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _overview() -> str:
    def table(rows: dict[str, str]) -> str:
        return "\n".join(f"  {name:<12}{summary}" for name, summary in rows.items())

    return f"commands (rubberkey help COMMAND):\n{table(COMMANDS)}\n\nbundled games:\n{table(GAMES)}"
