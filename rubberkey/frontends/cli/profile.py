"""`rubberkey profile`: where the T-states go while `run`'s steps are taken."""

import argparse
from collections.abc import Callable
from functools import partial

from rubberkey.api.debugging import Debugging
from rubberkey.debug import call_cost
from rubberkey.debug.profiling import TABLES
from rubberkey.errors import Failure, UsageError
from rubberkey.files import writing
from rubberkey.frontends import debug_text
from rubberkey.frontends.cli.bare import Program
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import BARE, add_machine_options, number
from rubberkey.frontends.cli.step_options import Step, add_steps, resolved_steps, starts_by_hand
from rubberkey.frontends.cli.steps import Steps
from rubberkey.symbols.table import Symbols
from rubberkey.terminal import complain

# The machine, what takes the steps and gives the status, and whether machine code was entered.
_Started = tuple[Debugging, Callable[[], int], bool]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    summary = "a tape, disk, snapshot, listing, bundled game, or raw code with --address"
    add("file", metavar="FILE", help=summary)
    add_code_options(parser, with_start=True)
    add("--by", choices=TABLES, help="the default is the first of these to have any")
    add("--top", type=number(), default=20, metavar="N", help="how many rows (default 20)")
    add("--json", action="store_true", help="print all of the profile as JSON, in place of the table")
    add("--lcov", metavar="PATH", help="write the line coverage of BASIC, assembly or C")
    add(
        "--flame",
        action="append",
        default=[],
        metavar="PATH",
        help="write a flame graph: .svg, or .json for speedscope",
    )
    add("--plot", metavar="PATH", help="draw how busy each frame was, as .svg")
    add(
        "--budget",
        type=number(),
        metavar="TSTATES",
        help="fail if the work from one HALT to the next takes longer",
    )
    add_steps(parser, "With none, the program runs until it returns or settles.")
    add_machine_options(parser, bare=True)


def _start(args: argparse.Namespace, labels: Symbols, steps: list[Step]) -> _Started:
    zx, engine, entry = start_with_code(args, labels, args.start, not starts_by_hand(steps))
    if entry is not None:
        call_cost.enter(engine, entry)
    if all(name == "font" for name, _ in steps):
        steps.append(("settle" if entry is None else "return", None))
    return zx, partial(Steps(zx, args.file, args.timeout, args.allow_crash).take, steps), entry is not None


def _start_bare(args: argparse.Namespace, labels: Symbols, steps: list[Step]) -> _Started:
    program = Program(args, labels)

    def take() -> int:
        try:
            program.take(steps)
        except Failure as failure:  # a program that never ends has a profile too
            complain(failure)
            return 1
        return 0

    return program.cpu, take, True


def execute(args: argparse.Namespace) -> int:
    wanted = [("flame", path) for path in args.flame] + [("plot", args.plot)] * (args.plot is not None)
    charts = {path: debug_text.chart(kind, path, args.budget) for kind, path in wanted}
    labels = read_labels(args)
    steps = resolved_steps(args, labels)
    zx, take, is_entered = (_start_bare if args.model == BARE else _start)(args, labels, steps)
    coverage = zx.coverage()
    if args.lcov:
        if not coverage.counts:
            needs = "--lcov needs a BASIC listing, a bundled game, or --labels with source lines"
            raise UsageError("; ".join([f"{args.file}: {needs}", *coverage.uncounted]))
        coverage.lcov()  # so that a name which it cannot hold is refused before the run
        debug_text.refuse_listing(args.lcov, coverage.counts)
    with zx.profile() as profile:
        status = take()
    by = args.by or ("address" if is_entered and not labels.values else None)  # the line would be our own USR
    print(profile.json() if args.json else profile.table(by, args.top))
    if args.lcov:
        writing.write_atomically(args.lcov, coverage.lcov().encode())
    for path, chart in charts.items():
        writing.write_atomically(path, chart(profile).encode())
    if args.budget is not None and (fault := debug_text.over_budget(profile, args.budget)):
        complain(fault)
        return 1
    return status
