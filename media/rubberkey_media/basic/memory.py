"""Finds BASIC's program and variables in a Spectrum's RAM."""

from rubberkey_media.basic import variables
from rubberkey_media.basic.program import Program
from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError

_RAM_START = 0x4000
VARS, PROG, E_LINE = 0x5C4B, 0x5C53, 0x5C59
_AFTER_SYSTEM_VARIABLES = 0x5CB6


def program_in_ram(ram: bytes) -> Program:
    """The program in the 48K that BASIC uses: on a 128K, banks 5, 2 and 0, whichever is paged in."""
    start, middle, end = (Cursor(ram, pointer - _RAM_START).number(2) for pointer in (PROG, VARS, E_LINE))
    if not _AFTER_SYSTEM_VARIABLES <= start <= middle < end:
        raise MediaError("BASIC's system variables are not set up, or machine code has overwritten them")
    lines, area = ram[start - _RAM_START : middle - _RAM_START], ram[middle - _RAM_START : end - _RAM_START]
    return Program(lines, area.removesuffix(bytes([variables.END])))
