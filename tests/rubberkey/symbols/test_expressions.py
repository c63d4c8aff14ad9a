"""Conditions are worked out in compiled code, and Python is the reference."""

import random

import pytest

from rubberkey import Error
from rubberkey.engine.registers import HIGHEST
from tests.rig import FOREVER, rig

OPERATORS = [
    "+",
    "-",
    "&",
    "|",
    "^",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "* 3 +",
    "// 7 +",
    "% 5 -",
    "<< 2 |",
    ">> 1 &",
]


def holds(zx, condition):
    with zx.break_at(0x8000, condition):
        return zx.run(tstates=100).reason == "breakpoint"


def formula(rng, depth):
    if not depth:
        return rng.choice(
            [*(name for name in HIGHEST if name not in ("r", "memptr")), str(rng.randrange(300))]
        )
    left, right = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    shapes = [f"{left} {rng.choice(OPERATORS)} {right}"] * 4
    return rng.choice([*shapes, f"({shapes[0]})", f"-{left}", f"~{left}", f"peek({left})"])


def test_random_formulas():
    rng, zx = random.Random(7), rig(FOREVER, t=100)
    for name in set(HIGHEST) - {"pc", "iff1"}:
        setattr(zx.registers, name, random.Random(name).randrange(HIGHEST[name] + 1))
    names = {name: getattr(zx.registers, name) for name in HIGHEST} | {
        "peek": lambda a: zx.memory[a & 0xFFFF]
    }
    for _ in range(300):
        text = formula(rng, 3)
        value = int(eval(text, names))
        assert holds(zx, f"({text}) == {value}") and not holds(zx, f"({text}) != {value}"), text


def test_simple_comparisons_which_take_a_quicker_way():
    rng, zx = random.Random(8), rig(FOREVER, t=100)
    registers = ["a", "b", "c", "e", "h", "bc", "de", "hl", "ix"]
    terms = [*registers, "peek(hl)", "peek(1)"]
    for _ in range(400):
        for pair in "af", "bc", "de", "hl", "ix":
            setattr(zx.registers, pair, rng.choice([0, 1, 0x101, 0xFFFF]))
        names = {name: getattr(zx.registers, name) for name in registers} | {"peek": zx.memory.__getitem__}
        left = rng.choice(["{}", "{} + {}", "{} - {}"]).format(*rng.choices(terms, k=2))
        right = rng.choice([rng.choice(terms), eval(left, names) + rng.randint(-1, 1), 1 << 40])
        one, other = rng.sample([left, right], 2)
        text = f"{one} {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {other}"
        assert holds(zx, text) == eval(text, names), text


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("A = $12 and HL <> 0", True),
        ("a == #12 and a == 12h and a == 0x12 and a == 0b10010", True),
        ("carry and zero and not sign and not parity", True),
        ("not a == 18 or b", False),
        ("dpeek(pc) == $FE18 and memptr == $8000 and r < 128", True),
        ("1 < a < 5", False),
        ("a / b == 0 and a % b == 0", True),
        ("frame_tstate > 100 and bank == 0 and rom == 0", True),
    ],
)
def test_notations(condition, expected):
    assert holds(rig(FOREVER, t=100, a=0x12, f=0x41, b=0, hl=1), condition) == expected


def test_a_label_that_is_spelt_like_a_name_of_the_machine():
    zx = rig(FOREVER, t=100)
    zx.load_labels(b"value EQU 5")
    with pytest.raises(Error, match="write 'value' for the label, or @value"):
        zx.break_at(0, "value == 5")
    assert holds(zx, "'value' == 5 and @value == 0")


@pytest.mark.parametrize(
    "condition",
    ["", "a ==", "(a", "a)", "a b", "8F00", "a / 0", "a; 1", "hll", "-" * 5000 + "a", "(" * 99, 5],
)
def test_nonsense_is_refused_when_it_is_set(condition):
    zx = rig(FOREVER)
    with pytest.raises(Error):
        zx.break_at(0, condition)
    assert zx.breakpoints == []
