"""Finds BASIC's program and variables in a Spectrum's RAM, or in a Timex cartridge."""

from collections.abc import Iterable

from rubberkey_media.basic import variables
from rubberkey_media.basic.program import Program
from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError

_RAM_START = 0x4000
VARS, PROG, E_LINE = 0x5C4B, 0x5C53, 0x5C59
_AFTER_SYSTEM_VARIABLES = 0x5CB6
_SLOT, _CARTRIDGE_HEADER, _BASIC_CARTRIDGE = 0x2000, 0x8000, (1, 2)


def program_in_ram(ram: bytes) -> Program:
    """The program in the 48K that BASIC uses: on a 128K, banks 5, 2 and 0, whichever is paged in."""
    start, middle, end = (Cursor(ram, pointer - _RAM_START).number(2) for pointer in (PROG, VARS, E_LINE))
    if not _AFTER_SYSTEM_VARIABLES <= start <= middle < end:
        raise MediaError("BASIC's system variables are not set up, or machine code has overwritten them")
    lines, area = ram[start - _RAM_START : middle - _RAM_START], ram[middle - _RAM_START : end - _RAM_START]
    return Program(lines, area.removesuffix(bytes([variables.END])))


def program_in_dock(dock: Iterable[tuple[int, bool, bytes]]) -> Program | None:
    """The BASIC in a Timex cartridge, which runs where it lies. Each slot is its number, kind and bytes."""
    slots = {slot: content for slot, _, content in dock}
    image = b"".join(slots.get(slot, b"\xff" * _SLOT) for slot in range(8))
    language, kind, start, _, starts_itself = Cursor(image, _CARTRIDGE_HEADER).fields("BBHBB")
    if (language, kind) != _BASIC_CARTRIDGE:
        return None
    end = start
    while end + 4 <= len(image) and image[end] < 0x80:
        end += 4 + int.from_bytes(image[end + 2 : end + 4], "little")
    lines = image[start:end]
    return Program(lines, autostart=int.from_bytes(lines[:2]) if starts_itself else None) if lines else None
