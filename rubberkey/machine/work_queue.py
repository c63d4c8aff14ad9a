"""Calls to compiled code that are planned in Python, and made later by whichever thread is free."""

import ctypes
import time
from array import array
from collections.abc import Sequence
from typing import Any

from rubberkey.compiler.native import native
from rubberkey.core.work_queue import Slot, WorkSlots

NativeCall = tuple[Any, int]  # an entry of `native`, and the address of its structure

_WORDS, _COUNT = ctypes.sizeof(Slot) // 8, Slot.count.offset // 8


class WorkQueue:
    """A queue of jobs, each a list of calls. One thread posts and collects them; any others may `serve`."""

    def __init__(self, slots: int) -> None:
        self.slots, memory = slots, (Slot * slots)()
        self._queue, self._entries = WorkSlots(memory, slots), native(WorkSlots)
        self._address = ctypes.addressof(self._queue)
        self._words = memoryview(memory).cast("B").cast("q")  # much quicker to set than the fields

    def post(self, slot: int, calls: Sequence[NativeCall]) -> None:
        """Queue calls, to be made in order. Whatever they use must last until they have been collected."""
        words = array("q", [len(calls)])
        for entry, address in calls:
            words.extend((entry.address, address))
        start = slot * _WORDS + _COUNT
        self._words[start : start + len(words)] = words
        self._queue.chosen = slot
        self._entries.post(self._address)

    def collect(self, slot: int) -> int:
        """Wait for a job, and give its first call's result."""
        self._queue.chosen = slot
        while not self._entries.wait(self._address):
            time.sleep(0)  # whoever has it may need this core
        return self._words[slot * _WORDS + _COUNT + 2]

    def serve(self) -> None:
        self._entries.serve(self._address)
