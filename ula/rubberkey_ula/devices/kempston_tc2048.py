"""The TC2048's own joystick port, which looks only at A5."""

from rubberkey_ula.devices import Device, Port, Stateless, kempston

DEVICE = Device(Stateless, (Port(0x20, 0, kempston.read),), kempston.power_on)
