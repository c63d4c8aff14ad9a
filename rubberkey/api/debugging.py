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
        """Add a toolchain's labels and source lines, or a dict. A label works wherever an address does."""
        engine = self._engine
        engine.symbols = engine.symbols.plus(source)
        for hook in every_labels_hooks:
            hook(engine)
        if getattr(engine.driver, "coverages", ()):
            self._debug().count_code()

    def backtrace(self) -> list[StackFrame]:
        """The routines that are under way, the innermost first."""
        from rubberkey.debug.call_stack import backtrace

        return backtrace(self._engine, self._debug().calls)

    def disassemble(self, address: int | str | None = None, count: int = 1) -> list[Instruction]:
        """Disassemble so many instructions from an address, or from PC."""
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
        """Run a routine to its return, starting when the frame is next at `frame_tstate`.

        Its bank is paged in, and `stack` lies above its return address, with the first argument nearest.
        Memory keeps what it did, and the registers go back to what they were. Breakpoints do not stop it.
        After `timeout` frames it raises Timeout, and leaves the machine in the routine.
        """
        from rubberkey.debug.call_cost import Plan, call

        plan = Plan(self._engine, address, bool(interrupts), timeout, stack, registers)
        return call(self._debug(), plan, frame_tstate)

    def sweep(
        self, address: int | str, *, interrupts: bool = False, timeout: int = 3000, **arguments: Any
    ) -> Sweep:
        """Call a routine for every combination of inputs, each from this same state, which is left as it is.

        The arguments are those of `call`. Give a range, list or array for each register, flag, word of
        `stack` or `frame_tstate` that is to be swept: the results have an axis for each, in that order.
        Raises `Timeout` naming the first input that does not return, and `Error` for over 2**26 inputs.
        """
        from rubberkey.debug.sweeping import sweep

        return sweep(self._engine, address, bool(interrupts), timeout, arguments)

    def profile(self) -> AbstractContextManager[Profile]:
        """Count the T-states and hits of whatever runs in a `with` block."""
        from rubberkey.debug.profiling import Profile

        return Profile(self._debug())

    def coverage(self) -> LineCoverage:
        """From now on, count the lines of .bas files and bundled games, and those that the labels know."""
        from rubberkey.api.coverage import LineCoverage

        coverage = LineCoverage()
        self._debug().cover(coverage)
        return coverage

    def trace(self, last: int = 10_000) -> AbstractContextManager[Trace]:
        """Keep the last steps of a `with` block."""
        from rubberkey.debug.tracing import Trace

        return Trace(self._debug(), whole_number("last", last, _LONGEST_TRACE, lowest=1))

    # Stepping

    def _stepper(self, timeout: int) -> Stepper:
        from rubberkey.debug.stepping import Stepper

        self._engine.require_rest()
        return Stepper(self._debug(), whole_number("the timeout", timeout, lowest=1))

    def step(self, count: int = 1) -> Stop:
        """Take steps: each an instruction, the taking of an interrupt, or HALT's wait to the frame's end."""
        count = whole_number("the count", count, _MOST_STEPS)
        return self._stepper(2 * count + 2).into(count)

    def step_over(self, timeout: int = 3000) -> Stop:
        """Run one instruction, with all of a CALL, RST, HALT or block repeat, and of any interrupt."""
        return self._stepper(timeout).over()

    def step_line(self, over: bool = False, timeout: int = 3000) -> Stop:
        """Run to the next line of assembly, C or BASIC: in a routine that this one calls, unless `over`."""
        return self._stepper(timeout).line(bool(over))

    def step_out(self, timeout: int = 3000) -> Stop:
        """Run until the current routine has returned."""
        return self._stepper(timeout).out()

    # Stopping

    @property
    def breakpoints(self) -> list[Breakpoint]:
        """The breakpoints and watchpoints, in the order in which they were set."""
        return list(getattr(self._engine.driver, "points", ()))

    def break_at(
        self, address: int | str, condition: Condition = None, *, length: int | str = 1
    ) -> Breakpoint:
        """Stop before the instruction at an address or at "game.asm:12", or before any in `length` bytes.

        A condition is text such as "a == 5", or a function of the machine.
        """
        return self._add("at_address", condition, address, length)

    def break_on_leaving(
        self, address: int | str, condition: Condition = None, *, length: int | str
    ) -> Breakpoint:
        """Stop after an instruction in these bytes takes PC out of them. Interrupts do not count."""
        return self._add("on_leaving", condition, address, length)

    def break_on_interrupt(self, condition: Condition = None) -> Breakpoint:
        """Stop when an interrupt has been taken, before its routine's first instruction."""
        return self._add("on_interrupt", condition)

    def break_on_stack(
        self, lowest: int | str, highest: int | str | None = None, condition: Condition = None
    ) -> Breakpoint:
        """Stop after a push takes SP below `lowest`, or a pop takes it above `highest`."""
        return self._add("on_stack", condition, lowest, highest)

    def break_at_line(self, line: int, condition: Condition = None, *, statement: int = 1) -> Breakpoint:
        """Stop before a statement of a BASIC line."""
        return self._add("at_line", condition, line, statement)

    def watch(
        self, address: int | str, condition: Condition = None, *, length: int = 1, on: str = "write"
    ) -> Breakpoint:
        """Stop after an instruction that makes a "write", "read" or either "access" to these bytes."""
        return self._add("on_memory", condition, address, length, on)

    def watch_port(
        self, port: int | str, condition: Condition = None, *, mask: int | None = None, on: str = "access"
    ) -> Breakpoint:
        """Stop after an IN or OUT. Below 256 only the low byte is compared, unless `mask` chooses bits."""
        return self._add("on_port", condition, port, mask, on)

    # Backwards

    def _replay(self) -> Reverser:
        from rubberkey.debug.reverse import Reverser

        return Reverser(self._debug())

    def keep_history(self, megabytes: int = 64) -> None:
        """Remember the past from now on, in so much memory. 0 forgets it, and a reset or load starts anew."""
        self._engine.keep_history(whole_number("megabytes", megabytes) << 20)

    def step_back(self, count: int = 1) -> Stop:
        """Undo steps. Running forward then replays the same inputs, until something new is done."""
        count = whole_number("the count", count, _MOST_STEPS)
        return self._replay().step_back(count)

    def run_back(self) -> Stop:
        """Go back to just before the latest instruction at which a breakpoint or watchpoint would stop."""
        return self._replay().run_back()

    def last_write(self, address: int | str) -> Write | None:
        """What last wrote this byte, or None if nothing in the history did. The machine does not move."""
        location = banks.locate(self._engine.machine, self._engine.symbols.address(address))
        return self._replay().last_write(location)
