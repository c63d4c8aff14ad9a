"""The options for labels and raw machine code, which several commands share."""

import argparse

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import waits
from rubberkey.engine.engine import Engine
from rubberkey.errors import UsageError
from rubberkey.files import opening
from rubberkey.frontends.cli.options import BARE, start
from rubberkey.loader import machine_code, usr_entry
from rubberkey.loader.seed import set_seed
from rubberkey.symbols.table import Symbols
from rubberkey.terminal import complain


def add_code_options(parser: argparse.ArgumentParser, *, with_start: bool) -> None:
    summary = "symbols from pasmo, sjasmplus, z88dk, SDCC or Boriel BASIC; labels then work as addresses"
    parser.add_argument("--labels", action="append", default=[], metavar="FILE", help=summary)
    parser.add_argument("--address", metavar="ADDRESS", help="FILE is raw machine code that belongs here")
    if with_start:
        summary = "enter machine code here, as USR would; for raw code the default is its first byte"
        parser.add_argument("--start", metavar="ADDRESS", help=summary)


def read_labels(args: argparse.Namespace) -> Symbols:
    labels = Symbols(rom_end=0) if args.model == BARE else Symbols()
    for path in args.labels:
        labels = labels.plus(path)
    return labels


def start_with_code(
    args: argparse.Namespace, labels: Symbols, entry: str | None, starts: bool = True
) -> tuple[Spectrum, Engine, int | None]:
    """A machine with FILE loaded, its engine and, if there is code to enter, that address."""
    entry = entry or args.address
    address: int | None = None if entry is None else labels.address(entry)
    blocks = []
    if args.address is not None:
        if args.file is None:
            raise UsageError("--address needs a FILE")
        origin = labels.address(args.address, lowest=0x4000)
        blocks = machine_code.read(args.file, origin)
    elif machine_code.is_intel_hex(args.file):
        blocks = machine_code.read(args.file, None)
        address = usr_entry.usual_entry(blocks, labels) if address is None else address
    elif args.file is not None:
        usr_entry.refuse_raw_code(args.file)
        if address is not None:
            blocks = usr_entry.code_holding(opening.open_media(args.file, dialect=args.dialect), address)
    zx = start(args, None if blocks else args.file, starts and address is None)
    engine = engine_of(zx)
    engine.symbols = labels
    if blocks:
        usr_entry.install(engine, blocks)
        if args.seed is not None:
            set_seed(engine, args.seed)
    elif address is not None and zx.tape.blocks:
        waits.settle(engine, args.timeout)  # only the tape's own loader knows where its code goes
        if crash := zx.crash:
            complain(f"warning: {args.file}: before its code was entered: {crash}")
    return zx, engine, address
