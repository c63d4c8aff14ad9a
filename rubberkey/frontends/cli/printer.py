"""`--printer PATH`, which keeps the ZX Printer's paper when a run ends."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from rubberkey.errors import UsageError
from rubberkey.terminal import complain
from rubberkey_ula.models import MODELS

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum


def add_printer(parser: argparse.ArgumentParser) -> None:
    summary = "at the end, save what the ZX Printer has printed, as .png or .txt; may be given twice"
    parser.add_argument("--printer", dest="paper", action="append", default=[], metavar="PATH", help=summary)


def fit_printer(args: argparse.Namespace) -> None:
    """Check the paths before anything runs, and see that the machine has a printer."""
    if args.paper:
        from rubberkey.api.printer import check_extension

        if args.model not in (None, *MODELS):
            raise UsageError(f"--printer needs a Spectrum, and not --model {args.model}")
        if args.printer is False:
            raise UsageError("--printer does not go with --no-printer")
        for path in args.paper:
            check_extension(path)
        args.printer = True


def rows_in_files(zx: Spectrum, file: str | None) -> int:
    """The rows of paper that a machine which has just been started has from its file."""
    return len(zx.printer.pixels) if file and file.lower().endswith((".szx", ".rzx")) else 0


def keep_paper(zx: Spectrum, paths: list[str], rows_kept: int) -> None:
    """Save the paper, or else say so if it has more rows than a snapshot keeps."""
    from rubberkey.api.handle import engine_of
    from rubberkey.machine import paper

    for path in paths:
        zx.printer.save(path)
    if not paths and paper.printed(engine_of(zx).machine) > rows_kept:
        complain("what the program printed was not kept; --printer NAME.txt or NAME.png keeps it")
