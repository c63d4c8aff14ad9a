"""The TS2068's AY: ports of its own, and the joysticks on its port A."""

from rubberkey_ula.devices import Port, Stateless, ay
from rubberkey_ula.generators import MIXER, PORT_A
from rubberkey_ula.state import Ula

FIRST_STICK = 0x100  # an address line; nothing is plugged into the second
# From Kempston's right, left, down, up and fire.
STICK_BITS = bytes(
    sum(bit for number, bit in enumerate((8, 4, 2, 1, 0x80)) if held >> number & 1) for held in range(32)
)


def read(ula: Ula, t: int, port: int) -> int:
    chip = ula.ay
    if chip.selected != PORT_A:
        return ay.read(ula, t, port)
    pins = chip.registers[PORT_A] if chip.registers[MIXER] & 0x40 else 0xFF
    return pins & ~STICK_BITS[ula.joystick & 31] if port & FIRST_STICK else pins


DEVICE = ay.DEVICE._replace(
    state=Stateless, ports=(Port(0xFF, 0xF5, write=ay.select), Port(0xFF, 0xF6, read, ay.write))
)
