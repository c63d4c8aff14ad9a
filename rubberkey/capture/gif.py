"""An animated GIF. Pillow's own writer keeps every frame, so this feeds its encoder one at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

from rubberkey.capture.frame_rate import frame_seconds
from rubberkey.files import writing
from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey_media.screen import PALETTE, Pixels

# In hundredths of a second. Browsers stretch a delay of 1 to 10.
_SHORTEST, _LONGEST = 2, 0xFFFF
_LEAVE_IN_PLACE = 1
_TRAILER = b";"


@contextmanager
def gif(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    with writing.replacing(path) as temporary, temporary.open("wb") as file:
        animation = _Animation(file, output.picture(machine.core))
        yield lambda: animation.add(output.picture(machine.core), frame_seconds(machine))
        animation.finish()


class _Animation:
    def __init__(self, file: IO[bytes], first: Pixels) -> None:
        self._file = file
        self._shown: Pixels | None = None
        self._pending = first  # written once it is known how long it stays
        self._recorded = Fraction()  # seconds
        self._written = 0  # hundredths

    def add(self, pixels: Pixels, seconds: Fraction) -> None:
        if pixels.tobytes() != self._pending.tobytes():
            # Frames are a little shorter than two hundredths, so now and then one is left out.
            self._catch_up()
            self._pending = pixels
        self._recorded += seconds

    def finish(self) -> None:
        if not self._catch_up():
            self._write(_SHORTEST)
        self._file.write(_TRAILER)

    def _catch_up(self) -> bool:
        before = self._written
        while (owed := round(self._recorded * 100) - self._written) >= _SHORTEST:
            self._write(min(owed, _LONGEST))
        return self._written > before

    def _write(self, delay: int) -> None:
        pixels = self._pending
        if self._shown is None:
            patch, corner = _indexed(pixels), (0, 0)
            self._file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
        else:
            rows, columns = _changed_part(self._shown, pixels)
            patch, corner = _indexed(pixels[rows, columns]), (columns.start, rows.start)
        pieces = GifImagePlugin.getdata(patch, corner, duration=delay * 10, disposal=_LEAVE_IN_PLACE)
        self._file.writelines(pieces)
        pieces.clear()  # the list belongs to a class, which only the cycle collector frees
        self._shown = pixels
        self._written += delay


def _changed_part(before: Pixels, after: Pixels) -> tuple[slice, slice]:
    """The rows and columns that differ. A GIF frame needs at least one pixel."""
    changed = (before != after).reshape(len(after), -1)
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0)) // 3
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)


def _indexed(pixels: Pixels) -> Image.Image:
    red, green, blue = pixels.transpose(2, 0, 1)
    bright = (red | green | blue) == 255
    image = Image.fromarray(bright.view(np.uint8) << 3 | (green & 4) | (red & 2) | (blue & 1))
    image.putpalette(PALETTE.tobytes())
    return image
