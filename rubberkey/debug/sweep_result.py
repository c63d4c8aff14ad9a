"""`Sweep`: what a routine cost, and what it gave, for each input."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubberkey.core.sweep import REGISTERS
from rubberkey.debug import charts
from rubberkey.debug.sweep_inputs import Inputs, described
from rubberkey.engine.registers import HIGHEST
from rubberkey.symbols.expressions import FLAGS
from rubberkey_media.messages import plural

_MOST_BARS = 280
_CHUNK = 1 << 20


def bits_of(name: str) -> tuple[int, int, int]:
    """The number in REGISTERS that holds a register or flag, and the shift and mask of its bits there."""
    if name in FLAGS:
        return REGISTERS.index("af"), FLAGS[name], 1
    if name in REGISTERS:
        return REGISTERS.index(name), 0, 0xFFFF if HIGHEST[name] > 0xFF else 0xFF
    pair = next(pair for pair in ("af", "bc", "de", "hl") if name in pair)
    return REGISTERS.index(pair), 8 * (name == pair[0]), 0xFF


class SweptRegisters:
    """An array for each register and flag, by its name. Each is made when it is first asked for."""

    def __init__(self, differences: NDArray[np.uint16], usual: list[int], is_signed: bool) -> None:
        self._differences, self._usual, self._is_signed = differences, usual, is_signed

    def __getattr__(self, name: str) -> Any:
        if name not in HIGHEST and name not in FLAGS:
            raise AttributeError(f"the Z80 has no register or flag {name!r}")
        number, shift, mask = bits_of(name)
        values = np.array(self._differences[number], np.int32)  # wide, so that the user's sums do not wrap
        values ^= self._usual[number]
        values >>= shift
        values &= mask
        if self._is_signed and mask > 1:
            values ^= mask // 2 + 1
            values -= mask // 2 + 1
        vars(self)[name] = values.astype(bool) if name in FLAGS else values
        return vars(self)[name]

    def __dir__(self) -> list[str]:
        return [*HIGHEST, *FLAGS]


class Sweep:
    """A routine's results for every input. Each array has an axis for each swept argument, in their order."""

    tstates: NDArray[np.int64]  # from the first instruction through the RET
    contended: NDArray[np.int64]  # how many of them were lost to the ULA
    registers: SweptRegisters  # as the routine left them; also the flags carry, zero, sign and parity
    signed: SweptRegisters  # the same as two's complement numbers
    min: int  # the T-states of the cheapest input
    mean: float  # the mean T-states of all inputs
    max: int  # the T-states of the dearest input
    best: dict[str, Any]  # the first of the cheapest inputs, as its swept arguments
    worst: dict[str, Any]  # the first of the dearest inputs, likewise

    def __init__(
        self,
        inputs: Inputs,
        tstates: NDArray[np.int64],
        contended: NDArray[np.int64],
        differences: NDArray[np.uint16],
        usual: list[int],
    ) -> None:
        self.tstates, self.contended = tstates.reshape(inputs.shape), contended.reshape(inputs.shape)
        differences = differences.reshape(-1, *inputs.shape)
        self.registers, self.signed = (SweptRegisters(differences, usual, each) for each in (False, True))
        self.min, self.mean, self.max = int(tstates.min()), float(tstates.mean()), int(tstates.max())
        self.best, self.worst = inputs.swept(int(tstates.argmin())), inputs.swept(int(tstates.argmax()))

    def plot(self) -> str:
        """Draw how many inputs took each time.

        Returns:
            The text of an SVG file.
        """
        width = (self.max - self.min) // _MOST_BARS + 1
        bars, times = (self.max - self.min) // width + 1, self.tstates.ravel()
        counts = np.zeros(bars, np.int64)
        for at in range(0, len(times), _CHUNK):
            counts += np.bincount((times[at : at + _CHUNK] - self.min) // width, minlength=bars)
        return charts.histogram(counts.tolist(), self.min, width, self.mean, str(self))

    def __str__(self) -> str:
        times = f"least {self.min:,}, mean {self.mean:,.2f}, most {self.max:,} T-states"
        worst = f", with {described(self.worst)}" if self.worst else ""
        return f"{plural(self.tstates.size, 'input')}: {times}{worst}"

    def __repr__(self) -> str:
        return f"<Sweep of {self}>"
