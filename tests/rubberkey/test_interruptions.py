"""Ctrl-C and a second thread. Neither may crash compiled code."""

import sys
import threading
from itertools import count

import pytest

from rubberkey import Error, Spectrum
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
