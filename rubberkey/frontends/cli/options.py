"""The flags that choose and load a machine, and the one place where they become options."""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rubberkey.errors import UsageError
from rubberkey.frontends.cli.disk_b import add_disk_b, choose_for_disk_b
from rubberkey.terminal import complain
from rubberkey_ula.add_ons import ADD_ONS
from rubberkey_ula.models import MODELS

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.engine.engine import Engine
    from rubberkey.files.opening import Opened
    from rubberkey.loader import LoadOptions
    from rubberkey.machine.options import MachineOptions

BARE = "z80"  # as a model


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


def add_machine_options(
    parser: argparse.ArgumentParser, *, guesses: bool = False, bare: bool = False
) -> None:
    """Add the flags that choose and load a machine. With `guesses`, `--auto` is always on.

    With `bare`, the model may be a Z80 alone.
    """
    group = parser.add_argument_group("machine")
    flags: list[argparse.Action] = []

    def add(*names: str, **options: Any) -> None:
        flags.append(group.add_argument(*names, **options))

    parser.set_defaults(auto=guesses, stereo=None, disk_b=None, machine_flags=flags)
    if not guesses:
        add("--auto", action="store_true", help="take the richest machine that the program uses")
        add_disk_b(add)
    add(
        "--model",
        type=str.lower,
        choices=[*MODELS, *[BARE] * bare],
        help="default: the 48K, or what the program needs",
    )
    add("--rom", action="append", metavar="FILE", help="another ROM; for the 128K one 32K file, or twice")
    for name, row in ADD_ONS.items():
        if row.default is True:
            add(
                f"--no-{row.flag}", dest=name, action="store_const", const=False, help=f"leave out {row.help}"
            )
        elif True in row.values:
            add(f"--{row.flag}", action="store_const", const=True, help=row.help)
        else:
            values = sorted(filter(None, row.values))
            kind = int if isinstance(values[0], int) else str.lower
            add(f"--{row.flag}", type=kind, choices=values, help=row.help)
    add("--stereo", type=str.lower, choices=("abc", "acb"), help="the AY's channels, from left to right")
    add(
        "--loader",
        type=str.lower,
        choices=("basic", "code", "usr0"),
        help='LOAD "", LOAD "" CODE or USR 0 mode',
    )
    add("--seed", type=number(0xFFFF), metavar="N", help="the seed of BASIC's RND")
    add(
        "--timeout",
        type=number(),
        default=3000,
        metavar="FRAMES",
        help="the longest wait, not counting loading (default 3000)",
    )
    add(
        "--load-timeout",
        type=number(),
        default=90_000,
        metavar="FRAMES",
        help="the longest that a tape may play (default 90000, half an hour)",
    )
    add("--real-time-load", action="store_true", help="load every block from its pulses")
    add("--dialect", metavar="NAME", help="a BASIC listing's notation, where it is ambiguous")


def refuse_spectrum_options(args: argparse.Namespace) -> None:
    for flag in args.machine_flags:
        if flag.dest not in ("model", "timeout") and getattr(args, flag.dest) != flag.default:
            raise UsageError(f"{flag.option_strings[0]} needs a Spectrum, and not --model {BARE}")


def add_allow_crash(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--allow-crash", action="store_true", help="do not fail because the program crashes")


def machine_options(args: argparse.Namespace) -> MachineOptions:
    from rubberkey.files import overwrite_guard
    from rubberkey.machine.options import MachineOptions

    for path in args.rom or ():
        overwrite_guard.note_input(path)
    return MachineOptions(args.model, args.rom, **{name: getattr(args, name) for name in ADD_ONS})


def load_options(args: argparse.Namespace, starts: bool = True) -> LoadOptions:
    from rubberkey.loader import LoadOptions

    return LoadOptions(
        args.loader,
        args.seed,
        not args.real_time_load,
        args.dialect,
        timeout=args.load_timeout,
        richer=args.auto,
        starts=starts,
        checks_listing=True,
        keeps_failure=True,
    )


def flags_for(named: MachineOptions, options: LoadOptions) -> list[str]:
    """The words of a command line that would give these options."""
    words = ["--model", named.model] if named.model else []
    words += [word for rom in named.rom or () for word in ("--rom", str(rom))]  # type: ignore[union-attr]
    for name, value in named.add_ons.items():
        if value is True is ADD_ONS[name].default:  # which has no flag
            continue
        flag = ADD_ONS[name].flag
        words += [f"--{flag}"] if value is True else [f"--{flag}", str(value)] if value else [f"--no-{flag}"]
    words += ["--real-time-load"] * (not options.fast)
    for name in "loader", "dialect", "seed":
        words += [f"--{name}", str(value)] if (value := getattr(options, name)) is not None else []
    return words


def start_again(args: argparse.Namespace, file: str | Opened | None, starts: bool, engine: Engine) -> bool:
    """Put a tape that is in trouble on a machine that suits it better, if trials find one.

    A protected loader gives no sign of what it needs until it has run.
    """
    from rubberkey import loader
    from rubberkey.files import opening
    from rubberkey.loader.trial import is_in_trouble

    if args.auto or file is None or not engine.machine.cassette or not is_in_trouble(engine):
        return False
    with warnings.catch_warnings(action="ignore"):  # which have been given once
        opened = opening.open_media(file, dialect=args.dialect) if isinstance(file, str) else file
        options = load_options(args, starts)
        better = loader.choose(opened, engine.options, replace(options, is_doubted=True))
        if better[:2] == loader.choose(opened, engine.options, options)[:2]:
            return False
        complain(f"chose {better}")
        loader.start(opened, engine.options, options, engine, better)
    return True


def start(args: argparse.Namespace, file: str | Opened | None, starts: bool = True) -> Spectrum:
    """A machine as the options say, with `file` loaded if there is one. Says what it had to choose."""
    from rubberkey.files import opening

    # Before the machine is made, so that a bad file does not wait for the compiler.
    opened = opening.open_media(file, dialect=args.dialect) if isinstance(file, str) else file
    from rubberkey import loader
    from rubberkey.api.handle import around
    from rubberkey.api.spectrum import Spectrum

    choose_for_disk_b(args, opened)
    named, options = machine_options(args), load_options(args, starts)
    choice = loader.choose(opened, named, options)
    if opened and (args.auto or not choice.is_usual):
        complain(f"chose {choice}")
    started = loader.start(opened, named, options, choice=choice)
    if started.overdue:
        raise started.overdue
    zx = around(started.engine, Spectrum)
    zx.stereo = args.stereo
    if args.disk_b:
        zx.disk.insert(args.disk_b, "b")
    return zx
