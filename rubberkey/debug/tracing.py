"""`zx.trace`: the latest steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rubberkey.debug.instrument import Instrument
from rubberkey.errors import UsageError
from rubberkey.machine import storage
from rubberkey.machine.compiled.probe import INTERRUPT, NMI, WAIT, Traced
from rubberkey_z80.disassembler import disassemble

_PAIRS = ("af", "bc", "de", "hl", "ix", "iy", "sp")
_NOT_INSTRUCTIONS = {INTERRUPT: "(interrupt)", NMI: "(NMI)", WAIT: "(halted)"}


class Step(NamedTuple):
    """An instruction, and the machine just before it."""

    tstates: int
    pc: int
    text: str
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
    """The oldest first."""

    def __init__(self, instrument: Instrument, last: int) -> None:
        self._zx, self._probe, self._last = instrument.zx, instrument.probe, last
        # One slot more than is shown: a step is written down before it is known to happen.
        self._ring = storage.allocate(Traced * (1 << last.bit_length()))
        self._final: tuple[int, int] | None = None

    def _extent(self) -> tuple[int, int]:
        """How many steps there have been, and the clock from which they are timed."""
        return self._final or (self._probe.traced, self._zx._machine.first_tstate)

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
        text = _NOT_INSTRUCTIONS.get(entry.kind)
        text = text or disassemble(bytes(entry.code), entry.pc, self._zx.labels._names).text
        return Step(entry.clock - first_tstate, entry.pc, text, *(getattr(entry, name) for name in _PAIRS))

    def __str__(self) -> str:
        return "\n".join(map(str, self))


@contextmanager
def tracing(instrument: Instrument, last: int) -> Iterator[Trace]:
    probe = instrument.probe
    if probe.trace_length:
        raise UsageError("a trace is already being taken")
    trace = Trace(instrument, last)
    probe.trace, probe.trace_length, probe.traced, probe.stepping = trace._ring, len(trace._ring), 0, 1
    try:
        yield trace
    finally:
        trace._final = trace._extent()
        probe.trace, probe.trace_length, probe.stepping = None, 0, 0
