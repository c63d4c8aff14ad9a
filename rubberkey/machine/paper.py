"""The ZX Printer's paper, as dots and as a picture."""

from __future__ import annotations

from rubberkey.machine.machine import Machine
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_ula.devices import printer

LINE = 8  # rows of dots in a line of text
RAN_OUT = f"the printer's paper ran out after {printer.MOST_ROWS // LINE:,} lines, and the rest is lost"


def rows(machine: Machine) -> NDArray[np.uint8]:
    """A row of `printer.ROW_SIZE` bytes for each pass of the stylus."""
    return np.frombuffer(printer.paper(machine.ula), np.uint8).reshape(-1, printer.ROW_SIZE)


def pixels(part: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Those rows in black on white, as RGB."""
    return (np.unpackbits(~part[:, 1:], axis=1) * np.uint8(255))[:, :, None].repeat(3, axis=2)


def printed(machine: Machine) -> int:
    """The rows that a program has meant to print. One that only writes to the port is playing samples."""
    state = machine.ula.printer
    return int(state.rows * state.was_read)
