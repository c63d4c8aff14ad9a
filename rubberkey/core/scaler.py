"""Grey and shrunken pictures. It knows nothing of a machine but two arrays of cells."""

from ctypes import POINTER, Array, Structure, c_int16, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from functools import cache

WIDEST, TALLEST = 320, 240  # so a column's weighted sum fits 16 bits
RECIPROCAL_BITS = 44
LINE_WORDS = 34  # of four small pixels each


@cache
def ink_masks() -> "Array[c_uint64]":
    """For each bitmap byte, a byte of ones for each ink pixel."""
    masks = bytes(0xFF * (byte >> bit & 1) for byte in range(256) for bit in range(7, -1, -1))
    return (c_uint64 * 256).from_buffer_copy(masks)


class Scaler(Structure):
    TITLE = "grey and small pictures"
    ENTRIES = ("grey_from_cells", "grey_from_rgb", "shrink", "small_grey_from_cells")

    _fields_ = (
        ("bitmap", POINTER(c_uint8)),  # of the top left cell
        ("attributes", POINTER(c_uint8)),
        ("cells_in_row", c_int64),
        ("shades", POINTER(c_uint64)),  # for each attribute: a cell of paper, and what turns it to ink by XOR
        ("rgb", POINTER(c_uint8)),
        ("width", c_int64),
        ("height", c_int64),
        ("channels", c_int64),
        ("full", POINTER(c_uint8)),  # what is drawn, and what is shrunk
        ("full_cells", POINTER(c_uint64)),  # the same
        ("small", POINTER(c_uint8)),
        ("small_width", c_int64),
        ("small_height", c_int64),
        ("reciprocal", c_int64),  # of width * height
        # Where each small pixel ends: after so many whole pixels, and so many small_widths of the next.
        ("whole", c_int32 * WIDEST),
        ("part", c_int32 * WIDEST),
        ("row", c_uint16 * (3 * WIDEST + 3)),
        ("sums", c_uint32 * (WIDEST + 1)),
        # Straight from cells to small pixels, four to a word, where a cell touches no more than four.
        ("covers", POINTER(c_uint64)),  # by column and bitmap byte: how much of each is ink
        ("unit", c_int64),  # of those, in small_widths of a pixel
        ("lines", POINTER(c_uint16)),  # shrunk across, but not yet down
        ("line_words", POINTER(c_uint64) * (WIDEST // 8)),  # there, at each column's first small pixel
        ("greys", POINTER(c_int16)),  # for each attribute: paper, and ink less paper
    )

    def grey_from_cells(self) -> None:
        bitmap, attributes = self.bitmap, self.attributes
        shades, out = self.shades, self.full_cells
        columns, stride = self.width >> 3, self.cells_in_row
        for y in range(self.height):
            for x in range(columns):
                shade = 2 * attributes[y * stride + x]
                out[y * columns + x] = shades[shade] ^ shades[shade + 1] & ink_masks()[bitmap[y * stride + x]]

    def grey_from_rgb(self) -> None:
        rgb, out = self.rgb, self.full
        for at in range(self.width * self.height):
            out[at] = luminance(rgb[3 * at], rgb[3 * at + 1], rgb[3 * at + 2])

    def shrink(self) -> None:
        """Each small pixel is the exact mean of the area that it covers."""
        for y in range(self.small_height):
            self.add_lines(y)
            for channel in range(self.channels):
                self.add_columns(y, channel)

    def add_lines(self, y: int) -> None:
        full, row = self.full, self.row
        length, step = self.width * self.channels, self.small_height
        top, bottom = y * self.height, (y + 1) * self.height
        for x in range(length):
            row[x] = 0
        for line in range(top // step, (bottom + step - 1) // step):
            weight, first = overlap(line * step, step, top, bottom) & 0xFF, line * length
            for x in range(length):
                row[x] += weight * full[first + x]

    def add_columns(self, y: int, channel: int) -> None:
        row, sums = self.row, self.sums
        small, channels = self.small, self.channels
        width, reciprocal, half = self.small_width, self.reciprocal, self.width * self.height >> 1
        total = 0
        for x in range(self.width):
            total += row[x * channels + channel]
            sums[x + 1] = total
        before, first = 0, y * width * channels + channel
        for x in range(width):
            whole = self.whole[x]
            total = sums[whole] * width + row[whole * channels + channel] * self.part[x]
            small[first + x * channels] = (total - before + half) * reciprocal >> RECIPROCAL_BITS
            before = total

    def small_grey_from_cells(self) -> None:
        """As grey_from_cells and then shrink, but several times as quick."""
        lines, sums = self.lines, self.sums
        for at in range(self.height * LINE_WORDS * 4):
            lines[at] = 0
        for column in range(self.width >> 3):
            self.add_column_of_cells(column)
        small = self.small
        width, step = self.small_width, self.small_height
        reciprocal, half = self.reciprocal & 0xFFFFFFFF, self.width * self.height >> 1
        padded = width + 31 & -32  # so that vector loops have no tail
        for y in range(step):
            top, bottom = y * self.height, (y + 1) * self.height
            for x in range(padded):
                sums[x] = half
            for line in range(top // step, (bottom + step - 1) // step):
                weight = overlap(line * step, step, top, bottom) * self.unit
                for x in range(padded):
                    sums[x] += weight * lines[line * LINE_WORDS * 4 + x]
            for x in range(width):
                small[y * width + x] = sums[x] * reciprocal >> RECIPROCAL_BITS

    def add_column_of_cells(self, column: int) -> None:
        bitmap, attributes = self.bitmap, self.attributes
        covers, greys = self.covers, self.greys
        words = self.line_words[column]
        stride, whole = self.cells_in_row, covers[column * 256 + 255]
        for y in range(self.height):
            at = y * stride + column
            grey = 2 * attributes[at]
            words[y * LINE_WORDS] += greys[grey] * whole + greys[grey + 1] * covers[column * 256 + bitmap[at]]


def overlap(start: int, length: int, top: int, bottom: int) -> int:
    return (start + length if start + length < bottom else bottom) - (start if start > top else top)


def luminance(red: int, green: int, blue: int) -> int:
    """ITU-R 601, rounded as Pillow does."""
    return 19595 * red + 38470 * green + 7471 * blue + 0x8000 >> 16
