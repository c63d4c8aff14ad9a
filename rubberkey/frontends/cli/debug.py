"""`rubberkey debug`: the monitor."""

import argparse

from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import add_machine_options, number


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Type `help` at the prompt. Commands can also come on a pipe, one to a line."
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a tape, snapshot, listing, bundled game, or raw code")
    add_code_options(parser, with_start=True)
    add("--history", type=number(), default=64, metavar="MB", help="memory for going backwards (default 64)")
    add_machine_options(parser)


def execute(args: argparse.Namespace) -> int:
    zx, entry = start_with_code(args, read_labels(args), args.start)
    from rubberkey.frontends.monitor.shell import Shell

    if entry is not None:
        zx.registers.pc = zx.registers.bc = entry  # as USR leaves them
    zx.keep_history(args.history)
    return Shell(zx, args.timeout).run()
