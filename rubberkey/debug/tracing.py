"""`zx.trace`: a log of the last instructions that ran, with their registers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from rubberkey.core.probe import INTERRUPT, NMI, WAIT, Traced
from rubberkey.debug.debugger import Debugger
from rubberkey.engine import banks
from rubberkey.errors import UsageError
from rubberkey.machine import storage
from rubberkey_ula.paging import PAGE
from rubberkey_z80.disassembler import disassemble

_PAIRS = ("af", "bc", "de", "hl", "ix", "iy", "sp")
_NOT_INSTRUCTIONS = {INTERRUPT: "(interrupt)", NMI: "(NMI)", WAIT: "(halted)"}


class Step(NamedTuple):
    """An instruction, and the machine just before it."""

    tstates: int  # the time since the last reset or load
    pc: int  # the instruction's address
    text: str  # the instruction, disassembled
    af: int
    bc: int
    de: int
    hl: int
    ix: int
    iy: int
    sp: int

    def __str__(self) -> str:
        registers = " ".join(f"{name}={getattr(self, name):04X}" for name in _PAIRS)
        return f"{self.tstates:>11}  ${self.pc:04X}  {self.text:<20} {registers}"


class Trace(Sequence[Step]):
    """The last steps of a `with` block, the oldest first."""

    def __init__(self, debugger: Debugger, last: int) -> None:
        self._engine, self._probe, self._last = debugger.engine, debugger.probe, last
        # One slot more than is shown: a step is written down before it is known to happen.
        self._ring = storage.allocate(Traced * (1 << last.bit_length()))
        self._final: tuple[int, int] | None = None

    def __enter__(self) -> Trace:
        probe = self._probe
        if probe.trace_length:
            raise UsageError("a trace is already being taken")
        probe.trace, probe.trace_length, probe.traced, probe.stepping = self._ring, len(self._ring), 0, 1
        return self

    def __exit__(self, *_: object) -> None:
        self._final, probe = self._extent(), self._probe
        probe.trace, probe.trace_length, probe.stepping = None, 0, 0

    def _extent(self) -> tuple[int, int]:
        """How many steps there have been, and the clock from which they are timed."""
        return self._final or (self._probe.traced, self._engine.machine.first_tstate)

    def __len__(self) -> int:
        return min(self._extent()[0], self._last)

    def __getitem__(self, index: Any) -> Any:
        count, first_tstate = self._extent()
        chosen = range(count - len(self), count)[index]
        if isinstance(chosen, range):
            return [self._step(number, first_tstate) for number in chosen]
        return self._step(chosen, first_tstate)

    def _step(self, number: int, first_tstate: int) -> Step:
        entry = self._ring[number % len(self._ring)]
        at = banks.at_place(self._engine.machine.model, entry.pc, entry.page * PAGE)
        symbols = self._engine.symbols.under(banks.usual_paging(at))
        text = _NOT_INSTRUCTIONS.get(entry.kind)
        text = text or disassemble(bytes(entry.code), entry.pc, symbols.names).text
        return Step(entry.clock - first_tstate, entry.pc, text, *(getattr(entry, name) for name in _PAIRS))

    def __str__(self) -> str:
        return "\n".join(map(str, self))
