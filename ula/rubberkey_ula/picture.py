"""Builds a frame's picture from the log: first what the beam read, then the pixels.

The log holds old values, so the beam is followed backwards from the screen as it is now, and each
change is undone as the beam passes its time.
"""

from collections.abc import Callable
from ctypes import POINTER, Array, Structure, c_int64, c_uint8, c_uint64
from functools import cache
from typing import Any

from rubberkey_ula.logs import (
    BORDER_TARGET,
    SCREEN_CHOICE_TARGET,
    SNOW_STRAYS,
    SNOW_TARGET,
    TARGETS,
    log_start,
)
from rubberkey_ula.paging import (
    NORMAL_SCREEN_AT,
    PAGE,
    SCREEN_SIZE,
    SHADOW_SCREEN_AT,
    attribute_row,
    bitmap_row,
)
from rubberkey_ula.state import BORDER_COLUMNS, BORDER_ROWS, COLUMNS, ROWS, Cells, Ula
from rubberkey_ula.timing import FETCH_DELAY, PICTURE_LINES

CELL_TSTATES = 4
FLASH_FRAMES = 16
NEVER = -1 << 20  # the TS2068's top border begins before its frame


class Beam(Structure):
    _fields_ = (
        ("half", c_int64),  # which frame's cells are being filled
        ("log_start", c_int64),  # the bounds of the changes that are still to be undone
        ("log_end", c_int64),
        ("latest_change", c_int64),  # the time of the next one to undo
        ("view", c_uint8 * TARGETS),  # by a change's target
    )


class Viewport(Structure):
    _fields_ = (
        ("pixels", POINTER(c_uint64)),  # RGB, so three words to a cell
        ("channels", POINTER(c_uint8)),  # the same memory, for wide_picture.py
        ("doubled", c_int64),  # there, 1 gives 16 pixels to a cell
        ("columns", c_int64),  # centred in the whole picture
        ("rows", c_int64),
        ("flash", c_int64),  # 1 swaps ink and paper where FLASH is set
    )


def rewind_to(beam: Beam, ula: Ula, t: int) -> None:
    """Undo every change made after `t`."""
    while beam.latest_change > t:
        beam.log_end -= 1
        change = ula.changes[beam.log_end]
        beam.view[change.target] = change.old
        find_latest_change(beam, ula)


def find_latest_change(beam: Beam, ula: Ula) -> None:
    beam.latest_change = ula.changes[beam.log_end - 1].t if beam.log_end > beam.log_start else NEVER


def shown_screen(beam: Beam) -> int:
    return SCREEN_SIZE if beam.view[SCREEN_CHOICE_TARGET] else 0


def snowed(beam: Beam, at: int) -> int:
    """Where a byte of the cell under the beam really comes from."""
    snow = beam.view[SNOW_TARGET]
    return at & ~0x7F | snow & 0x7F if snow & SNOW_STRAYS else at - snow


def rewind_border(beam: Beam, ula: Ula, t: int) -> int:
    """From the end of the border cell at `t` to its start. Gives the pixels drawn before a change in it.

    Only where the border is not latched. OUTs are so far apart that a cell has one change at most.
    """
    changed_at, border = beam.latest_change, beam.view[BORDER_TARGET]
    if changed_at <= t or not ula.has_fine_border:
        return 0
    rewind_to(beam, ula, t)
    return 0xFF00 >> 2 * (changed_at - t) & 0xFF if beam.view[BORDER_TARGET] != border else 0


def is_steady(beam: Beam, ula: Ula, row: int, start: int) -> bool:
    """Whether all the changes made while the beam was on this row are to other rows."""
    y, number = row - BORDER_ROWS, beam.log_end
    bitmap, attributes = shown_screen(beam) + bitmap_row(y), shown_screen(beam) + attribute_row(y)
    while number > beam.log_start and ula.changes[number - 1].t > start:
        number -= 1
        target = ula.changes[number].target
        if target >= BORDER_TARGET or target & ~31 == bitmap or target & ~31 == attributes:
            return False
    return True


