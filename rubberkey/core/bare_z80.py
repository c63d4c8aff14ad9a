"""A Z80 with 64K of RAM and no waits, for CP/M test programs."""

from ctypes import c_uint8
from typing import Any

from rubberkey_z80.cpu import Cpu


class BareZ80(Cpu):
    TITLE = "the CP/M machine"
    ENTRIES = ("run",)
    TRANSLATES = True

    _fields_ = (("memory", c_uint8 * 0x10000),)

    def run(self) -> None:
        """Until the deadline or a HALT."""
        self.execute()

    def all_memory(self) -> Any:
        return self.memory

    def peek(self, address: int) -> int:
        return self.memory[address]

    fetch = peek

    def read(self, address: int) -> int:
        self.t += 3
        return self.memory[address]

    def write(self, address: int, value: int) -> None:
        self.t += 3
        self.memory[address] = value

    def idle(self, address: int, tstates: int) -> None:
        self.t += tstates

    def read_port(self, port: int) -> int:
        self.t += 4
        return 0xFF

    def write_port(self, port: int, value: int) -> None:
        self.t += 4
