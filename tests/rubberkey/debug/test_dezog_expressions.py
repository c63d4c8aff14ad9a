"""Expected values are JavaScript's, for the text with its names filled in."""

import pytest

from rubberkey import Error
from rubberkey.debug.dezog_expressions import Expression

LABELS = {"game.lives": 0x18005, "c": 99, "MINUS": -1}
NAMES = {"f": lambda: 0, "c": lambda: 7, "af'": lambda: 0x1234}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("127 + 0x7F + $7F + 7Fh + 1111111b + 0FFh + 'A'", 5 * 127 + 255 + 65),
        ("true + true + false", 2),
        ("F & 0x40 == 0", 0),
        ("(F & 0x40) == 0", 1),
        ("C + c", 14),
        ("AF' == 0x1234 && '|' == 124", 1),
        ("@game.lives + MINUS", 0x8005 + 0xFFFF),
        ("7 / 2", 3.5),
        ("-7 % 4", -3),
        ("1 / 0 > 65535", 1),
        ("0 / 0 || 5 % 0 || 3", 3),
        ("2 && 5", 5),
        ("1 || 0 && 0", 1),
        ("3 > 2 > 1", 0),
        ("1 << 31", -(2**31)),
        ("1 << 32 + 1", 2),
        ("-1 >>> 28", 15),
        ("!0 + ~5", -5),
        ("1 | 6 ^ 3 & 5", 7),
    ],
)
def test_values(text, value):
    assert Expression(text, LABELS, NAMES).value() == value


@pytest.mark.parametrize("text", ["lives", "c = 7", "(c", "c)", "c +", "b@(c)", "!" * 999, "(" * 40 + "1"])
def test_what_cannot_be_worked_out(text):
    with pytest.raises(Error, match="cannot be worked out"):
        Expression(text, LABELS, NAMES)
