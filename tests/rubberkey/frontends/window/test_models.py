"""The window on the rest of the family."""

import numpy as np
import pytest

from rubberkey.files import opening
from rubberkey.machine.options import is_available
from rubberkey_media.disk import catalogue
from rubberkey_ula.models import MODELS
from tests.disk_images import blank_plus3
from tests.family import need_rom
from tests.rubberkey.frontends.window.test_controls import DATA, frames_in

# A tone on the sound chip's channel A alone.
TONE = "10 OUT 65533,0: OUT 49149,200: OUT 65533,7: OUT 49149,62: OUT 65533,8: OUT 49149,15: PRINT 1: PAUSE 0"


def switch_to(player, model):
    need_rom(model)
    player.controls.change_machine(model=model)


def test_a_missing_rom_is_one_line_and_the_game_goes_on(player):
    if is_available(MODELS["ts2068"]):
        pytest.skip("the TS2068's ROM is installed")
    player.run("10 GO TO 10")
    player.tap("f10", "shift+tab", *["right"] * ([*MODELS].index("ts2068") + 1), "return")
    assert ["ROM" in notice.text for notice in player.notices.current if notice.is_trouble] == [True]
    assert (player.zx.model, player.session.program.store.choices.get("model")) == ("48k", None)


def test_add_ons_are_kept_until_a_model_cannot_have_them(player):
    player.run("10 GO TO 10")
    player.controls.change_machine(ay="melodik", late=True)
    player.drop("b-jack")
    player.drop("test.bas")
    assert dict(player.session.machine.board.add_ons) == {"late": True, "ay": "melodik"}
    player.tap("shift+f10")
    assert (player.zx.model, *player.session.machine.board.add_ons) == ("128k", ("late", True))


def test_a_disk_is_swapped_in_and_what_is_written_goes_to_a_copy(player):
    (player.home / "mine.dsk").write_bytes(blank_plus3())
    switch_to(player, "plus3")
    player.tap("f3")
    player.drop(player.home / "mine.dsk")
    assert "mine.dsk is in the drive" in player.said
    player.zx.type('10 REM kept\nSAVE "work"\n')
    player.shows("0 OK")
    player.until(lambda: "Saved to" in player.said)
    (copy,) = (player.home / DATA / "disks").iterdir()
    assert [file.name for file in catalogue.files_on(opening.open_media(copy).value)] == [b"WORK"]
    assert (player.home / "mine.dsk").read_bytes() == blank_plus3()


def test_abc_stereo_puts_channel_a_on_the_left(player, monkeypatch):
    player.run(TONE)
    player.tap("shift+f10")
    player.tap("f10", "tab", "tab", "down", "down", "right", "escape")
    player.wait(60)
    heard = []
    monkeypatch.setattr(player.controls.host.audio, "push", lambda samples, _: heard.append(samples))
    player.wait()
    left, right = np.concatenate(heard).std(axis=0)
    assert left > 2 * right


def test_hi_res_has_all_its_pixels(player):
    player.display.window.size = 640, 480
    player.run("10 PRINT 1234: OUT 255,6: PAUSE 0")
    switch_to(player, "tc2048")
    player.wait(30)
    wide = player.zx.screen.wide_pixels
    assert not np.array_equal(wide[:, ::2], wide[:, 1::2])
    assert np.array_equal(player.pixels[:300], wide.repeat(2, axis=0)[:300])  # above the notice


def test_the_ts2068_runs_at_sixty_frames_a_second(player):
    switch_to(player, "ts2068")
    player.wait()
    started, frames = player.seconds, frames_in(player, 100)
    assert frames / (player.seconds - started) == pytest.approx(3_528_000 / 58_688, abs=0.02)
