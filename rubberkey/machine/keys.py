"""Key names, and holding keys down."""

from functools import lru_cache

from rubberkey.errors import UsageError
from rubberkey_ula.keyboard import JOYSTICK_BITS, KEY_BITS, with_ghosts
from rubberkey_ula.state import Ula

_JOYSTICK_SHIFT = 64
_BITS = KEY_BITS | {name: bit << _JOYSTICK_SHIFT for name, bit in JOYSTICK_BITS.items()}
_MATRIX = sum(KEY_BITS.values())
_MARK_SHIFT = 128  # from a key's bit to the mark that a joystick gives it
EVERY_KEY = sum(_BITS.values()) | _MATRIX << _MARK_SHIFT
_with_ghosts = lru_cache(maxsize=256)(with_ghosts)


def parse(names: str) -> int:
    """A key, or several joined by "+", as bits."""
    if not isinstance(names, str):
        raise UsageError(f"a key is named by a string, such as 'd' or '1', not by {names!r}")
    bits = 0
    for name in names.lower().split("+"):
        if name.strip() not in _BITS:
            raise UsageError(
                f"unknown key {names!r}: use a letter, a digit, enter, space, caps, symbol, "
                "joy-up, joy-down, joy-left, joy-right or joy-fire, joined by + as in symbol+p"
            )
        bits |= _BITS[name.strip()]
    return bits


def from_joystick(bits: int) -> int:
    """The same keys as a joystick's interface gives them, which makes no ghosts."""
    return bits | (bits & _MATRIX) << _MARK_SHIFT


def held(ula: Ula) -> int:
    return ula.held_keys | ula.joystick << _JOYSTICK_SHIFT | ula.joystick_keys << _MARK_SHIFT


def set_held(ula: Ula, bits: int) -> None:
    down = bits & _MATRIX
    marked = down & bits >> _MARK_SHIFT
    ula.held_keys, ula.joystick_keys, ula.joystick = down, marked, bits >> _JOYSTICK_SHIFT
    ula.keys = _with_ghosts(down ^ marked) | marked
