"""The Z80's state, and the bus that a machine must give it.

All of z80/ is plain Python over this structure, in the subset that numba compiles. A machine
subclasses `Cpu` and implements the bus methods, which are bound when that subclass is compiled.
Assigning to a field wraps to its width, as in the chip.
"""

from ctypes import Structure, c_int64, c_uint8, c_uint16
from typing import Any, ClassVar


class Cpu(Structure):
    _fields_: ClassVar[Any] = (
        ("t", c_int64),  # the clock in T-states, which only moves forward in bus cycles
        ("fetches", c_int64),  # opcode fetches so far: the source of R, and a name for each instruction
        ("pc", c_uint16),
        ("sp", c_uint16),
        ("bc", c_uint16),
        ("de", c_uint16),
        ("hl", c_uint16),
        ("a", c_uint8),
        ("f", c_uint8),
        ("deadline", c_int64),  # execution stops at the first instruction boundary at or past this
        # `fetches` when each of these last happened. They matter only until the next fetch.
        ("flags_computed_at", c_int64),  # Q
        ("interrupts_deferred_at", c_int64),  # EI, or a prefix followed by another
        ("iff2_read_at", c_int64),  # LD A,I or LD A,R
        ("memptr", c_uint16),
        ("ix", c_uint16),
        ("iy", c_uint16),
        ("af_", c_uint16),
        ("bc_", c_uint16),
        ("de_", c_uint16),
        ("hl_", c_uint16),
        ("i", c_uint8),
        ("r_loaded", c_uint8),  # the last value given to R, whose bit 7 stays
        ("r_offset", c_uint8),
        ("im", c_uint8),
        ("iff1", c_uint8),
        ("iff2", c_uint8),
        ("halted", c_uint8),
    )

    # Compiled code holds these in host registers while it executes instructions.
    HOT: tuple[str, ...] = ("t", "pc", "fetches", "a", "f", "hl", "de", "bc", "sp")
    # Opcodes before which `trapped` is asked.
    TRAP_OPCODES: tuple[int, ...] = ()
    # Whether `goes_on` is asked when the machine does not proceed.
    RECONSIDERS = False
    # Whether loops may be skipped.
    SHORTCUTS = False
    # Whether the machine goes one instruction at a time wherever a refresh cycle could be held up.
    HAS_SNOW = False
    # Whether hot code may be translated. Then only a port cycle may move `deadline` or the page that is
    # running, and a machine that `proceeds` would also have done so earlier.
    TRANSLATES = False
    UNPAGED = range(0)  # in a machine that pages, the addresses that are always their own place

    def power_on(self) -> None:
        self.af = self.sp = 0xFFFF
        self.fetches = 1  # so that nothing has "just happened"
        self.r = 0

    # The bus. Each call is one machine cycle, and advances `t` by its length and any wait.

    def fetch(self, address: int) -> int:
        """Wait until an opcode fetch may start, and give the opcode. The CPU adds the 4 T-states."""
        raise NotImplementedError

    def read(self, address: int) -> int:
        raise NotImplementedError

    def write(self, address: int, value: int) -> None:
        raise NotImplementedError

    def idle(self, address: int, tstates: int) -> None:
        """Internal cycles of 1 T-state each, with `address` left on the bus."""
        raise NotImplementedError

    def read_word(self, address: int) -> int:
        low = self.read(address)
        return low | self.read((address + 1) & 0xFFFF) << 8

    def write_word_downwards(self, address: int, value: int) -> None:
        """The high byte first, as onto the stack."""
        self.write((address + 1) & 0xFFFF, value >> 8)
        self.write(address, value & 0xFF)

    def read_operand(self, address: int) -> int:
        """A read of the instruction's own bytes."""
        return self.read(address)

    def idle_on_operand(self, address: int, tstates: int) -> None:
        self.idle(address, tstates)

    def idle_on_refresh(self, tstates: int) -> None:
        self.idle(self.i << 8 | self.r, tstates)

    def read_port(self, port: int) -> int:
        raise NotImplementedError

    def write_port(self, port: int, value: int) -> None:
        raise NotImplementedError

    def peek(self, address: int) -> int:
        """The byte at an address, outside time."""
        raise NotImplementedError

    def locate(self, address: int) -> int:
        """An address's place in `all_memory`."""
        return address

    def all_memory(self) -> Any:
        """The array of bytes, in a machine that TRANSLATES."""
        raise NotImplementedError

    # Where a machine may stop execution.

    def proceeds(self) -> bool:
        """Asked after each instruction."""
        return self.t < self.deadline

    def goes_on(self) -> bool:
        """A second look, which may be long: it is compiled once, and `proceeds` into every opcode."""
        return False

    def called(self) -> None:
        """Told at the end of a CALL or RST that is taken."""

    def returned(self) -> None:
        """Told at the end of any RET that is taken."""

    def jumped(self) -> None:
        """Told at the end of JP (HL), JP (IX) or JP (IY)."""

    def moved_refresh(self) -> None:
        """Told at the end of LD I,A, which is never translated."""

    def before_nmi(self) -> None:
        """Told as an NMI is taken."""

    def copy_ahead(self, opcode: int, step: int) -> None:
        """Told after a round of LDIR or LDDR that repeats. A machine may do further rounds at once."""

    def trapped(self, opcode: int) -> bool:
        """Asked between `fetch` and the instruction, so traps belong where `fetch` never waits."""
        return False

    def execute(self) -> None:
        """Run at least one instruction, and more while the machine `proceeds`. The compiler supplies this."""
        raise NotImplementedError

    # Registers that are stored as parts of others.

    @property
    def af(self) -> int:
        return self.a << 8 | self.f

    @af.setter
    def af(self, value: int) -> None:
        self.a = value >> 8
        self.f = value

    @property
    def r(self) -> int:
        return (self.fetches + self.r_offset) & 0x7F | self.r_loaded & 0x80

    @r.setter
    def r(self, value: int) -> None:
        self.r_loaded = value
        self.r_offset = value - self.fetches
