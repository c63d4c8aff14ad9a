"""Runs a function of the compiler in a process of its own, which ends with this one however that ends."""

import gc
import marshal
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any

from rubberkey.errors import Error

_LENGTH = 8  # bytes that give the length of the arguments


def object_code(
    title: str,
    module: str,
    jobs: Sequence[Sequence[Any]],
    *,
    idle: bool = False,
    after_first: Callable[[], object] = lambda: None,
) -> list[bytes]:
    """What that module's `object_code` gives for each job's arguments. `idle` ones yield to all else."""
    import subprocess
    from tempfile import TemporaryFile

    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
    environment["OPENBLAS_NUM_THREADS"] = "1"
    flags = getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) if idle else 0
    with ExitStack() as running:
        children = []
        for job in jobs:
            complaints = running.enter_context(TemporaryFile())
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, module],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                env=environment,
                creationflags=flags,
            )
            running.enter_context(child)
            running.callback(child.kill)
            children.append((child, complaints))
            data = marshal.dumps(tuple(job))
            with suppress(OSError), open(os.dup(child.stdin.fileno()), "wb") as pipe:  # type: ignore[union-attr]
                if idle and sys.platform != "win32":
                    os.setpriority(os.PRIO_PROCESS, child.pid, 19)
                pipe.write(len(data).to_bytes(_LENGTH, "little") + data)  # if that fails, its status says why
        objects = []
        for child, complaints in children:
            objects.append(child.stdout.read())  # type: ignore[union-attr]
            if child.wait():
                error = Error(f"compiling {title} failed with status {child.returncode}")
                complaints.seek(0)
                error.add_note(complaints.read().decode(errors="replace"))
                raise error
            if len(objects) == 1:
                after_first()
    return objects


def _end_with_parent(pipe: int) -> None:
    """The parent writes no more, and the system closes its end when it dies."""
    os.read(pipe, 1)
    os._exit(1)


def _serve(module: str) -> None:
    gc.disable()  # the process is short-lived, and numba makes millions of objects
    job = marshal.loads(sys.stdin.buffer.read(int.from_bytes(sys.stdin.buffer.read(_LENGTH), "little")))
    # On Windows, loading a library would wait for a read of standard input.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    sys.stdout.buffer.write(import_module(module).object_code(*job))
    sys.stdout.flush()
    os._exit(0)  # without taking those objects apart


if __name__ == "__main__":
    _serve(sys.argv[1])
