"""Reads the screen as text, by looking each cell up in the fonts."""

from functools import lru_cache

import numpy as np

from rubberkey.machine.machine import Machine
from rubberkey_media.basic.charset import CHARACTERS, FIRST_BLOCK, FIRST_UDG, UDG_COUNT
from rubberkey_ula.paging import BITMAP_SIZE

_CHARS, _UDG = 0x5C36, 0x5C7B  # system variables
_FONT_SIZE = 96 * 8
_ALL_INK = (1 << 64) - 1
UNKNOWN = "\ufffd"


def screen_text(machine: Machine) -> str:
    own_font = machine.read(machine.word(_CHARS) + 256, _FONT_SIZE)
    udgs = machine.read(machine.word(_UDG), UDG_COUNT * 8)
    # A ROM's font is at the end of its last page, whichever page is in.
    return _read(machine.screen[:BITMAP_SIZE], machine.board.rom[-_FONT_SIZE:], own_font, udgs)


@lru_cache(maxsize=4)  # a wait asks every frame, and mostly nothing has changed
def _read(bitmap: bytes, rom_font: bytes, own_font: bytes, udgs: bytes) -> str:
    # The bitmap is stored by third of the screen, then line of the cell, then cell.
    cells = np.frombuffer(bitmap, np.uint8).reshape(3, 8, 256).swapaxes(1, 2).tobytes()
    signs = _signs(rom_font, own_font, udgs)
    text = "".join([signs.get(cell, UNKNOWN) for cell in _shapes(cells)])
    return "\n".join(text[start : start + 32].rstrip(" ") for start in range(0, 768, 32))


def _shapes(glyphs: bytes) -> list[int]:
    return np.frombuffer(glyphs, "<u8").tolist()


def _block(code: int) -> bytes:
    top, bottom = (0x0F * (bits & 1) | 0xF0 * (bits >> 1 & 1) for bits in (code, code >> 2))
    return bytes([top] * 4 + [bottom] * 4)


@lru_cache(maxsize=4)
def _signs(rom_font: bytes, own_font: bytes, udgs: bytes) -> dict[int, str]:
    """Where shapes are equal the first wins: UDGs start as copies of the capitals, and must read as those."""
    blocks = b"".join(map(_block, range(16)))
    glyphs = [
        (shape, CHARACTERS[code])
        for font, first in ((blocks, FIRST_BLOCK), (rom_font, 0x20), (own_font, 0x20), (udgs, FIRST_UDG))
        for code, shape in enumerate(_shapes(font), first)
    ]
    inverse = [(shape ^ _ALL_INK, sign) for shape, sign in glyphs]
    return dict(reversed(glyphs + inverse))
