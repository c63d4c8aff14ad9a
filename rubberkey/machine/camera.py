"""Pictures as learning programs want them: grey, cropped or shrunk, and drawn into the caller's array."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubberkey.compiler.native import native
from rubberkey.machine import output
from rubberkey.machine.compiled.bus import Bus
from rubberkey.machine.compiled.darkroom import RECIPROCAL_BITS, Darkroom, luminance, shade_cell
from rubberkey_media.still import PALETTE
from rubberkey_ula.picture import FLASH_FRAMES
from rubberkey_ula.state import COLUMNS, ROWS, Cells, Ula

PAPER_SIZE = 256, 192

_CELLS = Bus.ula.offset + Ula.cells.offset
_view: Any = ctypes.c_char.from_buffer


@cache
def _shades(flash: int) -> NDArray[np.uint64]:
    greys = [shade_cell(luminance(*colour)) for colour in PALETTE.tolist()]
    table = []
    for attribute in range(256):
        ink, paper = (greys[attribute >> shift & 7 | attribute >> 3 & 8] for shift in (0, 3))
        table += [ink if flash and attribute & 0x80 else paper, ink ^ paper]
    return np.array(table, np.uint64)


class Camera:
    """For one thread at a time. Sizes are width and height; `small` is no larger than `size`."""

    def __init__(self, size: tuple[int, int], small: tuple[int, int], is_grey: bool) -> None:
        (width, height), channels = size, 1 if is_grey else 3
        self._size, self._is_grey, self._shrinks = size, is_grey, small != size
        self._room = room = Darkroom(cells_in_row=COLUMNS, width=width, height=height, channels=channels)
        room.small_width, room.small_height = small
        room.reciprocal = (1 << RECIPROCAL_BITS) // (width * height) + 1
        for x in range(small[0]):
            room.whole[x], room.part[x] = divmod((x + 1) * width, small[0])
        self._address = ctypes.addressof(room)
        self._full = np.empty(width * height * channels * self._shrinks, np.uint8)
        self._first_cell = (ROWS - height) // 2 * COLUMNS + (COLUMNS - width // 8) // 2
        self._shades = [_shades(flash).ctypes.data for flash in range(2)]
        # The pointer fields as plain addresses, which are much quicker to set.
        self._fields = {
            name: ctypes.c_void_p.from_buffer(room, getattr(Darkroom, name).offset)
            for name in ("bitmap", "attributes", "shades", "rgb", "full", "full_cells", "small")
        }

    def take(self, core: Bus, out: NDArray[np.uint8]) -> None:
        """The last completed frame. `out` is contiguous, and of just the right size."""
        full, fields = self._full if self._shrinks else out, self._fields
        fields["full"].value = fields["full_cells"].value = ctypes.addressof(_view(full))
        if not self._is_grey:
            output.picture(core, self._size, out=full)
        elif output.is_plain(core):
            self._draw_grey(core)
        else:
            rgb = output.picture(core, self._size)
            fields["rgb"].value = ctypes.addressof(_view(rgb))
            native(Darkroom).grey_from_rgb(self._address)
        if self._shrinks:
            fields["small"].value = ctypes.addressof(_view(out))
            native(Darkroom).shrink(self._address)

    def _draw_grey(self, core: Bus) -> None:
        fields, frame = self._fields, core.ula.frame - 1
        output.settle_picture(core)
        cells = ctypes.addressof(core) + _CELLS + (frame & 1) * ctypes.sizeof(Cells) + self._first_cell
        fields["bitmap"].value = cells + Cells.bitmap.offset
        fields["attributes"].value = cells + Cells.attributes.offset
        fields["shades"].value = self._shades[max(frame, 0) // FLASH_FRAMES & 1]
        native(Darkroom).grey_from_cells(self._address)
