"""Going back and recording share one log, and neither costs the other anything."""

import pytest

from rubberkey import Spectrum
from rubberkey.api.handle import engine_of
from rubberkey.capture.rzx import transcribe
from rubberkey.engine.history import History
from rubberkey.machine.machine import Machine

pytestmark = pytest.mark.filterwarnings("error")


def replayed(source):
    zx = Spectrum.open(source)
    zx.replay.finish()
    return zx


def test_a_recording_loses_nothing_to_the_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(History, "records_tests", False)
    zx = Spectrum()
    zx.keep_history(1)
    with zx.record(tmp_path / "a.rzx"):
        zx.press("1")
        for _ in range(2000):  # more inputs than a megabyte holds
            zx.hold("joy-fire")
            zx.release()
        zx.run(frames=1)
        for _ in range(2000):
            zx.hold("joy-fire")
            zx.release()
        zx.press("2")
        end = zx.frames
        assert zx.run_back().reason == "start" and zx.frames >= 10
        zx.run(frames=end - zx.frames)
        assert len(engine_of(zx).history.segment.log) == 8004
    assert len(engine_of(zx).history.segment.log) < 2000
    again = replayed(tmp_path / "a.rzx")
    assert (again.frames, again.screen.text.split()[0][:2]) == (21, "12")


def test_a_recording_outlasts_the_start_and_end_of_going_back(tmp_path):
    zx = Spectrum()
    with zx.record(tmp_path / "a.rzx"):
        for key, megabytes in ("1", 1), ("2", 0), ("3", 1):
            zx.press(key)
            zx.keep_history(megabytes)
    assert replayed(tmp_path / "a.rzx").screen.text.split()[0][:3] == "123"


def test_regular_checkpoints_are_taken_only_while_someone_can_go_back(tmp_path, monkeypatch):
    zx, taken, checkpoint = Spectrum(), [], Machine.checkpoint
    monkeypatch.setattr(Machine, "checkpoint", lambda machine: taken.append(1) or checkpoint(machine))

    def taken_in_550_frames():
        taken.clear()
        zx.press("1", 545)
        return len(taken)

    with zx.record(tmp_path / "a.rzx"):
        assert taken_in_550_frames() == 0
        zx.keep_history()
        assert taken_in_550_frames() == 5
        zx.keep_history(0)
        assert taken_in_550_frames() == 0


def test_nothing_is_logged_for_no_one(monkeypatch):
    monkeypatch.setattr(History, "records_tests", False)
    zx = Spectrum()
    zx.type("PRINT 1\n")
    assert engine_of(zx).history.segment.log == []


def test_a_fork_has_its_own_recording_of_the_test():
    zx = Spectrum()
    zx.keep_history()
    zx.press("1")
    twin = zx.fork()
    zx.run_back()
    zx.release()
    for each, key in (zx, "2"), (twin, "3"):
        each.press(key)
    for each, typed in (zx, "2"), (twin, "13"):
        engine = engine_of(each)
        data, notes = transcribe(engine.history.test_place, engine)
        assert not notes and replayed(data).screen.text == each.screen.text
        assert typed in each.screen.text
