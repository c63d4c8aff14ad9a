"""`rubberkey cpm`: Z80 test suites such as zexdoc."""

import argparse
import sys
import time

_FAILURE = b"ERROR"  # what the exercisers print for a group with a wrong checksum


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .com program that only writes to the console")


def execute(args: argparse.Namespace) -> int:
    from rubberkey import files
    from rubberkey.machine.cpm import CpmProgram

    program = CpmProgram(args.file, files.read_bytes(args.file))
    failed, recent = False, b"\n"
    started = time.perf_counter()
    for text in program.output():
        recent = recent[-len(_FAILURE) :] + text.replace(b"\r", b"")
        failed |= _FAILURE in recent
        sys.stdout.write(text.replace(b"\r", b"").decode("latin-1"))
        sys.stdout.flush()
    seconds = time.perf_counter() - started
    if not recent.endswith(b"\n"):
        print()
    print(f"{program.tstates:,} T-states in {seconds:.2f} s: {program.tstates / seconds / 1e6:,.0f} MHz")
    return int(failed)
