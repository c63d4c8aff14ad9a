"""A wait, which sifts the screens, against `screen.text`, which reads them."""

import random

import pytest

from rubberkey import Spectrum
from rubberkey.ocr import screen_text

OWN_FONT = 0x9000


def is_met(zx, text):
    watch = screen_text.TextWatch(zx._machine, None, text)
    watch._next_check = float("inf")  # so that only the sieve decides whether the screen is read
    return watch()


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_any_stretch_of_text_passes_in_any_mix_of_fonts_and_inverse(model):
    rng, zx = random.Random(model), Spectrum(model)
    fonts = zx._machine.rom_font, bytes(8) + rng.randbytes(760)
    zx.memory[OWN_FONT : OWN_FONT + 768] = fonts[1]
    zx.memory[0x5C36:0x5C38] = (OWN_FONT - 256).to_bytes(2, "little")
    bitmap = bytearray(6144)
    for cell in range(768):
        glyph, ink = rng.choice(fonts)[8 * rng.randrange(96) :][:8], rng.choice([0, 0, 255])
        for y, byte in enumerate(glyph):
            bitmap[cell // 256 * 2048 + y * 256 + cell % 256] = byte ^ ink
    zx.memory[0x4000:0x5800] = bitmap
    text = zx.screen.text
    for _ in range(300):
        wanted = text[rng.randrange(len(text)) :][: rng.choice([1, 2, 5, 20, 40])]
        assert is_met(zx, wanted), wanted


def test_a_screen_without_the_text_is_not_read(monkeypatch):
    zx = Spectrum()
    zx.load(b'10 POKE 23692,255: PRINT "GAME ON, OVER AND OUT": GO TO 10')
    monkeypatch.setattr(screen_text, "read", None)
    for _ in range(100):
        zx.run(frames=1)
        assert not is_met(zx, "GAME OVER")
