"""`rubberkey run`: a headless machine, and steps in the order given."""

import argparse
from functools import partial

from rubberkey.engine import banks
from rubberkey.errors import UsageError
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import BARE, add_machine_options, start_again
from rubberkey.frontends.cli.printer import add_printer, fit_printer, keep_paper, rows_in_files
from rubberkey.frontends.cli.step_options import add_steps, resolved_steps, starts_by_hand
from rubberkey.frontends.cli.steps import Steps


def _forbidden_text(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the text is blank")
    return text


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "a tape, disk, snapshot, listing, bundled game, .ihx, or raw code with --address"
    parser.add_argument("file", nargs="?", metavar="FILE", help=summary)
    add_code_options(parser, with_start=True)
    summary = "print all that the ROM prints, as it comes, and answer scroll?"
    parser.add_argument("--transcript", action="store_true", help=summary)
    summary = "end with status 1 if TEXT is ever printed or shown; may be repeated"
    parser.add_argument(
        "--fail-on", action="append", default=[], type=_forbidden_text, metavar="TEXT", help=summary
    )
    add_steps(parser, "With none, the program settles and its screen is printed.")
    add_machine_options(parser, bare=True)
    add_printer(parser)


def execute(args: argparse.Namespace) -> int:
    fit_printer(args)
    labels = read_labels(args)
    steps = resolved_steps(args, labels)
    if args.model == BARE:
        from rubberkey.frontends.cli.bare import Program

        if args.transcript or args.fail_on:
            flag = "--transcript" if args.transcript else "--fail-on"
            raise UsageError(f"{flag} needs a Spectrum, and not --model {BARE}")
        program = Program(args, labels)
        program.take(steps)
        print(f"{program.cpu.tstates:,} T-states")
        return 0
    starts = not starts_by_hand(steps)
    zx, engine, entry = start_with_code(args, labels, args.start, starts)
    if entry is not None:
        banks.jump(engine, entry)
    if all(name in ("record", "font") for name, _ in steps):
        steps.append(("settle" if args.transcript else "text", None))
    again = partial(start_again, args, args.file if entry is None else None, starts)
    at_first = rows_in_files(zx, args.file)
    taken = Steps(zx, args.file, args.timeout, args.allow_crash, args.transcript, args.fail_on)
    status = taken.take(steps, again)
    keep_paper(zx, args.paper, max(at_first, taken.rows_kept))
    return status
