"""Each board's tables of contention, which its core finds through two pointers."""

import ctypes
from typing import Any

from rubberkey.core.bus import Bus
from rubberkey_ula.models import Board, Model
from rubberkey_ula.timing import contention_delays, copy_delays

KEPT: dict[tuple[Model, bool], tuple[Any, Any]] = {}  # for good, since checkpoints hold their addresses


def tables(model: Model, late: bool) -> tuple[Any, Any]:
    shape = model.timing.first_pixel + late, model.timing.line, model.contention
    waits = contention_delays(*shape) + copy_delays(*shape)
    for_memory = (ctypes.c_uint8 * len(waits)).from_buffer_copy(waits)
    return for_memory, type(for_memory)() if model.contention.only_memory else for_memory


def connect(core: Bus, board: Board) -> None:
    key = board.model, board.setting("late")
    core.memory_delays, core.idle_delays = KEPT.get(key) or KEPT.setdefault(key, tables(*key))
