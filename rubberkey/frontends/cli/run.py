"""`rubberkey run`: a headless machine, and steps in the order given."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from rubberkey.arguments import whole_number
from rubberkey.frontends.cli import replaying
from rubberkey.frontends.cli.code_options import add_labels_option, read_labels
from rubberkey.frontends.cli.options import add_machine_options, number, start
from rubberkey.frontends.wording import typed
from rubberkey.terminal import complain

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.engine.symbols import Symbols

_PLAIN_NUMBER = re.compile(r"-?[0-9]+|(0x|[$#])[0-9a-f]+", re.I)


def _key(name: str) -> str:
    from rubberkey.machine import keys

    try:
        keys.parse(name)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def parse_poke(text: str) -> tuple[int | str, int | str]:
    """Plain numbers are checked now, and anything else once the labels are known."""
    address, comma, value = text.partition(",")
    if not comma:
        raise argparse.ArgumentTypeError(f"{text!r} is not ADDRESS,VALUE")
    return (
        number(0xFFFF, lowest=0x4000)(address) if _PLAIN_NUMBER.fullmatch(address) else address,
        number(0xFF)(value) if _PLAIN_NUMBER.fullmatch(value) else value,
    )


def resolve_poke(poke: tuple[int | str, int | str], labels: Symbols) -> tuple[int, int]:
    return labels.address(poke[0], lowest=0x4000), whole_number("a byte", labels.resolve(poke[1]), 0xFF)


# Each step's argument, the parser of that argument, and its help.
_STEPS: dict[str, tuple[str | None, Callable[[str], Any], str]] = {
    "frames": ("N", number(), "run N frames"),
    "finish": (None, str, "run to the end of an .rzx recording"),
    "wait": ("TEXT", str, "run until the screen shows TEXT"),
    "press": ("KEY", _key, "press a key, such as d, enter, symbol+p or joy-fire"),
    "hold": ("KEY", _key, "put a key down"),
    "release": ("KEY", _key, "let it go"),
    "type": ("TEXT", typed, r"type TEXT; \n is ENTER"),
    "poke": ("ADDRESS,VALUE", parse_poke, "change a byte of RAM"),
    "rewind": (None, str, "wind the tape back to its start"),
    "text": (None, str, "print the screen as text"),
    "png": ("PATH", str, "save the picture"),
    "scr": ("PATH", str, "save the screen's memory"),
    "save": ("PATH", str, "save a snapshot, or what the program has SAVEd, by extension"),
    "expect": ("PATH", str, "fail unless the picture is the one in this PNG"),
    "record": ("PATH", str, "record from here to the end: .gif, .wav, .mp4, .rzx, or numbered .png"),
}


class _AddStep(argparse.Action):
    def __call__(self, parser: Any, args: argparse.Namespace, value: Any, option: str | None = None) -> None:
        args.steps = [*args.steps, (self.dest, value)]


class _AddFont(argparse.Action):
    def __call__(self, parser: Any, args: argparse.Namespace, value: Any, option: str | None = None) -> None:
        args.steps = [("font", value), *args.steps]  # wherever it stands, it holds for every step


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a tape, disk, snapshot, listing or bundled game"
    )
    add_labels_option(parser)
    add_steps(parser, "With none, the program settles and its screen is printed.")
    add_machine_options(parser)


def add_steps(parser: argparse.ArgumentParser, description: str) -> None:
    parser.set_defaults(steps=[])
    parser.add_argument(
        "--font",
        action=_AddFont,
        metavar="ADDRESS|auto",
        help="the program's own font, for --wait and --text",
    )
    steps = parser.add_argument_group("steps", description)
    for name, (metavar, kind, summary) in _STEPS.items():
        count = None if metavar else 0
        steps.add_argument(
            f"--{name}", action=_AddStep, nargs=count, metavar=metavar, type=kind, help=summary
        )


def resolved_steps(args: argparse.Namespace, labels: Symbols) -> list[tuple[str, Any]]:
    from rubberkey.engine import reading

    resolvers: dict[str, Callable[[Any, Symbols], Any]] = {"poke": resolve_poke, "font": reading.named_font}
    return [
        (name, resolvers[name](value, labels) if name in resolvers else value) for name, value in args.steps
    ]


def execute(args: argparse.Namespace) -> int:
    steps = resolved_steps(args, read_labels(args))
    zx = start(args, args.file)
    if all(name in ("record", "font") for name, _ in steps):
        steps += [("finish" if zx.replay.frames else "settle", None), ("text", None)]
    status = take_steps(zx, steps, args.timeout)
    if args.file and not args.auto and not zx.replay.frames:
        from rubberkey.api.handle import engine_of
        from rubberkey.engine.advice import advice

        if hint := advice(engine_of(zx), args.file):
            complain(hint)
    return status


def take_steps(zx: Spectrum, steps: list[tuple[str, Any]], timeout: int) -> int:
    """Gives the exit status."""
    with ExitStack() as recordings:
        for name, value in steps:
            if name == "record":
                recordings.enter_context(zx.record(value))
            elif failure := _take_step(zx, name, value, timeout):
                complain(failure)
                return 1
    return 0


def _take_step(zx: Spectrum, name: str, value: Any, timeout: int) -> str | None:
    """Gives the reason if a wait or comparison fails."""
    from rubberkey import files
    from rubberkey.api.handle import engine_of
    from rubberkey.engine.reading import readable_text
    from rubberkey.machine import stills
    from rubberkey_media import still

    match name:
        case "frames":
            zx.run(frames=value)
        case "wait":
            try:
                zx.wait_for(value, timeout)
            except TimeoutError as error:
                return str(error)
        case "settle":
            from rubberkey.engine.settle import settle

            settle(engine_of(zx), timeout)
        case "finish":
            replaying.finish(zx)
        case "rewind":
            zx.tape.rewind()
        case "font":
            engine_of(zx).font = value
        case "poke":
            zx.memory[value[0]] = value[1]
        case "text":
            print(readable_text(engine_of(zx).machine, engine_of(zx).font), flush=True)
        case "png":
            files.write_atomically(value, still.png(zx.screen.pixels))
        case "scr":
            files.write_atomically(value, stills.take(engine_of(zx).machine).stored())
        case "expect":
            from rubberkey.frontends.golden import mismatch

            return mismatch(zx, value)
        case _:
            getattr(zx, name)(value)
    return None
