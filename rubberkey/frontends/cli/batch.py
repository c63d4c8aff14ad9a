"""`rubberkey batch`: a picture, a listing and a row for every program in a collection."""

from __future__ import annotations

import argparse
import signal
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rubberkey.frontends.cli.options import add_machine_options, load_options, machine_options, number
from rubberkey.terminal import complain

if TYPE_CHECKING:
    from rubberkey.frontends.batch.jobs import BatchOptions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="folders, zips and single programs")
    add("--out", required=True, type=Path, metavar="DIR", help="for the results; an earlier run is resumed")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=number(lowest=1), metavar="N", help="processes (default: one for each core)")
    where("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add_machine_options(parser, guesses=True)
    parser.epilog = (
        "Each program gets the model, add-ons and loader that suit it, unless an option fixes them."
    )


def execute(args: argparse.Namespace) -> int:
    from rubberkey.frontends.batch import cluster, pool
    from rubberkey.frontends.batch.run import Workers, run_batch

    settings = _settings(args)
    with ExitStack() as stack:
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        workers: Workers = partial(pool.results, processes=args.jobs or pool.cores())
        if args.scheduler is not None:
            workers = partial(cluster.results, client=stack.enter_context(cluster.connect(args.scheduler)))
        try:
            print(run_batch(args.paths, args.out, settings, workers))
        except KeyboardInterrupt:
            complain("interrupted; the same command resumes")
            raise
    return 0


def _settings(args: argparse.Namespace) -> BatchOptions:
    """The options for every job. Any ROM goes to the workers as bytes."""
    import rubberkey_roms as roms
    from rubberkey.frontends.batch.jobs import BatchOptions
    from rubberkey.machine.options import is_available

    named = machine_options(args)
    board = named.board()
    is_genuine = is_available(board.model) and board.rom == roms.genuine(board.model.roms)
    model = args.model if is_genuine and not args.rom else board.model.name
    return BatchOptions(
        replace(named, model=model, rom=() if is_genuine else board.rom), load_options(args), args.timeout
    )
