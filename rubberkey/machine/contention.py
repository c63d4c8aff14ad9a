"""Each board's tables of contention, which its core finds through two pointers."""

import ctypes
from typing import Any

from rubberkey.core.bus import DELAYS_STRIDE, Bus
from rubberkey_ula.models import Board, Model
from rubberkey_ula.timing import LONGEST_IDLE, contention_delays

KEPT: dict[tuple[Model, bool], tuple[Any, Any]] = {}  # for good, since checkpoints hold their addresses


def tables(model: Model, late: bool) -> tuple[Any, Any]:
    timing, table = model.timing, ctypes.c_uint8 * (LONGEST_IDLE * DELAYS_STRIDE)
    waits = contention_delays(timing.first_pixel + late, timing.line, model.contention, DELAYS_STRIDE)
    for_memory = table.from_buffer_copy(waits)
    return for_memory, table() if model.contention.only_memory else for_memory


def connect(core: Bus, board: Board) -> None:
    key = board.model, board.setting("late")
    core.memory_delays, core.idle_delays = KEPT.get(key) or KEPT.setdefault(key, tables(*key))
