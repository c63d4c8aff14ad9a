"""The same jobs on a Dask cluster, which reruns those of a worker that is lost."""

import logging
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

from rubberkey.batch.examining import examine
from rubberkey.batch.jobs import Job, Result
from rubberkey.errors import Error

_CONNECT_SECONDS = 10
_JOBS_PER_THREAD = 4  # enough in flight to hide the network, and few enough to keep memory flat
_RESULTS_BETWEEN_COUNTS = 50  # workers may join at any time


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise Error("--scheduler needs the cluster extra: pip install distributed") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its failures reach us as exceptions too
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise Error(f"{address}: no Dask scheduler could be reached: {_one_line(error)}") from None


def results(jobs: Iterator[Job], client: Any) -> Generator[Result, None, None]:
    """In the order in which they finish."""
    from distributed import KilledWorker, as_completed

    finished = as_completed(loop=client.loop)
    pending: dict[str, tuple[str, str]] = {}
    count = room = 0
    while True:
        try:
            if count % _RESULTS_BETWEEN_COUNTS == 0:
                room = _JOBS_PER_THREAD * max(sum(client.nthreads().values()), 1)
            for job in islice(jobs, max(room - len(pending), 0)):
                future = client.submit(examine, job, pure=False)
                pending[future.key] = job.path, job.sha256
                finished.add(future)
            if not pending:
                return
            future = next(finished)
            identity = pending.pop(future.key)
            result = future.result()
        except KilledWorker:
            result = Result.of_crash(*identity)
        except Exception as error:  # Dask passes on whatever went wrong, anywhere
            if isinstance(error, Error):
                raise
            raise Error(f"the cluster failed, and the same command resumes: {_one_line(error)}") from None
        count += 1
        yield result


def _one_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
