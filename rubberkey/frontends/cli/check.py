"""`rubberkey check`: every fault in a listing, as the ROM's own syntax checker finds them."""

import argparse
from collections.abc import Callable
from functools import cache, partial

from rubberkey.basic.extract import program_in
from rubberkey.basic.syntax import scanner
from rubberkey.errors import Error, blaming
from rubberkey.files import opening
from rubberkey.machine.options import MachineOptions
from rubberkey.terminal import complain
from rubberkey_media.basic.program import Program
from rubberkey_media.check.syntax import Scan, review
from rubberkey_media.listing import convert
from rubberkey_media.listing.escapes import DIALECTS
from rubberkey_media.listing.findings import Finding
from rubberkey_ula.models import DEFAULT_MODEL, MODELS

_SHOWN = 120  # characters of a row


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a listing; or a tape or snapshot, as `list` prints it")
    add(
        "--model",
        type=str.lower,
        choices=MODELS,
        default=DEFAULT_MODEL,
        help="whose ROM judges (default 48k)",
    )
    add("--dialect", choices=DIALECTS, help="the notation of a listing (default: detect it)")


def execute(args: argparse.Namespace) -> int:
    status, scan = 0, cache(partial(_scan_of, args.model))  # a bad file does not wait for the compiler
    for source in args.files:
        try:
            name, findings = _check(source, args.dialect, scan)
        except Error as error:
            complain(error)
            status = 2
            continue
        status = max(status, int(any(finding.is_error for finding in findings)))
        for finding in findings:
            shown, index = finding.excerpt(_SHOWN)
            kind = "error" if finding.is_error else "warning"
            print(f"{name}:{finding.row}:{finding.column}: {kind}: {finding.message}")
            print(f"    {shown}\n    {' ' * index}^")
    return status


def _check(source: str, dialect: str | None, scan: Callable[[], Scan]) -> tuple[str, list[Finding]]:
    found = opening.fetch(source)
    listing = found.data if found.is_listing else convert.write(program_in(opening.open_media(source)))
    with blaming(found.name):
        reading = convert.examine(listing, dialect if found.is_listing else None, strict=False)
        Program(b"".join(line.stored for line in reading.lines))  # refuses one that is too big
    return found.name, review(reading, scan())


def _scan_of(model: str) -> Scan:
    scan = scanner(MachineOptions(model).board())
    if scan is None:
        raise Error(f"Sinclair's syntax checker was not found in the ROM of the {MODELS[model].title}")
    return scan
