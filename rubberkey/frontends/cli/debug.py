"""`rubberkey debug`: the monitor."""

import argparse
from pathlib import Path

from rubberkey.api.spectrum import Spectrum
from rubberkey.debug import call_cost
from rubberkey.errors import UsageError
from rubberkey.frontends.cli.bare import Program
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import BARE, add_machine_options, number
from rubberkey.frontends.monitor.shell import Shell
from rubberkey.symbols.table import Symbols


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Type `help` at the prompt. Commands can also come on a pipe, one to a line.\n"
        "Without --labels, a symbol file that lies beside FILE and has its name is used."
    )
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a tape, disk, snapshot, listing, bundled game, or raw code")
    add_code_options(parser, with_start=True)
    add("--history", type=number(), default=64, metavar="MB", help="memory for going backwards (default 64)")
    add("--window", action="store_true", help="show the machine in a window, where it runs at its own speed")
    add_machine_options(parser, bare=True)


def _labels(args: argparse.Namespace) -> Symbols:
    labels = read_labels(args)
    return labels.plus_beside(Path(args.file)) if args.file and not args.labels else labels


def start(args: argparse.Namespace) -> Spectrum:
    """A machine that is about to begin the program, with its symbols and a history."""
    if args.model == BARE:
        raise UsageError(f"the window and the editor need a Spectrum, and not --model {BARE}")
    labels = _labels(args)
    zx, engine, entry = start_with_code(args, labels, args.start)
    if entry is not None:
        call_cost.enter(engine, entry)
    zx.keep_history(args.history)
    return zx


def execute(args: argparse.Namespace) -> int:
    if args.model == BARE and not args.window:
        cpu = Program(args, _labels(args)).cpu
        cpu.keep_history(args.history)
        return Shell(cpu, args.timeout).run()
    zx = start(args)
    if not args.window:
        return Shell(zx, args.timeout).run()
    from rubberkey.frontends.window.debug_window import DebugWindow

    with DebugWindow(zx) as window:
        return Shell(zx, args.timeout, window.while_reading).run()
