"""The AY-3-8912's registers. generators.py makes its sound."""

from ctypes import Structure, c_uint8
from typing import Any

from rubberkey_ula.devices import UNANSWERED, Device, Port
from rubberkey_ula.generators import MIXER, PORT_A, REGISTER_MASKS
from rubberkey_ula.logs import log_sound
from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula

PORT_B = PORT_A + 1


class Ay(Structure):
    _fields_ = (("selected", c_uint8), ("registers", c_uint8 * 16))


def select(ula: Ula, t: int, port: int, value: int) -> None:
    ula.ay.selected = value  # the top four bits are the chip's own address, so any but 0 deselects it


def read(ula: Ula, t: int, port: int) -> int:
    return read_chip(ula.ay)


def read_chip(chip: Ay) -> int:
    if chip.selected > PORT_B:
        return UNANSWERED
    if chip.selected == PORT_B and not chip.registers[MIXER] & 0x80:
        return 0xFF  # an input with no pins
    if chip.selected != PORT_A:
        return chip.registers[chip.selected]
    # The keypad and RS232 lines idle at 0xBF, and the port can only pull them down.
    return 0xBF & chip.registers[PORT_A] if chip.registers[MIXER] & 0x40 else 0xBF


def write(ula: Ula, t: int, port: int, value: int) -> None:
    chip = ula.ay
    if chip.selected <= PORT_B:
        chip.registers[chip.selected] = value & REGISTER_MASKS[chip.selected]
        log_sound(ula, t, chip.selected, chip.registers[chip.selected])


def power_on(ula: Ula, board: Board) -> None:
    ula.has_ay = 1


def save(ula: Ula) -> dict[str, Any]:
    return {"ay_selected": ula.ay.selected & 15, "ay_registers": bytes(ula.ay.registers)}


def load(ula: Ula, snapshot: Any) -> None:
    ula.ay.selected = snapshot.ay_selected & 15
    for holder in ula.ay, *ula.sound_starts:
        holder.registers[:16] = [a & b for a, b in zip(snapshot.ay_registers, REGISTER_MASKS, strict=True)]


DEVICE = Device(
    Ay, (Port(0xC002, 0xC000, read, select), Port(0xC002, 0x8000, write=write)), power_on, save, load
)
