"""`Z80`, a bare CPU with 64K of RAM, to which a Python program adds ports, devices and ROM."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rubberkey.api.debugging import Debugging
from rubberkey.api.handle import around
from rubberkey.api.labels import Labels
from rubberkey.api.memory import Memory
from rubberkey.api.registers import Registers
from rubberkey.arguments import UNBOUNDED, whole_number
from rubberkey.core.user_devices import INPUTS, OUTPUTS, READS, WRITES
from rubberkey.engine import banks
from rubberkey.engine.bare import BareEngine
from rubberkey.engine.engine import Engine, State
from rubberkey.engine.inputs import NoteFilled, Protect, SetCpu, StartCounting
from rubberkey.engine.stop import Stop
from rubberkey.errors import Error, UsageError, WrongType
from rubberkey.files import opening
from rubberkey.loader import machine_code
from rubberkey.machine.bare import BareMachine
from rubberkey.machine.thread_guard import guard_class
from rubberkey.machine.user_devices import UserDevice


class _BareMemory(Memory):
    def _write(self, start: int, data: bytes) -> None:
        banks.write(self._engine, start, data)
        self._engine.apply(NoteFilled(start, len(data)))


@guard_class("_machine", but=("model", "tstates"))
class Z80(Debugging):
    """A bare Z80, just switched on: 64K of RAM that is all zeros, no ROM and no contention.

    >>> cpu = Z80()
    >>> cpu.load(bytes.fromhex("84 c9"), address=0x100)  # ADD A,H; RET
    >>> cpu.call(0x100, a=2, h=3).registers.a
    5
    """

    labels: Labels  # the labels that have been loaded
    memory: Memory  # the 64K that the CPU sees
    registers: Registers  # the CPU's registers
    _engine: BareEngine

    def __init__(self) -> None:
        self.__setstate__(BareEngine(BareMachine()))

    def __setstate__(self, engine: Engine) -> None:
        assert isinstance(engine, BareEngine)
        self._engine, self._machine = engine, engine.machine
        self.labels, self.memory, self.registers = Labels(engine), _BareMemory(engine), Registers(engine)

    def __repr__(self) -> str:
        return f"<Z80 at T-state {self.tstates}, pc={self.registers.pc:04X}>"

    # State

    @property
    def model(self) -> str:
        """Always "z80"."""
        return self._machine.model.name

    @property
    def tstates(self) -> int:
        """T-states since the last load."""
        return self._machine.clock - self._machine.first_tstate

    @property
    def halted(self) -> bool:
        """Whether it is waiting in HALT."""
        return bool(self._machine.core.halted)

    def load(self, source: opening.Source, address: int | str | None = None) -> None:
        """Put a file or bytes at `address`, or an .ihx where it says. No register changes.

        Args:
            source: Raw machine code or Intel HEX, as a path or bytes.
            address: A number, a label, or a sum such as "table+2".

        Raises:
            Error: The file cannot be read, does not fit, or is raw and has no address. Memory is untouched.
        """
        self._engine.require_rest()
        if address is None and not machine_code.is_intel_hex(source):
            raise Error(f"{opening.name_of(source)}: raw machine code needs an address")
        origin = None if address is None else self._engine.symbols.address(address)
        for start, data in machine_code.read(opening.checked(source), origin, lowest=0):
            self.memory[start : start + len(data)] = data
        self._engine.apply(StartCounting())

    # Running

    def run(self, tstates: int | None = None, *, frames: int | None = None) -> Stop:
        """Run for a time or, if none is given, to a HALT that no waiting interrupt ends.

        An exception in a function for a port or memory comes out of this call.

        Args:
            tstates: How many T-states to run for.
            frames: How many frames of 70,000 T-states to run for.

        Returns:
            A `Stop` that says why it ended, which is sooner at a breakpoint.

        Raises:
            Error: Both times are given, or one is not a whole number.
        """
        engine, machine = self._engine, self._machine
        if frames is not None:
            if tstates is not None:
                raise UsageError("run takes tstates= or frames=, not both")
            return engine.run_frames(whole_number("frames", frames)) or Stop("frames", machine.core.pc)
        if tstates is None:
            return engine.run_to_halt(UNBOUNDED) or Stop("tstates", machine.core.pc)
        stop = engine.run_until(machine.due + whole_number("tstates", tstates))
        return stop or Stop("tstates", machine.core.pc)

    def interrupt(self, byte: int = 0xFF) -> None:
        """Ask for a maskable interrupt. The INT line stays down until it is taken.

        Args:
            byte: The opcode in interrupt mode 0, or the low byte of the vector in mode 2.

        Raises:
            Error: The byte is not from 0 to 255.
        """
        self._engine.apply(SetCpu({"int_line": 1, "int_byte": whole_number("the byte", byte, 0xFF)}))

    def nmi(self) -> None:
        """Ask for a non-maskable interrupt, which is taken before the next instruction."""
        self._engine.apply(SetCpu({"nmi_line": 1}))

    # Devices. Of two functions that claim the same, the later answers.

    def on_input(
        self, function: Callable[[int], int], port: int | str | None = None, mask: int = 0xFF
    ) -> None:
        """Let a function answer IN instructions. Ports that nothing claims read 0xFF.

        The function sees the CPU as the instruction began. If it raises, the instruction has not happened.

        Args:
            function: Is given all 16 bits of the port, and returns the byte.
            port: The port to claim, or None for all.
            mask: The bits of the port that are compared.

        Raises:
            Error: The function cannot be called, or a label or number is not valid.
        """
        self._attach(INPUTS, function, *self._ports(port, mask))

    def on_output(
        self, function: Callable[[int, int], object], port: int | str | None = None, mask: int = 0xFF
    ) -> None:
        """Call a function after each OUT instruction to a port.

        Args:
            function: Is given all 16 bits of the port, and the byte.
            port: The port to claim, or None for all.
            mask: The bits of the port that are compared.

        Raises:
            Error: The function cannot be called, or a label or number is not valid.
        """
        self._attach(OUTPUTS, function, *self._ports(port, mask))

    def on_read(self, function: Callable[[int], int], address: int | str, length: int | str = 1) -> None:
        """Let a function answer the CPU's reads and opcode fetches in a range of memory.

        Args:
            function: Is given the address, and returns the byte.
            address: A number, a label, or a sum such as "table+2".
            length: How many bytes, starting at the address.

        Raises:
            Error: The function cannot be called, or a label or number is not valid.
        """
        self._attach(READS, function, self._span(address, length))

    def on_write(
        self, function: Callable[[int, int], object], address: int | str, length: int | str = 1
    ) -> None:
        """Call a function in place of the CPU's writes to a range of memory.

        Args:
            function: Is given the address and the byte, once the instruction is over.
            address: A number, a label, or a sum such as "table+2".
            length: How many bytes, starting at the address.

        Raises:
            Error: The function cannot be called, or a label or number is not valid.
        """
        self._attach(WRITES, function, self._span(address, length))

    def protect(self, address: int | str, length: int | str) -> None:
        """Make these bytes ROM: the CPU's writes are lost. `load` and `memory` can still fill them.

        Args:
            address: A number, a label, or a sum such as "table+2".
            length: How many bytes, starting at the address.

        Raises:
            Error: The label is unknown, or the range does not fit in memory.
        """
        self._engine.require_rest()
        self._engine.apply(Protect(self._span(address, length)))

    def _attach(self, table: int, function: Any, span: range, mask: int = 0xFFFF) -> None:
        if not callable(function):
            raise WrongType(f"the first argument must be a function, not {function!r}")
        self._engine.attach(UserDevice(table, function, span, mask))

    def _ports(self, port: int | str | None, mask: int) -> tuple[range, int]:
        mask = whole_number("the mask", mask, 0xFFFF)
        if port is None:
            return range(0x10000), mask
        match = whole_number("the port", self._engine.symbols.resolve(port), 0xFFFF) & mask
        return range(match, match + 1), mask

    def _span(self, address: int | str, length: int | str) -> range:
        symbols = self._engine.symbols
        start = int(symbols.address(address))
        return range(start, start + whole_number("the length", symbols.resolve(length), 0x10000 - start, 1))

    # Copies

    def fork(self) -> Z80:
        """Copy the CPU.

        Returns:
            An independent `Z80` that goes on exactly as this one would, and calls the same functions.
        """
        return around(self._engine.fork(), Z80)

    def __copy__(self) -> Z80:
        return self.fork()

    def checkpoint(self) -> State:
        """Remember this moment.

        Returns:
            A `State` to give to `restore`.
        """
        return self._engine.checkpoint()

    def restore(self, state: State) -> None:
        """Go back to a checkpoint, in place. Functions, breakpoints and labels stay.

        Args:
            state: What `checkpoint` gave.

        Raises:
            Error: `state` is not a checkpoint of this kind of machine.
        """
        self._engine.restore(state)
