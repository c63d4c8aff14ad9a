"""A core that knows the instruction that it is running: its bytes, and where they lie.

Every cycle is still the core's own. Only what `locate` says of the instruction's bytes and what is
read from them are replaced, by values that are constants in a block.
"""

from typing import Any

from rubberkey.compiler.hints import opaque, rarely
from rubberkey_ula.paging import is_rom
from rubberkey_z80.cpu import Cpu


def knowing(core: Any) -> type[Cpu]:
    """The subclass of `core` that translated code is compiled for."""
    # Compiled code has no super().
    locate, shortcuts = core.locate, int(core.SHORTCUTS)
    fetch, read, idle, idle_on_refresh = core.fetch, core.read, core.idle, core.idle_on_refresh
    read_word, write_word_downwards = core.read_word, core.write_word_downwards
    unpaged_from, unpaged_length = core.UNPAGED.start, len(core.UNPAGED)

    class Known(core):
        t: int
        NOTES = ("known", "in_ram", "in_code", "displacement", "operands")

        @property
        def SHORTCUTS(self) -> int:
            return 0 if self.known else shortcuts  # they move the clock further than a block allows for

        def locate(self, address: int) -> int:
            """The ROM's routines serve callers all over memory, so there a branch would be a guess."""
            if self.in_code:
                return address + self.displacement
            return self.locate_by_branch(address) if self.in_ram else locate(self, address)

        def locate_by_branch(self, address: int) -> int:
            """A branch is predicted, where the look-up of a page would have to be waited for."""
            if unpaged_length and not rarely(address - unpaged_from & 0xFFFF >= unpaged_length):
                return address
            return locate(self, address)

        def wait(self, tstates: int) -> None:
            """Most waits are 0, in runs, and a branch on that spares the clock the look-up.

            The ROM's waits are for scattered system variables, so there the branch would be a guess.
            """
            if not self.in_ram:
                self.t += tstates
            elif tstates:
                self.t = opaque(self.t + tstates)

        def idle_on_refresh(self, tstates: int) -> None:
            """Where it could wait there is snow, and the run loop lets no block run."""
            if self.known and self.HAS_SNOW:
                self.t += tstates
            else:
                idle_on_refresh(self, tstates)

        def fetch(self, address: int) -> int:
            self.in_code = self.known
            opcode = fetch(self, address)
            self.in_code = 0
            return opcode

        def read_operand(self, address: int) -> int:
            self.in_code = self.known
            value = read(self, address)
            self.in_code = 0
            if self.known:
                value = self.operands & 0xFF
                self.operands >>= 8
            return value

        def read_word(self, address: int) -> int:
            place, memory = self.locate(address), self.all_memory()
            if rarely(not self.is_plain_word(place)):
                return read_word(self, address)
            self.t += 6
            return memory[place] | memory[place + 1] << 8

        def write_word_downwards(self, address: int, value: int) -> None:
            place, memory = self.locate(address), self.all_memory()
            if rarely(not self.is_plain_word(place)):
                write_word_downwards(self, address, value)
            else:
                self.t += 6
                memory[place], memory[place + 1] = value, value >> 8

        def idle_on_operand(self, address: int, tstates: int) -> None:
            self.in_code = self.known
            idle(self, address, tstates)
            self.in_code = 0

    return Known


def begin(cpu: Any, displacement: int, operands: int) -> None:
    """`displacement` leads from its address to its place. Of `operands`, the first is lowest."""
    cpu.known, cpu.displacement, cpu.operands = 1, displacement, operands
    cpu.in_ram = 0 if is_rom(cpu.pc + displacement) else 1


def fits(cpu: Cpu, tstates: int, fetches: int) -> int:
    """Whether the machine would still proceed after so much."""
    cpu.t += tstates
    cpu.fetches += fetches
    return 1 if cpu.proceeds() else 0


def place(cpu: Any) -> int:
    return cpu.locate_by_branch(cpu.pc)


def memory(cpu: Cpu) -> Any:
    return cpu.all_memory()
