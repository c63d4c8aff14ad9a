"""TurboSound: a second AY on the 128K's ports. Writing 0xFF to 0xFFFD chooses the first, and 0xFE this."""

from ctypes import Structure, c_uint8
from typing import Any

from rubberkey_ula import generators
from rubberkey_ula.devices import Device, Port, ay
from rubberkey_ula.logs import log_sound
from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula, within

CHOOSE_SECOND = 0xFE


class TurboSound(Structure):
    _fields_ = (("second", ay.Ay), ("is_second_chosen", c_uint8))


def chosen(ula: Ula) -> ay.Ay:
    return ula.turbosound.second if ula.turbosound.is_second_chosen else ula.ay


def select(ula: Ula, t: int, port: int, value: int) -> None:
    if value >= CHOOSE_SECOND:
        ula.turbosound.is_second_chosen = value == CHOOSE_SECOND
    else:
        chosen(ula).selected = value


def read(ula: Ula, t: int, port: int) -> int:
    return ay.read_chip(chosen(ula))


def write(ula: Ula, t: int, port: int, value: int) -> None:
    chip = chosen(ula)
    register = chip.selected
    if register <= ay.PORT_B:
        chip.registers[register] = value & generators.REGISTER_MASKS[register]
        if register <= generators.SHAPE:
            logged = register + generators.SECOND_AY * ula.turbosound.is_second_chosen
            log_sound(ula, t, logged, chip.registers[register])


def power_on(ula: Ula, board: Board) -> None:
    ula.has_second_ay = 1


def keep(ula: Ula) -> dict[str, Any]:
    state = ula.turbosound
    return {
        "is_second_chosen": state.is_second_chosen,
        "selected": state.second.selected,
        "registers": list(state.second.registers),
        "sound": [generators.stored(ula.second_starts[(ula.frame + offset) & 3]) for offset in range(-2, 2)],
    }


def resume(ula: Ula, kept: dict[str, Any]) -> None:
    state, masks = ula.turbosound, generators.REGISTER_MASKS
    state.is_second_chosen = within(kept["is_second_chosen"], 0, 1)
    state.second.selected = within(kept["selected"], 0, 0xFF)
    state.second.registers[:] = [value & mask for value, mask in zip(kept["registers"], masks, strict=True)]
    for offset, sound in zip(range(-2, 2), kept["sound"], strict=True):
        generators.restore(ula.second_starts[(ula.frame + offset) & 3], sound)


_PORTS = Port(0xC002, 0xC000, read, select), Port(0xC002, 0x8000, write=write)
DEVICE = Device(TurboSound, _PORTS, power_on, answers_for="ay", keep=keep, resume=resume)
