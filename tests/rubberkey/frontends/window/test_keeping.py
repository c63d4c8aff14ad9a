"""What is kept for each program, and what earlier releases kept."""

import json
import shutil
import zipfile
from argparse import ArgumentParser

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import play
from rubberkey.machine import keys
from rubberkey.machine.options import MachineOptions
from rubberkey.player.program_options import ProgramOptions
from rubberkey.player.settings import Settings
from tests.support import PROJECT

RELEASED = PROJECT / "tests/released/a03f2e7"


def game(player, folder, words):
    path = player.home / folder / "game.bas"
    path.parent.mkdir()
    path.write_text(f'10 PRINT AT 0,0;"{words} ";PEEK 40000: GO TO 10')
    return path


def resumed(*words):
    play.configure(parser := ArgumentParser())
    return play._checked_program(parser.parse_args(["--resume", *map(str, words)]))


def text_of(snapshot):
    zx = Spectrum()
    zx.load(snapshot)
    return zx.screen.text


def test_two_games_of_one_name_keep_their_own_saves(player):
    one, two = game(player, "a", "one"), game(player, "b", "two")
    for path, words in (one, "one 0"), (two, "two 0"):
        player.drop(path)
        player.shows(words)
        player.tap("f5")
    player.controls.finish()
    assert "one 0" in text_of(resumed(one).path)
    assert "two 0" in text_of(resumed(two).path)
    player.drop(one)
    player.tap("f9")
    assert "one 0" in player.zx.screen.text


def test_saves_follow_a_game_that_is_renamed_or_zipped(player):
    player.drop(path := game(player, "a", "one"))
    player.zx.memory[40000] = 7
    player.tap("f5")
    with zipfile.ZipFile(player.home / "other.zip", "w") as archive:
        archive.write(path, "renamed.bas")
    player.drop("b-jack")
    player.drop("other.zip")
    player.tap("f9")
    player.shows("one 7")


def test_a_resumed_game_is_the_same_game(player):
    player.drop(path := game(player, "a", "one"))
    player.controls.finish()
    own = player.session.program.store
    assert resumed().store == resumed(path).store == own
    path.unlink()
    assert resumed(path).store == own


def test_an_earlier_releases_controls_hold_for_every_program(player):
    (player.home / ".config/rubberkey").mkdir(parents=True)
    shutil.copy(RELEASED / "settings.json", player.home / ".config/rubberkey")
    settings = Settings.read()
    settings.follow(player.session.program.store.choices_file)
    assert (settings.keys, settings.joystick, settings.arrows) == ("raw", "sinclair2", "joystick")


def test_slots_load_and_ask_before_they_are_replaced(player):
    memory = player.zx.memory
    for value, taps in (1, ["right", "return"]), (2, ["right", "right", "s"]), (3, ["right", "s"]):
        memory[40000] = value
        player.tap("shift+f11", *taps, "escape")
    assert "Save again" in player.said
    for value, taps in (1, ["right"]), (2, ["right", "right"]):
        player.tap("shift+f11", *taps, "return")
        assert (memory[40000], player.controls.view) == (value, None)
    player.tap("shift+f11", "right", "s", "s", "return")
    assert memory[40000] == 2
    player.tap("shift+f11")
    assert player.pixels[60, 120].tolist() == pytest.approx([215] * 3, abs=5)  # the first slot's picture


def test_save_as_asks_before_it_replaces_and_spares_the_program(player):
    player.zx.memory[40000] = 5
    player.tap("shift+f11", "a", *"mine", "tab", "return")
    before = (player.home / "mine.z80").read_bytes()
    player.zx.memory[40000] = 6
    player.tap("shift+f11", "a", *"mine", "tab", "return")
    assert (player.home / "mine.z80").read_bytes() == before
    player.tap("return")
    player.drop("mine.z80")
    assert player.zx.memory[40000] == 6
    player.tap("shift+f11", "a", "tab", "return", "return")
    assert "not replaced" in player.said


