"""The Timex's SCLD, in place of the ULA: port 0xFE, screen modes at 0xFF and 8K paging at 0xF4."""

from ctypes import Structure, c_int32, c_uint8
from typing import Any

from rubberkey_ula import slots
from rubberkey_ula.devices import Device, Port, port_fe
from rubberkey_ula.logs import SCREEN_MODE_TARGET, log_change
from rubberkey_ula.models import DOCK_BANKS, Board
from rubberkey_ula.paging import PAGE, SLOT, rom_place
from rubberkey_ula.state import Ula

MODE_BITS, BLOCK_INTERRUPT, EXROM = 0x3F, 0x40, 0x80  # in port 0xFF
_EXROM_AT = rom_place(1)
_DOCK_ROM = 2  # the number of a cartridge's first 16K


class Scld(Structure):
    _fields_ = (
        ("control", c_uint8),  # port 0xFF
        ("swapped", c_uint8),  # port 0xF4: a bit for each slot that is not the home bank's
        ("dock_places", c_int32 * 8),
    )


def is_own_port(port: int) -> bool:
    return port & 0xFE == 0xFE or port & 0xFF == 0xF4


def page(ula: Ula) -> None:
    state = ula.scld
    for slot in range(8):
        other = _EXROM_AT if state.control & EXROM else state.dock_places[slot]
        ula.slots[slot] = other - slot * SLOT if state.swapped >> slot & 1 else 0
    slots.note_rom(ula)


def read_fe(ula: Ula, t: int, port: int) -> int:
    value = port_fe.read(ula, t, port) & 0x5F
    return value if ula.deck.playing else value | port_fe.EAR


def read_control(ula: Ula, t: int, port: int) -> int:
    return ula.scld.control


def write_control(ula: Ula, t: int, port: int, value: int) -> None:
    if value & MODE_BITS != ula.screen_mode:
        log_change(ula, t, SCREEN_MODE_TARGET, ula.screen_mode)
        ula.screen_mode = value & MODE_BITS
    ula.scld.control, ula.interrupt_blocked = value, value & BLOCK_INTERRUPT
    page(ula)


def read_swapped(ula: Ula, t: int, port: int) -> int:
    return ula.scld.swapped


def write_swapped(ula: Ula, t: int, port: int, value: int) -> None:
    ula.scld.swapped = value
    page(ula)


def power_on(ula: Ula, board: Board) -> None:
    ula.is_timex = ula.has_tints = 1
    if len(board.model.roms) == 1:
        slots.fit(ula, _EXROM_AT, slots.BLANK)
    filled = {slot: (is_ram, data) for slot, is_ram, data in board.dock}
    for slot in range(8):
        is_ram, data = filled.get(slot, (False, slots.BLANK[:SLOT]))
        quarter = slot // 2 if filled else 0  # an empty dock needs only one page
        start = board.model.bank_places[DOCK_BANKS[quarter]] if is_ram else rom_place(_DOCK_ROM + quarter)
        ula.scld.dock_places[slot] = start + slot * SLOT % PAGE
        slots.fit(ula, ula.scld.dock_places[slot], data)


def save(ula: Ula) -> dict[str, Any]:
    return port_fe.DEVICE.save(ula) | {"port_f4": ula.scld.swapped, "port_ff": ula.scld.control}


def load(ula: Ula, snapshot: Any) -> None:
    port_fe.load(ula, snapshot)
    ula.screen_mode = snapshot.port_ff & MODE_BITS  # how things stand, and no change to log
    ula.scld.swapped = snapshot.port_f4
    write_control(ula, 0, 0xFF, snapshot.port_ff)


_PORTS = (
    Port(0xFF, 0xFE, read_fe, port_fe.write),
    Port(0xFF, 0xFF, read_control, write_control),
    Port(0xFF, 0xF4, read_swapped, write_swapped),
)
DEVICE = Device(Scld, _PORTS, power_on, save, load)
