"""A real Dask cluster on loopback. Its processes have a folder of their own, with no tapes in it."""

import json
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from rubberkey.frontends.cli import main
from tests.rubberkey.frontends.batch.helpers import (
    RESTLESS,
    everything_in,
    numbered,
    rows,
    rows_so_far,
    started,
    tape,
    until,
    write,
)
from tests.support import module, rubberkey

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
OLDER = "import rubberkey.frontends.batch.cluster as c; c.__version__ = '0.0.1'"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
DIE_AT_THE_FIFTH_JOB = """
import os
from distributed import WorkerPlugin

class Dying(WorkerPlugin):
    begun = 0

    def transition(self, key, start, finish, **_):
        self.begun += finish == "executing"
        if self.begun == 5:
            os._exit(9)

async def dask_setup(worker):
    await worker.plugin_add(Dying(), name="dying")
"""


class Cluster:
    def __init__(self, folder, scheduler):
        self.folder, self.scheduler = folder, scheduler
        self.address = until(self._announced)

    def _announced(self):
        assert self.scheduler.poll() is None
        with suppress(OSError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_bytes())["address"]

    def worker(self, *options):
        words = ("worker", self.address, *LOOPBACK, "--no-nanny", "--local-directory", ".", *options)
        return started("dask", *words, cwd=self.folder, **QUIET)


@pytest.fixture
def cluster(tmp_path_factory):
    module("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "bare.py").write_text("import sys; sys.modules['rubberkey'] = None")
    (folder / "older.py").write_text(OLDER)
    words = ("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", "scheduler.json")
    with started("dask", *words, "--preload", "bare.py", cwd=folder, **QUIET) as scheduler:
        yield Cluster(folder, scheduler)


def test_a_cluster_that_loses_a_worker_gives_the_same_results(tmp_path, cluster):
    write(tmp_path, {**numbered(14), "in/empty.tap": b"", "in/stray.tap": tape("10 STOP") + b"?"})
    (cluster.folder / "dying.py").write_text(DIE_AT_THE_FIFTH_JOB)
    words = ("batch", "in", "--out", "shared", "--scheduler", cluster.address)
    with started("rubberkey", *words, cwd=tmp_path) as batch:
        assert "has no workers yet" in batch.stderr.readline()
        with cluster.worker("--nthreads", 1, "--preload", "dying.py") as doomed:
            assert doomed.wait(280) == 9
        with cluster.worker("--nthreads", 3):
            summary, errors = batch.communicate(timeout=280)
    assert batch.returncode == 0, errors
    assert "16 programs: 15 ok, 1 refused" in summary
    rubberkey("batch", "in", "--out", "alone", cwd=tmp_path)
    assert everything_in(tmp_path / "shared") == everything_in(tmp_path / "alone")


def test_losing_the_scheduler_ends_the_run_and_keeps_its_rows(tmp_path, cluster):
    write(tmp_path, {**numbered(2), "in/stuck.tap": tape(RESTLESS)})
    words = ("batch", "in", "--out", "out", "--timeout", 10**9, "--scheduler", cluster.address)
    with cluster.worker("--nthreads", 3), started("rubberkey", *words, cwd=tmp_path) as batch:
        until(lambda: rows_so_far(tmp_path / "out") == 2)
        cluster.scheduler.kill()
        _, errors = batch.communicate(timeout=280)
    assert batch.returncode == 2
    assert "Traceback" not in errors
    assert "the cluster failed, and the same command resumes" in errors.splitlines()[-1]
    assert len(rows(tmp_path / "out")) == 2


@pytest.mark.parametrize("preload", ["bare.py", "older.py"])
def test_a_worker_without_this_rubberkey_ends_the_run_and_blames_no_file(tmp_path, cluster, preload):
    with cluster.worker("--preload", preload):
        done = rubberkey("batch", "b-jack", "--out", tmp_path, "--scheduler", cluster.address)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("rubberkey: a worker lacks Rubberkey")
    assert not rows(tmp_path)


def test_a_malformed_address_is_one_line(tmp_path):
    module("distributed")
    done = rubberkey("batch", "b-jack", "--out", tmp_path, "--scheduler", "127.0.0.1:port")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_scheduler_that_is_not_there(tmp_path, monkeypatch, capsys):
    module("distributed")
    monkeypatch.setattr("rubberkey.frontends.batch.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert main(["batch", "b-jack", "--out", str(tmp_path / "out"), "--scheduler", address]) == 2
    assert capsys.readouterr().err.startswith(f"rubberkey: {address}: no Dask scheduler could be reached")
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["batch", "b-jack", "--out", str(tmp_path), "--scheduler", "unused"]) == 2
    assert "pip install distributed" in capsys.readouterr().err
