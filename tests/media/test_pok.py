import pytest

from rubberkey_media import pok
from rubberkey_media.errors import MediaError
from rubberkey_media.pok import Cheat, Poke


def test_cheats_with_banks_questions_and_originals():
    data = b"NEndless\r\nM  8 35899   0  53\r\nZ  3 49152 201   0\r\nNLives\r\nZ  8 34784 256   0\r\nY\r\n"
    endless, lives = pok.read(data)
    assert endless == Cheat("Endless", (Poke(None, 35899, 0, 53), Poke(3, 49152, 201, None)))
    assert lives == Cheat("Lives", (Poke(None, 34784, None, None),))
    assert (endless.asks, lives.asks) == (False, True)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfNa\nZ 8 40000 1 0",
        b"\nna\n\nz 8 40000 1\n\x1a\0\0",
        b"Nempty\nNa\nZ 8 40000 1 0\nY\nnotes",
    ],
)
def test_what_editors_leave_behind(data):
    assert pok.read(data) == [Cheat("a", (Poke(None, 40000, 1, None),))]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no cheats"),
        (b"Na\nY", "no cheats"),
        (b"<html>", "line 1 is neither"),
        (b"Z 8 40000 1 0", "line 1 is neither"),
        (b"Na\nZ 8 40000", "line 2: a poke is four numbers"),
        (b"Na\nZ 8 -1 0 0", "line 2: a poke is four numbers"),
        (b"Na\nZ 16 40000 0 0", "no bank 16"),
        (b"Na\nZ 8 100 0 0", "address 100 is not in RAM"),
        (b"Na\nZ 8 65536 0 0", "address 65536 is not in RAM"),
        (b"Na\nZ 8 40000 257 0", "257 does not fit"),
        (b"Na\nZ 8 40000 0 256", "256 does not fit"),
    ],
)
def test_a_bad_file_gives_the_line_and_the_cause(data, cause):
    with pytest.raises(MediaError, match=cause):
        pok.read(data)


@pytest.mark.parametrize("text", ["POKE 35899,0", "35899 0", " poke35899 , 0: ", "$8C3B,0x00", "#8c3b,000"])
def test_a_typed_poke(text):
    assert pok.typed(text) == pok.Cheat("POKE 35899,0", (pok.Poke(None, 35899, 0, None),))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("35899", "address and a value"),
        ("100,0", "not in RAM"),
        ("65536,0", "not in RAM"),
        ("35899,256", "byte"),
        (":", "no POKE"),
    ],
)
def test_a_typed_poke_that_cannot_be(text, cause):
    with pytest.raises(MediaError, match=cause):
        pok.typed(text)
