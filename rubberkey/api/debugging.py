"""The debugging methods of `Spectrum` and `Z80`. Each imports its work when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from typing import TYPE_CHECKING, Any

from rubberkey.api.handle import Handle, around
from rubberkey.arguments import whole_number
from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.engine.stop import Breakpoint, Stop
from rubberkey.files import opening
from rubberkey.machine.thread_guard import guard_class

if TYPE_CHECKING:
    from rubberkey.api.coverage import LineCoverage
    from rubberkey.debug.call_cost import Call
    from rubberkey.debug.call_stack import StackFrame
    from rubberkey.debug.debugger import Debugger
    from rubberkey.debug.profiling import Profile
    from rubberkey.debug.reverse import Reverser, Write
    from rubberkey.debug.stepping import Stepper
    from rubberkey.debug.sweep_result import Sweep
    from rubberkey.debug.tracing import Trace
    from rubberkey_z80.disassembler import Instruction

Condition = str | Callable[[Any], Any] | None  # a function is given the machine

_LONGEST_TRACE = 100_000_000
_MOST_STEPS = 1 << 40

every_labels_hooks: list[Callable[[Engine], None]] = []  # for all machines in the process


@guard_class("_engine.machine")
class Debugging(Handle):
    """The part of `Spectrum` and `Z80` that has breakpoints, stepping, profiles and going back."""

    def _debug(self) -> Debugger:
        from rubberkey.debug.debugger import debugger_of

        return debugger_of(self._engine)

    def _add(self, kind: str, condition: Any, *place: Any) -> Breakpoint:
        """Add a breakpoint. `kind` names a function in debug/breakpoints.py."""
        from rubberkey.debug import breakpoints

        asked = condition
        if callable(condition):  # a search of the past asks it about a copy
            asked = wraps(condition)(
                lambda e: condition(self if e is self._engine else around(e, type(self)))
            )
        return self._debug().add(getattr(breakpoints, kind)(*place, asked, self._engine))

    # Code

    def load_labels(self, source: opening.Source | Mapping[str, int | str]) -> None:
        """Add a toolchain's labels and source lines, or a dict. A label works wherever an address does.

        A constant never names code. Where a file does not mark its constants, a name in capitals gives way to
        any other at its address.

        Args:
            source: The path or bytes of a symbol file from an assembler or compiler, or a dict of names and
                values.

        Raises:
            Error: The file cannot be read, or is in no known format.
        """
        engine = self._engine
        engine.symbols = engine.symbols.plus(source)
        for hook in every_labels_hooks:
            hook(engine)
        if getattr(engine.driver, "coverages", ()):
            self._debug().count_code()

    def backtrace(self) -> list[StackFrame]:
        """List the routines that are under way.

        Returns:
            A `StackFrame` for each, the innermost first.
        """
        from rubberkey.debug.call_stack import backtrace

        return backtrace(self._engine, self._debug().calls)

    def disassemble(self, address: int | str | None = None, count: int = 1) -> list[Instruction]:
        """Disassemble instructions from an address, or from PC if none is given.

        Args:
            address: A number, a label, or a sum such as "table+2".
            count: How many instructions.

        Returns:
            An `Instruction` for each.

        Raises:
            Error: The label is unknown, or a number is out of range.
        """
        from rubberkey.debug.routines import instructions_from

        start = self._engine.machine.core.pc if address is None else self._engine.symbols.address(address)
        return instructions_from(self._engine, start, whole_number("the count", count, 0x10000))

    # Measuring

    def call(
        self,
        address: int | str,
        *,
        frame_tstate: int = 0,
        interrupts: bool = False,
        timeout: int = 3000,
        stack: Sequence[int | str | bytes] = (),
        **registers: int | str,
    ) -> Call:
        """Run a machine code routine until it returns, and count its T-states.

        Its bank is paged in for the call. Memory keeps what it did, and the registers go back to what they
        were. Breakpoints do not stop it. Registers that are not given are as a running program has them.

        Args:
            address: A number, a label, or a sum such as "table+2".
            frame_tstate: When in the frame to start, in T-states after the interrupt. The clock moves on to
                the next such moment with the CPU stopped.
            interrupts: Whether interrupts are taken. If they are, their time is counted too. If not, none is
                taken even after EI.
            timeout: The most frames to run.
            stack: Words, labels or bytes to put above the return address, the first one nearest.
            **registers: Values or labels for registers and flags, such as `hl="buffer"` or `carry=True`. The
                flags are `carry`, `zero`, `sign` and `parity`. PC, IFF1 and IFF2 cannot be given.

        Returns:
            A `Call`, with the cost and the registers as the routine left them.

        Raises:
            Timeout: It has not returned in time. The machine is left inside it.
            Error: A label or register is unknown, a value does not fit, or it halts with interrupts off.
        """
        from rubberkey.debug.call_cost import Plan, call

        plan = Plan(self._engine, address, bool(interrupts), timeout, stack, registers)
        return call(self._debug(), plan, frame_tstate)

    def sweep(
        self, address: int | str, *, interrupts: bool = False, timeout: int = 3000, **arguments: Any
    ) -> Sweep:
        """Call a routine once for every combination of inputs.

        Each call starts from the machine's present state, and the machine is left as it is.

        Args:
            address: A number, a label, or a sum such as "table+2".
            interrupts: Whether interrupts are taken. If they are, their time is counted too.
            timeout: The most frames to run.
            **arguments: The other arguments of `call`. Give a range, list or array for each register, flag,
                word of `stack` or `frame_tstate` that is to vary.

        Returns:
            A `Sweep`, whose arrays have an axis for each argument that varies, in the order given.

        Raises:
            Timeout: An input does not return in time. The message names the first.
            Error: An argument is wrong as for `call`, or there are more than 2**26 inputs.
        """
        from rubberkey.debug.sweeping import sweep

        return sweep(self._engine, address, bool(interrupts), timeout, arguments)

    def profile(self) -> AbstractContextManager[Profile]:
        """Count the T-states and hits of whatever runs in a `with` block.

        Returns:
            A context manager that gives a `Profile`, which can still be read after the block.
        """
        from rubberkey.debug.profiling import Profile

        return Profile(self._debug())

    def coverage(self) -> LineCoverage:
        """Start counting which lines of source run.

        It counts the .bas files and bundled games that are loaded, and the lines of assembly and C that the
        labels know.

        Returns:
            A `LineCoverage`, whose counts grow as the machine runs.
        """
        from rubberkey.api.coverage import LineCoverage

        coverage = LineCoverage()
        self._debug().cover(coverage)
        return coverage

    def trace(self, last: int = 10_000) -> AbstractContextManager[Trace]:
        """Log the last instructions that run in a `with` block.

        Args:
            last: How many steps to keep.

        Returns:
            A context manager that gives a `Trace`.

        Raises:
            Error: `last` is out of range, or a trace is already being taken.
        """
        from rubberkey.debug.tracing import Trace

        return Trace(self._debug(), whole_number("last", last, _LONGEST_TRACE, lowest=1))

    # Stepping

    def _stepper(self, timeout: int) -> Stepper:
        from rubberkey.debug.stepping import Stepper

        self._engine.require_rest()
        return Stepper(self._debug(), whole_number("the timeout", timeout, lowest=1))

    def step(self, count: int = 1) -> Stop:
        """Take steps: each an instruction, the taking of an interrupt, or HALT's wait to the frame's end.

        Args:
            count: How many steps.

        Returns:
            A `Stop`, whose reason is "step" unless a breakpoint or watchpoint came first.

        Raises:
            Error: The count is not a whole number.
        """
        count = whole_number("the count", count, _MOST_STEPS)
        return self._stepper(2 * count + 2).into(count)

    def step_over(self, timeout: int = 3000) -> Stop:
        """Run one instruction, with all of a CALL, RST, HALT or block repeat, and of any interrupt.

        Args:
            timeout: The most frames to run.

        Returns:
            A `Stop`, whose reason is "step" unless a breakpoint or watchpoint came first.

        Raises:
            Timeout: It has not got there in time.
        """
        return self._stepper(timeout).over()

    def step_line(self, over: bool = False, timeout: int = 3000) -> Stop:
        """Run to the next line of assembly, C or BASIC.

        It never stops in an interrupt. Where there is no source, it runs one instruction.

        Args:
            over: Whether to run through the routines that this line calls, without stopping in them.
            timeout: The most frames to run.

        Returns:
            A `Stop`, whose reason is "step" unless a breakpoint or watchpoint came first.

        Raises:
            Timeout: It has not got there in time.
        """
        return self._stepper(timeout).line(bool(over))

    def step_out(self, timeout: int = 3000) -> Stop:
        """Run until the current routine has returned.

        Args:
            timeout: The most frames to run.

        Returns:
            A `Stop`, whose reason is "step" unless a breakpoint or watchpoint came first.

        Raises:
            Timeout: It has not got there in time.
        """
        return self._stepper(timeout).out()

    # Stopping

    @property
    def breakpoints(self) -> list[Breakpoint]:
        """The breakpoints and watchpoints, in the order in which they were set."""
        return list(getattr(self._engine.driver, "points", ()))

    def break_at(
        self, address: int | str, condition: Condition = None, *, length: int | str = 1
    ) -> Breakpoint:
        """Stop before the instruction at an address or at "game.asm:12", or before any in a range.

        Args:
            address: A number, a label, or a sum such as "table+2".
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.
            length: How many bytes, starting at the address.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: An address is not valid, or the condition cannot be understood.
        """
        return self._add("at_address", condition, address, length)

    def break_on_leaving(
        self, address: int | str, condition: Condition = None, *, length: int | str
    ) -> Breakpoint:
        """Stop after an instruction in these bytes takes PC out of them. Interrupts do not count.

        Args:
            address: A number, a label, or a sum such as "table+2".
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.
            length: How many bytes, starting at the address.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: An address is not valid, or the condition cannot be understood.
        """
        return self._add("on_leaving", condition, address, length)

    def break_on_interrupt(self, condition: Condition = None) -> Breakpoint:
        """Stop when an interrupt has been taken, before its routine's first instruction.

        Args:
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: The condition cannot be understood.
        """
        return self._add("on_interrupt", condition)

    def break_on_stack(
        self, lowest: int | str, highest: int | str | None = None, condition: Condition = None
    ) -> Breakpoint:
        """Stop after a push takes SP below `lowest`, or a pop takes it above `highest`.

        Args:
            lowest: The lowest address that the stack may use.
            highest: The highest value that SP may have, or None for no limit.
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: An address is not valid, or the condition cannot be understood.
        """
        return self._add("on_stack", condition, lowest, highest)

    def break_at_line(self, line: int, condition: Condition = None, *, statement: int = 1) -> Breakpoint:
        """Stop before a statement of a BASIC line.

        Args:
            line: The BASIC line's number.
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.
            statement: Which statement of the line, counting from 1.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: A number is out of range, the condition cannot be understood, or this is a bare Z80.
        """
        return self._add("at_line", condition, line, statement)

    def watch(
        self, address: int | str, condition: Condition = None, *, length: int = 1, on: str = "write"
    ) -> Breakpoint:
        """Stop after an instruction that writes or reads these bytes of memory.

        Args:
            address: A number, a label, or a sum such as "table+2".
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.
            length: How many bytes, starting at the address.
            on: "write", "read", or "access" for both.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: The address, the condition or `on` is not valid.
        """
        return self._add("on_memory", condition, address, length, on)

    def watch_port(
        self, port: int | str, condition: Condition = None, *, mask: int | None = None, on: str = "access"
    ) -> Breakpoint:
        """Stop after an IN or OUT instruction that uses a port.

        Args:
            port: The port's number, or a label.
            condition: Stop only if this holds. It is text such as "a == 5", or a function that is given the
                machine.
            mask: The bits of the port to compare. By default a port below 256 compares only its low byte.
            on: "write", "read", or "access" for both.

        Returns:
            The `Breakpoint`, which stays until it is removed or its `with` block ends.

        Raises:
            Error: The port, the condition or `on` is not valid.
        """
        return self._add("on_port", condition, port, mask, on)

    # Backwards

    def _replay(self) -> Reverser:
        from rubberkey.debug.reverse import Reverser

        return Reverser(self._debug())

    def keep_history(self, megabytes: int = 64) -> None:
        """Start remembering the past, so that the machine can go backwards. A reset or load starts anew.

        Args:
            megabytes: The most memory to use. 0 forgets the past and stops remembering.

        Raises:
            Error: The size is not a whole number.
        """
        self._engine.keep_history(whole_number("megabytes", megabytes) << 20)

    def step_back(self, count: int = 1) -> Stop:
        """Undo steps. Running forward then replays the same inputs, until something new is done.

        Args:
            count: How many steps.

        Returns:
            A `Stop`, whose reason is "step", or "start" if the history ran out.

        Raises:
            Error: `keep_history` has not been called.
        """
        count = whole_number("the count", count, _MOST_STEPS)
        return self._replay().step_back(count)

    def run_back(self) -> Stop:
        """Go back to just before the latest instruction at which a breakpoint or watchpoint would stop.

        Returns:
            A `Stop` that says which it was, or has the reason "start" if the history ran out.

        Raises:
            Error: `keep_history` has not been called.
        """
        return self._replay().run_back()

    def last_write(self, address: int | str) -> Write | None:
        """Find what last wrote to a byte. The machine does not move.

        Args:
            address: A number, a label, or a sum such as "table+2".

        Returns:
            A `Write`, or None if nothing in the history wrote there.

        Raises:
            Error: The address is not valid, or `keep_history` has not been called.
        """
        location = banks.locate(self._engine.machine, self._engine.symbols.address(address))
        return self._replay().last_write(location)
