"""Still screens: .scr files, their pixels, and PNG."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TypeAlias

from rubberkey_media.errors import MediaError
from rubberkey_media.lazy_numpy import NDArray, np

Pixels: TypeAlias = "NDArray[np.uint8]"

BITMAP_BYTES = 6144
SCREEN_BYTES = 6912
_BLACK_ON_WHITE = 0x38
_PLUS3DOS_HEADER = 128
_ULAPLUS_PALETTE = 64
HI_COLOUR, HI_RES = 2, 4  # in the Timex's port 0xFF
_MODES = {SCREEN_BYTES: 0, 2 * BITMAP_BYTES: HI_COLOUR, 2 * BITMAP_BYTES + 1: HI_RES | HI_COLOUR}  # by size

# A colour's bits are BRIGHT, green, red, blue.
_LEVELS = ((colour >> bit & 1) * (255 if colour & 8 else 215) for colour in range(16) for bit in (1, 2, 0))
PALETTE = memoryview(bytes(_LEVELS)).cast("B", (16, 3))


@dataclass(frozen=True)
class Still:
    """A SCREEN$, or a Timex or ULAplus screen."""

    data: bytes  # the bitmap, then the attributes
    warnings: tuple[str, ...] = ()
    border: int = 7  # a .scr does not say, so it gets the white of a machine just switched on
    mode: int = 0  # the Timex's port 0xFF, in hi-colour or hi-res
    second: bytes = b""  # then, for each byte of the bitmap, its attribute or the next 8 pixels
    palette: bytes = b""  # ULAplus's, if it is on

    @classmethod
    def shown(cls, bank: bytes, port_ff: int, palette: bytes, border: int) -> Still:
        """What is on display from a screen's 16K."""
        data = bank[0x2000 * (port_ff & 1) :][:SCREEN_BYTES]
        if not port_ff & (HI_COLOUR | HI_RES):
            return cls(data, (), border, palette=palette)
        lines = np.frombuffer(data[BITMAP_BYTES:], np.uint8).reshape(3, 1, 256).repeat(8, axis=1)
        second = bank[0x2000:][:BITMAP_BYTES] if port_ff & HI_COLOUR else lines.tobytes()
        mode = port_ff & 0x38 | HI_RES | HI_COLOUR if port_ff & HI_RES else HI_COLOUR
        return cls(data, (), border, mode, second, palette)

    @property
    def model(self) -> str | None:
        """The model that the screen needs, if any."""
        return "tc2048" if self.mode else None

    @property
    def needs(self) -> list[str]:
        timex = "Timex hi-res" if self.mode & HI_RES else "Timex hi-colour"
        return [timex] * bool(self.mode) + ["a ULAplus palette"] * bool(self.palette)

    def stored(self) -> bytes:
        """The bytes of a .scr, whose size tells its kind."""
        if not self.mode:
            return self.data + self.palette
        port = bytes([self.mode]) if self.mode & HI_RES else b""
        return self.data[:BITMAP_BYTES] + self.second + port + self.palette

    def pixels(self) -> Pixels:
        """240 x 320 RGB with the picture in the middle, in the first phase of FLASH."""
        bits, border = bitmap_lines(self.data[:BITMAP_BYTES]), self.border << 3
        if self.mode & HI_RES:
            border = 0x40 | self.mode >> 3 | ~self.mode & 0x38
            bits = np.dstack([bits, bitmap_lines(self.second)]).reshape(192, 64)
            attributes = np.full((192, 64), border)
        elif self.mode:
            attributes = bitmap_lines(self.second)
        else:
            attributes = np.frombuffer(self.data[BITMAP_BYTES:], np.uint8).reshape(24, 32).repeat(8, axis=0)
        margins = (24, 24), (bits.shape[1], bits.shape[1])
        is_ink = np.pad(np.unpackbits(bits, axis=1), margins)
        attributes = np.pad(attributes.repeat(8, axis=1), margins, constant_values=border)
        colours = np.where(is_ink, attributes, attributes >> 3) & 7
        if self.palette:
            entries = attributes >> 6 << 4 | colours | 8 * (is_ink == 0) | self.mode << 1 & 8
            rgb = _colours(self.palette)[entries]
        else:
            rgb = np.asarray(PALETTE)[colours | attributes >> 3 & 8]
        return rgb.reshape(240, 320, -1, 3).mean(axis=2).astype(np.uint8) if self.mode & HI_RES else rgb

    @property
    def flashes(self) -> bool:
        is_able = not self.palette and not self.mode & HI_RES
        return is_able and max(self.second or self.data[BITMAP_BYTES:]) >= 0x80


def bitmap_lines(bitmap: bytes) -> Pixels:
    """A bitmap's 192 lines in order. It is stored by third, then line of the cell, then row of cells."""
    return np.frombuffer(bitmap, np.uint8).reshape(3, 8, 8, 32).swapaxes(1, 2).reshape(192, 32)


def _colours(palette: bytes) -> Pixels:
    """The RGB of a ULAplus palette. Entries are GGGRRRBB, and blue's third bit is the OR of its two."""
    entries = np.frombuffer(palette, np.uint8)
    levels = np.stack([entries >> 2 & 7, entries >> 5, entries << 1 & 6 | (entries & 3 > 0)], axis=1)
    return (levels << 5 | levels << 2 | levels >> 1).astype(np.uint8)


def read(data: bytes) -> Still:
    if data.startswith(b"PLUS3DOS"):
        data = data[_PLUS3DOS_HEADER:][:SCREEN_BYTES]
    plain = bytes([_BLACK_ON_WHITE]) * (SCREEN_BYTES - BITMAP_BYTES)
    if len(data) == BITMAP_BYTES:
        return Still(data + plain, ("the screen has no colours, so it is shown in black on white",))
    for size, mode in _MODES.items():
        if len(data) in (size, size + _ULAPLUS_PALETTE):
            if not mode:
                return Still(data[:size], palette=data[size:])
            mode |= data[size - 1] & 0x38 if mode & HI_RES else 0
            second = data[BITMAP_BYTES : 2 * BITMAP_BYTES]
            return Still(data[:BITMAP_BYTES] + plain, mode=mode, second=second, palette=data[size:])
    raise MediaError(f"a .scr screen has {SCREEN_BYTES:,} bytes, and this has {len(data):,}")


def png(pixels: Pixels) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()
