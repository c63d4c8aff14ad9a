"""`rubberkey test`: runs the unit tests that a program has for DeZog."""

import argparse
from pathlib import Path
from xml.etree import ElementTree

from rubberkey.debug import dezog_rules
from rubberkey.errors import Error
from rubberkey.files import writing
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import add_machine_options, number
from rubberkey.frontends.unit_tests import TIMEOUT, Outcome, Runner
from rubberkey_media.messages import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each label that starts with UT_ is a case. The status is 1 if any fails.\n"
        "Without --labels, a symbol file that lies beside FILE and has its name is used."
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a snapshot, a tape, or raw machine code with --address")
    add_code_options(parser, with_start=False)
    add("--junit", metavar="PATH", help="also write the results as JUnit XML")
    add("--coverage", metavar="PATH", help="write LCOV for the source lines that ran")
    add_machine_options(parser)
    parser.conflict_handler = "resolve"  # here --timeout is a case's, and loading keeps the usual one
    parser.set_defaults(timeout=parser.get_default("timeout"))
    summary = f"the longest that a case and its set-up may take (default {TIMEOUT}, as DeZog's second)"
    add = parser.add_argument_group("each case").add_argument
    add("--timeout", dest="frames", type=number(lowest=1), default=TIMEOUT, metavar="FRAMES", help=summary)


def execute(args: argparse.Namespace) -> int:
    labels = read_labels(args)
    if not args.labels and not (labels := labels.plus_beside(Path(args.file))).labels:
        raise Error(f"{args.file}: no symbol file lies beside it: name sjasmplus's .sld with --labels")
    cases = dezog_rules.cases(labels, ", ".join(args.labels) or f"the symbols of {args.file}")
    zx, engine, _ = start_with_code(args, labels, dezog_rules.WRAPPER)
    runner, coverage = Runner(zx, args.file, args.frames), args.coverage and zx.coverage()
    outcomes = []
    for case in cases:
        outcomes.append(outcome := runner.run(case))
        verdict = (
            f"FAIL {printable(case)}: {outcome.failure}" if outcome.failure else f"PASS {printable(case)}"
        )
        print(verdict, *outcome.log, sep="\n     ", flush=True)
    failures = sum(bool(outcome.failure) for outcome in outcomes)
    print(f"{len(outcomes) - failures} passed, {failures} failed")
    if args.junit:
        report = _junit(printable(Path(args.file).name), outcomes, engine.machine.model.timing.clock)
        writing.write_atomically(args.junit, report)
    if coverage:
        writing.write_atomically(args.coverage, coverage.lcov().encode())
    return int(failures > 0)


def _junit(program: str, outcomes: list[Outcome], clock: float) -> bytes:
    """The results as JUnit XML. Its times are the Spectrum's, so that they repeat."""
    root, failures = ElementTree.Element("testsuites"), sum(bool(outcome.failure) for outcome in outcomes)
    totals = {"tests": str(len(outcomes)), "failures": str(failures), "errors": "0", "skipped": "0"}
    seconds = sum(outcome.tstates for outcome in outcomes) / clock
    suite = ElementTree.SubElement(root, "testsuite", totals, name=program, time=f"{seconds:.6f}")
    for outcome in outcomes:
        module, _, name = printable(outcome.name).rpartition(".")
        fields = {"classname": module or program.partition(".")[0], "name": name}
        case = ElementTree.SubElement(suite, "testcase", fields, time=f"{outcome.tstates / clock:.6f}")
        if outcome.failure:
            ElementTree.SubElement(case, "failure", message=outcome.failure).text = outcome.failure
        if outcome.log:
            ElementTree.SubElement(case, "system-out").text = "\n".join(outcome.log)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
