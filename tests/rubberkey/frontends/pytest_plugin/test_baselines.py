"""`assert_cycles` and `assert_sound`."""

import json
import wave
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from rubberkey import Z80, Error, Spectrum
from rubberkey.frontends.pytest_plugin import cycles, sounds
from rubberkey.frontends.pytest_plugin.current_test import RunningTest
from rubberkey.frontends.pytest_plugin.sound_difference import SoundDifference
from tests.rubberkey.frontends.pytest_plugin.project import run_pytest, write
from tests.support import module

TESTS = """
    import pytest
    from rubberkey import assert_cycles, assert_sound

    @pytest.mark.parametrize("count", range(1, 5))
    def test_time(spectrum, count):
        nops = count + {1: EXTRA, 2: -EXTRA}.get(count, 0)
        spectrum.load(bytes(nops) + b"\\xc9", address=0x8000)
        result = spectrum.call(0x8000, sp=0xBF00)
        assert_cycles(result, f"nops {count}")
        if CLASH:
            assert_cycles(result, "shared")

    def test_tune(spectrum):
        spectrum.load(b"10 BEEP .2,0: BEEP .2,%d" % (4 + EXTRA))
        assert_sound(spectrum, "level/tune", frames=30)
"""


def test_baselines_are_written_by_many_workers_and_then_hold(tmp_path):
    module("xdist")
    old = json.dumps({"version": 1, "routines": {"kept": {"tstates": 5}}})
    write(tmp_path, {"test_a.py": TESTS.replace("EXTRA", "0").replace("CLASH", "1"), "cycles.json": old})
    done = run_pytest(tmp_path, "-n", "2", "--update-cycles", "--update-sounds")
    assert done.returncode == 1 and "5 passed" in done.stdout and "differ on shared" in done.stdout, (
        done.stdout
    )
    assert "baselines written: 5" in done.stdout
    wanted = {f"nops {count}": {"tstates": 4 * count + 10} for count in range(1, 5)} | {
        "kept": {"tstates": 5}
    }
    assert json.loads((tmp_path / "cycles.json").read_text()) == {"version": 1, "routines": wanted}
    with wave.open(str(tmp_path / "sounds/level/tune.wav")) as track:
        assert track.getparams()[:3] == (1, 2, 44100)
        assert track.getnframes() == pytest.approx(30 * 69888 / 3_500_000 * 44100, abs=1)

    write(tmp_path, {"test_a.py": TESTS.replace("EXTRA", "1").replace("CLASH", "0")})
    done = run_pytest(tmp_path)
    assert "2 failed, 3 passed" in done.stdout
    assert "nops 1 has become dearer: it takes 18 T-states, up from 14" in done.stdout
    assert "tune.wav: the sound differs from 0.2" in done.stdout
    [folder] = tmp_path.glob("rubberkey-failures/*tune*")
    golden = (tmp_path / "sounds/level/tune.wav").read_bytes()
    assert (folder / "tune-golden.wav").read_bytes() == golden != (folder / "tune-actual.wav").read_bytes()
    with Image.open(folder / "tune-difference.png") as picture:
        assert (np.asarray(picture) == (255, 0, 64)).all(axis=2).any()


@pytest.fixture
def test(tmp_path):
    config = SimpleNamespace(getoption=lambda _: False)
    return RunningTest(SimpleNamespace(path=tmp_path / "test_a.py", config=config))


def sweep(*counts):
    """DJNZ $ and RET, which take 13 x B + 5 T-states."""
    cpu = Z80()
    cpu.load(bytes.fromhex("10fe c9"), address=0x100)
    return cpu.sweep(0x100, b=list(counts))


@pytest.mark.parametrize(
    ("counts", "problem"),
    [
        ((1, 2, 4), None),
        ((2, 2, 2), None),
        ((1, 1, 5), "the most is 70 T-states, up from 57; the dearest input is {'b': 5}"),
        ((1, 3, 4), "the mean is 39.67 T-states, up from 35.33"),
        ((1, 2), "over 3 inputs, and cannot be compared"),
    ],
)
def test_a_sweep(test, tmp_path, counts, problem):
    stored = {"version": 1, "routines": {"mul": {"inputs": 3, "min": 18, "mean": 106 / 3, "max": 57}}}
    (tmp_path / "cycles.json").write_text(json.dumps(stored), "utf-8-sig")
    with pytest.raises(AssertionError, match="no baseline for other"):
        cycles.check(test, sweep(*counts), "other")
    if problem:
        with pytest.raises(AssertionError, match=problem):
            cycles.check(test, sweep(*counts), "mul")
    else:
        cycles.check(test, sweep(*counts), "mul")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n<<<<<<< HEAD", "line 2: not JSON"),
        ("[]", "not a file of baselines"),
        ('{"version": 2, "routines": {}}', "a later Rubberkey"),
        ('{"version": 1, "routines": {"a": {"tstates": NaN}}}', "a needs a number"),
    ],
)
def test_a_damaged_file_is_not_written_over(tmp_path, text, cause):
    (path := tmp_path / "cycles.json").write_text(text)
    with pytest.raises(Error, match=cause):
        cycles.write(path, {"mul": {"tstates": 1}})
    assert path.read_text() == text


@pytest.mark.parametrize("stereo", [None, "abc"])
def test_a_recording_is_a_golden_sound(test, tmp_path, stereo):
    zx = Spectrum()
    zx.load(b"10 BEEP 1,0")
    zx.stereo, twin = stereo, zx.fork()
    twin.stereo = stereo
    (tmp_path / "sounds").mkdir()
    with twin.record(tmp_path / "sounds/a.wav"):
        twin.run(frames=10)
    zx.break_at(0x03D6)  # in the ROM's loop of the beeper
    sounds.check(test, zx, "a", 10)
    with pytest.raises(AssertionError, match=r"it lasts 0\.100 s, and the golden one 0\.200 s"):
        sounds.check(test, zx, "a", 5)
    (tmp_path / "sounds/a.wav").write_bytes((tmp_path / "sounds/a.wav").read_bytes()[:99])
    with pytest.raises(AssertionError, match="damaged"):
        sounds.check(test, zx, "a", 1)


@pytest.mark.parametrize("shape", [(0, 1), (1, 1), (900, 2)])
def test_any_two_sounds_can_be_told_apart_and_drawn(shape):
    difference = SoundDifference(np.zeros(shape, np.int16), np.zeros((880, 1), np.int16))
    assert "golden" in str(difference) and difference.picture().ndim == 3
