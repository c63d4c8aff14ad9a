from pathlib import Path

import pytest

from rubberkey import Error
from rubberkey.basic.extract import program_in
from rubberkey.files.opening import open_media

FILE = (Path(__file__).parent / "from-disk.plus3dos").read_bytes()


@pytest.mark.parametrize("padding", [b"", b"\x1a" * 104])
def test_a_program_from_a_disk(padding):
    program = program_in(open_media(FILE + padding, name="game.bas"))
    assert (program.lines, program.autostart) == (b'\0\n\x14\0\xf5"from a disk file"\r', 10)


def test_a_screen_is_still_a_screen():
    screen = bytes(range(256)) * 27
    assert open_media(FILE[:15] + b"\3\0\x1b\0\x40" + bytes(108) + screen, name="a.scr").value.data == screen


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FILE[:100], "header is cut short"),
        (FILE[:-4], "20 of its 24"),
        (FILE[:15] + b"\7" + FILE[16:], "type 7"),
    ],
)
def test_damage(data, cause):
    with pytest.raises(Error, match=cause):
        open_media(data, name="game.bas")
