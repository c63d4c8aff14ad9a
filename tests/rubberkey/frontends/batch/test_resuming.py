import os
import signal
from contextlib import suppress

import pytest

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
from tests.support import module, posix_only, rubberkey

# With this much time a restless program holds the run up for as long as a test needs.
PATIENT = ("batch", "in", "--jobs", 1, "--timeout", 10**9, "--out")
STUCK = {**numbered(5), "in/03.tap": tape(RESTLESS)}


def identities(out):
    """Files are replaced, never rewritten, so one that is made again has another inode or time."""
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.glob("previews/*/*")}


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_resumes_without_repeating_or_losing_work(tmp_path, how):
    write(tmp_path, STUCK)
    out = tmp_path / "out"
    with started("rubberkey", *PATIENT, "out", cwd=tmp_path) as process:
        until(lambda: rows_so_far(out) == 3)
        os.killpg(process.pid, signal.Signals[how])
        _, errors = process.communicate()
    if how != "SIGKILL":
        assert process.returncode == 130
        assert errors.endswith("3/5 programs\nrubberkey: interrupted; the same command resumes\n")
        assert (out / "index.html").read_text("utf-8").count("<article") == 3
    before = identities(out)
    assert len(before) == 6

    write(tmp_path, numbered(5))
    assert "5 ok; 3 already done" in rubberkey(*PATIENT, "out", cwd=tmp_path).stdout
    assert before.items() < identities(out).items()
    rubberkey(*PATIENT, "unbroken", cwd=tmp_path)
    assert everything_in(out) == everything_in(tmp_path / "unbroken")


def test_only_what_has_changed_or_is_missing_runs_again(tmp_path):
    write(tmp_path, numbered(5))
    out = tmp_path / "out"
    rubberkey(*PATIENT, "out", cwd=tmp_path)
    (out / rows(out)["in/00.tap"]["files"][0]).unlink()
    write(tmp_path, {"in/01.tap": tape('10 PRINT "CHANGED"'), "in/new.tap": tape("10 STOP")})
    journal = out / "results.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])  # the power failed during the last row
    done = rubberkey(*PATIENT, "out", cwd=tmp_path)
    assert "6 programs: 6 ok; 2 already done" in done.stdout
    assert "warning" not in done.stderr
    assert "CHANGED" in rows(out)["in/01.tap"]["text"]
    assert len(identities(out)) == 12


def test_a_refused_file_is_tried_again(tmp_path):
    write(tmp_path, {**numbered(1), "in/empty.tap": b""})
    for _ in range(2):
        done = rubberkey(*PATIENT, "out", cwd=tmp_path)
    assert "1 ok, 1 refused; 1 already done" in done.stdout


def test_other_options_are_not_mixed_in(tmp_path):
    write(tmp_path, numbered(1))
    rubberkey(*PATIENT, "out", cwd=tmp_path)
    done = rubberkey(*PATIENT, "out", "--model", "128k", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr == "rubberkey: out: holds results made with another model; choose another --out\n"


def test_two_runs_do_not_share_a_folder(tmp_path):
    write(tmp_path, STUCK)
    with started("rubberkey", *PATIENT, "out", cwd=tmp_path):
        until(lambda: rows_so_far(tmp_path / "out") == 3)
        done = rubberkey(*PATIENT, "out", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "rubberkey: out: another batch is writing there\n")


def test_a_file_that_kills_its_workers_costs_only_its_own_row_and_is_tried_again(tmp_path):
    psutil = module("psutil")
    write(tmp_path, STUCK)
    out, killed = tmp_path / "out", []

    def new_worker():
        for child in psutil.Process(process.pid).children():
            with suppress(psutil.Error):
                if child not in killed and "--multiprocessing-fork" in child.cmdline():
                    return child

    with started("rubberkey", *PATIENT, "out", cwd=tmp_path) as process:
        until(lambda: rows_so_far(out) == 3)
        for _ in range(2):
            killed.append(until(new_worker))
            killed[-1].kill()
        summary, _ = process.communicate()
    assert "4 ok, 1 error" in summary
    assert rows(out)["in/03.tap"]["cause"] == "every worker that took this file died"
    with started("rubberkey", *PATIENT, "out", cwd=tmp_path) as process:
        until(new_worker)  # there is none when nothing is left to do
