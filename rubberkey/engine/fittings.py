"""Hardware that a program writes to, and which is not there."""

from collections.abc import Callable
from typing import NamedTuple

from rubberkey.machine.compiled import addressing
from rubberkey.machine.machine import Machine
from rubberkey_ula.models import Board


class Fitting(NamedTuple):
    title: str
    is_on: Callable[[Board], bool]
    model: str  # the plainest that has it
    harm: int  # of going without, on the scale of trial.py

    @property
    def option(self) -> str:
        return f"--model {self.model}"


FITTINGS = {
    addressing.PAGING: Fitting("the 128K's memory", lambda board: board.model.is_paged, "128k", 30),
    addressing.AY: Fitting("the 128K's sound chip", lambda board: "ay" in board.model.devices, "128k", 12),
}


def missed(machine: Machine) -> list[Fitting]:
    """Since it was switched on, the worst first."""
    writes, board = machine.core.writes_to, machine.board
    return [fitting for kind, fitting in FITTINGS.items() if writes[kind] and not fitting.is_on(board)]