def sample_steady_row(beam: Beam, cells: Cells, row: int) -> None:
    at, y, border = row * COLUMNS, row - BORDER_ROWS, beam.view[BORDER_TARGET] << 3
    for column in range(COLUMNS):
        cells.bitmap[at + column] = 0
        cells.attributes[at + column] = border
    if 0 <= y < PICTURE_LINES:
        bitmap, attributes = shown_screen(beam) + bitmap_row(y), shown_screen(beam) + attribute_row(y)
        for x in range(4):
            copy_eight(cells.bitmap, at + BORDER_COLUMNS + 8 * x, beam.view, bitmap + 8 * x)
            copy_eight(cells.attributes, at + BORDER_COLUMNS + 8 * x, beam.view, attributes + 8 * x)


def word_at(source: "Array[c_uint8]", start: int, length: int) -> int:
    """So many bytes as one number, which LLVM makes a single load."""
    word = 0
    for n in range(length):
        word |= source[start + n] << 8 * n
    return word


def copy_eight(target: "Array[c_uint8]", to: int, source: "Array[c_uint8]", start: int) -> None:
    word = word_at(source, start, 8)
    for n in range(8):
        target[to + n] = word >> 8 * n


def sample_changing_row(beam: Beam, ula: Ula, row: int, start: int) -> None:
    cells, since = ula.cells[beam.half], ula.sampled_until[beam.half]
    y = row - BORDER_ROWS
    column = COLUMNS
    while column:
        column -= 1
        at, x, t = row * COLUMNS + column, column - BORDER_COLUMNS, start + column * CELL_TSTATES
        if 0 <= y < PICTURE_LINES and 0 <= x < 32:
            # Two cells are fetched together: bitmap, attribute, bitmap, attribute.
            t += FETCH_DELAY - 2 * (x & 1)
            if t + 1 >= since:
                rewind_to(beam, ula, t + 1)
                cells.attributes[at] = beam.view[snowed(beam, shown_screen(beam) + attribute_row(y) + x)]
            if t >= since:
                rewind_to(beam, ula, t)
                cells.bitmap[at] = beam.view[snowed(beam, shown_screen(beam) + bitmap_row(y) + x)]
            beam.view[SNOW_TARGET] = 0
        elif t + CELL_TSTATES > since:
            rewind_to(beam, ula, t + CELL_TSTATES - 1)  # most borders are latched once a cell
            paper = beam.view[BORDER_TARGET] << 3
            cells.bitmap[at] = earlier = rewind_border(beam, ula, t)
            cells.attributes[at] = paper | beam.view[BORDER_TARGET] if earlier else paper


def row_start(ula: Ula, row: int) -> int:
    return ula.timing.first_pixel + (row - BORDER_ROWS) * ula.timing.line - BORDER_COLUMNS * CELL_TSTATES


def sample_frame(beam: Beam, ula: Ula) -> None:
    since = ula.sampled_until[beam.half]
    row = ROWS
    while row:
        row -= 1
        start = row_start(ula, row)
        end = start + COLUMNS * CELL_TSTATES
        if end <= since:
            return
        rewind_to(beam, ula, end)
        if since <= start and is_steady(beam, ula, row, start):
            sample_steady_row(beam, ula.cells[beam.half], row)
        else:
            sample_changing_row(beam, ula, row, start)


def look(beam: Beam, ula: Ula) -> None:
    """Start from the screens as they are now."""
    for at in range(SCREEN_SIZE):
        beam.view[at] = ula.memory[NORMAL_SCREEN_AT + at]
    if ula.used_pages >> SHADOW_SCREEN_AT // PAGE & 1:
        for at in range(SCREEN_SIZE):
            beam.view[SCREEN_SIZE + at] = ula.memory[SHADOW_SCREEN_AT + at]
    beam.view[BORDER_TARGET] = ula.border
    beam.view[SCREEN_CHOICE_TARGET] = ula.shadow_shown


