"""Runs a batch's jobs on a Dask cluster, which reruns those of a worker that is lost."""

import logging
import pickle
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from rubberkey.errors import Error
from rubberkey.frontends.batch.jobs import Job, Result
from rubberkey.frontends.batch.worker import examine
from rubberkey.terminal import complain
from rubberkey.version import __version__

_CONNECT_SECONDS = 10
_JOBS_PER_THREAD = 4  # enough in flight to hide the network, and few enough to keep memory flat
_RESULTS_BETWEEN_COUNTS = 50  # workers may join at any time


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise Error("--scheduler needs the cluster extra: pip install distributed") from None
    with ExitStack() as stack:
        logging.disable()  # Dask logs tracebacks for failures that reach us as exceptions too
        stack.callback(logging.disable, logging.NOTSET)
        try:
            get_address_host_port(address)  # a Client that fails on this would hang at exit
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            has_workers = bool(client.nthreads())
        except (OSError, ValueError, TypeError) as error:
            raise Error(f"{address}: no Dask scheduler could be reached: {_one_line(error)}") from None
        if not has_workers:
            complain(f"{address} has no workers yet; waiting for one")
        yield client


def results(jobs: Iterator[Job], client: Any) -> Generator[Result, None, None]:
    """Run the jobs, and yield their results as they finish."""
    from distributed import KilledWorker, as_completed

    finished = as_completed(loop=client.loop)
    pending: dict[str, tuple[str, str]] = {}
    count = room = 0
    while True:
        try:
            if count % _RESULTS_BETWEEN_COUNTS == 0:
                room = _JOBS_PER_THREAD * max(sum(client.nthreads().values()), 1)
            for job in islice(jobs, max(room - len(pending), 0)):
                future = client.submit(pickle.loads, pickle.dumps(_RemoteJob(job)), pure=False)
                pending[future.key] = job.path, job.sha256
                finished.add(future)
            if not pending:
                return
            future = next(finished)
            identity = pending.pop(future.key)
            result = future.result()
        except KilledWorker:
            result = Result.of_crash(*identity)
        except ImportError as error:
            raise Error(f"a worker lacks Rubberkey {__version__}: {_one_line(error)}") from None
        except Error:
            raise
        except Exception as error:  # Dask passes on whatever went wrong, anywhere
            raise Error(f"the cluster failed, and the same command resumes: {_one_line(error)}") from None
        count += 1
        yield result


class _RemoteJob:
    """A job that is done by unpickling it.

    So the scheduler needs no Rubberkey, and a worker that has none fails the task, where it would
    otherwise crash on receiving it.
    """

    def __init__(self, job: Job) -> None:
        self._job = job

    def __reduce__(self) -> tuple[Any, ...]:
        return _examine_there, (__version__, pickle.dumps(self._job))


def _examine_there(version: str, job: bytes) -> Result:
    if version != __version__:
        raise ImportError(f"it has {__version__}")
    return examine(pickle.loads(job))


def _one_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
