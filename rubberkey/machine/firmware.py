"""Which of Sinclair's routines a ROM image has, byte for byte. Shortcuts apply only to those."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import rubberkey_roms as roms
from rubberkey.core import traps
from rubberkey_ula.paging import NO_ROM, PAGE

Ranges = tuple[tuple[int, int], ...]

# Ranges in which 48 BASIC is the same on every Spectrum.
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
# The routines that print, wherever a ROM has them. The group in each marks the landmark.
_PRINTING = {
    "glyph_at": rb"\x29\x29\x29\x09\xc1\xeb(\x79)\x3d\x3e\x21",
    "scroll_at": rb"\xfd\xcb\x01\x4e(\xc0)\x11..\xd5\x78\xfd\xcb\x02\x46",
    "enter_return": rb"\xfd\xcb\x01\x4e\xc2..\x0e\x21\xcd..(\x05)\xc3",
}
_ECHO = rb"\x2a\x8a\x5c\xe5\x2a\x3d\x5c\xe5\x21(..)\xe5\xed\x73\x3d\x5c"  # ED-COPY sets its error handler
FIRST_PROGRAM_BYTE = 0x5CCB  # below it, the 128K's ROM keeps some routines of its own


class Landmarks(NamedTuple):
    """Addresses in a machine's ROMs. These are the 48K's and the 128K's."""

    load_at: int = traps.LOAD_AT
    save_at: int = traps.SAVE_AT
    statement_at: int = traps.STATEMENT_AT_128
    report_at: int = traps.REPORT_AT_128
    glyph_at: int = traps.GLYPH_AT
    scroll_at: int = traps.SCROLL_AT
    enter_return: int = 0x0A5B  # from PO-SCR to PO-ENTER
    echo_handler: int = 0x1167  # where ERR_SP leads while the editor shows its line
    # Printing shares this part of the wait for a key, and only the stack tells the two apart.
    channel_call: range = range(0x15EF, 0x162D)
    key_wait_return: int = 0x15E1
    pause: range = range(0x1F3D, 0x1F4F)
    first_program_byte: int = FIRST_PROGRAM_BYTE
    main_menu: int = 0x2744  # its table
    menu_length: int = 5
    # While these run, the program or the variables may be half moved or half written.
    mid_change: Ranges = (
        (0x0038, 0x0053),  # the interrupt, which can break into any of them
        (0x028E, 0x03B5),  # and its keyboard scan
        (0x1652, 0x168F),  # MAKE-ROOM and POINTERS
        (0x19B8, 0x19FB),  # NEXT-ONE and RECLAIM
        (0x1D16, 0x1D35),  # FOR
        (0x1F05, 0x1F15),  # TEST-ROOM
        (0x2AFF, 0x2C88),  # LET and DIM
        (0x33C0, 0x33C6),  # MOVE-FP, with which NEXT stores its sum
    )


class _Edition(NamedTuple):
    """A ROM that has the same routines in other places."""

    routines: int
    key_waits: Ranges
    landmarks: dict[str, Any]


def _editor(waits: tuple[int, int], main_menu: int) -> _Edition:
    return _Edition(0, tuple((at, at + 4) for at in waits), {"main_menu": main_menu, "menu_length": 4})


def _basic(statement_at: int, report_at: int, base: _Edition | None = None, **others: Any) -> _Edition:
    _, key_waits, landmarks = base or _Edition(0, (), {})
    landmarks = landmarks | others | {"statement_at": statement_at, "report_at": report_at}
    return _Edition((traps.STATEMENT | traps.REPORT) << traps.OF_128_BASIC, key_waits, landmarks)


_EDITIONS = {
    ("plus2-0.rom", 0): _basic(0x17FB, 0x03C1, _editor((0x36A9, 0x2602), 0x2763)),
    ("plus3-0.rom", 0): _editor((0x1875, 0x0693), 0x07F2),
    ("plus3-0.rom", 1): _editor((0x187A, 0x0698), 0x07F7),
    ("plus3-1.rom", 0): _basic(0x0FEC, 0x2656),
    ("plus3-1.rom", 1): _basic(0x1008, 0x27C4),
    ("tc2068-0.rom", 0): _basic(
        0x1A60,
        0x0F38,
        _Edition(0, ((0x0C0E, 0x0C1B), (0x11D9, 0x1205), (0x1264, 0x1265)), {}),
        channel_call=range(0x11EA, 0x1265),
        key_wait_return=0x11DC,
        pause=range(0x1FF2, 0x2004),
        first_program_byte=0x6856,  # its bank switching runs in the RAM below
        mid_change=(
            *((0x0038, 0x0053), (0x02B0, 0x03F3), (0x12B8, 0x1320), (0x1720, 0x1768)),
            *((0x1C8B, 0x1CAA), (0x1FBB, 0x1FCF), (0x2EBD, 0x3046), (0x377F, 0x3785)),
        ),
    ),
    ("tc2068-1.rom", 0): _Edition(traps.LOAD | traps.SAVE, (), {"load_at": 0x0111, "save_at": 0x0076}),
}


class Firmware(NamedTuple):
    """What is known of a ROM image."""

    known_routines: tuple[int, ...]  # for each page, as the core wants them
    key_waits: tuple[frozenset[int], ...]  # by any value of `ula.rom`, the addresses of those loops
    landmarks: Landmarks


@lru_cache(maxsize=16)
def examine(image: bytes) -> Firmware:
    try:
        basic_48, basic_128 = roms.genuine(("48.rom",)), roms.genuine(("128-0.rom",))
    except roms.RomError:
        basic_48 = basic_128 = b""
    known, waits, landmarks = [], [frozenset[int]()] * (NO_ROM + 1), Landmarks()
    for number, start in enumerate(range(0, len(image), PAGE)):
        page = image[start : start + PAGE]
        if (identity := roms.identify(page)) in _EDITIONS:
            edition = _EDITIONS[identity]
            known.append(edition.routines)
            waits[number] = _addresses(page, page, edition.key_waits)
            landmarks = landmarks._replace(**edition.landmarks)
        else:
            of_128 = _traps(page, basic_128, _TRAPPED_128) << traps.OF_128_BASIC
            known.append(_traps(page, basic_48, _TRAPPED_48) | of_128)
            waits[number] = _addresses(page, basic_48, _KEY_WAIT_48)
            waits[number] |= _addresses(page, basic_128, _KEY_WAIT_128)
        if printing := _printing(page):
            known[number] |= traps.PRINTS
            landmarks = landmarks._replace(**printing)
    return Firmware(tuple(known), tuple(waits), landmarks)


def _printing(page: bytes) -> dict[str, Any]:
    """The landmarks of printing, if this ROM prints as Sinclair's does."""
    found = {
        name: match.start(1) for name, code in _PRINTING.items() if (match := re.search(code, page, re.S))
    }
    if len(found) < len(_PRINTING):
        return {}
    echo = re.search(_ECHO, page, re.S)
    return found | ({"echo_handler": int.from_bytes(echo[1], "little")} if echo else {})


def _traps(page: bytes, genuine: bytes, routines: dict[int, tuple[int, int]]) -> int:
    return sum(trap for trap, (start, end) in routines.items() if page[start:end] == genuine[start:end])


def _addresses(page: bytes, genuine: bytes, ranges: Ranges) -> frozenset[int]:
    if any(page[start:end] != genuine[start:end] for start, end in ranges):
        return frozenset()
    return frozenset(address for start, end in ranges for address in range(start, end))
