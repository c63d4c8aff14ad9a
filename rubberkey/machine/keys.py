"""Key names, and holding keys down."""

from rubberkey.errors import UsageError
from rubberkey_ula.keyboard import JOYSTICK_BITS, KEY_BITS
from rubberkey_ula.state import Ula

_JOYSTICK_SHIFT = 64
_BITS = KEY_BITS | {name: bit << _JOYSTICK_SHIFT for name, bit in JOYSTICK_BITS.items()}
EVERY_KEY = sum(_BITS.values())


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


def held(ula: Ula) -> int:
    return ula.keys | ula.joystick << _JOYSTICK_SHIFT


def set_held(ula: Ula, bits: int) -> None:
    ula.keys, ula.joystick = bits, bits >> _JOYSTICK_SHIFT
