import subprocess
import sys
import time

import pytest

from rubberkey.compiler import child
from rubberkey.errors import Error
from tests.support import module

JOBS = """
import os, time

def object_code(job, path=None):
    if job == "fail":
        raise ValueError("the cause")
    if job == "linger":
        with open(path + ".new", "w") as file:
            file.write(str(os.getpid()))
        os.rename(path + ".new", path)
        time.sleep(600)
    return job.encode()
"""


@pytest.fixture(autouse=True)
def jobs(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)


def test_jobs_of_any_size_come_back_in_order():
    assert child.object_code("it", "jobs", [["a" * 500_000], ["b"]], idle=True) == [b"a" * 500_000, b"b"]


def test_a_failure_says_why():
    with pytest.raises(Error, match="compiling it failed") as caught:
        child.object_code("it", "jobs", [["fail"]])
    assert "the cause" in caught.value.__notes__[0]


def test_a_compiler_ends_when_its_parent_is_killed(tmp_path):
    psutil, note = module("psutil"), tmp_path / "pid"
    script = "from rubberkey.compiler import child; child.object_code('it', 'jobs', [['linger', 'pid']])"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as parent:
        while not note.exists():
            assert parent.poll() is None
            time.sleep(0.02)
        compiler = psutil.Process(int(note.read_text()))
        parent.kill()
    give_up = time.monotonic() + 30
    try:
        while compiler.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < give_up or compiler.kill()
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
