"""Joystick maps: which of the Spectrum's keys each direction and button presses."""

from contextlib import suppress

from rubberkey.errors import UsageError
from rubberkey.machine import keys

MOVES = ("up", "down", "left", "right", "fire", "b", "x", "y", "start")
# QWERT is the row that Ultimate's games use.
_SETS = {
    "kempston": "joy-up joy-down joy-left joy-right joy-fire",
    "sinclair": "9 8 6 7 0",
    "sinclair2": "4 3 1 2 5",
    "cursor": "7 6 5 8 0",
    "qaop": "q a o p space",
    "qaopm": "q a o p m",
    "qwert": "r e q w t",
    "wasd": "w s a d space",
}


def key_map(kind: str, own: dict[str, str]) -> dict[str, str]:
    """The key for each move, or "" for none. The player's valid `own` keys count for the kind "own"."""
    up, down, left, right, fire = _SETS.get(kind, _SETS["qaop"]).split()
    # B is up, which is jump in most games.
    mapped = dict(zip(MOVES, (up, down, left, right, fire, up, fire, "space", "enter"), strict=True))
    for move in own.keys() & mapped.keys() if kind == "own" else ():
        with suppress(UsageError):
            if own[move] == "" or keys.parse(own[move]):
                mapped[move] = own[move]
    return mapped