def held(player, *names):
    for name in names:
        player.down(name)
    player.wait()
    ula = player.zx._machine.ula
    down = ula.keys | ula.joystick << 64  # as a program reads them, with any ghosts
    for name in names:
        player.up(name)
    player.wait()
    return down


def test_controls_are_kept_for_each_program(player):
    one, two = game(player, "a", "one"), game(player, "b", "two")
    player.drop(one)
    player.tap("f10", "down", "right", "down", *["right"] * 4, "escape")
    assert held(player, "up", "left", "tab") == keys.parse("q+o+space")
    player.drop(two)
    assert held(player, "up") == keys.parse("caps+7")
    player.tap("f10", "down", "down", "down", "return", "k", "right", "delete")
    player.click(60, 682)  # CAPS SHIFT, for right
    player.tap("escape")
    assert held(player, "up", "down", "left", "right") == keys.parse("k+joy-down+caps")
    player.drop(one)
    assert held(player, "right") == keys.parse("p")
    player.drop(two)
    assert held(player, "up") == keys.parse("k")
    assert Settings.read() == Settings()


def test_the_command_line_outranks_what_is_kept(player):
    player.drop(one := game(player, "a", "one"))
    player.controls.choose("joystick", "qaop")
    settings = Settings()
    settings.insist(joystick="cursor")
    settings.follow(player.session.program.store.choices_file)
    assert settings.joystick == "cursor"
    player.tap("shift+f10")
    player.session.program_options = ProgramOptions(
        player.controls.host.waiter, player.notices, MachineOptions(model="48k")
    )
    player.drop(one)
    assert player.zx.model == "48k"


def test_the_model_and_loader_are_kept_for_each_program(player):
    one, two = game(player, "a", "one"), game(player, "b", "two")
    player.drop(one)
    assert 'Chose 48K, LOAD ""' in player.said
    player.tap("shift+f10")
    player.tap("f10", "shift+tab", "down", "right", "right", "right", "return", "escape")
    player.drop(two)
    assert player.zx.model == "48k"
    player.drop(one)
    assert "128K, USR 0 mode" in player.said
    player.tap("shift+f10")
    player.shows("one 0")
    assert player.zx.model == "48k"


@pytest.mark.parametrize("loading", ["fast", "real"])
def test_a_program_with_no_autostart_is_run(player, loading):
    player.settings.loading = loading
    saver = Spectrum()
    saver.type('10 PRINT 6*7\nSAVE "quiet"\n')
    saver.press("enter")
    saver.wait_for("0 OK")
    saver.save(player.home / "quiet.tap")
    player.drop("quiet.tap")
    assert "then RUN" in player.said
    assert not player.session.is_pasting
    player.shows("42")


@pytest.mark.parametrize(
    "stored",
    [
        {
            "model": [],
            "loader": 3,
            "pokes": 7,
            "joystick": "own",
            "own_keys": {"up": 1, "down": "no"},
            "title": 1,
        },
        {"model": "48k", "loader": "usr0", "pokes": [None, "1,2"], "own_keys": []},
    ],
)
def test_damaged_choices_do_not_stop_a_program(player, stored):
    player.drop(path := game(player, "a", "one"))
    choices = player.session.program.store.choices_file
    player.drop("b-jack")
    choices.write_text(json.dumps(stored | {"arrows": "joystick"}))
    player.drop(path)
    player.shows("one 0")
    assert held(player, "up")


def test_a_typed_poke_is_done_undone_kept_and_forgotten(player):
    player.drop(path := game(player, "a", "one"))
    player.tap("f4")
    player.type("POKE 40000,256")
    player.tap("return")
    assert "does not fit" in player.said
    player.tap("backspace", "return")
    assert player.zx.memory[40000] == 25
    player.tap("return")
    assert player.zx.memory[40000] == 0
    player.drop("b-jack")
    player.drop(path)
    player.tap("f4", "return")
    assert player.zx.memory[40000] == 25
    player.tap("delete")
    assert (player.zx.memory[40000], player.session.program.store.choices["pokes"]) == (0, [])
