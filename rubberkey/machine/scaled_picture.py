"""Pictures as learning programs want them: grey, cropped or shrunk, and drawn into the caller's array."""

import ctypes
import math
import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubberkey.compiler.native import native
from rubberkey.core.bus import Bus
from rubberkey.core.scaler import LINE_WORDS, RECIPROCAL_BITS, Scaler, luminance
from rubberkey.machine import output
from rubberkey.machine.output import Size
from rubberkey.machine.work_queue import NativeCall
from rubberkey_media.screen import PALETTE
from rubberkey_ula.picture import flash_phase
from rubberkey_ula.state import COLUMNS, ROWS, Cells, Ula

PAPER_SIZE = 256, 192

_CELLS, _CELLS_SIZE = Bus.ula.offset + Ula.cells.offset, ctypes.sizeof(Cells)
_BITMAP, _ATTRIBUTES = Cells.bitmap.offset, Cells.attributes.offset
_WORD = {name: getattr(Scaler, name).offset // 8 for name, *_ in Scaler._fields_}
_LANES = 4  # of 16 bits in a word
_view: Any = ctypes.c_char.from_buffer  # the quickest way to an array's address


@cache
def _colours(flash: int) -> tuple[NDArray[np.uint64], NDArray[np.int16]]:
    """The `Scaler`'s `shades` and `greys`."""
    greys, attributes = np.array([luminance(*rgb) for rgb in np.array(PALETTE, int)]), np.arange(256)
    ink, paper = (greys[attributes >> shift & 7 | attributes >> 3 & 8] for shift in (0, 3))
    ink, paper = np.where(attributes & flash << 7, (paper, ink), (ink, paper))
    shades = np.stack((paper, ink ^ paper), 1).astype(np.uint8).repeat(8, 1).view(np.uint64)
    return shades, np.stack((paper, ink - paper), 1).astype(np.int16)


@lru_cache(maxsize=8)
def _covers(width: int, small: int) -> NDArray[np.uint64] | None:
    """The `Scaler`'s `covers`, or None if a cell's small pixels do not fit a word."""
    unit = math.gcd(width, small)
    if 8 * small > (_LANES - 1) * width or 255 * width // unit > 0xFFFF:
        return None
    starts = np.arange(width).reshape(-1, 8, 1) * small
    edges = (starts[:, :1] // width + np.arange(_LANES)) * width
    overlaps = (np.minimum(starts + small, edges + width) - np.maximum(starts, edges)).clip(0) // unit
    pixels = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    return (pixels @ overlaps).astype(np.uint16).view(np.uint64)


class ScaledPicture:
    """Draws pictures of one size. It serves one machine until the calls that it gave have been made."""

    def __init__(self, size: Size, small: Size, is_grey: bool) -> None:
        (width, height), channels = size, 1 if is_grey else 3
        self._size, self._is_grey, self._shrinks = size, is_grey, small != size
        self._scaler = scaler = Scaler(cells_in_row=COLUMNS, width=width, height=height, channels=channels)
        scaler.small_width, scaler.small_height = small
        scaler.reciprocal, scaler.unit = (
            (1 << RECIPROCAL_BITS) // (width * height) + 1,
            math.gcd(width, small[0]),
        )
        for x in range(small[0]):
            scaler.whole[x], scaler.part[x] = divmod((x + 1) * width, small[0])
        self._full, self._rgb = (np.empty(width * height * depth, np.uint8) for depth in (channels, 3))
        self._first_cell = _CELLS + (ROWS - height) // 2 * COLUMNS + (COLUMNS - width // 8) // 2
        self._tables = [[table.ctypes.data for table in _colours(flash)] for flash in range(2)]
        self._workspace, self._address = output.Workspace(), ctypes.addressof(scaler)
        # The structure as plain addresses, which are much quicker to set than its pointer fields.
        self._words = words = memoryview(scaler).cast("B").cast("Q")
        words[_WORD["full"]] = words[_WORD["full_cells"]] = self._full.ctypes.data
        words[_WORD["rgb"]] = self._rgb.ctypes.data
        self._covers = _covers(width, small[0]) if is_grey else None
        if self._covers is not None:
            self._lines = np.empty(height * LINE_WORDS * _LANES, np.uint16)
            words[_WORD["covers"]], words[_WORD["lines"]] = self._covers.ctypes.data, self._lines.ctypes.data
            for column in range(width // 8):
                first = column * 8 * small[0] // width
                words[_WORD["line_words"] + column] = self._lines[first:].ctypes.data

    def take(self, core: Bus, out: NDArray[np.uint8]) -> None:
        """Draw the last completed frame. `out` is contiguous, and of just the right size."""
        for entry, address in self.calls(core, out, core.ula.frame):
            entry(address)

    def calls(self, core: Bus, out: NDArray[np.uint8], frame: int) -> list[NativeCall]:
        """The calls that draw it, for when the machine is in that frame."""
        workspace, words, address = self._workspace, self._words, self._address
        shrinks = self._shrinks
        words[_WORD["small"]] = ctypes.addressof(_view(out))
        if not shrinks:
            words[_WORD["full"]] = words[_WORD["full_cells"]] = words[_WORD["small"]]
        if not self._is_grey:
            calls = [workspace.drawing(core, self._size, self._full if shrinks else out)]
        elif output.is_plain(core):
            calls = [workspace.sampling(core)]
            cells = ctypes.addressof(core) + self._first_cell + (frame - 1 & 1) * _CELLS_SIZE
            words[_WORD["bitmap"]], words[_WORD["attributes"]] = cells + _BITMAP, cells + _ATTRIBUTES
            words[_WORD["shades"]], words[_WORD["greys"]] = self._tables[flash_phase(frame)]
            if self._covers is not None:
                return [*calls, (native(Scaler).small_grey_from_cells, address)]
            calls.append((native(Scaler).grey_from_cells, address))
        else:
            calls = [workspace.drawing(core, self._size, self._rgb)]
            calls.append((native(Scaler).grey_from_rgb, address))
        return [*calls, (native(Scaler).shrink, address)] if shrinks else calls


class _PerThread(ScaledPicture, threading.local):
    """Scratch memory for each thread, since compiled code runs without the GIL."""


@lru_cache(maxsize=8)
def shared_picture(size: Size, small: Size, is_grey: bool) -> ScaledPicture:
    """One for many machines, so that its memory stays in the CPU's cache. `small` is within `size`."""
    return _PerThread(size, small, is_grey)
