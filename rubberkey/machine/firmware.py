"""Which of Sinclair's routines a ROM image has, byte for byte. Shortcuts apply only to those."""

from functools import lru_cache
from typing import NamedTuple

import rubberkey_roms as roms
from rubberkey.machine.compiled import traps
from rubberkey_ula.paging import PAGE

# Ranges in which 48 BASIC is the same on both models.
_TRAPPED_48 = {
    traps.LOAD: (0x053F, 0x0605),
    traps.SAVE: (0x04C2, 0x0556),
    traps.STATEMENT: (0x1B28, 0x1B7D),
    traps.REPORT: (0x1350, 0x1391),
}
_TRAPPED_128 = {traps.STATEMENT: (0x17C0, 0x1821), traps.REPORT: (0x0321, 0x03EF)}
# The loops in which each ROM waits for a key.
_KEY_WAIT_48 = ((0x10A8, 0x10B5), (0x15DE, 0x1601), (0x162C, 0x162D))
_KEY_WAIT_128 = ((0x3683, 0x3687), (0x25E3, 0x25E7))  # the editor, and after a report
# Printing shares this part of the 48K's loop, and only the stack tells the two apart.
CHANNEL_CALL, KEY_WAIT_RETURN = range(0x15EF, 0x162D), 0x15E1
FIRST_PROGRAM_BYTE = 0x5CCB  # below it, the 128K's ROM keeps some routines of its own


class Firmware(NamedTuple):
    image: bytes
    known_routines: tuple[int, ...]  # for each page, as the core wants them
    key_waits: tuple[frozenset[int], ...]  # for each page, the addresses of those loops


@lru_cache(maxsize=8)
def examine(image: bytes) -> Firmware:
    try:
        basic_48, basic_128 = roms.genuine(("48.rom",)), roms.genuine(("128-0.rom",))
    except roms.RomError:
        basic_48 = basic_128 = b""
    known, waits = [], []
    for start in range(0, len(image), PAGE):
        page = image[start : start + PAGE]
        known.append(
            _traps(page, basic_48, _TRAPPED_48) | _traps(page, basic_128, _TRAPPED_128) << traps.OF_128_BASIC
        )
        waits.append(_addresses(page, basic_48, _KEY_WAIT_48) | _addresses(page, basic_128, _KEY_WAIT_128))
    return Firmware(image, tuple(known), tuple(waits))


def _traps(page: bytes, genuine: bytes, routines: dict[int, tuple[int, int]]) -> int:
    return sum(trap for trap, (start, end) in routines.items() if page[start:end] == genuine[start:end])


def _addresses(page: bytes, genuine: bytes, ranges: tuple[tuple[int, int], ...]) -> frozenset[int]:
    if any(page[start:end] != genuine[start:end] for start, end in ranges):
        return frozenset()
    return frozenset(address for start, end in ranges for address in range(start, end))
