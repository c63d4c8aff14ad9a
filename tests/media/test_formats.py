import io
import random
from dataclasses import replace

import pytest
from PIL import Image

from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from rubberkey_media.screen import Still
from tests.media import samples as s

SCREEN = random.Random(1).randbytes(6912)


@pytest.mark.parametrize("name", ["", "wrong.tap", "wrong.z80", "wrong.sna", "wrong.scr", "wrong.tzx"])
def test_content_decides_before_the_extension(name):
    tape, snapshot = formats.read(s.odd("clean.tap")), formats.read(s.odd("clean48.z80"))
    for value, extensions in (tape, formats.TAPE_WRITERS), (snapshot, formats.SNAPSHOT_WRITERS):
        for extension in extensions:
            assert formats.identify(formats.write(value, extension)[0], name) == extension
    assert formats.identify(SCREEN, name) == ".scr"


@pytest.mark.parametrize("size", [6912, 49179])
def test_a_tape_with_the_size_of_something_else_is_still_a_tape(size):
    assert formats.identify(s.tap(s.HEADER, s.block(0xFF, bytes(size - 25)))) == ".tap"


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.tap", "the file is empty"),
        (b"\x89PNG\r\n\x1a\n", "a.scr", "this is a picture"),
        (b"  org 32768\n  ret\n", "a.z80", "this is text, not a snapshot"),
        (bytes(range(256)), "a.tzx", "does not start as a .tzx file does"),
        (bytes(range(256)), "a.bin", "not a tape, snapshot, screen or BASIC listing"),
        (bytes(100), "a.scr", "6,912 bytes, and this has 100"),
    ],
)
def test_foreign_files_are_named(data, name, cause):
    with pytest.raises(MediaError, match=cause):
        formats.read(data, name)


def test_a_screen_is_drawn_in_the_middle_of_its_border():
    image = Image.open(io.BytesIO(formats.write(Still(SCREEN, border=2), ".png")[0]))
    assert (image.size, image.getpixel((31, 24)), image.getpixel((32, 23))) == (
        (320, 240),
        (215, 0, 0),
        (215, 0, 0),
    )
    for x, y in zip(range(256), [*range(192), *range(64)], strict=True):
        byte = SCREEN[(y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2 | x >> 3]
        attribute = SCREEN[6144 + y // 8 * 32 + x // 8]
        colour = attribute if byte << x % 8 & 0x80 else attribute >> 3
        level = 255 if attribute & 64 else 215
        assert image.getpixel((32 + x, 24 + y)) == tuple(level * bool(colour & bit) for bit in (2, 4, 1))


def test_screens_of_other_sizes():
    assert formats.read(SCREEN[:6144], "a.scr").data == SCREEN[:6144] + b"\x38" * 768
    assert formats.read(SCREEN + bytes(64), "a.scr").data == SCREEN
    assert formats.read(b"PLUS3DOS".ljust(128, b"\0") + SCREEN, "a.scr").data == SCREEN


@pytest.mark.parametrize(("port", "bank"), [(0, 5), (8, 7)])
def test_a_snapshots_screen_is_the_one_on_display(port, bank):
    snapshot = replace(s.random_snapshot(1, "128k"), port_7ffd=port)
    assert formats.write(snapshot, ".scr")[0] == snapshot.banks[bank][:6912]


def test_a_screen_becomes_a_tape_as_save_would_write_it():
    expected = s.tap(s.header(3, b"screen", 6912, 16384, 32768), s.block(0xFF, SCREEN))
    assert formats.write(Still(SCREEN), ".TAP")[0] == expected
