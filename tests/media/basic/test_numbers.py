import random

import pytest

from rubberkey_media.basic import numbers


@pytest.mark.parametrize(
    ("literal", "form"),
    [
        ("0", "0000000000"),
        ("65535", "0000FFFF00"),
        ("65536", "9100000000"),
        (".5", "7F7FFFFFFF"),
        ("0.1", "7D4CCCCCCC"),
        ("9.0e2", "0000840300"),
    ],
)
def test_what_the_rom_makes_of_digits(literal, form):
    assert numbers.from_digits(literal) == bytes.fromhex(form)


@pytest.mark.parametrize(("form", "value"), [("00FFFEFF00", -2), ("8000000000", 0.5), ("82C0000000", -3.0)])
def test_values(form, value):
    assert numbers.value_of(bytes.fromhex(form)) == value
    assert numbers.spell(bytes.fromhex(form)) == repr(value)


def test_every_form_has_a_spelling():
    rng = random.Random(2)
    edges = [b"\xff" * 5, b"\1\0\0\0\0", b"\0\xff\0\0\0", b"\0\0\1\0\1", b"\x81\0\0\0\0"]
    for form in edges + [rng.randbytes(5) for _ in range(2000)]:
        assert numbers.parse(numbers.spell(form)) == form
