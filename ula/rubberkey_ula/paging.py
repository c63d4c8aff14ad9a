"""Where ROM and RAM lie in the one memory array, and the 128K's paging port.

The array is laid out so that an address in it tells what a CPU address tells on a 48K: bits 15 and
14 are 00 for ROM and 01 for contended RAM. Its first 64K are the 48K's memory as the CPU sees it.
"""

PAGE = 0x4000
ROM_PAGES = bytes((0, 4))
BANK_PAGES = bytes((3, 9, 2, 13, 6, 1, 7, 5))
MEMORY_SIZE = 14 * PAGE
BANKS = {"48k": (5, 2, 0), "128k": tuple(range(8))}

BANK_BITS, SHADOW_SCREEN, ROM_BIT, LOCK = 0x07, 0x08, 0x10, 0x20

SCREEN_SIZE, BITMAP_SIZE = 6912, 6144
NORMAL_SCREEN_AT, SHADOW_SCREEN_AT = BANK_PAGES[5] * PAGE, BANK_PAGES[7] * PAGE


def is_contended(place: int) -> bool:
    return place & 0xC000 == 0x4000


def is_rom(place: int) -> bool:
    return place & 0xC000 == 0


def is_screen(place: int) -> bool:
    return NORMAL_SCREEN_AT <= place & ~(NORMAL_SCREEN_AT ^ SHADOW_SCREEN_AT) < NORMAL_SCREEN_AT + SCREEN_SIZE


def bitmap_row(y: int) -> int:
    return (y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2


def attribute_row(y: int) -> int:
    return BITMAP_SIZE + (y >> 3) * 32
