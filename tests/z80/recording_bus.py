"""The CPU on 64K of RAM and a bus that notes every cycle."""

import ctypes
from ctypes import c_int32, c_uint8

from rubberkey.compiler.hints import outlined
from rubberkey.compiler.native import native
from rubberkey_z80.cpu import Cpu

FETCH, READ, WRITE, IDLE, PORT_READ, PORT_WRITE = range(6)


class Log(ctypes.Structure):
    _fields_ = (("length", c_int32), ("numbers", c_int32 * 8192))


@outlined
def note(log, t, kind, address, value):
    log.numbers[log.length] = t
    log.numbers[log.length + 1] = kind
    log.numbers[log.length + 2] = address
    log.numbers[log.length + 3] = value
    log.length += 4


class RecordingBus(Cpu):
    TITLE = "the test bus"
    ENTRIES = ("run",)

    _fields_ = (("port_value", c_int32), ("log", Log), ("memory", c_uint8 * 0x10000))

    def run(self):
        self.execute()

    def peek(self, address):
        return self.memory[address]

    def fetch(self, address):
        note(self.log, self.t, FETCH, address, self.memory[address])
        return self.memory[address]

    def read(self, address):
        note(self.log, self.t, READ, address, self.memory[address])
        self.t += 3
        return self.memory[address]

    def write(self, address, value):
        note(self.log, self.t, WRITE, address, value)
        self.t += 3
        self.memory[address] = value

    def idle(self, address, tstates):
        note(self.log, self.t, IDLE, address, tstates)
        self.t += tstates

    def read_port(self, port):
        value = port >> 8 if self.port_value < 0 else self.port_value
        note(self.log, self.t, PORT_READ, port, value)
        self.t += 4
        return value

    def write_port(self, port, value):
        note(self.log, self.t, PORT_WRITE, port, value)
        self.t += 4


def run(cpu, tstates):
    """Whole instructions for at least that long. Gives each cycle's start, kind, address and value."""
    cpu.t, cpu.deadline, cpu.log.length = 0, tstates, 0
    native(RecordingBus).run(ctypes.addressof(cpu))
    numbers = cpu.log.numbers[: cpu.log.length]
    return [tuple(numbers[at : at + 4]) for at in range(0, len(numbers), 4)]
