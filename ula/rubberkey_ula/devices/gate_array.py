"""The gate array of the +2A and +3: two paging ports, and what is left of the floating bus."""

from ctypes import Structure, c_uint8
from typing import Any

from rubberkey_ula import slots
from rubberkey_ula.devices import UNANSWERED, Device, Port, ay, floating_bus, paging_128
from rubberkey_ula.devices.paging_128 import BANK_BITS, LOCK, ROM_SHIFT, SCREEN_SHIFT
from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula

ALL_RAM, HIGH_ROM, MOTOR = 0x01, 0x04, 0x08  # in port 0x1FFD
ALL_RAM_BANKS = bytes((0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 3, 4, 7, 6, 3))


class GateArray(Structure):
    _fields_ = (("latch", c_uint8),)  # of 0x1FFD; that of 0x7FFD is in `paging_128`


def page(ula: Ula) -> None:
    first, second, places = ula.paging_128.latch, ula.gate_array.latch, ula.paging_128.bank_places
    if second & ALL_RAM:
        for quarter in range(4):
            slots.map_page(ula, quarter, places[ALL_RAM_BANKS[(second & 6) * 2 + quarter]])
        slots.note_rom(ula)
    else:
        slots.choose_rom(ula, (second & HIGH_ROM) >> 1 | first >> ROM_SHIFT & 1)
        slots.map_page(ula, 1, places[5])
        slots.map_page(ula, 2, places[2])
        slots.map_page(ula, 3, places[first & BANK_BITS])


def write_7ffd(ula: Ula, t: int, port: int, value: int) -> None:
    if not ula.paging_128.latch & LOCK:
        if value >> SCREEN_SHIFT & 1 != ula.shadow_shown:
            floating_bus.hold(ula, t)
        paging_128.latch(ula, t, value)
        page(ula)


def write_1ffd(ula: Ula, t: int, port: int, value: int) -> None:
    """The lock holds the paging, and not the motors or the printer's strobe."""
    held = 7 if ula.paging_128.latch & LOCK else 0
    ula.gate_array.latch = ula.gate_array.latch & held | value & ~held
    page(ula)


def read_bus(ula: Ula, t: int, port: int) -> int:
    return UNANSWERED if ula.paging_128.latch & LOCK else floating_bus.held(ula, t) | 1


def power_on(ula: Ula, board: Board) -> None:
    paging_128.power_on(ula, board)
    ula.holds_bus = 1


def save(ula: Ula) -> dict[str, Any]:
    return {"port_7ffd": ula.paging_128.latch, "port_1ffd": ula.gate_array.latch}


def load(ula: Ula, snapshot: Any) -> None:
    ula.shadow_shown = snapshot.port_7ffd >> SCREEN_SHIFT & 1
    ula.paging_128.latch, ula.gate_array.latch = snapshot.port_7ffd, snapshot.port_1ffd
    page(ula)


_PORTS = (
    Port(0xC002, 0x4000, write=write_7ffd),
    Port(0xF002, 0x1000, write=write_1ffd),
    Port(0xC002, 0x8000, ay.read),
    Port(0xF003, 0x0001, read_bus),
)
DEVICE = Device(GateArray, _PORTS, power_on, save, load)
