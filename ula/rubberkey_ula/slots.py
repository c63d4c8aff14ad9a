"""What the CPU sees at each address: the means by which devices page memory in."""

import ctypes

from rubberkey_ula.paging import PAGE, SLOT, SLOT_SHIFT, is_rom, rom_number, rom_place
from rubberkey_ula.state import Ula

BLANK = b"\xff" * PAGE  # what is read where there is no memory


def locate(ula: Ula, address: int) -> int:
    """An address's place in `ula.memory`."""
    return address + ula.slots[address >> SLOT_SHIFT]


def map_page(ula: Ula, quarter: int, place: int) -> None:
    """16K. A change below 0x4000 is followed by `note_rom`."""
    ula.slots[2 * quarter] = ula.slots[2 * quarter + 1] = place - quarter * PAGE


def note_rom(ula: Ula) -> None:
    place = ula.slots[0]
    ula.rom = rom_number(place)
    end = 0 if not is_rom(place) else PAGE if ula.slots[1] == place else SLOT
    ula.plain_rom_end = ula.watch_from if ula.watch_length and ula.watch_from < end else end


def choose_rom(ula: Ula, number: int) -> None:
    """One of the machine's own, which shows unless an interface's lies over it."""
    ula.own_rom = number
    map_page(ula, 0, rom_place(ula.overlay if ula.overlay else number))
    note_rom(ula)


def overlay_rom(ula: Ula, number: int) -> None:
    """An interface's ROM in place of the machine's. 0 takes it away."""
    ula.overlay = number
    choose_rom(ula, ula.own_rom)


def watch_fetches(ula: Ula, first: int, length: int) -> None:
    """Devices are told by `fetching` of each opcode fetch from these addresses, before it is made."""
    ula.watch_from, ula.watch_length = first, length
    note_rom(ula)


def fit(ula: Ula, place: int, image: bytes) -> None:
    """Plain Python, at power-on: fill memory within one page, which copies then include."""
    ctypes.memmove(ctypes.addressof(ula.memory) + place, image, len(image))
    ula.used_pages |= 1 << place // PAGE
