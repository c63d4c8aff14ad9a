import doctest
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rubberkey
from rubberkey import Spectrum
from rubberkey.api import spectrum
from tests.rig import FOREVER, FRAME, MODELS, everything, rig

BOTH_MODELS = pytest.mark.parametrize("model", MODELS)


def running(listing, model="48k"):
    zx = Spectrum(model)
    zx.load(listing.encode())
    return zx


def test_the_docstring():
    assert tuple(doctest.testmod(spectrum)) == (0, 3)


@BOTH_MODELS
def test_a_new_machine_has_booted(model):
    zx = Spectrum(model)
    assert (zx.frames, zx.tstates, zx.border) == (0, 0, 7)
    assert ("Tape Loader" if model == "128k" else "© 1982 Sinclair Research Ltd") in zx.screen.text
    assert len(zx.screen.text.split("\n")) == 24
    assert (zx.screen.pixels.shape, zx.screen.full_pixels.shape) == ((240, 320, 3), (288, 352, 3))
    assert (zx.screen.pixels.dtype, zx.sound.dtype) == (np.uint8, np.int16)


def test_reset_forgets_the_program_and_the_time():
    zx = running("10 BORDER 2: GO TO 10")
    zx.run(frames=10)
    zx.reset()
    assert everything(zx) == everything(Spectrum())
    assert (zx.frames, zx.tstates) == (0, 0)


# Time


@BOTH_MODELS
def test_frames_end_at_a_frame_boundary(model):
    zx = rig(FOREVER, model)
    zx.run(tstates=1000)
    assert zx.run(frames=3) == ("frames", 0x8000)
    assert zx.frames == 3
    assert zx.tstates == -(-3 * FRAME[model] // 12) * 12  # JR takes 12
    assert zx.frame_tstate == zx.tstates - 3 * FRAME[model]


def test_the_overshoot_counts_against_the_next_run():
    zx = rig(FOREVER)
    totals = []
    for _ in range(5):
        assert zx.run(tstates=5).reason == "tstates"
        totals.append(zx.tstates)
    assert totals == [12, 12, 24, 24, 36]


def test_machines_on_threads_do_as_one_alone():
    def play(_):
        zx = Spectrum()
        zx.load("b-jack", seed=3)
        zx.wait_for("D-DEAL")
        zx.press("d")
        return [(zx.run(frames=1), everything(zx)) for _ in range(20)]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, range(3))) == [play(0)] * 3


def test_nmi_calls_0x66_and_keeps_iff2():
    zx = rig(FOREVER, iff1=1, iff2=1, t=100)
    zx.nmi()
    assert (zx.registers.pc, zx.registers.iff1, zx.registers.iff2, zx.tstates) == (0x66, 0, 1, 11)
    assert zx.memory[0xBEFE:0xBF00] == b"\x00\x80"


# Waiting


@pytest.mark.parametrize("condition", ["n=3", re.compile(r"^n=[3-9]$", re.M), lambda zx: zx.border == 3])
def test_wait_for_text_a_regex_or_a_function(condition):
    zx = running('10 FOR n=0 TO 7: PAUSE 10: BORDER n: PRINT "n=";n: NEXT n')
    zx.wait_for(condition)
    assert zx.border == 3
    frames = zx.frames
    zx.wait_for(condition, timeout=0)
    assert zx.frames == frames


def test_a_wait_that_times_out_shows_the_screen():
    zx = running('10 PRINT "here": PAUSE 0')
    with pytest.raises(TimeoutError, match=r"(?s)'h.re' did not come in 40 frames.*\nhere\n"):
        zx.wait_for("h.re", timeout=40)
    assert zx.frames == 40


@BOTH_MODELS
def test_a_wait_fails_at_once_when_basic_stops_with_an_error(model):
    zx = running('10 PAUSE 20\n20 PRINT 1/0\n30 PRINT "never"', model)
    with pytest.raises(TimeoutError, match=r"6 Number too big, 20:1\n  20 PRINT 1/0\n"):
        zx.wait_for("never")
    assert zx.frames < 40


def test_the_report_itself_can_be_waited_for_and_an_old_one_fails_no_wait():
    zx = running("10 PRINT 1/0")
    zx.wait_for("Number too big")
    with pytest.raises(TimeoutError, match="30 frames"):
        zx.wait_for("never", timeout=30)


# Keys


def test_press_holds_and_then_runs_five_frames():
    zx = Spectrum()
    zx.press("p", frames=2)
    assert zx.frames == 7
    for key in "symbol+p", "A", "a", "caps+a", "symbol+p", "enter":
        zx.press(key)
    assert zx.screen.text.startswith("aaA\n")


def test_a_held_key_stays_down_until_it_is_released():
    zx = running('10 PRINT AT 0,0;"[";INKEY$;"] ": GO TO 10')
    zx.hold("k")
    zx.run(frames=100)
    assert zx.screen.text.startswith("[k]")
    zx.release("k")
    zx.run(frames=5)
    assert zx.screen.text.startswith("[]")


@BOTH_MODELS
@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("PRINT 2+2\n", "4"),
        ('print "go to {[~]} £";LEN STR$ PI\n', "go to {[~]} £9"),
        ("10 FOR n=1 TO 3: IF n<>2 THEN PRINT n;\n20 NEXT n\nRUN\n", "13"),
        ("10 INPUT a$: INPUT b: PRINT a$;b\nRUN\nprint to\nSQR 16\n", "print to4"),
    ],
)
def test_type(typed, shown, model):
    zx = Spectrum(model)
    zx.type(typed)
    zx.wait_for(lambda zx: zx.basic.report, timeout=50)
    assert shown in zx.screen.text.split("\n")


def test_type_into_a_program_that_reads_the_keyboard_itself():
    zx = running('10 CLS\n20 LET k$=INKEY$: IF k$="" THEN GO TO 20\n30 PRINT k$;\n40 GO TO 40-20*(INKEY$="")')
    zx.run(frames=10)
    zx.type("Hello, 48")
    assert zx.screen.text.startswith("Hello, 48")


# Bad arguments


@pytest.mark.parametrize(
    "misuse",
    [
        lambda zx: zx.run(),
        lambda zx: zx.run(frames=1, tstates=1),
        lambda zx: zx.run(frames=-1),
        lambda zx: zx.run(frames=1.5),
        lambda zx: zx.press("a+shift"),
        lambda zx: zx.press(1),
        lambda zx: zx.type("PRINT ☃\n"),
        lambda zx: zx.wait_for(3),
        lambda zx: zx.load("b-jack", seed=65536),
        lambda zx: zx.load(b"abc", address=65534),
        lambda zx: zx.load(b"abc", address=100),
        lambda zx: zx.load(b""),
        lambda zx: zx.load("no such game"),
        lambda zx: Spectrum("+3"),
        lambda zx: Spectrum(issue=4),
    ],
)
def test_a_bad_argument_gets_one_line_and_changes_nothing(misuse):
    zx = Spectrum()
    before = everything(zx)
    with pytest.raises(rubberkey.Error) as refusal:
        misuse(zx)
    assert "\n" not in str(refusal.value)
    assert everything(zx) == before


def test_a_file_wins_over_a_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b-jack").write_text('10 PRINT "mine"')
    zx = Spectrum()
    zx.load("b-jack")
    zx.wait_for("mine", timeout=10)
    assert "D-DEAL" not in zx.screen.text
