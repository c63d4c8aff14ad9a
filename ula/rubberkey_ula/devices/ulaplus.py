"""ULAplus: a palette of 64 colours out of 256. wide_picture.py draws with it."""

from ctypes import Structure, c_uint8
from typing import Any

from rubberkey_ula.devices import Device, Port
from rubberkey_ula.logs import PALETTE_MODE_TARGET, PALETTE_TARGET, log_change
from rubberkey_ula.models import Board
from rubberkey_ula.state import PALETTE_SIZE, Ula

MODE_GROUP, MODE_BITS = 1, 3


class UlaPlus(Structure):
    _fields_ = (
        ("fitted", c_uint8),
        ("selected", c_uint8),  # the group in the top two bits, and an entry of the palette
    )


def is_own_port(ula: Ula, port: int) -> bool:
    """They are the ULA's, and wait for it as 0xFE does."""
    return port | 0x4000 == 0xFF3B and ula.ulaplus.fitted != 0


def select(ula: Ula, t: int, port: int, value: int) -> None:
    ula.ulaplus.selected = value


def read(ula: Ula, t: int, port: int) -> int:
    selected = ula.ulaplus.selected
    return ula.palette[selected] if selected < PALETTE_SIZE else ula.palette_mode


def write(ula: Ula, t: int, port: int, value: int) -> None:
    selected = ula.ulaplus.selected
    if selected < PALETTE_SIZE:
        log_change(ula, t, PALETTE_TARGET + selected, ula.palette[selected])
        ula.palette[selected] = value
    elif selected >> 6 == MODE_GROUP:
        log_change(ula, t, PALETTE_MODE_TARGET, ula.palette_mode)
        ula.palette_mode = value & MODE_BITS


def power_on(ula: Ula, board: Board) -> None:
    ula.has_tints = ula.ulaplus.fitted = 1


def save(ula: Ula) -> dict[str, Any]:
    return {
        "palette": bytes(ula.palette),
        "palette_mode": ula.palette_mode,
        "palette_selected": ula.ulaplus.selected,
    }


def load(ula: Ula, snapshot: Any) -> None:
    if snapshot.palette:
        ula.palette[:] = snapshot.palette
        ula.palette_mode, ula.ulaplus.selected = snapshot.palette_mode & MODE_BITS, snapshot.palette_selected


_PORTS = Port(0xFFFF, 0xBF3B, write=select), Port(0xFFFF, 0xFF3B, read, write)
DEVICE = Device(UlaPlus, _PORTS, power_on, save, load)
