"""`rubberkey cpm`: Z80 test suites such as zexdoc."""

import argparse
import sys
import time

from rubberkey.debug.cpm_verdict import Verdict
from rubberkey.files import opening
from rubberkey.frontends.cli.options import number
from rubberkey.machine.cpm import CpmProgram
from rubberkey.terminal import complain

_TIMEOUT = 50_000_000_000  # T-states; zexall takes 46.7 thousand million


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .com program that only writes to the console")
    parser.add_argument(
        "--timeout",
        type=number(lowest=1),
        default=_TIMEOUT,
        metavar="TSTATES",
        help=f"the longest run (default {_TIMEOUT}, enough for zexall)",
    )


def execute(args: argparse.Namespace) -> int:
    code = opening.read_bytes(args.file)
    program, verdict, last = CpmProgram(args.file, code), Verdict(code), "\n"
    started = time.perf_counter()
    for text in program.output(args.timeout):
        verdict.read(text)
        shown = text.replace(b"\r", b"").decode("latin-1")
        print(shown, end="", flush=True)
        last = shown[-1:] or last
    seconds = time.perf_counter() - started
    if last != "\n":
        print()
    print(f"{program.tstates:,} T-states in {seconds:.2f} s: {program.tstates / seconds / 1e6:,.0f} MHz")
    sys.stdout.flush()
    late = f"it had not ended after {args.timeout:,} T-states; see --timeout"
    if fault := verdict.fault() if program.has_ended else late:
        complain(f"{args.file}: {fault}")
    return int(bool(fault))
