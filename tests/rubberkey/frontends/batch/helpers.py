"""Making a collection, running the command on it, and reading what it wrote."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from rubberkey_media.listing import convert
from tests.media import samples

RESTLESS = "10 PRINT AT 0,0;RND: GO TO 10"


def blocks(listing, name="test"):
    return list(convert.read(listing.encode(), name=name).tape_blocks())


def tape(listing):
    return samples.tap(*blocks(listing))


def write(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def numbered(count):
    return {f"in/{number:02}.tap": tape(f"10 PRINT {number}") for number in range(count)}


def rows(out):
    lines = (out / "results.jsonl").read_bytes().splitlines()
    by_path = {row["path"]: row for row in map(json.loads, lines)}
    assert len(by_path) == len(lines)
    return by_path


def rows_so_far(out):
    path = out / "results.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


def everything_in(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def until(condition):
    deadline = time.monotonic() + 280  # the cores may have to be compiled first
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


@contextmanager
def started(*words, **options):
    """A Python module, in a process group of its own as at a terminal."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [sys.executable, "-m", *map(str, words)]
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    try:
        process = subprocess.Popen(command, text=True, start_new_session=True, **options)
    finally:
        signal.signal(signal.SIGINT, handler)
    with process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
