"""Ctrl-C, a kill, a closed pipe and a second thread. None may crash, hang or leave litter."""

import json
import signal
import subprocess
import sys
import threading
import time
from itertools import count

import pytest

from rubberkey import Error, Spectrum
from tests import support
from tests.support import PROJECT

SNAPSHOT_128 = PROJECT / "tests/released/a03f2e7/music128.z80"


def interrupted_at(number, action):
    """Raises KeyboardInterrupt at that line of the machine's own code. False if there are not so many."""
    lines = count()

    def trace(frame, event, _):
        if event == "line" and next(lines) == number:
            raise KeyboardInterrupt
        return trace

    def enter(frame, *_):
        return (
            trace if frame.f_code.co_name in ("restart", "restore", "_become", "_built", "insert") else None
        )

    before = sys.gettrace()
    sys.settrace(enter)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize("action", [Spectrum.reset, lambda zx: zx.load(SNAPSHOT_128)], ids=["reset", "load"])
def test_ctrl_c_anywhere_leaves_the_old_machine_or_the_new(action):
    def state(zx):
        zx.run(frames=2)
        return zx.model, repr(zx.registers), bytes(zx.memory), zx.tape.progress, zx.tstates

    old = Spectrum()
    old.tape.insert("b-jack")
    old.tape.play()
    old.press("p")
    action(new := old.fork())
    either = state(old.fork()), state(new)
    for number in count():
        zx = old.fork()
        if not interrupted_at(number, lambda: action(zx)):  # noqa: B023
            break
        assert state(zx) in either, number
    assert number > 10


@pytest.mark.parametrize(
    "meddle",
    [
        Spectrum.reset,
        Spectrum.fork,
        lambda zx: zx.run(frames=1),
        lambda zx: zx.load("b-jack"),
        lambda zx: zx.tape.eject(),
        lambda zx: zx.screen.pixels,
        lambda zx: zx.break_at(0),
        lambda zx: zx.memory.__setitem__(0x4000, 1),
        lambda zx: setattr(zx.registers, "a", 1),
    ],
)
def test_a_second_thread_gets_an_exception(meddle):
    zx, inside, done = Spectrum(), threading.Event(), threading.Event()
    first = threading.Thread(target=zx.wait_for, args=(lambda _: inside.set() or done.wait(30),))
    first.start()
    inside.wait(30)
    try:
        with pytest.raises(Error, match="another thread"):
            meddle(zx)
        assert zx.frames == 0  # which is only a look
    finally:
        done.set()
        first.join()
    meddle(zx)


@support.posix_only
def test_a_later_run_clears_what_a_kill_left_but_not_what_is_being_written(tmp_path):
    def temporaries():
        return {path.name for path in tmp_path.glob(".rubberkey-*")}

    def recording():
        before, words = temporaries(), "-m rubberkey run --record a.wav --frames 100000000"
        process = subprocess.Popen([sys.executable, *words.split()], cwd=tmp_path)
        while not (new := temporaries() - before):
            assert process.poll() is None
            time.sleep(0.02)
        return process, new

    going, its_own = recording()
    try:
        going.send_signal(signal.SIGSTOP)
        killed, _ = recording()
        killed.kill()
        killed.wait()
        time.sleep(0.25)
        assert len(temporaries()) == 2
        Spectrum().save(tmp_path / "b.png")
        assert temporaries() == its_own
    finally:
        going.kill()
        going.wait()


@support.posix_only
@pytest.mark.parametrize("until", ["None", "lambda zx: True"])
def test_ctrl_c_in_a_vector_step_never_hangs(until):
    support.module("gymnasium")
    script = f"""
import random, signal
from rubberkey import Spectrum
from rubberkey.gym import SpectrumVectorEnv
envs = SpectrumVectorEnv(Spectrum.open(b"10 GO TO 10"), 4, 4, frames=1, obs_type="cells", until={until})
envs.reset(seed=1)
envs.step([0] * 4)
random.seed(1)
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
for _ in range(400):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(0.00001, 0.0006))
        while True:
            envs.step([0] * 4)
    except KeyboardInterrupt:
        pass
envs.close()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=200).returncode == 0


def dap_messages(*requests):
    bodies = (
        json.dumps({"seq": number, "type": "request", "command": command, "arguments": arguments}).encode()
        for number, (command, arguments) in enumerate(requests, 1)
    )
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def test_the_debug_adapter_has_no_traceback_for_an_odd_path():
    launch, odd = {"program": "b-jack", "window": False}, ("a\0b", "a\ud800")
    requests = [("launch", launch | {name: path}) for name in ("cwd", "program") for path in odd]
    requests += [("launch", launch | {"labels": [odd[0]]}), ("launch", launch)]
    requests += [("setBreakpoints", {"source": {"path": odd[0]}, "breakpoints": [{"line": 1}]})]
    command = [sys.executable, "-m", "rubberkey", "dap"]
    done = subprocess.run(command, input=dap_messages(*requests), capture_output=True, timeout=200)
    assert done.stdout.count(b"is not a file name") == 6
    assert b"Traceback" not in done.stdout + done.stderr


def test_the_debug_adapter_ends_quietly_when_its_editor_has_gone():
    pipe, command = subprocess.PIPE, [sys.executable, "-m", "rubberkey", "dap"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdout.close()
        process.stdin.write(dap_messages(("initialize", {})))
        process.stdin.flush()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
