"""A process for each core. Each holds one job at a time, so a crash is pinned on the right file."""

import multiprocessing
import os
import signal
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait

from rubberkey.errors import Error
from rubberkey.frontends.batch.jobs import Job, Result
from rubberkey.frontends.batch.worker import examine, prepare

_ATTEMPTS = 2
_MOST_WAITED_FOR, _GLANCE = 60, 0.002  # Windows waits for at most 63 things at once; seconds


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results(jobs: Iterator[Job], processes: int) -> Generator[Result, None, None]:
    """In the order in which they finish."""
    workers: dict[object, _Worker] = {}  # by pipe
    try:
        upcoming = next(jobs, None)
        if upcoming:
            prepare()
        while upcoming and len(workers) < processes:
            worker = _Worker()
            workers[worker.pipe] = worker
            worker.give(upcoming)
            upcoming = next(jobs, None)
        while busy := [worker.pipe for worker in workers.values() if worker.job]:
            worker = workers.pop(first_ready(busy))
            try:
                result = worker.take()
            finally:
                workers[worker.pipe] = worker  # now last in line, and with a new pipe if it had died
            if result:
                if upcoming:
                    worker.give(upcoming)  # first, so that it works while the result is written
                yield result
                upcoming = next(jobs, None)
    finally:
        for worker in workers.values():
            worker.stop()


def first_ready(pipes: list[Connection]) -> object:
    groups = [pipes[start : start + _MOST_WAITED_FOR] for start in range(0, len(pipes), _MOST_WAITED_FOR)]
    while True:
        for group in groups:
            if ready := wait(group, _GLANCE if len(groups) > 1 else None):
                return ready[0]


class _Worker:
    job: Job | None = None

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs, _ignoring_interrupts():
            self._process.start()

    def give(self, job: Job, attempt: int = 1) -> None:
        self.job, self._attempt = job, attempt
        with suppress(OSError):  # if it has died, `take` finds out
            self.pipe.send(job)

    def take(self) -> Result | None:
        """None if it died, and a new process is trying the job again."""
        job, self.job = self.job, None
        assert job
        try:
            answer: Result | Error = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            self._start()
            if self._attempt == _ATTEMPTS:
                return Result.of_crash(job.path, job.sha256)
            self.give(job, self._attempt + 1)
            return None
        if isinstance(answer, Error):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """A child inherits this, so Ctrl-C reaches only the parent, even while the child is starting."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass it on
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            job = pipe.recv()
            try:
                pipe.send(examine(job))
            except Error as error:
                pipe.send(error)
