"""The Kempston mouse: two counters that wrap, and two buttons."""

from ctypes import Structure, c_uint8
from typing import Any

from rubberkey_ula.devices import Device, Port
from rubberkey_ula.state import Ula, within

BUTTONS = {"left": 2, "right": 1}
_COUNTER, _Y = 0x100, 0x400  # address lines


class Mouse(Structure):
    _fields_ = (("x", c_uint8), ("y", c_uint8), ("held", c_uint8))  # Y grows upwards


def read(ula: Ula, t: int, port: int) -> int:
    if port & _COUNTER:
        return ula.mouse.y if port & _Y else ula.mouse.x
    return 0xFF ^ ula.mouse.held


def resume(ula: Ula, kept: dict[str, Any]) -> None:
    ula.mouse.x, ula.mouse.y = within(kept["x"], 0, 0xFF), within(kept["y"], 0, 0xFF)


# The real one leaves A7 out, and so fights with a joystick at 0x1F. Here both work.
DEVICE = Device(
    Mouse, (Port(0xA1, 0x81, read),), keep=lambda ula: {"x": ula.mouse.x, "y": ula.mouse.y}, resume=resume
)
