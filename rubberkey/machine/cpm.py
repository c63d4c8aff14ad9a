"""Just enough of CP/M to run Z80 test suites: the console output calls and the warm boot."""

from collections.abc import Iterator

from rubberkey.arguments import UNBOUNDED
from rubberkey.errors import Error
from rubberkey.machine.bare import BareMachine

WARM_BOOT, BDOS_ENTRY, PROGRAM_START, BDOS = 0x0000, 0x0005, 0x0100, 0xFE00
RESET, WRITE_CHARACTER, WRITE_STRING = 0, 2, 9
_HALT, _JP, _RET = 0x76, 0xC3, 0xC9
_SLICE = 200_000_000  # T-states after which the caller has its turn, even with no output


class CpmProgram:
    """A .com file on a bare Z80 with 64K of RAM."""

    def __init__(self, name: str, code: bytes) -> None:
        if not 0 < len(code) <= BDOS - 2 - PROGRAM_START:
            raise Error(f"{name}: {'too large for a CP/M program' if code else 'the file is empty'}")
        self._name, self.has_ended = name, False
        self.machine = machine = BareMachine()
        machine.stops_at_halt = True
        # A HALT hands control back to Python. Programs take the top of memory from the jump at 5.
        machine.write(WARM_BOOT, bytes([_HALT]))
        machine.write(BDOS_ENTRY, bytes([_JP, BDOS & 0xFF, BDOS >> 8]))
        machine.write(BDOS, bytes([_HALT, _RET]))
        machine.write(PROGRAM_START, code)
        machine.core.pc, machine.core.sp = PROGRAM_START, BDOS - 2  # a final RET finds 0 there
        machine.run_until(0)  # so that any compiling is no part of the run's time

    @property
    def tstates(self) -> int:
        return self.machine.clock

    def output(self, limit: int = UNBOUNDED) -> Iterator[bytes]:
        """Run to the end or for `limit` T-states, giving console output, and b"" while there is none."""
        machine, cpu = self.machine, self.machine.core
        while machine.clock < limit:
            machine.run_until(min(machine.clock + _SLICE, limit))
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
                yield machine.read(cpu.de, 0x10000 - cpu.de).partition(b"$")[0]
            else:
                raise Error(f"{self._name}: calls BDOS function {function}; only 0, 2 and 9 are provided")
