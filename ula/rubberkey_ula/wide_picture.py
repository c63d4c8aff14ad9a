"""The picture of a machine with Timex screen modes or ULAplus.

The beam is followed as in picture.py. But here an attribute does not say what its colours are, so they
are looked up as the beam passes, and kept in `Tints`. A hi-res cell has 16 pixels, and keeps the second
eight in place of its attribute.
"""

from ctypes import Array, c_uint32
from functools import cache

from rubberkey_ula import picture
from rubberkey_ula.logs import (
    BORDER_TARGET,
    PALETTE_MODE_TARGET,
    PALETTE_TARGET,
    SCREEN_MODE_TARGET,
    SNOW_TARGET,
)
from rubberkey_ula.paging import SCREEN_SIZE, TIMEX_SCREEN_AT, attribute_row, bitmap_row
from rubberkey_ula.picture import CELL_TSTATES, NEVER, Beam, Viewport, rewind_to, snowed
from rubberkey_ula.state import BORDER_COLUMNS, BORDER_ROWS, COLUMNS, PALETTE_SIZE, ROWS, Cells, Tints, Ula
from rubberkey_ula.timing import FETCH_DELAY, PICTURE_LINES

SECOND_SCREEN, HI_COLOUR, HI_RES = 1, 2, 4  # in the screen mode
PALETTE_ON, GREY, FLASHING = 1, 2, 0x80  # in a cell's style, as is HI_RES
BRIGHT = 0x40


def look(beam: Beam, ula: Ula) -> None:
    picture.look(beam, ula)
    if ula.is_timex:
        for at in range(SCREEN_SIZE):
            beam.view[SCREEN_SIZE + at] = ula.memory[TIMEX_SCREEN_AT + at]
    beam.view[SCREEN_MODE_TARGET], beam.view[PALETTE_MODE_TARGET] = ula.screen_mode, ula.palette_mode
    for entry in range(PALETTE_SIZE):
        beam.view[PALETTE_TARGET + entry] = ula.palette[entry]


def shown_screen(beam: Beam) -> int:
    return SCREEN_SIZE if beam.view[SCREEN_MODE_TARGET] & SECOND_SCREEN else picture.shown_screen(beam)


def tint(beam: Beam, tints: Tints, at: int, attribute: int) -> None:
    mode, style = beam.view[SCREEN_MODE_TARGET], beam.view[PALETTE_MODE_TARGET]
    if mode & HI_RES:  # one pair of colours for everything, the border too
        attribute = BRIGHT | mode >> 3 | ~mode & 0x38
    ink, paper = attribute & 7, attribute >> 3 & 7
    if style & PALETTE_ON:
        first = PALETTE_TARGET + (attribute >> 6) * 16
        ink, paper = beam.view[first + ink + (8 if mode & HI_RES else 0)], beam.view[first + 8 + paper]
    else:
        ink, paper, style = ink | attribute >> 3 & 8, paper | attribute >> 3 & 8, attribute & FLASHING
    tints.ink[at], tints.paper[at], tints.style[at] = ink, paper, style | mode & HI_RES


def sample_border(beam: Beam, ula: Ula, at: int, t: int) -> None:
    cells, tints = ula.cells[beam.half], ula.tints[beam.half]
    tint(beam, tints, at, beam.view[BORDER_TARGET] << 3)
    cells.bitmap[at], cells.attributes[at] = picture.rewind_border(beam, ula, t), 0
    if cells.bitmap[at]:
        border = beam.view[BORDER_TARGET]
        tints.ink[at] = beam.view[PALETTE_TARGET + 8 + border] if tints.style[at] & PALETTE_ON else border


def sample_frame(beam: Beam, ula: Ula) -> None:
    cells, tints = ula.cells[beam.half], ula.tints[beam.half]
    since = ula.sampled_until[beam.half] if ula.sampled_until[beam.half] else NEVER
    row = ROWS if since < ula.timing.frame else 0  # the TS2068's last rows lie past its frame's end
    while row:
        row -= 1
        start, y, column = picture.row_start(ula, row), row - BORDER_ROWS, COLUMNS
        if start + COLUMNS * CELL_TSTATES <= since:
            return
        while column:
            column -= 1
            at, x, t = row * COLUMNS + column, column - BORDER_COLUMNS, start + column * CELL_TSTATES
            if 0 <= y < PICTURE_LINES and 0 <= x < 32:
                t += FETCH_DELAY - 2 * (x & 1)
                if t + 1 >= since:
                    rewind_to(beam, ula, t + 1)
                    is_fine = beam.view[SCREEN_MODE_TARGET] & HI_COLOUR
                    first = SCREEN_SIZE + bitmap_row(y) if is_fine else shown_screen(beam) + attribute_row(y)
                    cells.attributes[at] = beam.view[snowed(beam, first + x)]
                    tint(beam, tints, at, cells.attributes[at])
                if t >= since:
                    rewind_to(beam, ula, t)
                    cells.bitmap[at] = beam.view[snowed(beam, shown_screen(beam) + bitmap_row(y) + x)]
                beam.view[SNOW_TARGET] = 0
            elif t + CELL_TSTATES > since:
                rewind_to(beam, ula, t + CELL_TSTATES - 1)
                sample_border(beam, ula, at, t)


def palette_colour(entry: int) -> bytes:
    """From GGGRRRBB. Blue's third bit is the OR of its two, and three bits are repeated to make eight."""
    blue = (entry & 3) << 1 | (entry & 3 != 0)
    return bytes(level << 5 | level << 2 | level >> 1 for level in (entry >> 2 & 7, entry >> 5, blue))


@cache
def colours() -> "Array[c_uint32]":
    """RGB from the low byte up: 256 for each value of a style's two low bits."""
    plain = [picture.colour(number & 7, number & 8 != 0) for number in range(256)]
    table = *plain, *map(palette_colour, range(256)), *plain, *(bytes([level] * 3) for level in range(256))
    return (c_uint32 * 1024)(*(int.from_bytes(rgb, "little") for rgb in table))


def paint(viewport: Viewport, cells: Cells, tints: Tints) -> None:
    channels, columns, doubled = viewport.channels, viewport.columns, viewport.doubled
    first = ((ROWS - viewport.rows) >> 1) * COLUMNS + ((COLUMNS - columns) >> 1)
    out = 0
    for row in range(viewport.rows):
        for column in range(columns):
            at = first + row * COLUMNS + column
            style = tints.style[at]
            table = (style & (PALETTE_ON | GREY)) << 8
            ink, paper = colours()[table + tints.ink[at]], colours()[table + tints.paper[at]]
            bits = cells.bitmap[at] << 8 | cells.attributes[at]
            if style & FLASHING and viewport.flash:
                bits = ~bits
            for x in range(8):
                left = ink if bits << (2 * x if style & HI_RES else x) & 0x8000 else paper
                right = left if not style & HI_RES else ink if bits << 2 * x & 0x4000 else paper
                if doubled:
                    channels[out], channels[out + 1], channels[out + 2] = left, left >> 8, left >> 16
                    out += 3
                else:
                    right = (left & right) + ((left ^ right) >> 1 & 0x7F7F7F)  # the mean of each channel
                channels[out], channels[out + 1], channels[out + 2] = right, right >> 8, right >> 16
                out += 3
