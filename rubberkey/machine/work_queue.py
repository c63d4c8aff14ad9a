"""Calls to compiled code that are planned in Python, and made later by whichever thread is free."""

import ctypes
import time
from array import array
from collections.abc import Sequence
from typing import Any

from rubberkey.compiler.native import native
from rubberkey.core.work_queue import Desk, Desks

NativeCall = tuple[Any, int]  # an entry of `native`, and the address of its structure

_WORDS, _COUNT = ctypes.sizeof(Desk) // 8, Desk.count.offset // 8


class WorkQueue:
    """One thread posts errands and collects them. Any others may `serve`."""

    def __init__(self, desks: int) -> None:
        self.desks, memory = desks, (Desk * desks)()
        self._errands, self._entries = Desks(memory, desks), native(Desks)
        self._address = ctypes.addressof(self._errands)
        self._words = memoryview(memory).cast("B").cast("q")  # much quicker to set than the fields

    def post(self, desk: int, errands: Sequence[NativeCall]) -> None:
        """They are run in order. Whatever they use must last until they have been collected."""
        words = array("q", [len(errands)])
        for entry, address in errands:
            words.extend((entry.address, address))
        start = desk * _WORDS + _COUNT
        self._words[start : start + len(words)] = words
        self._errands.chosen = desk
        self._entries.post(self._address)

    def collect(self, desk: int) -> int:
        """Gives the first errand's result."""
        self._errands.chosen = desk
        while not self._entries.wait(self._address):
            time.sleep(0)  # whoever has it may need this core
        return self._words[desk * _WORDS + _COUNT + 2]

    def serve(self) -> None:
        self._entries.serve(self._address)
