import pickle
import random
import re

import pytest

import rubberkey
from rubberkey import Spectrum
from rubberkey.frontends.cli import main

TEXT = "ENGLISH 505 Score: 19"


def game_font():
    """Bold, with a spur, one line higher than the ROM's, and with one shape for S and 5."""
    font = bytearray((row | row << 1) & 0xFF for row in Spectrum().memory[0x3D01:0x4000] + b"\0")
    font[2::8] = bytes(row | (row > 0) for row in font[2::8])
    font[21 * 8 : 22 * 8] = font[51 * 8 : 52 * 8]
    return bytes(font)


def draw(zx, font, text, top=16, height=1):
    for x, sign in enumerate(text):
        for line in range(8 * height):
            y = top + line
            address = 0x4000 | (y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2 | x
            zx.memory[address] = font[(ord(sign) - 32) * 8 + line // height]


def showing(model="48k", **where):
    """A machine with noise in its RAM, and the font of the text on its screen."""
    zx = Spectrum(model)
    zx.memory[0x8000:0x8003] = b"\xf3\x18\xfe"  # DI; JR $
    zx.registers.pc = 0x8000
    zx.memory[0x4000:0x5800] = bytes(6144)
    zx.memory[0x8100:0xF000] = random.Random(1).randbytes(0x6F00)
    draw(zx, font := game_font(), TEXT, **where)
    return zx, font


def line(zx, row=2):
    return zx.screen.text.split("\n")[row]


def test_a_font_is_named_by_address_label_or_bytes(tmp_path):
    zx, font = showing()
    zx.memory[0x9000:0x9300] = font
    (tmp_path / "a.sym").write_text("_font EQU 09000H\n")
    zx.load_labels(tmp_path / "a.sym")
    for name in 0x9000, "_font", font, bytearray(font):
        zx.screen.font = name
        assert line(zx) == line(zx.fork()) == line(pickle.loads(pickle.dumps(zx))) == TEXT
    zx.screen.font = None
    assert set(line(zx)) == {"\ufffd", " "}


@pytest.mark.parametrize("bad", [b"short", 0x10000, "nowhere", 1.5])
def test_a_bad_font_is_refused(bad):
    zx = Spectrum()
    with pytest.raises(rubberkey.Error):
        zx.screen.font = bad
    assert zx.screen.font is None


@pytest.mark.parametrize("address", [0x9000, 0xA123, 0xBF00, 0xFD00])
def test_finding(address):
    zx, font = showing()
    assert zx.screen.find_font() is None
    zx.memory[address : address + 768] = font
    assert zx.screen.find_font() == zx.screen.font == address
    assert line(zx) == line(pickle.loads(pickle.dumps(zx))) == TEXT


def test_the_udgs_are_no_font():
    assert Spectrum().screen.find_font() is None


def test_the_roms_font_with_a_few_letters_redrawn():
    zx, bold = showing()
    font = bytearray(zx.memory[0x3D00:0x4000])
    font[37 * 8 : 40 * 8] = bold[37 * 8 : 40 * 8]
    zx.memory[0x9000:0x9300] = font
    draw(zx, font, TEXT)
    assert zx.screen.find_font() == 0x9000 and line(zx) == TEXT


def test_finding_in_a_bank_that_is_paged_out():
    zx, font = showing("128k")
    zx.memory.banks[4][0x1200:0x1500] = font
    assert zx.screen.find_font() == 0xD200
    assert zx.screen.font.bank == 4 and line(zx) == TEXT
    zx.screen.font = 0xD200
    assert line(zx) != TEXT
    zx.screen.font = "4:0xD200"
    assert line(pickle.loads(pickle.dumps(zx))) == TEXT
    (zx := Spectrum()).screen.font = "4:0xD200"
    with pytest.raises(rubberkey.Error, match="no bank 4"):
        line(zx)


def test_of_two_fonts_the_one_on_the_screen_is_likelier():
    zx, font = showing()
    zx.memory[0x9000:0x9300] = bytes(row >> 1 for row in zx.memory[0x3D00:0x4000])
    zx.memory[0xA000:0xA300] = font
    assert zx.screen.find_font() == 0xA000


def test_a_font_of_only_digits_and_capitals():
    zx, font = showing()
    zx.memory[0x9000 : 0x9000 + 36 * 8] = font[16 * 8 : 26 * 8] + font[33 * 8 : 59 * 8]
    zx.screen.find_font()
    assert line(zx).replace("\ufffd", "?") == "ENGLISH 505 5????? 19"


def test_a_font_with_a_page_for_each_row():
    zx, font = showing()
    for row in range(8):
        zx.memory[0x9020 + 256 * row : 0x9080 + 256 * row] = font[row::8]
    assert zx.screen.find_font() == 0x9020 and line(zx) == TEXT


@pytest.mark.parametrize(("top", "height", "row"), [(19, 1, 2), (21, 1, 3), (16, 2, 2), (184, 1, 23)])
def test_text_between_rows_and_of_double_height(top, height, row):
    zx, font = showing(top=top, height=height)
    zx.screen.font = font
    assert zx.screen.text.strip() == line(zx, row) == TEXT


def test_text_that_is_centred_by_half_a_cell():
    zx, font = showing()
    for at in range(0x4040, 0x4840, 256):
        zx.memory[at : at + 32] = (int.from_bytes(zx.memory[at : at + 32]) >> 4).to_bytes(32)
    zx.screen.font = font
    assert line(zx) == TEXT


def test_a_wait_matches_either_of_two_glyphs_that_are_alike():
    zx, font = showing()
    zx.memory[0x9000:0x9300] = font
    zx.memory[23606:23608] = (0x9000 - 256).to_bytes(2, "little")
    assert line(zx) == "ENGLI5H 505 5core: 19"  # as released
    for wanted in TEXT, "ENGLI5H S0S", re.compile(r"ENGLISH \d+ Score"):
        zx.wait_for(wanted, timeout=0)
    for wanted in "ENGLI6H", "ENGLISHS", "[", re.compile("ENGLI H"):
        with pytest.raises(TimeoutError):
            zx.wait_for(wanted, timeout=0)


def test_auto_finds_a_font_that_comes_during_the_wait():
    zx, font = showing()
    zx.screen.font = "auto"
    zx.memory[0x9000:0x9300] = font[::-1]
    # HALT ten times, then copy the font backwards to $A000.
    code = "f3 ed56 fb 060a 76 10fd 21ff92 1100a0 7e 12 2b 13 7a fea3 20f7 f3 18fe"
    zx.memory[0x8000 : 0x8000 + len(bytes.fromhex(code))] = bytes.fromhex(code)
    zx.wait_for("ENGLISH", timeout=60)
    assert zx.frames > 9 and line(zx) == TEXT


def test_a_wait_finds_the_font_and_keeps_it(tmp_path, capsys):
    zx, font = showing()
    zx.memory[0x9000:0x9300] = font
    zx.save(path := tmp_path / "game.szx")
    with pytest.raises(TimeoutError, match=TEXT):
        zx.wait_for("FRENCH", timeout=1)
    assert zx.screen.font is None
    zx.wait_for("ENGLISH", timeout=0)
    assert zx.screen.font == 0x9000 and line(zx) == TEXT

    assert main(["run", str(path), "--frames", "1", "--text"]) == 0 and TEXT in capsys.readouterr().out
    command = ["run", str(path), "--timeout", "2", "--wait", "ENGLISH", "--text"]
    assert main(command) == 0 and TEXT in capsys.readouterr().out
    for name in "auto", "0x9000":
        assert main([*command, "--font", name]) == 0 and TEXT in capsys.readouterr().out


def rom_font():
    return Spectrum().memory[0x3D00:0x4000]


def glyphs_of(font):
    return [bytes(font[at : at + 8]) for at in range(0, len(font), 8)]


def outlined(glyph):
    wide = [0, *((row | row << 1 | row >> 1) & 0xFF for row in glyph), 0]
    return bytes((wide[y] | wide[y + 1] | wide[y + 2]) & ~row for y, row in enumerate(glyph))


def waited_for(font, stored=b""):
    zx, _ = showing()
    zx.memory[0x4000:0x5800] = bytes(6144)
    zx.memory[0x9000 : 0x9000 + len(stored)] = stored
    draw(zx, font, "PRESS FIRE 19")
    assert "PRESS" not in zx.screen.text
    zx.wait_for("PRESS FIRE 19", timeout=5)
    return zx


@pytest.mark.parametrize(
    "alter",
    [
        lambda rows: [row | row >> 1 for row in rows],
        lambda rows: [(row | row << 1) & 0xEF for row in rows],
        lambda rows: [row >> 1 for row in rows[:4]] + [*rows[4:]],
        lambda rows: [row | row << 1 & 0xF0 for row in (rows[1], 0, *rows[2:])],
    ],
    ids=["bold", "stencil", "slanted", "split"],
)
def test_the_roms_font_is_read_as_a_game_alters_it(alter):
    zx = waited_for(b"".join(bytes(alter(glyph)) for glyph in glyphs_of(rom_font())))
    assert (line(zx), zx.screen.font) == ("PRESS FIRE 19", 0x3D00)


def test_an_outline_font_is_found():
    font = b"".join(map(outlined, glyphs_of(rom_font())))
    assert waited_for(font, font).screen.font == 0x9000


@pytest.mark.parametrize("height", [6, 7])
def test_a_font_that_is_stored_without_its_blank_rows_is_found(height):
    short = [glyph[:height] for glyph in glyphs_of(game_font())]
    font = b"".join(glyph.ljust(8, b"\0") for glyph in short)
    assert line(waited_for(font, b"".join(short))) == "PRESS FIRE 19"
