"""The flags that are steps, which `run` and `profile` share."""

import argparse
import re
from collections.abc import Callable
from typing import Any

from rubberkey.arguments import whole_number
from rubberkey.frontends.cli import assertions
from rubberkey.frontends.cli.options import add_allow_crash, number
from rubberkey.frontends.debug_text import typed
from rubberkey.machine import keys
from rubberkey.ocr import screen_text
from rubberkey.symbols.table import Symbols, source_line

Step = tuple[str, Any]  # its name and its value

_PLAIN_NUMBER = re.compile(r"-?[0-9]+|(0x|[$#])[0-9a-f]+", re.I)


def _key(name: str) -> str:
    try:
        keys.parse(name)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def parse_poke(text: str) -> tuple[int | str, int | str]:
    """Parse ADDRESS,VALUE. Plain numbers are checked now, and the rest once the labels are known."""
    address, comma, value = text.partition(",")
    if not comma:
        raise argparse.ArgumentTypeError(f"{text!r} is not ADDRESS,VALUE")
    return (
        number(0xFFFF)(address) if _PLAIN_NUMBER.fullmatch(address) else address,
        number(0xFF)(value) if _PLAIN_NUMBER.fullmatch(value) else value,
    )


def resolve_poke(poke: tuple[int | str, int | str], labels: Symbols) -> tuple[int, int]:
    return labels.address(poke[0], lowest=labels.rom_end), whole_number(
        "a byte", labels.resolve(poke[1]), 0xFF
    )


def _checked_place(text: str, labels: Symbols) -> str:
    if not source_line(text):
        labels.address(text)
    return text


# Each step's argument, the parser of that argument, and its help.
_STEPS: dict[str, tuple[str | None, Callable[[str], Any], str]] = {
    "frames": ("N", number(), "run N frames"),
    "finish": (None, str, "run to the end of an .rzx recording"),
    "wait": ("TEXT", str, "run until the screen shows TEXT"),
    "until": ("ADDRESS", str, "run until PC is there"),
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
    "expect": ("PATH", str, "fail unless the picture is this PNG, or the screen's memory this .scr"),
    "assert": ("EXPRESSION", str, "fail unless this is true, as in 'a == 5 and peek(score) > 3'"),
    "record": ("PATH", str, "record from here to the end: .gif, .wav, .mp4, .rzx, or numbered .png"),
}


class _AddStep(argparse.Action):
    def __call__(self, parser: Any, args: argparse.Namespace, value: Any, option: str | None = None) -> None:
        step = self.dest, value
        # Wherever --font stands, it holds for every step.
        args.steps = [step, *args.steps] if self.dest == "font" else [*args.steps, step]


def add_steps(parser: argparse.ArgumentParser, description: str) -> None:
    parser.set_defaults(steps=[])
    add_allow_crash(parser)
    parser.add_argument(
        "--font",
        action=_AddStep,
        metavar="ADDRESS|auto",
        help="the program's own font, for --wait and --text",
    )
    steps = parser.add_argument_group("steps", description)
    for name, (metavar, kind, summary) in _STEPS.items():
        count = None if metavar else 0
        steps.add_argument(
            f"--{name}", action=_AddStep, nargs=count, metavar=metavar, type=kind, help=summary
        )


def resolved_steps(args: argparse.Namespace, labels: Symbols) -> list[Step]:
    """The steps, with their labels looked up and their expressions checked."""
    resolvers: dict[str, Callable[..., Any]] = {"poke": resolve_poke, "font": screen_text.named_font}
    resolvers |= {"until": _checked_place, "assert": assertions.checked}
    return [(name, resolvers[name](arg, labels) if name in resolvers else arg) for name, arg in args.steps]


def starts_by_hand(steps: list[Step]) -> bool:
    """Whether the user types the command that starts the program."""
    return next((name for name, _ in steps if name not in ("frames", "font", "record")), None) == "type"
