"""A pool of local worker processes. Each holds one job at a time, so a crash is pinned on the right file."""

import os
from collections.abc import Generator, Iterator
from multiprocessing.connection import Connection, wait

from rubberkey.frontends.batch.jobs import Job, Result
from rubberkey.frontends.batch.worker import examine, prepare
from rubberkey.workers import Worker, WorkerDied

_ATTEMPTS = 2
_MOST_WAITED_FOR, _POLL = 60, 0.002  # Windows waits for at most 63 things at once; seconds


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results(jobs: Iterator[Job], processes: int) -> Generator[Result, None, None]:
    """Run the jobs, and yield their results as they finish."""
    workers: list[Worker[Job, Result]] = []
    busy: dict[object, tuple[Worker[Job, Result], Job, int]] = {}  # by pipe, the longest at work first

    def give(worker: Worker[Job, Result], job: Job, attempt: int = 1) -> None:
        worker.send(job)
        busy[worker.pipe] = worker, job, attempt

    try:
        if upcoming := next(jobs, None):
            prepare()
        while upcoming and len(workers) < processes:
            workers.append(Worker(examine))
            give(workers[-1], upcoming)
            upcoming = next(jobs, None)
        while busy:
            worker, job, attempt = busy.pop(first_ready([worker.pipe for worker, _, _ in busy.values()]))
            try:
                result = worker.receive()
            except WorkerDied:
                if attempt < _ATTEMPTS:
                    give(worker, job, attempt + 1)
                    continue
                result = Result.of_crash(job.path, job.sha256)
            if upcoming:
                give(worker, upcoming)  # first, so that it works while the result is written
            yield result
            upcoming = next(jobs, None)
    finally:
        for worker in workers:
            worker.stop()


def first_ready(pipes: list[Connection]) -> object:
    groups = [pipes[start : start + _MOST_WAITED_FOR] for start in range(0, len(pipes), _MOST_WAITED_FOR)]
    while True:
        for group in groups:
            if ready := wait(group, _POLL if len(groups) > 1 else None):
                return ready[0]
