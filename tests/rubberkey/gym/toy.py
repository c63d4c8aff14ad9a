"""A game of a few bytes, whose every result can be worked out by hand."""

from rubberkey import Spectrum
from tests.support import module

module("gymnasium")

ACTIONS = ["", "p", "o+space"]
SCORE = 0x9000
# Each frame, with P down: add 1 to the score, and show it in the first cell and the border.
CODE = "fb 76 3edf dbfe 1f 38f8 210090 34 7e 320058 d3fe 18ec"


def toy(model="48k"):
    zx = Spectrum(model)
    zx.load(
        b"10 CLEAR 32767: FOR n=0 TO 95: PRINT INK n/14; PAPER 7-n/14; FLASH n>80; BRIGHT n>40;n;: NEXT n"
    )
    zx.wait_for("0 OK")
    zx.memory[0x8000 : 0x8000 + len(bytes.fromhex(CODE))] = bytes.fromhex(CODE)
    zx.registers.pc = 0x8000
    zx.run(frames=1)
    return zx


def score(zx):
    return zx.memory[SCORE]
