"""Timex screen modes and ULAplus."""

import random

import numpy as np
import pytest

import rubberkey
from rubberkey import Spectrum
from rubberkey_media import formats
from tests.family import bare
from tests.rig import FOREVER, everything, out, read_port, start, step
from tests.ula.test_picture import SCRIBBLE

RED, GREEN, WHITE = (255, 0, 0), (0, 255, 0), (255, 255, 255)


def set_entry(zx, entry, value):
    out(zx, 0xBF3B, entry), out(zx, 0xFF3B, value)


def drawn(zx):
    start(zx, FOREVER)
    zx.run(frames=2)
    return zx.screen.pixels


def colours(pixels):
    return [*map(tuple, pixels.tolist())]


def test_with_the_palette_off_the_picture_is_the_usual_one():
    plain, plus = (bare("48k", SCRIBBLE, options={"ulaplus": fitted}) for fitted in (False, True))
    for _ in range(20):
        plain.run(tstates=123_457), plus.run(tstates=123_457)
        assert everything(plus) == everything(plain)
    assert (plus.screen.wide_pixels == plain.screen.wide_pixels).all()


def test_the_second_screen_and_hi_colour():
    zx = bare("tc2048")
    zx.memory[0x4000], zx.memory[0x6000], zx.memory[0x6100], zx.memory[0x7800] = 0xF0, 0x62, 0x78, 0x54
    out(zx, 0xFF, 1)
    assert colours(drawn(zx)[24, 32:36]) == [RED, GREEN, GREEN, RED]
    out(zx, 0xFF, 2)
    assert colours(drawn(zx)[24:26, 35:37].reshape(-1, 3)) == [RED, GREEN, WHITE, WHITE]


def test_hi_res_takes_its_columns_from_each_screen_in_turn():
    zx, magenta = bare("ts2068"), (255, 0, 255)
    zx.memory[0x4000], zx.memory[0x6000] = 0x80, 0x03
    out(zx, 0xFF, 4 << 3 | 6)
    assert colours(drawn(zx)[24, 32:40]) == [(127, 127, 127), *[magenta] * 6, GREEN]
    assert zx.screen.wide_pixels.shape == (240, 640, 3)
    assert colours(zx.screen.wide_pixels[24, 63:81]) == [
        magenta,
        GREEN,
        *[magenta] * 13,
        GREEN,
        GREEN,
        magenta,
    ]
    assert colours(zx.screen.full_pixels[[0, -1], 0]) == [magenta] * 2  # outside its short frame


def test_the_ts2068s_last_frame_stays_as_it_was_drawn():
    zx = bare("ts2068")
    out(zx, 0xFE, 2)
    drawn(zx)
    before = zx.screen.full_pixels
    out(zx, 0xFE, 4)
    for _ in range(2):
        assert np.array_equal(zx.screen.full_pixels, before)


def test_a_write_to_the_second_screen_shows_only_ahead_of_the_beam():
    zx = bare("tc2048")
    out(zx, 0xFF, 2)
    start(zx, "32 00 60 32 00 70" + FOREVER, t=14321 + 64 * 224, a=0x50)
    zx.run(frames=1)
    assert colours(zx.screen.pixels[[24, 24 + 128], 32]) == [(0, 0, 0), RED]


@pytest.mark.parametrize("model", ["48k", "128k", "plus3"])
def test_ulaplus_picks_ink_paper_and_border_from_the_palette(model):
    zx = bare(model, options={"ulaplus": True})
    zx.memory[0x4000], zx.memory[0x5800] = 0x80, 0b10_011_101
    for entry, value in {37: 0b000_111_00, 43: 0b100_010_01, 14: 0b000_000_10, 64: 1}.items():
        set_entry(zx, entry, value)
    out(zx, 0xFE, 6), out(zx, 0xBF3B, 43)
    assert read_port(zx, 0xFF3B) == 0b100_010_01
    for _ in range(2):  # nothing flashes
        zx.run(frames=14)
        assert colours(drawn(zx)[24, 31:34]) == [(0, 0, 182), RED, (73, 146, 109)]


def test_ulaplus_ports_wait_for_the_ula_as_its_own_does():
    times = []
    for fitted, port in (False, 0xBF3B), (True, 0xBF3B), (True, 0xFF3B), (False, 0xBFFE):
        zx = bare("48k", "ed 79", t=14335 - 9, bc=port, options={"ulaplus": fitted})
        times.append(step(zx))
    assert times == [12, 18, 18, 18]


def test_a_palette_change_shows_from_the_beam_onwards():
    zx = bare("48k", options={"ulaplus": True})
    set_entry(zx, 64, 1), set_entry(zx, 15, 0b000_111_00)
    start(zx, "ed 79" + FOREVER, t=14336 + 100 * 224 - 50, bc=0xFF3B, a=0b111_000_00)
    zx.run(frames=1)
    assert colours(zx.screen.pixels[:, 280]) == [RED] * 124 + [GREEN] * 116


@pytest.mark.parametrize("size", [6976, 12288, 12289, 12352, 12353])
def test_every_kind_of_screen_file_is_shown_and_saved(size, tmp_path):
    data = bytearray(random.Random(size).randbytes(size))
    data[6144:12288] = (
        bytes(value & 0x7F for value in data[6144:12288]) if size == 12288 else data[6144:12288]
    )
    if size % 2:
        data[12288] = 0b010_110
    (path := tmp_path / "a.scr").write_bytes(data)
    zx = bare("tc2048", options={"ulaplus": True})
    out(zx, 0xFE, 7)
    zx.load(path)
    assert np.array_equal(drawn(zx), formats.read(bytes(data), "a.scr").pixels())
    zx.save(tmp_path / "a.szx"), zx.save(tmp_path / "b.scr")
    assert (tmp_path / "b.scr").read_bytes() == data
    assert formats.write(formats.read((tmp_path / "a.szx").read_bytes()), ".scr")[0] == data
    with pytest.warns(rubberkey.MediaWarning, match="palette is not used|needs a TC2048"):
        Spectrum("48k", ulaplus=False).load(path)
