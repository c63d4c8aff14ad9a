"""Runs the steps of many machines on threads, while one thread does all of their Python."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from rubberkey.machine.scaled_picture import ScaledPicture
from rubberkey.machine.work_queue import NativeCall, WorkQueue

_SLOTS_A_HELPER = 4  # so that none runs out of work while this thread runs a machine itself


class Pipeline:
    def __init__(self, helpers: int, new_scaler: Callable[[], ScaledPicture | None]) -> None:
        self._queue = WorkQueue(1 + _SLOTS_A_HELPER * helpers)
        self._scalers = [new_scaler() for _ in range(self._queue.slots)]
        self._helpers: list[Future[None] | None] = [None] * helpers
        self._plan: Any = None

    def begin(
        self, count: int, plan: Callable[[int, ScaledPicture | None], list[NativeCall]], pool: Executor
    ) -> None:
        """Start so many jobs, which must be collected in order. `plan` gives each one's native calls."""
        self.end()
        self._plan, self._count, self._posted = plan, count, 0
        for number, helper in enumerate(self._helpers):
            if helper is None or helper.done():
                self._helpers[number] = pool.submit(self._queue.serve)

    def collect(self, job: int) -> int:
        queue = self._queue
        while self._posted < min(self._count, job + queue.slots):
            slot = self._posted % queue.slots
            queue.post(slot, self._plan(self._posted, self._scalers[slot]))
            self._posted += 1
        result = queue.collect(job % queue.slots)
        if job + 1 == self._count:
            self._plan = None
        return result

    def end(self) -> None:
        """After Ctrl-C, waits for the jobs that are out. Till then `plan` keeps their memory alive."""
        for slot in range(self._queue.slots) if self._plan else ():
            self._queue.collect(slot)
        self._plan = None
