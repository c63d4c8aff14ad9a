"""A picture that is kept, so that only the cells which differ from it need painting.

Copying a finished picture takes a third of the time of painting one, and most frames change little.
"""

from ctypes import Structure, c_int64

from rubberkey_ula.picture import Viewport, copy_eight, first_cell, paint_cell, word_at
from rubberkey_ula.state import Cells

FLASH_BITS = ~0x7F7F7F7F7F7F7F7F  # of eight attributes


class Shown(Structure):
    """What a viewport's pixels are a picture of. All zeros is right for black pixels."""

    _fields_ = (("flash", c_int64), ("cells", Cells))


def repaint_eight(viewport: Viewport, shown: Cells, cells: Cells, at: int, out: int) -> None:
    copy_eight(shown.bitmap, at, cells.bitmap, at)
    copy_eight(shown.attributes, at, cells.attributes, at)
    pixels, palette, last = viewport.pixels, viewport.flash << 8, at + 7
    while at < last:
        paint_cell(pixels, out, cells.bitmap[at], palette + cells.attributes[at], 1)
        at, out = at + 1, out + 3
    paint_cell(pixels, out, cells.bitmap[at], palette + cells.attributes[at], 0)


def refresh(viewport: Viewport, shown: Shown, cells: Cells) -> None:
    """Make the viewport's pixels a picture of `cells`."""
    flashed = FLASH_BITS if shown.flash != viewport.flash else 0
    shown.flash, columns = viewport.flash, viewport.columns
    for row in range(viewport.rows):
        first, column = first_cell(viewport, row), 0
        while column < columns:
            column = column if column + 8 < columns else columns - 8  # the last eight may overlap
            at = first + column
            attributes = word_at(cells.attributes, at, 8)
            recoloured = attributes ^ word_at(shown.cells.attributes, at, 8) | attributes & flashed
            if recoloured | word_at(cells.bitmap, at, 8) ^ word_at(shown.cells.bitmap, at, 8):
                repaint_eight(viewport, shown.cells, cells, at, 3 * (row * columns + column))
            column += 8
