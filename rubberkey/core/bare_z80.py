"""A Z80 with 64K of RAM and no waits, whose devices are a user's functions.

It has a Spectrum's structure, of which it uses little but the memory, so that the same engine and debugger
work on both. Its frames only measure time.
"""

from ctypes import POINTER, c_int64

from rubberkey.compiler.hints import outlined, rarely
from rubberkey.core import traps, user_devices
from rubberkey.core.probe import FAILED, HALTED
from rubberkey.core.run_loop import Core
from rubberkey.core.user_devices import (
    INPUTS,
    OUTPUTS,
    PROTECTED,
    READ_CLAIMED,
    READS,
    WRITE_CLAIMED,
    WRITES,
    Link,
)
from rubberkey_z80 import interrupts
from rubberkey_z80.cpu import Cpu

FRAME = 70_000  # T-states: a fiftieth of a second at 3.5 MHz
_EI, _ED, _RST = 0xFB, 0xED, 0xC7
_GIL_FETCHES = 5000  # for which the GIL is kept, in case another function is called soon
_execute = Cpu.execute  # the threaded code alone, whatever a subclass puts round it


class BareZ80(Core):
    """The quick build, whose memory is all plain RAM. Ports may be claimed."""

    TITLE = "the bare Z80"
    TRAP_OPCODES = (_EI,)  # type: ignore[assignment]
    SHORTCUTS = False
    PROBES = False  # whether each frame's end and each instruction's start are noted

    _fields_ = (
        ("int_line", c_int64),  # 1 while it is down
        ("int_byte", c_int64),
        ("nmi_line", c_int64),
        ("stops_at_halt", c_int64),
        ("has_devices", c_int64),
        ("link", POINTER(Link)),
    )

    def run(self) -> int:
        """To the first instruction boundary at or past `until`, a function's exception, or a HALT."""
        if self.has_devices:
            user_devices.finish_step(self.link[0])  # an exception may have left a write untold
        reason = self.run_steps()
        if self.has_devices:
            user_devices.release_gil(self.link[0])
        return reason

    def run_steps(self) -> int:
        while True:
            if self.t >= FRAME:
                frames = self.t // FRAME
                self.ula.frame += frames
                self.t -= frames * FRAME
                self.until -= frames * FRAME
            if self.has_devices and self.link[0].failed:
                return FAILED
            is_open = not self.ula.interrupt_blocked
            wakes = is_open and (self.nmi_line != 0 or (self.int_line != 0 and self.iff1 != 0))
            if self.halted and self.stops_at_halt and not wakes:
                return HALTED
            if self.t >= self.until:
                return traps.DEADLINE
            self.deadline = FRAME if self.PROBES and self.until > FRAME else self.until
            if self.has_devices:
                self.limit_gil()
            if rarely(is_open and self.int_line | self.nmi_line != 0) and self.offer_interrupt():
                continue
            if self.halted:
                self.stay_halted()
            else:
                self.run_stretch()

    def limit_gil(self) -> None:
        link = self.link[0]
        if self.fetches - link.gil_taken_at > _GIL_FETCHES:
            user_devices.release_gil(link)
        elif link.gil_taken_at and self.deadline > self.t + 4 * _GIL_FETCHES:
            self.deadline = self.t + 4 * _GIL_FETCHES

    @outlined
    def offer_interrupt(self) -> bool:
        """Gives whether one was taken. If the next instruction may let it in, that is all that will run."""
        after_prefix = self.interrupts_deferred_at == self.fetches and self.peek(self.pc) | 0x20 == 0xFD
        if self.nmi_line and not after_prefix:
            self.nmi_line = 0
            self.take_nmi()
            return True
        if self.int_line and interrupts.accepts_interrupt(self):
            self.take_interrupt()
            return True
        if self.nmi_line | self.iff1 | self.iff2 or self.trapped_at == self.fetches:
            self.deadline = 0
        return False

    def trapped(self, opcode: int) -> bool:
        """Before EI, while INT is down."""
        if rarely(self.int_line != 0) and self.trapped_at != self.fetches:
            self.trapped_at = self.fetches
            return True
        return False

    def take_nmi(self) -> None:
        interrupts.nmi(self)
        self.finish_step()

    def take_interrupt(self) -> None:
        if self.has_devices:
            user_devices.keep_cpu(self.link[0])
        self.int_line = 0
        if self.im == 0 and self.int_byte & _RST != _RST:
            self.execute_from_bus()
        else:
            interrupts.interrupt_with(self, self.int_byte)
        if self.has_devices and self.link[0].failed:
            self.int_line = 1
        self.finish_step()

    def execute_from_bus(self) -> None:
        """In mode 0 any opcode may be on the bus. It stands in for the byte before PC, for one fetch."""
        self.halted = self.iff1 = self.iff2 = self.deadline = 0
        self.t += 2
        self.pc -= 1
        at, hidden = self.pc, self.peek(self.pc)
        self.ula.memory[at] = self.int_byte
        _execute(self)
        if self.ula.memory[at] == self.int_byte:
            self.ula.memory[at] = hidden

    def run_stretch(self) -> None:
        _execute(self)
        self.finish_step()

    def finish_step(self) -> None:
        if self.has_devices:
            user_devices.finish_step(self.link[0])

    def stay_halted(self) -> None:
        rounds = 1 if self.t >= self.deadline else (self.deadline - self.t + 3) >> 2
        self.t += 4 * rounds
        self.fetches += rounds

    def copy_ahead(self, opcode: int, step: int) -> None:
        pass

    # The bus

    def locate(self, address: int) -> int:
        return address

    def is_plain_word(self, place: int) -> bool:
        return False  # there is no test for a word to spare

    def peek(self, address: int) -> int:
        return self.ula.memory[address]

    def fetch(self, address: int) -> int:
        return self.ula.memory[address]

    def read(self, address: int) -> int:
        self.t += 3
        return self.ula.memory[address]

    def write(self, address: int, value: int) -> None:
        self.t += 3
        self.ula.memory[address] = value

    def idle(self, address: int, tstates: int) -> None:
        self.t += tstates

    def read_port(self, port: int) -> int:
        value = 0xFF
        if self.has_devices and self.link[0].functions[INPUTS][port]:
            if not self.PROBES:
                self.note_start_of_in()
            value = self.ask(INPUTS, port)
            if self.link[0].failed:
                value = self.peek(self.hl)  # so that INI changes nothing
        self.t += 4
        return value

    def note_start_of_in(self) -> None:
        """IN A,(n) has taken 7 T-states by its port cycle, IN r,(C) 8, and a block instruction 9."""
        link = self.link[0]
        link.pc = self.pc - 2 & 0xFFFF
        if self.peek(link.pc) == _ED:
            link.t, link.fetches = self.t - 8 - (self.peek(self.pc - 1 & 0xFFFF) >> 7), self.fetches - 2
        else:
            link.t, link.fetches = self.t - 7, self.fetches - 1

    def ask(self, table: int, address: int) -> int:
        pairs = self.af | self.bc << 16 | self.de << 32 | self.hl << 48
        return user_devices.ask(self.link[0], table, address, pairs, self.sp)

    def write_port(self, port: int, value: int) -> None:
        self.t += 4
        if self.has_devices and self.link[0].functions[OUTPUTS][port]:
            user_devices.post(self.link[0], OUTPUTS, port, value)


class MappedZ80(BareZ80):
    """The bus with ROM and claimed addresses too. It is compiled only as a part of the instrumented core."""

    PROBES = True

    def trapped(self, opcode: int) -> bool:
        if rarely(self.int_line != 0):
            self.deadline = 0  # a trap would fetch the opcode twice, and this core is never translated
        return False

    def fetch(self, address: int) -> int:
        if rarely(self.link[0].claims[address] & READ_CLAIMED != 0):
            return self.ask(READS, address)
        return self.ula.memory[address]

    def read(self, address: int) -> int:
        value = self.fetch(address)
        self.t += 3
        return value

    def write(self, address: int, value: int) -> None:
        self.t += 3
        link = self.link[0]
        claim = link.claims[address] | link.failed
        if not rarely(claim & (WRITE_CLAIMED | PROTECTED) != 0):
            self.ula.memory[address] = value
        elif claim & WRITE_CLAIMED:
            user_devices.post(link, WRITES, address, value)
