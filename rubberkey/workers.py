"""A worker process that does one job at a time, for batches and for the library's thumbnails."""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Generic, TypeVar

from rubberkey.errors import Error

Job = TypeVar("Job")
Answer = TypeVar("Answer")


class WorkerDied(Exception):
    """The process ended before it answered. The next job starts another."""


class Worker(Generic[Job, Answer]):
    """Runs `work` on each job in a process of its own, after `set_up`. Both are pickled."""

    pipe: Connection  # readable once there is an answer, or the process has died

    def __init__(self, work: Callable[[Job], Answer], set_up: Callable[[], None] | None = None) -> None:
        self._functions = work, set_up
        self._process: BaseProcess | None = None

    def send(self, job: Job) -> None:
        """Hand over a job, starting a process if there is none."""
        if not self._process:
            context = multiprocessing.get_context("spawn")
            self.pipe, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, *self._functions), daemon=True)
            # A child inherits this, so Ctrl-C reaches only the parent, even while the child is starting.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                process.start()
                self._process = process
            finally:
                signal.signal(signal.SIGINT, handler)
                theirs.close()
        with suppress(OSError):  # if it has died, `receive` finds out
            self.pipe.send(job)

    def receive(self) -> Answer:
        """Wait for the job's answer. Raises the job's `Error`, or `WorkerDied`."""
        try:
            answer: Answer | Error = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            raise WorkerDied from None
        if isinstance(answer, Error):
            raise answer
        return answer

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self.pipe.close()
            self._process = None


def _serve(pipe: Connection, work: Callable[[Job], Answer], set_up: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass it on
    if set_up:
        set_up()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            try:
                pipe.send(work(pipe.recv()))
            except Error as error:
                pipe.send(error)
