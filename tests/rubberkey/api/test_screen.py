import numpy as np
import pytest
from PIL import Image

import rubberkey
from rubberkey import Spectrum
from tests.rig import out


def printed(statements, model="48k"):
    zx = Spectrum(model)
    zx.load(f"10 CLS: {statements}".encode())
    zx.wait_for(lambda zx: zx.basic.report)
    return zx.screen.text.split("\n")


@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize("inverse", [0, 1])
def test_the_whole_font(inverse, model):
    lines = printed(f"FOR c=33 TO 127: PRINT INVERSE {inverse};CHR$ c;: NEXT c", model)
    ascii_ = bytes(range(33, 128)).decode()
    assert "".join(lines[:3]) == ascii_.translate({0x5E: "↑", 0x60: "£", 0x7F: "©"})


def test_block_graphics():
    assert printed("FOR c=129 TO 143: PRINT CHR$ c;: NEXT c")[0] == "▝▘▀▗▐▚▜▖▞▌▛▄▟▙█"


def test_graphics_read_as_circled_letters_once_they_are_defined():
    lines = printed('POKE USR "a",255: POKE USR "u",255: PRINT CHR$ 144;CHR$ 145;CHR$ 164: PLOT 0,163')
    assert lines[:2] == ["ⒶBⓊ", "\ufffd"]


def test_a_programs_own_font_and_the_roms_at_once():
    define_x = 'FOR n=0 TO 7: POKE 40960+8*CODE "x"+n,n+1: NEXT n'
    assert printed(f'PRINT "rom";: {define_x}: POKE 23607,160: PRINT "xx"')[0] == "romxx"


def test_text_and_scr_follow_the_shadow_screen(tmp_path):
    zx = Spectrum("128k")
    zx.memory.banks[7][:6912] = b"\xff" * 6912
    out(zx, 0x7FFD, 8)
    zx.screen.save(tmp_path / "a.scr")
    assert zx.screen.text == "\n".join(["█" * 32] * 24)
    assert (tmp_path / "a.scr").read_bytes() == b"\xff" * 6912


def test_a_png_is_the_pixels_and_pixels_are_a_copy(tmp_path):
    zx = Spectrum()
    zx.screen.pixels[:] = 1
    zx.screen.save(tmp_path / "a.png")
    saved = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))
    assert np.array_equal(saved, zx.screen.pixels)
    assert set(np.unique(saved)) == {0, 215}
    with pytest.raises(rubberkey.Error, match=r"a\.jpg: "):
        zx.screen.save(tmp_path / "a.jpg")
