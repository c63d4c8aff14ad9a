"""Just enough of CP/M to run Z80 test suites: the console output calls and the warm boot."""

import ctypes
from collections.abc import Iterator

from rubberkey.arguments import UNBOUNDED
from rubberkey.compiler.translation.translator import Translator
from rubberkey.core.bare_z80 import BareZ80
from rubberkey.errors import Error

WARM_BOOT, BDOS_ENTRY, PROGRAM_START, BDOS = 0x0000, 0x0005, 0x0100, 0xFE00
RESET, WRITE_CHARACTER, WRITE_STRING = 0, 2, 9
_HALT, _JP, _RET = 0x76, 0xC3, 0xC9
_SLICE = 200_000_000  # T-states between returns to Python, so that Ctrl-C is prompt


class CpmProgram:
    """A .com file on a bare Z80 with 64K of RAM."""

    def __init__(self, name: str, code: bytes) -> None:
        if not 0 < len(code) <= BDOS - 2 - PROGRAM_START:
            raise Error(f"{name}: {'too large for a CP/M program' if code else 'the file is empty'}")
        self._name, self.has_ended = name, False
        self._cpu = cpu = BareZ80()
        cpu.power_on()
        # A HALT hands control back to Python. Programs take the top of memory from the jump at 5.
        cpu.memory[WARM_BOOT] = _HALT
        cpu.memory[BDOS_ENTRY : BDOS_ENTRY + 3] = (_JP, BDOS & 0xFF, BDOS >> 8)
        cpu.memory[BDOS : BDOS + 2] = (_HALT, _RET)
        cpu.memory[PROGRAM_START : PROGRAM_START + len(code)] = code
        cpu.pc, cpu.sp = PROGRAM_START, BDOS - 2  # a final RET finds 0 there
        self.translator = Translator(BareZ80)

    @property
    def tstates(self) -> int:
        return self._cpu.t

    def output(self, limit: int = UNBOUNDED) -> Iterator[bytes]:
        """Run to the end or for `limit` T-states, giving console output, and b"" while there is none."""
        cpu = self._cpu
        while cpu.t < limit:
            cpu.deadline = min(cpu.t + _SLICE, limit)
            self.translator.enter(ctypes.addressof(cpu))
            if not cpu.halted:
                yield b""
                continue
            cpu.halted, place, function = 0, (cpu.pc - 1) & 0xFFFF, cpu.bc & 0xFF
            if place == WARM_BOOT or (place == BDOS and function == RESET):
                self.has_ended = True
                return
            if place != BDOS:
                raise Error(f"{self._name}: halted at 0x{place:04X}, where no interrupt can wake it")
            if function == WRITE_CHARACTER:
                yield bytes([cpu.de & 0xFF])
            elif function == WRITE_STRING:
                yield bytes(cpu.memory)[cpu.de :].partition(b"$")[0]
            else:
                raise Error(f"{self._name}: calls BDOS function {function}; only 0, 2 and 9 are provided")
