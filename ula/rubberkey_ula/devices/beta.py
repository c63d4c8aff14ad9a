"""The Beta 128: TR-DOS's ROM, which a fetch pages in, and a WD1793 that answers only while it is."""

from typing import Any

from rubberkey_ula import drive, rotation, slots
from rubberkey_ula.devices import UNANSWERED, Device, Port, wd1793
from rubberkey_ula.devices.wd1793 import DRIVE_BITS, Beta
from rubberkey_ula.drive import outlined
from rubberkey_ula.paging import PAGE, rom_place
from rubberkey_ula.state import Ula

ROM, ENTRY_POINTS = 2, 0x3D00  # its number among the ROMs, and the 256 addresses that page it in
# From BACK_DOOR on is a RET, by which a program can reach any part of the ROM, and so the ports. TR-DOS
# itself comes back that way from the stubs that it puts among the system variables, to reach BASIC's ROM.
BACK_DOOR, FIRST_STUB, LAST_STUB = 0x3D2F, 0x5BFF, 0x5CC2
STATUS, TRACK, SECTOR, DATA = range(4)  # ports, by address bits 5 and 6
NOT_RESET = 0x04  # in the system register
WANTS_DATA, FINISHED = 0x40, 0x80  # read there
_STORED = "system", "track", "sector", "data", "status"


def fit_rom(ula: Ula, image: bytes) -> None:
    """Until this, the interface might as well not be there."""
    slots.fit(ula, rom_place(ROM), image)
    if not ula.beta.has_rom:
        ula.beta.has_rom = 1
        page(ula, False)


def page(ula: Ula, paged_in: bool) -> None:
    ula.beta.has_rom |= 1 if paged_in else 0  # a built-in one is left out of snapshots until it is used
    slots.overlay_rom(ula, ROM if paged_in else 0)
    slots.watch_fetches(ula, PAGE if paged_in else ENTRY_POINTS, 3 * PAGE if paged_in else 0x100)


def fetching(ula: Ula, address: int) -> None:
    if ula.overlay or ula.own_rom == 1:  # only 48 BASIC lets it in
        _note_crossing(ula, address)
        page(ula, not ula.overlay)


def _note_crossing(ula: Ula, address: int) -> None:
    """Follow whether TR-DOS is at work itself, or lends its instructions to a program."""
    chip = ula.beta
    if ula.overlay:
        chip.is_in_basic = 1 if FIRST_STUB <= address <= LAST_STUB else 0
    elif address < BACK_DOOR:
        chip.is_borrowed = 0
    elif not chip.is_in_basic:
        chip.is_borrowed = 1


def read(ula: Ula, t: int, port: int) -> int:
    return _read(ula, t, port) if ula.overlay else UNANSWERED


@outlined
def _read(ula: Ula, t: int, port: int) -> int:
    chip, now, register = ula.beta, rotation.clock(ula, t), port >> 5 & 3
    wd1793.catch_up(ula, now)
    if port & 0x80:
        finished = FINISHED if chip.finished and now >= chip.ready_at else 0
        return finished | (WANTS_DATA if wd1793.wants_data(chip, now) else 0) | 0x3F
    if register == STATUS:
        return wd1793.read_status(ula, now)
    if register == DATA:
        return wd1793.read_data(ula, now)
    return chip.track if register == TRACK else chip.sector


def write(ula: Ula, t: int, port: int, value: int) -> None:
    if not ula.overlay:
        return
    chip, now, register = ula.beta, rotation.clock(ula, t), port >> 5 & 3
    is_timed = ula.cable.real_time != 0 or chip.is_borrowed != 0
    if chip.is_timed:
        wd1793.catch_up(ula, now)
    if port & 0x80:
        if (value ^ chip.system) & DRIVE_BITS:
            wd1793.lose_disk(chip)
        chip.system = value
        if not value & NOT_RESET:
            chip.sector = 1
            wd1793.obey(ula, now, 0x03, is_timed)  # as the chip does when it is let go
    elif register == STATUS:
        wd1793.write_command(ula, now, value, is_timed)
    elif register == TRACK:
        chip.track = value
    elif register == SECTOR:
        chip.sector = value
    else:
        wd1793.write_data(ula, now, value)


def save(ula: Ula) -> dict[str, Any]:
    registers = bytes(getattr(ula.beta, name) for name in _STORED)
    return {"beta": registers, "in_tr_dos": bool(ula.overlay)} if ula.beta.has_rom else {}


def load(ula: Ula, snapshot: Any) -> None:
    """The machine finds its ROM."""
    for name, value in zip(_STORED, snapshot.beta, strict=False):
        setattr(ula.beta, name, value)


DEVICE = Device(Beta, (Port(0x1F, 0x1F, read, write),), drive.power_on, save, load, fetching)
