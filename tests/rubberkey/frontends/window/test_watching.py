import pytest

from rubberkey import Spectrum
from rubberkey.api.handle import engine_of
from tests.rubberkey.engine.replay.making import STORING, embedded, inputs, rzx, snapshot

KEYS = b"5 CLS\n10 PAUSE 0: PRINT INKEY$;: GO TO 10"
BAR = 666  # down the page


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    """A minute, with another letter at the start of every ten seconds."""
    zx, path = Spectrum(), tmp_path_factory.mktemp("watching") / "letters.rzx"
    zx.load(KEYS)
    zx.run(frames=5)
    with zx.record(path):
        for key in "abcdef":
            zx.press(key)
            zx.run(frames=490)
    return path


def test_seeking_by_key_and_by_click_and_the_pause_at_the_end(player, letters):
    player.drop(letters)
    player.shows("a")
    player.tap("x", "right", "right")
    assert player.zx.screen.text.split() == ["abc"]
    assert "This is a recording" in player.said
    player.tap("space")
    player.click(16 + 928 / 4, BAR)
    assert (player.zx.replay.frame, player.zx.screen.text.split()) == (pytest.approx(750, abs=10), ["ab"])
    player.tap("9", "space")
    player.down("f8")
    player.until(lambda: "has ended" in player.said)
    player.wait()
    assert (player.zx.frames, player.zx.screen.text.split()) == (pytest.approx(3000, abs=9), ["abcdef"])
    player.tap("left")
    player.wait()
    assert 2505 < player.zx.replay.frame < 2520


def test_taking_over_and_going_back_to_the_recording(player, letters):
    player.drop(letters)
    player.tap("right")
    player.wait(30)
    player.tap("return")
    player.tap("z")
    player.shows("abz")
    player.down("f6")
    player.until(lambda: not player.zx.replay.finished)
    player.up("f6")
    player.tap("right")
    assert player.zx.screen.text.split() == ["abc"]


def test_lost_step_pauses_and_leaves_a_recording_going(player):
    (player.home / "lost.rzx").write_bytes(rzx(embedded(snapshot(STORING)), inputs((5, []))))
    player.tap("shift+f12")
    player.drop(player.home / "lost.rzx")
    player.until(lambda: "lost step at frame 0" in player.said)
    assert player.controls.runner.is_paused
    assert player.session.recording


def test_rewinding_cuts_the_mistake_out_even_across_a_reset(player):
    player.settings.recording = "rzx"
    player.run(KEYS.decode())
    player.tap("shift+f12", "a")
    player.wait(30)
    player.tap("x")
    player.shows("ax")
    player.tap("shift+f2")
    player.wait(20)
    player.down("f6")
    player.until(lambda: player.zx.screen.text.split() == ["a"])
    player.wait(4)
    player.up("f6")
    player.tap("b")
    player.shows("ab")
    player.controls.toggle_recording()
    zx = Spectrum()
    zx.load(next(player.home.rglob("*.rzx")))
    while not zx.replay.finished:
        assert zx.screen.text.split() in ([], ["a"], ["ab"])
        zx.run(frames=1)
    assert zx.screen.text.split() == ["ab"]


def about_to_save(name):
    zx = Spectrum()
    zx.type(f'10 REM kept\nSAVE "{name}"\n')
    zx.wait_for("Start tape")
    return zx


def test_what_a_recording_saves_is_not_kept_as_the_viewers(player):
    zx = about_to_save("theirs")
    with zx.record(player.home / "saving.rzx"):
        zx.press("enter")
        zx.wait_for("0 OK")
        zx.run(frames=50)
    player.drop(player.home / "saving.rzx")
    player.shows("0 OK")
    assert len(player.session.machine.saved) == 2
    assert not list(player.home.rglob("*.tap"))


def test_a_save_that_is_resumed_after_its_header_is_kept_whole(player):
    zx = about_to_save("mine")
    zx.press("enter")
    assert len(engine_of(zx).machine.saved) == 1
    zx.save(player.home / "half.szx")
    player.drop(player.home / "half.szx")
    player.shows("0 OK")
    loaded = Spectrum()
    loaded.load(next(player.home.rglob("mine*.tap")))
    assert "10 REM kept" in loaded.basic.listing
