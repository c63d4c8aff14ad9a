import numpy as np
import pytest

from rubberkey.frontends.window.views import VIEWS
from tests.rubberkey.frontends.window.test_controls import COUNTER, count, save_program


def test_load_with_an_empty_deck_offers_the_players_own_saves_first(player):
    (player.home / "a.tap").touch()
    player.zx.type("10 REM mine\n")
    save_program(player, "work")
    player.tap("shift+f2")
    player.zx.type('LOAD ""\n')
    player.until(lambda: player.controls.view == "offer")
    player.tap("return")
    player.shows("0 OK")
    assert "mine" in player.zx.basic.listing


def test_an_offer_that_is_turned_down_is_not_made_again(player):
    player.zx.type('LOAD ""\n')
    player.until(lambda: player.controls.view == "offer")
    player.tap("escape")
    player.wait(300)
    assert player.controls.view is None


def test_a_tape_at_its_end_can_be_rewound_from_the_offer(player):
    player.run("10 PRINT 6*7")
    player.shows("0 OK")
    player.zx.type('LOAD ""\n')
    player.until(lambda: player.controls.view == "offer")
    player.tap("return")
    player.shows("42")


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("print", "PRINT is not spelt out in 48K BASIC: P alone"),
        ("10load", "LOAD is not spelt out in 48K BASIC: J alone"),
        ("goto", "GO TO is not spelt out in 48K BASIC: G alone"),
        ("beep", "Tab and then Ctrl+Z"),
        ("pi", ""),
        ("eprint", ""),
    ],
)
def test_a_command_that_is_spelt_out_gets_a_hint(player, typed, hint):
    player.tap(*typed)
    player.wait(60)
    assert hint in player.said if hint else not player.said


def test_escape_just_after_a_view_has_closed_is_not_break(player):
    player.run(COUNTER)
    player.tap("f3")
    player.tap("escape", "escape")
    player.wait(20)
    player.tap("escape")
    player.wait(60)
    before = count(player)
    player.wait()
    assert count(player) > before
    player.tap("escape")
    player.shows("BREAK")


@pytest.mark.parametrize("name", VIEWS)
def test_notices_leave_a_views_hint_line_alone(player, name):
    player.wait(1)
    player.controls.show(name)
    player.tap("f7")
    player.notices._shown.clear()
    player.wait(2)
    before = player.pixels
    player.notices.say("good news " * 20)
    player.notices.trouble("bad news " * 20)
    player.wait(2)
    rows = {"help": slice(112, 140), "joystick map": slice(106, 124)}.get(name, slice(229, 240))
    assert before[rows].std() > 5
    assert not np.array_equal(player.pixels, before)
    assert np.array_equal(player.pixels[rows], before[rows])
