"""The 128K's port 0x7FFD, which chooses the ROM, the top bank and the screen."""

from ctypes import Structure, c_int32, c_uint8
from typing import Any

from rubberkey_ula.devices import Device, Port
from rubberkey_ula.logs import SCREEN_CHOICE_TARGET, log_change
from rubberkey_ula.models import Board
from rubberkey_ula.slots import choose_rom, map_page
from rubberkey_ula.state import Ula

BANK_BITS, SCREEN_SHIFT, ROM_SHIFT, LOCK = 0x07, 3, 4, 0x20


class Paging128(Structure):
    _fields_ = (("latch", c_uint8), ("bank_places", c_int32 * 8))


def latch(ula: Ula, t: int, value: int) -> None:
    """All but the paging, which differs on the +2A and +3."""
    if value >> SCREEN_SHIFT & 1 != ula.shadow_shown:
        log_change(ula, t, SCREEN_CHOICE_TARGET, ula.shadow_shown)
        ula.shadow_shown ^= 1
    ula.paging_128.latch = value


def write(ula: Ula, t: int, port: int, value: int) -> None:
    old = ula.paging_128.latch
    if not old & LOCK:
        latch(ula, t, value)
        # Some demos switch screens thousands of times in a frame.
        if (old ^ value) & (1 << ROM_SHIFT | BANK_BITS):
            choose_rom(ula, value >> ROM_SHIFT & 1)
            map_page(ula, 3, ula.paging_128.bank_places[value & BANK_BITS])


def power_on(ula: Ula, board: Board) -> None:
    ula.paging_128.bank_places[:] = [board.model.bank_places[bank] for bank in range(8)]


def load(ula: Ula, snapshot: Any) -> None:
    ula.shadow_shown = snapshot.port_7ffd >> SCREEN_SHIFT & 1  # how things stand, and no change to log
    write(ula, 0, 0x7FFD, snapshot.port_7ffd)


_PORT = Port(0x8002, 0, write=write, latches_reads=True)
DEVICE = Device(Paging128, (_PORT,), power_on, lambda ula: {"port_7ffd": ula.paging_128.latch}, load)
