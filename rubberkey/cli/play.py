"""`rubberkey [FILE]`: play in a window."""

import argparse

from rubberkey.cli.options import add_machine_options, start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a tape, snapshot, listing or bundled game")
    add_machine_options(parser)


def execute(args: argparse.Namespace) -> int:
    zx = start(args, args.file or "b-jack")
    from rubberkey.window.app import play

    play(zx)
    return 0
