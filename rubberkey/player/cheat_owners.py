"""Tells which game a .pok file belongs to, since its POKEs would only damage any other."""

import os
from contextlib import suppress
from pathlib import Path

from rubberkey.loader import sides
from rubberkey.player.program import EXTENSIONS, Playable, title_of


def is_named_after(pok: str, source: str) -> bool:
    return title_of(Path(pok).stem).casefold() == title_of(source).casefold()


def other_game(pok: str, playing: Playable) -> str | None:
    """The program beside a .pok that has its name, unless that is the one being played or a side of it."""
    if playing.source:
        _, shelf, name = sides.around(playing.source)
        if any(is_named_after(pok, each) for each in (playing.source, playing.title, *shelf.sides_of(name))):
            return None
    folder = Path(pok).parent
    with suppress(OSError):
        names = (name for name in sorted(os.listdir(folder)) if name.lower().endswith(EXTENSIONS))
        games = (name for name in names if is_named_after(pok, name) and not name.lower().endswith(".scr"))
        return next((str(folder / name) for name in games), None)
    return None
