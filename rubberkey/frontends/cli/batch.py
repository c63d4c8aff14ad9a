"""`rubberkey batch`: a picture, a listing and a row for every program in a collection."""

from __future__ import annotations

import argparse
import signal
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rubberkey.frontends.cli.options import add_machine_options, number
from rubberkey.terminal import complain
from rubberkey_ula.models import DEFAULT_MODEL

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
    from rubberkey.frontends.batch import cluster, local
    from rubberkey.frontends.batch.running import Workers, run_batch

    settings = _settings(args)
    with ExitStack() as stack:
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        workers: Workers = partial(local.results, processes=args.jobs or local.cores())
        if args.scheduler is not None:
            workers = partial(cluster.results, client=stack.enter_context(cluster.connect(args.scheduler)))
        try:
            print(run_batch(args.paths, args.out, settings, workers))
        except KeyboardInterrupt:
            complain("interrupted; the same command resumes")
            raise
    return 0


def _settings(args: argparse.Namespace) -> BatchOptions:
    import rubberkey_roms as roms
    from rubberkey.frontends.batch.jobs import BatchOptions
    from rubberkey.machine import boards

    model = args.model or DEFAULT_MODEL
    board = boards.build(model, args.rom, late=args.late, ay=args.ay)
    rom = board.rom
    is_genuine = boards.is_available(board.model) and rom == roms.genuine(board.model.roms)
    return BatchOptions(
        model=args.model if is_genuine and not args.rom else model,
        rom=None if is_genuine else rom,
        issue=args.issue,
        kempston=not args.no_kempston,
        seed=args.seed,
        timeout=args.timeout,
        load_timeout=args.load_timeout,
        fast=not args.real_time_load,
        dialect=args.dialect,
        loader=args.loader,
        late=args.late,
        ay=args.ay,
        ulaplus=args.ulaplus,
    )
