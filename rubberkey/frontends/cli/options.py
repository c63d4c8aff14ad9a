"""The options that choose and load a machine, which several commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from rubberkey_ula.models import DEFAULT_MODEL, MODELS

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.files import Opened


def number(highest: int | None = None, lowest: int = 0) -> Callable[[str], int]:
    """An argument type: decimal, or hexadecimal after 0x, $ or #."""

    def parse(text: str) -> int:
        digits = text.strip().lower()
        hexadecimal = digits.removeprefix("0x").lstrip("$#")
        try:
            value = int(digits) if hexadecimal == digits else int(hexadecimal, 16)
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number") from None
        if value < lowest or (highest is not None and value > highest):
            allowed = f"{lowest} or more" if highest is None else f"from {lowest} to {highest}"
            raise argparse.ArgumentTypeError(f"{text} is not {allowed}")
        return value

    return parse


def add_machine_options(parser: argparse.ArgumentParser, *, guesses: bool = False) -> None:
    add = parser.add_argument_group("machine").add_argument
    parser.set_defaults(auto=False)
    if not guesses:
        add("--auto", action="store_true", help="choose the model, add-ons and loader, and start the program")
    add(
        "--loader",
        type=str.lower,
        choices=("basic", "code", "usr0"),
        help='LOAD "", LOAD "" CODE or USR 0 mode',
    )
    add("--model", type=str.lower, choices=MODELS, help="default 48k; a snapshot brings its own")
    add("--rom", action="append", metavar="FILE", help="another ROM; for the 128K one 32K file, or twice")
    add("--issue", type=int, choices=(2, 3), default=3, help="the 48K's board (default 3)")
    add("--late", action="store_true", help="late timings, on a 16K, 48K, 128K or +2")
    add("--ay", type=str.lower, choices=("melodik",), help="a sound chip for the 16K, 48K or TC2048")
    add("--ulaplus", action="store_true", help="add the ULAplus palette")
    add("--stereo", type=str.lower, choices=("abc", "acb"), help="the AY's channels, from left to right")
    add("--no-kempston", action="store_true", help="leave out the Kempston joystick interface")
    add("--seed", type=number(0xFFFF), metavar="N", help="the seed of BASIC's RND")
    add("--timeout", type=number(), default=3000, metavar="FRAMES", help="the longest wait (default 3000)")
    add(
        "--load-timeout",
        type=number(),
        default=90_000,
        metavar="FRAMES",
        help="the longest that a tape may play (default 90000, half an hour)",
    )
    add("--real-time-load", action="store_true", help="load every block from its pulses")
    add("--dialect", metavar="NAME", help="a BASIC listing's notation, where it is ambiguous")


def start(args: argparse.Namespace, file: str | Opened | None) -> Spectrum:
    """A machine as the options say, with `file` loaded if there is one."""
    from rubberkey import files, overwriting

    # Before the machine is made, so that a bad file does not wait for the compiler.
    opened = files.open_media(file, dialect=args.dialect) if isinstance(file, str) else file
    from rubberkey.api.handle import engine_of
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.engine import loading
    from rubberkey.machine import boards

    model = args.model or boards.host_for(getattr(opened and opened.value, "model", None) or DEFAULT_MODEL)
    for path in args.rom or ():
        overwriting.note_input(path)
    if opened and args.auto:
        from rubberkey.frontends.cli.starting import start_chosen

        return _checked(start_chosen(args, opened), opened)
    procedure = loading.Procedure(args.loader)
    zx = Spectrum(
        model, args.rom, args.issue, not args.no_kempston, late=args.late, ay=args.ay, ulaplus=args.ulaplus
    )
    zx.stereo = args.stereo
    if opened and not loading.load(
        engine_of(zx), opened, not args.real_time_load, args.load_timeout, procedure
    ):
        raise TimeoutError(
            f"{opened.name}: no program had loaded after {args.load_timeout:,} frames; see --load-timeout"
        )
    loading.set_seed(engine_of(zx), args.seed)
    return _checked(zx, opened) if opened else zx


def _checked(zx: Spectrum, opened: Opened) -> Spectrum:
    from rubberkey.api.handle import engine_of
    from rubberkey.engine.checking import warn_of_faults

    warn_of_faults(opened, engine_of(zx).machine.board)
    return zx
