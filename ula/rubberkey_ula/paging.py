"""Where ROM and RAM lie in the one memory array.

The array is laid out so that an address in it tells what a CPU address tells on a 48K: bits 15 and
14 are 00 for ROM and 01 for contended RAM. Its first 64K are the 48K's memory as the CPU sees it.
"""

from itertools import count

PAGE = 0x4000
SLOT_SHIFT, SLOT = 13, 0x2000  # the Timex pages 8K at a time
BASIC_BANKS = (5, 2, 0)  # from 0x4000 up, until something is paged
_SCREEN_BANKS = (5, 7)

SCREEN_SIZE, BITMAP_SIZE = 6912, 6144
NORMAL_SCREEN_AT, SHADOW_SCREEN_AT = 1 * PAGE, 5 * PAGE
TIMEX_SCREEN_AT = NORMAL_SCREEN_AT + SLOT

MOST_ROMS = 6  # the TS2068's two, and a cartridge of 64K
NO_ROM = MOST_ROMS  # in place of a ROM's number, while address 0 is RAM
MEMORY_SIZE = (4 * (MOST_ROMS - 1) + 1) * PAGE


def lay_out(banks: tuple[int, ...], contended: tuple[int, ...]) -> dict[int, int]:
    """Each bank's place. Screens always lie among the contended, where the bus looks for writes to log."""
    slow, quick = count(1, 4), (page for page in count() if page & 2)
    ordered = dict.fromkeys(bank for bank in (*BASIC_BANKS, *_SCREEN_BANKS, *banks) if bank in banks)
    return {bank: PAGE * next(slow if bank in (*contended, *_SCREEN_BANKS) else quick) for bank in ordered}


def rom_place(number: int) -> int:
    return number * 4 * PAGE


def rom_number(place: int) -> int:
    return place >> 16 if is_rom(place) else NO_ROM


def screen_place(shadow: int) -> int:
    return SHADOW_SCREEN_AT if shadow else NORMAL_SCREEN_AT


def is_contended(place: int) -> bool:
    return place & 0xC000 == 0x4000


def is_plain(place: int) -> bool:
    """Whether it is RAM that is never contended."""
    return place & 0x8000 != 0


def is_rom(place: int) -> bool:
    return place & 0xC000 == 0


def is_screen(place: int) -> bool:
    return NORMAL_SCREEN_AT <= place & ~(NORMAL_SCREEN_AT ^ SHADOW_SCREEN_AT) < NORMAL_SCREEN_AT + SCREEN_SIZE


def bitmap_row(y: int) -> int:
    return (y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2


def attribute_row(y: int) -> int:
    return BITMAP_SIZE + (y >> 3) * 32
