"""`rubberkey list`: a file's BASIC program as text."""

import argparse
import sys

from rubberkey.basic.extract import program_in
from rubberkey.files.opening import open_media
from rubberkey_media.listing import convert
from rubberkey_media.listing.escapes import DIALECTS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a tape, disk, snapshot, listing or bundled game")
    parser.add_argument(
        "--block",
        type=int,
        metavar="N",
        help="the program at this block, as `info` numbers them (default: first)",
    )
    parser.add_argument("--dialect", choices=DIALECTS, help="the notation of a listing (default: detect it)")


def execute(args: argparse.Namespace) -> int:
    listing = convert.write(program_in(open_media(args.file, dialect=args.dialect), args.block))
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # another encoding would lose signs that `convert` needs
    sys.stdout.write(listing)
    return 0
