"""Remembers work that is asked for again, as a suite of tests asks for one load."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Result = TypeVar("Result")

_BUDGET = 10 << 20  # bytes, which is the pulses of a full 128K tape
_MOST_SEEN = 256


class Remembered(Generic[Result]):
    """The latest results that fit a budget. One is kept from its second use, so a single job holds none."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Result, int]] = {}
        self._seen: deque[int] = deque(maxlen=_MOST_SEEN)
        self._lock = threading.Lock()

    def find(self, key: Hashable) -> Result | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept[key] = result, _ = self._kept.pop(key)
            return result

    def offer(self, key: Hashable, result: Callable[[], Result], size: int) -> None:
        """`result` is called only if it is to be kept. It must never change."""
        with self._lock:
            if hash(key) not in self._seen:
                self._seen.append(hash(key))
            elif size <= _BUDGET:
                self._kept[key] = result(), size
                while sum(size for _, size in self._kept.values()) > _BUDGET:
                    del self._kept[next(iter(self._kept))]
