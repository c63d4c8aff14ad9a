"""`rubberkey profile`: where the T-states go while `run`'s steps are taken."""

import argparse
from pathlib import Path

from rubberkey.errors import UsageError
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import add_machine_options, number
from rubberkey.frontends.cli.run import add_steps, resolved_steps, take_steps


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a tape, snapshot, listing, bundled game, or raw code with --address")
    add_code_options(parser, with_start=True)
    add("--by", choices=("label", "line", "address"), help="the default is the first of these to have any")
    add("--top", type=number(), default=20, metavar="N", help="how many rows (default 20)")
    add("--json", action="store_true", help="print all of the profile as JSON, in place of the table")
    add("--lcov", metavar="PATH", help="write the line coverage of a BASIC listing")
    add_steps(parser, "With none, the program runs until it returns or settles.")
    add_machine_options(parser)


def execute(args: argparse.Namespace) -> int:
    from rubberkey import files
    from rubberkey.api.handle import engine_of
    from rubberkey.engine.settle import settle

    labels = read_labels(args)
    steps = resolved_steps(args, labels)
    zx, entry = start_with_code(args, labels, args.start)
    coverage = zx.coverage()
    if args.lcov:
        if not coverage.counts:
            raise UsageError(f"{args.file}: --lcov needs a BASIC listing or a bundled game")
        if any(files.is_same_file(args.lcov, Path(source)) for source in coverage.counts):
            raise UsageError(f"{args.lcov}: that is the listing itself, so it is not overwritten")
    if entry is not None:
        zx.registers.pc = zx.registers.bc = entry  # as USR leaves them
    status = 0
    with zx.profile() as profile:
        if any(name != "font" for name, _ in steps):
            status = take_steps(zx, steps, args.timeout)
        elif entry is not None:
            with zx.break_at(
                engine_of(zx).machine.word(zx.registers.sp), f"@sp == {zx.registers.sp + 2 & 0xFFFF}"
            ):
                zx.run(frames=args.timeout)
        else:
            settle(engine_of(zx), args.timeout)
    by = args.by or (None if entry is None or labels.values else "address")  # the line would be our own USR
    print(profile.json() if args.json else profile.table(by, args.top))
    if args.lcov:
        files.write_atomically(args.lcov, coverage.lcov().encode())
    return status
