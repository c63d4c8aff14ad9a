"""The debugging methods of `Spectrum`. Each imports its work when it is first used."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, cast

from rubberkey.arguments import whole_number

if TYPE_CHECKING:
    from rubberkey import files
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.debug.backwards import Write
    from rubberkey.debug.calling import Call
    from rubberkey.debug.coverage import LineCoverage, Listing
    from rubberkey.debug.debugger import Debugger
    from rubberkey.debug.points import Breakpoint, Condition
    from rubberkey.debug.profiling import Profile
    from rubberkey.debug.stepping import Stepper
    from rubberkey.debug.tracing import Trace
    from rubberkey.engine.stop import Stop
    from rubberkey.engine.symbols import Labels
    from rubberkey.machine.machine import Machine
    from rubberkey_z80.disassembler import Instruction

_LONGEST_TRACE = 100_000_000
_MOST_STEPS = 1 << 40


class Debugging:
    labels: Labels
    _machine: Machine
    _debugger: Debugger | None = None
    _listing: Listing | None = None  # the one last loaded

    def _debug(self) -> Debugger:
        if self._debugger is None:
            from rubberkey.debug.debugger import Debugger

            self._debugger = Debugger(cast("Spectrum", self))
        return self._debugger

    # Code

    def load_labels(self, source: files.Source) -> None:
        """Add the labels in a file from pasmo, sjasmplus or z88dk. A label works wherever an address does."""
        self.labels._load(source)

    def disassemble(self, address: int | str | None = None, count: int = 1) -> list[Instruction]:
        """So many instructions from an address, or from PC."""
        from rubberkey.debug.code import instructions_from

        start = self._machine.core.pc if address is None else self.labels._address(address)
        return instructions_from(cast("Spectrum", self), start, whole_number("the count", count, 0x10000))

    # Measuring

    def call(
        self,
        address: int | str,
        *,
        frame_tstate: int = 0,
        interrupts: bool = False,
        timeout: int = 3000,
        **registers: int | str,
    ) -> Call:
        """Run a routine to its return, starting when the frame is next at `frame_tstate`.

        Memory keeps what it did, and the registers go back to what they were. Breakpoints do not stop it.
        After `timeout` frames it raises TimeoutError, and leaves the machine in the routine.
        """
        from rubberkey.debug.calling import call

        return call(self._debug(), address, frame_tstate, bool(interrupts), timeout, registers)

    def profile(self) -> AbstractContextManager[Profile]:
        """Count the T-states and hits of whatever runs in a `with` block."""
        from rubberkey.debug.profiling import profiling

        return profiling(self._debug().instrument)

    def coverage(self) -> LineCoverage:
        """From now on, count the lines of the .bas file or bundled game that is loaded, and of later ones."""
        from rubberkey.debug.coverage import LineCoverage

        coverage = LineCoverage()
        self._debug().cover(coverage)
        return coverage

    def trace(self, last: int = 10_000) -> AbstractContextManager[Trace]:
        """Keep the last steps of a `with` block."""
        from rubberkey.debug.tracing import tracing

        return tracing(self._debug().instrument, whole_number("last", last, _LONGEST_TRACE, lowest=1))

    # Stepping

    def _stepper(self, timeout: int) -> Stepper:
        from rubberkey.debug.stepping import Stepper

        return Stepper(self._debug(), whole_number("the timeout", timeout, lowest=1))

    def step(self, count: int = 1) -> Stop:
        """A step is an instruction, the taking of an interrupt, or the wait in HALT to the frame's end."""
        count = whole_number("the count", count, _MOST_STEPS)
        return self._stepper(2 * count + 2).into(count)

    def step_over(self, timeout: int = 3000) -> Stop:
        """One instruction, with all of a CALL, RST, HALT or block repeat, and of any interrupt."""
        return self._stepper(timeout).over()

    def step_out(self, timeout: int = 3000) -> Stop:
        """Run until the current routine has returned."""
        return self._stepper(timeout).out()

    # Stopping

    @property
    def breakpoints(self) -> list[Breakpoint]:
        """Watchpoints too, in the order in which they were set."""
        return list(self._debugger.instrument.points) if self._debugger else []

    def break_at(self, address: int | str, condition: Condition = None) -> Breakpoint:
        """Stop before the instruction. A condition is text such as "a == 5", or a function of the machine."""
        from rubberkey.debug import points

        return self._debug().add(points.at_address(address, condition, self.labels))

    def break_at_line(self, line: int, condition: Condition = None, *, statement: int = 1) -> Breakpoint:
        """Stop before a statement of a BASIC line."""
        from rubberkey.debug import points

        return self._debug().add(points.at_line(line, statement, condition, self.labels))

    def watch(
        self, address: int | str, condition: Condition = None, *, length: int = 1, on: str = "write"
    ) -> Breakpoint:
        """Stop after an instruction that makes a "write", "read" or either "access" to these bytes."""
        from rubberkey.debug import points

        return self._debug().add(points.on_memory(address, length, on, condition, self.labels))

    def watch_port(
        self, port: int | str, condition: Condition = None, *, mask: int | None = None, on: str = "access"
    ) -> Breakpoint:
        """The same for a port. Below 256 only its low byte is compared, unless `mask` chooses the bits."""
        from rubberkey.debug import points

        return self._debug().add(points.on_port(port, mask, on, condition, self.labels))

    # Backwards

    def keep_history(self, megabytes: int = 64) -> None:
        """Remember the past from now on, in so much memory. 0 forgets it, and a reset or load starts anew."""
        self._debug().keep_history(whole_number("megabytes", megabytes) << 20)

    def step_back(self, count: int = 1) -> Stop:
        """Undo steps. Running forward then replays the same inputs, until something new is done."""
        count = whole_number("the count", count, _MOST_STEPS)
        return self._debug().go_back(lambda replay: replay.step_back(count))

    def run_back(self) -> Stop:
        """Go back to just before the latest instruction at which a breakpoint or watchpoint would stop."""
        return self._debug().go_back(lambda replay: replay.run_back(self.breakpoints))

    def last_write(self, address: int | str) -> Write | None:
        """What last wrote this byte, or None if nothing in the history did. The machine does not move."""
        place = self._machine.core.locate(self.labels._address(address))
        with self._debug().replay() as replay:
            return replay.last_write(place)
