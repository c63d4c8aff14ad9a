"""Reads the ZX Printer's paper as text."""

from rubberkey.machine import paper
from rubberkey.machine.machine import Machine
from rubberkey.ocr.screen_text import Font, read_cells
from rubberkey_media.lazy_numpy import np


def paper_text(machine: Machine, font: Font) -> str:
    """Lines are counted afresh wherever the motor has stopped, so one that BREAK cut short spoils no more."""
    rows, cells = paper.rows(machine), []
    for run in np.split(rows[:, 1:], np.flatnonzero(rows[:, 0])):
        whole = np.pad(run, ((0, -len(run) % paper.LINE), (0, 0)))
        cells.append(whole.reshape(-1, paper.LINE, 32).swapaxes(1, 2).tobytes())
    return read_cells(machine, font, b"".join(cells))
