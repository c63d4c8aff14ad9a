"""The Kempston joystick interface."""

from ctypes import Structure, c_uint8

from rubberkey_ula.devices import UNANSWERED, Device, Port
from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula


class Kempston(Structure):
    _fields_ = (("fitted", c_uint8),)


def read(ula: Ula, t: int, port: int) -> int:
    return ula.joystick if ula.kempston.fitted else UNANSWERED


def power_on(ula: Ula, board: Board) -> None:
    ula.kempston.fitted = board.setting("kempston")


DEVICE = Device(Kempston, (Port(0xE0, 0, read),), power_on)
