"""Still screens: .scr files, their pixels, and PNG."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubberkey_media.errors import MediaError

Pixels = NDArray[np.uint8]

BITMAP_BYTES = 6144
SCREEN_BYTES = 6912
_BLACK_ON_WHITE = 0x38
_PLUS3DOS_HEADER = 128
_ULAPLUS_PALETTE = 64

# A colour's bits are BRIGHT, green, red, blue.
PALETTE = np.array(
    [[(colour >> bit & 1) * (255 if colour & 8 else 215) for bit in (1, 2, 0)] for colour in range(16)],
    np.uint8,
)


@dataclass(frozen=True)
class Still:
    data: bytes  # the bitmap, then the attributes
    warnings: tuple[str, ...] = ()
    border: int = 7  # a .scr does not say, so it gets the white of a machine just switched on

    def pixels(self) -> Pixels:
        """240 x 320 RGB with the picture in the middle, in the first phase of FLASH."""
        memory = np.frombuffer(self.data, np.uint8)
        # The bitmap is stored by third of the screen, then line of the cell, then row of cells.
        lines = memory[:BITMAP_BYTES].reshape(3, 8, 8, 32).swapaxes(1, 2).reshape(192, 32)
        attributes = memory[BITMAP_BYTES:].reshape(24, 32).repeat(8, axis=0).repeat(8, axis=1)
        colours = np.where(np.unpackbits(lines, axis=1), attributes, attributes >> 3) & 7
        colours |= attributes >> 3 & 8
        return PALETTE[np.pad(colours, ((24, 24), (32, 32)), constant_values=self.border)]

    @property
    def flashes(self) -> bool:
        return max(self.data[BITMAP_BYTES:]) >= 0x80


def read(data: bytes) -> Still:
    if data.startswith(b"PLUS3DOS"):
        data = data[_PLUS3DOS_HEADER:][:SCREEN_BYTES]
    if len(data) == BITMAP_BYTES:
        attributes = bytes([_BLACK_ON_WHITE]) * (SCREEN_BYTES - BITMAP_BYTES)
        return Still(data + attributes, ("the screen has no colours, so it is shown in black on white",))
    if len(data) == SCREEN_BYTES + _ULAPLUS_PALETTE:
        return Still(data[:SCREEN_BYTES], ("the screen's ULAplus palette is not used",))
    if len(data) != SCREEN_BYTES:
        raise MediaError(f"a .scr screen has {SCREEN_BYTES:,} bytes, and this has {len(data):,}")
    return Still(data)


def png(pixels: Pixels) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()
