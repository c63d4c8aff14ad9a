"""A closed or full output hides no result, a signal loses no file, and nobody's text steers the terminal."""

import os
import signal
import subprocess
import sys
import time
import wave

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from tests.support import PROJECT, complaints, posix_only

FAULTS = PROJECT / "tests/field_files/faults"
COMMAND = [sys.executable, "-m", "rubberkey"]


def into_a_closed_pipe(*words, both=False, **options):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        complaints = pipe if both else subprocess.PIPE
        return subprocess.run([*COMMAND, *map(str, words)], stdout=pipe, stderr=complaints, **options)


@pytest.mark.parametrize("both", [False, True])
def test_the_steps_go_on_when_the_reader_has_gone(both, tmp_path):
    Spectrum().screen.save(tmp_path / "other.png")
    steps = "--wait D-DEAL --text --press d --text --save e.szx --expect other.png"
    done = into_a_closed_pipe("run", "b-jack", *steps.split(), both=both, cwd=tmp_path)
    assert done.returncode == 1 and (tmp_path / "e.szx").exists()
    assert both or (b"pixels differ" in done.stderr and b"Traceback" not in done.stderr)


def test_a_failed_suite_fails_when_the_reader_has_gone():
    assert into_a_closed_pipe("cpm", FAULTS / "error.com").returncode == 1


@pytest.mark.parametrize("words", ["list b-jack", "--help"])
def test_a_reader_that_has_seen_enough_is_no_failure(words):
    done = into_a_closed_pipe(*words.split())
    assert (done.returncode, done.stderr) == (0, b"")


@posix_only
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("list b-jack > /dev/full", 2, "No space left on device"),
        ("--version > /dev/full", 2, "No space left on device"),
        ("info b-jack >&-", 2, "is closed"),
        (f"cpm {FAULTS / 'error.com'} > /dev/full", 1, "No space left on device"),
    ],
)
def test_lost_output_is_reported(words, status, cause):
    done = subprocess.run(["sh", "-c", f'"$@" {words}', "sh", *COMMAND], capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (status, f"rubberkey: standard output: {cause}")


def test_redirected_text_is_utf_8_in_any_locale():
    plain = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    plain |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "©".encode() in subprocess.check_output([*COMMAND, "run", "--text"], env=plain)


SCRIPT = "from rubberkey import Spectrum\nzx = Spectrum()\nwith zx.record('a.wav'): zx.run(frames=10**7)"


@posix_only
@pytest.mark.parametrize(
    "words", [[*COMMAND, "run", "--record", "a.wav", "--frames", "10000000"], [sys.executable, "-c", SCRIPT]]
)
def test_sigterm_finishes_a_recording(words, tmp_path):
    with subprocess.Popen(words, cwd=tmp_path) as process:
        while process.poll() is None and not any(path.stat().st_size > 9000 for path in tmp_path.iterdir()):
            time.sleep(0.02)
        process.terminate()
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert os.listdir(tmp_path) == ["a.wav"]
    with wave.open(str(tmp_path / "a.wav")) as recording:
        assert len(recording.readframes(10**9)) == 2 * recording.getnframes() > 8000


@pytest.mark.parametrize(
    "words",
    [
        ["info", FAULTS / "escape-dialect.bas"],
        ["info", FAULTS / "escape-label.bas"],
        ["profile", FAULTS / "ret.bin", "--address", "32768", "--labels", FAULTS / "escape.sym"],
        ["run", "--type", "\x1b[2J"],
    ],
)
def test_no_control_code_reaches_the_terminal(words, capsys):
    main([*map(str, words)])
    said = "".join(capsys.readouterr())
    assert said and said.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "words",
    ["run --rom", "run --expect", "run --record", "run --labels", "info", "batch --out a", "run --frames"],
)
def test_a_line_break_in_a_name_leaves_one_line(words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        status = main([*words.split(), "one\ntwo"])
    except SystemExit as end:
        status = end.code
    assert (status, len(complaints(capsys))) == (2, 1)
