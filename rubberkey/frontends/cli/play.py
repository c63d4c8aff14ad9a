"""`rubberkey [FILE]`: play in a window."""

from __future__ import annotations

import argparse
import shlex
from contextlib import suppress
from typing import TYPE_CHECKING

from rubberkey.errors import Error, UsageError
from rubberkey.frontends.cli.disk_b import add_disk_b, choose_for_disk_b
from rubberkey.frontends.cli.options import (
    add_machine_options,
    flags_for,
    load_options,
    machine_options,
    number,
)
from rubberkey.frontends.cli.printer import add_printer, fit_printer, keep_paper
from rubberkey.frontends.cli.thumbnail import make_thumbnail
from rubberkey.player.setting_labels import JOYSTICKS, KEY_MODES
from rubberkey.terminal import complain

if TYPE_CHECKING:
    from rubberkey.player.program import Playable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a tape, disk, snapshot, listing or bundled game"
    )
    add = parser.add_argument_group("window", "F1 in the window shows the keys.").add_argument
    add("--basic", action="store_true", help="start in BASIC with no program")
    add("--resume", action="store_true", help="carry on from when the window was last closed, or FILE was")
    add("--watch", action="store_true", help="load FILE again whenever it is rewritten")
    add("--keys", choices=KEY_MODES, help="by the symbols that they type, or by position for games")
    add("--joystick", choices=JOYSTICKS, help="make the arrow keys and Tab this joystick or these keys")
    add("--scale", type=number(16, lowest=1), metavar="N", help="open at N times 320 x 240")
    add("--fullscreen", action="store_true", help="fill the screen")
    add("--mute", action="store_true", help="start with the sound off")
    add_disk_b(add)
    add_machine_options(parser, guesses=True)
    add_printer(parser)


def execute(args: argparse.Namespace) -> int:
    fit_printer(args)
    program = _checked_program(args)
    from rubberkey.frontends.window import display

    if display.is_visible():
        from rubberkey.frontends.window.launch import launch

        return 0 if launch(args, program, machine_options(args), load_options(args), make_thumbnail) else 2
    _show_as_text(args, program)
    return 0


def _checked_program(args: argparse.Namespace) -> Playable:
    """Whatever can be wrong with the command line is found here, before a window opens."""
    from rubberkey.player.program import BASIC, read_program

    if args.basic and (args.file or args.resume):
        raise UsageError("--basic starts with no program, so it takes neither FILE nor --resume")
    if args.resume:
        program = _left_off(args.file, args.dialect)
    elif args.basic or (args.disk_b and args.file is None):
        program = BASIC
    else:
        program = read_program("b-jack" if args.file is None else args.file, args.dialect)
    if args.watch and (args.resume or not program.path):
        raise UsageError("--watch needs a FILE on disk, and does not go with --resume")
    choose_for_disk_b(args, program.opened)
    if args.rom:
        args.model = args.model or program.model
    named = machine_options(args)
    if args.model or args.rom:
        named.board()
    return program


def _left_off(file: str | None, dialect: str | None) -> Playable:
    from rubberkey.player import program_store, unclaimed
    from rubberkey.player.program import read_program, title_of

    unclaimed.migrate()
    named, title = None, title_of(file) if file else None
    if file is not None:
        with suppress(Error):  # the snapshot does without the file, and is then found by its title
            named = read_program(file, dialect)
    owner = named.store if named else None
    if named:
        unclaimed.claim_own(named)
        left = named.store.saved(program_store.RESUME)
    else:
        nameless = (saved for saved in unclaimed.listed(title) if saved.path.stem == program_store.RESUME)
        left = program_store.left_off(title) or next(nameless, None)
    if left is None:
        hint = ". Shift+F11 in the window lists unclaimed saves" if unclaimed.listed(title) else ""
        raise UsageError(f"nothing to resume: no window has been closed on {file or 'a program'} yet{hint}")
    program = read_program(str(left.path), dialect)
    return program._replace(title=owner.title, store=owner) if owner else program


def _show_as_text(args: argparse.Namespace, program: Playable) -> None:
    from dataclasses import replace

    from rubberkey.api.handle import around
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.ocr.screen_text import readable_text
    from rubberkey.player.program import start

    complain("no display, so here is the screen as text")
    named, options = machine_options(args), load_options(args)
    started = start(None, program, named, options)
    zx = around(started.engine, Spectrum)
    if args.disk_b:
        zx.disk.insert(args.disk_b, "b")
    zx.settle(args.timeout)
    keep_paper(zx, args.paper, 0)
    words = ["rubberkey", "run", *filter(None, [program.source])]
    words += ["--disk-b", args.disk_b] * bool(args.disk_b)
    words += ["--auto"] * bool(program.path and started.choice.procedure)
    words += [*flags_for(named, replace(options, seed=started.seed)), "--frames", str(zx.frames), "--text"]
    print(readable_text(started.engine.machine, None))
    print("\nTo go on from here, add steps such as --press KEY --frames 50 --text to:")
    print(shlex.join(words))
