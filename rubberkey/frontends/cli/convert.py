"""`rubberkey convert`: from any format to any other, where that makes sense."""

import argparse
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from rubberkey.basic.extract import program_in
from rubberkey.errors import Error, UsageError, blaming, warn
from rubberkey.files import opening, writing
from rubberkey.files.opening import Opened
from rubberkey.frontends.cli.options import (
    add_allow_crash,
    add_machine_options,
    machine_options,
    number,
    start,
    start_again,
)
from rubberkey_media import formats
from rubberkey_media.basic.charset import CODES
from rubberkey_media.basic.program import NAME_LENGTH, Program
from rubberkey_media.disk.disk import Disk
from rubberkey_media.listing import convert
from rubberkey_media.messages import plural
from rubberkey_media.screen import SCREEN_BYTES, Still
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_media.tape.block import CODE, PROGRAM
from rubberkey_media.tape.tape import Tape

_LISTING = ".bas"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="IN", help="a tape, disk, snapshot, screen, listing or bundled game")
    add(
        "target",
        metavar="OUT",
        help=".tap .tzx .pzx .csw .wav, .szx .z80 .sna, .dsk .trd .scl .fdi .udi, .scr .png or .bas",
    )
    add("--block", type=number(lowest=1), metavar="N", help="only the program or screen at this block")
    add("--name", type=_tape_name, help="the program's or screen's name on tape")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--autostart", type=number(9999), metavar="LINE", help="the line that the program starts itself at")
    add("--no-autostart", action="store_true", help="the program waits for RUN")
    add_allow_crash(parser)
    add_machine_options(parser)


def _tape_name(text: str) -> bytes:
    if not 0 < len(text) <= NAME_LENGTH or not set(text) <= CODES.keys():
        raise argparse.ArgumentTypeError(f"{text!r} is not 1 to {NAME_LENGTH} of the Spectrum's characters")
    return bytes(CODES[sign] for sign in text).ljust(NAME_LENGTH)


def execute(args: argparse.Namespace) -> int:
    from rubberkey.machine.options import MachineOptions

    extension = formats.extension_of(args.target)
    writers = formats.TAPE_WRITERS, formats.SNAPSHOT_WRITERS, formats.DISK_WRITERS, formats.STILL_WRITERS
    known = [*chain(*writers), _LISTING]
    if extension not in known:
        raise UsageError(f"{args.target}: the name must end in one of {', '.join(known)}")
    opened = opening.open_media(args.source, dialect=args.dialect)
    writing.refuse_input(args.target, ())
    if extension == _LISTING:
        writing.write_atomically(args.target, convert.write(_program(opened, args)).encode())
        _warn_of_media(opened, args.target)
        return 0

    value = opened.value
    to_tape, to_snapshot = extension in formats.TAPE_WRITERS, extension in formats.SNAPSHOT_WRITERS
    restarted = args.autostart is not None or args.no_autostart
    if extension in formats.STILL_WRITERS and (picture := _saved_screen(opened, args.block)):
        value = picture
    elif isinstance(value, Still) and to_tape and not (restarted or args.block):
        value = formats.screen_tape(value, args.name or Path(args.source).stem.encode("ascii", "replace"))
    elif restarted or args.block or args.name or (isinstance(value, Snapshot | Disk) and to_tape):
        value = Tape.of(_program(opened, args).tape_blocks())

    if opened.format == ".rzx" and to_tape:
        raise Error(
            f"{args.target}: a recording converts to a snapshot or a screen; `run --record` saves its sound"
        )
    is_program = opened.format == ".rzx" or isinstance(value, Tape | Disk)
    if is_program and (to_snapshot or extension in formats.STILL_WRITERS or opened.format == ".rzx"):
        return _run_and_save(replace(opened, value=value), args, settles=True)
    if to_snapshot and (isinstance(value, Still) or machine_options(args) != MachineOptions()):
        return _run_and_save(replace(opened, value=value), args, settles=False)
    writing.save_media(args.target, value)
    if to_tape or (to_snapshot and extension != ".szx"):
        _warn_of_media(opened, args.target)
    return 0


def _warn_of_media(opened: Opened, target: str) -> None:
    """Warn of the disk and the SAVEs that a .szx holds, and `target` does not."""
    if isinstance(opened.value, Snapshot) and opened.value.private:
        from rubberkey.machine import szx_chunk

        with blaming(opened.name):
            warn(target, szx_chunk.losses(opened.value.private))


def _program(opened: Opened, args: argparse.Namespace) -> Program:
    """One BASIC program, changed as the options say."""
    program = program_in(opened, args.block)
    if not isinstance(opened.value, Tape):
        rest = "the disk" if isinstance(opened.value, Disk) else "memory"
        warn(args.target, [f"only the BASIC program and its variables are kept; the rest of {rest} is lost"])
    elif (others := sum(bool(block.data) for block in opened.value.blocks) - 2) > 0:
        warn(
            args.target,
            [f"only one BASIC program is kept, without the tape's {plural(others, 'other block')}"],
        )
    autostart = program.autostart if args.autostart is None else args.autostart
    return replace(
        program, name=args.name or program.name, autostart=None if args.no_autostart else autostart
    )


def _saved_screen(opened: Opened, wanted: int | None) -> Still | None:
    """The SCREEN$ at that block or just after it, or else the first on a tape that has no program to run."""
    if not isinstance(opened.value, Tape):
        return None
    blocks = [block for block in opened.value.blocks[(wanted or 1) - 1 :] if block.data]
    if wanted:
        first = blocks[0].header if blocks else None
        if first and first.type == PROGRAM:
            return None
        blocks = blocks[1:2] if first and first.type == CODE else blocks[:1]
    elif any(block.header and block.header.type == PROGRAM for block in blocks):
        return None
    for block in blocks:
        if block.data and len(block.data) == SCREEN_BYTES + 2:
            return Still(block.data[1:-1])
    if wanted:
        raise Error(f"{opened.name}: block {wanted} is neither a screen nor a program's header")
    return None


def _run_and_save(opened: Opened, args: argparse.Namespace, settles: bool) -> int:
    """Run a program and save the result. Nothing is written if it has crashed, or has not loaded."""
    from rubberkey.frontends.cli.steps import Steps

    zx = start(args, opened)
    steps = Steps(zx, opened.name, args.timeout, args.allow_crash)
    if settles and steps.take([("settle", None)], partial(start_again, args, opened, True)):
        return 1
    zx.save(args.target)
    unread = any(block.data for block in zx.tape.blocks[zx.tape.position :])
    if unread and formats.extension_of(args.target) in (".z80", ".sna"):
        first = zx.tape.position + 1
        warn(args.target, [f"the tape from block {first} on was not loaded and is lost; .szx keeps it"])
    return 0