def sample(beam: Beam, ula: Ula, now: int, fill: Callable[[Beam, Ula], None]) -> None:
    """After `look`: `fill` the last frame's cells, and this frame's up to `now`, and empty the logs.

    After that, screen memory can be changed from outside without changing the past.
    """
    first_visible = ula.timing.first_pixel - (BORDER_ROWS + 1) * ula.timing.line
    for age in range(2):
        half = beam.half = (ula.frame - age) & 1
        beam.log_start, beam.log_end = log_start(ula.log_ends[age]), ula.log_ends[age]
        find_latest_change(beam, ula)
        beam.view[SNOW_TARGET] = 0
        # Snow may fall just after its instruction has ended, and would be lost with the log.
        until = ula.timing.frame if age else beam.latest_change if beam.latest_change > now else now
        until = until if until > ula.sampled_until[half] else ula.sampled_until[half]
        if until > first_visible:
            fill(beam, ula)
            ula.sampled_until[half] = until
        rewind_to(beam, ula, NEVER)
        ula.log_ends[age] = 0


def flash_phase(frame: int) -> int:
    """The FLASH phase of the picture that was completed before this frame."""
    return (frame - 1) // FLASH_FRAMES & 1 if frame > 0 else 0


def colour(number: int, bright: bool) -> bytes:
    return bytes((255 if bright else 215) * (number >> bit & 1) for bit in (1, 2, 0))  # stored as G, R, B


@cache
def ink_masks() -> "Array[c_uint64]":
    """For each bitmap byte, ones over the RGB of its ink pixels. Entries are padded to four words."""
    cells = (b"".join(b"\xff" * 3 if byte << x & 0x80 else bytes(3) for x in range(8)) for byte in range(256))
    return (c_uint64 * 1024).from_buffer_copy(b"".join(cell + bytes(8) for cell in cells))


@cache
def cell_colours() -> "Array[c_uint64]":
    """For each FLASH phase and attribute: a cell of paper, then what turns paper into ink by XOR."""
    table = bytearray()
    for flash in range(2):
        for attribute in range(256):
            ink, paper = (colour(attribute >> shift & 7, attribute & 0x40 != 0) for shift in (0, 3))
            if flash and attribute & 0x80:
                ink, paper = paper, ink
            table += (
                paper * 8 + bytes(8) + bytes(a ^ b for a, b in zip(ink, paper, strict=True)) * 8 + bytes(8)
            )
    return (c_uint64 * 4096).from_buffer_copy(table)


def cell_word(mask: int, colours: int, word: int) -> int:
    return cell_colours()[colours + word] ^ cell_colours()[colours + 4 + word] & ink_masks()[mask + word]


def paint_cell(pixels: Any, out: int, byte: int, style: int, may_spill: int) -> None:
    mask, colours = byte * 4, style * 8
    # Four words make one vector store, and the next cell overwrites the spare one.
    a, b = cell_word(mask, colours, 0), cell_word(mask, colours, 1)
    c, spare = cell_word(mask, colours, 2), cell_word(mask, colours, 3)
    pixels[out], pixels[out + 1], pixels[out + 2] = a, b, c
    if may_spill:
        pixels[out + 3] = spare


def first_cell(viewport: Viewport, row: int) -> int:
    return (((ROWS - viewport.rows) >> 1) + row) * COLUMNS + ((COLUMNS - viewport.columns) >> 1)


def paint_row(viewport: Viewport, cells: Cells, row: int, may_spill: int) -> None:
    pixels, columns, palette = viewport.pixels, viewport.columns, viewport.flash << 8
    first = first_cell(viewport, row)
    for column in range(columns):
        at, out = first + column, 3 * (row * columns + column)
        paint_cell(pixels, out, cells.bitmap[at], palette + cells.attributes[at], may_spill)


def paint(viewport: Viewport, cells: Cells) -> None:
    for row in range(viewport.rows - 1):
        paint_row(viewport, cells, row, 1)
    paint_row(viewport, cells, viewport.rows - 1, 0)
