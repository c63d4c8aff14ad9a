import pytest

from rubberkey_media import formats, titles
from tests.media import samples


def on_tape(data):
    return titles.in_notes(titles.notes_on(formats.read_tape(data)))


@pytest.mark.parametrize(
    ("name", "credits"),
    [
        ("a/Hobbit, The (1982)(Melbourne House)[a2].tzx", ("The Hobbit", "Melbourne House", 1982)),
        ("Elite (demo) (1985-11-02)(Firebird)(48K)(Side A).tap.gz", ("Elite", "Firebird", 1985)),
        ("Maze (198x)(-).z80", ("Maze", None, None)),
        ("Dizzy (1987)(Code Masters).zip/DIZZY.TAP", ("Dizzy", "Code Masters", 1987)),
        ("Games (1987)(Me)/game.tap", (None, None, None)),
        ("game (2).tap", (None, None, None)),
    ],
)
def test_a_tosec_name(name, credits):
    assert titles.in_name(name) == credits


@pytest.mark.parametrize(
    ("fields", "credits"),
    [
        ({0: b"Cobra", 2: b"Joffa", 1: b"Ocean", 3: b"1986"}, ("Cobra", "Ocean", 1986)),
        ({0: b"A; Publisher: B\rC\x1b[2J", 3: b"(c) 1984/85"}, ("A; Publisher: B?C?[2J", None, 1984)),
        (
            {1: "Compañía Española de Juegos".encode("cp1252"), 3: b"19??"},
            (None, "Compañía Española de Juegos", None),
        ),
    ],
)
def test_an_archive_block(fields, credits):
    assert on_tape(samples.tzx(samples.archive(fields))) == credits


def test_a_pzx_header():
    data = samples.chunk(b"PZXT", b"\1\0Cobra\0Year\x001986")
    assert on_tape(data) == ("Cobra", None, 1986)
