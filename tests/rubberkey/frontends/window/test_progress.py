"""Nothing that a player made is lost: resume points, written disks, earlier releases' saves, settings."""

import json
import shutil
import signal
from argparse import ArgumentParser
from pathlib import Path

import pygame
import pytest

import rubberkey_roms as roms
from rubberkey import Spectrum
from rubberkey.errors import Error, MediaWarning
from rubberkey.files import opening
from rubberkey.frontends.cli import play as command
from rubberkey.player import program_store, unclaimed
from rubberkey.player.file_watch import FileWatch
from rubberkey.player.program import read_program
from rubberkey.player.settings import Settings
from rubberkey_media.disk import catalogue
from tests.rubberkey.frontends.window.desktop import until
from tests.support import PROJECT

CASES, RELEASED = PROJECT / "tests/cases/keeping/window", PROJECT / "tests/released"
RED, GREEN, SCORE = CASES / "red/game.bas", CASES / "green/game.bas", CASES / "score.dsk.gz"
DATA, SETTINGS = ".local/share/rubberkey", ".config/rubberkey/settings.json"
BLUE_BORDER, RED_BORDER, GREEN_BORDER = 1, 2, 4


@pytest.fixture
def plus3():
    try:
        Spectrum(model="plus3")
    except (Error, roms.RomError):
        pytest.skip("the +3's ROMs are not installed")


def parsed(*words):
    command.configure(parser := ArgumentParser())
    return parser.parse_args([*map(str, words)])


def resumed(*words):
    return command._checked_program(parsed("--resume", *words))


def border(snapshot):
    return opening.open_media(snapshot).value.port_fe & 7


def border_now(player):
    return player.zx.memory[23624] >> 3 & 7  # BORDCR


def turn_red(player, path=RED):
    player.drop(path)
    player.shows("Press R")
    player.tap("r")
    player.shows("progress made")


def close(player):
    """Gives whether the window went."""
    for kind in pygame.WINDOWCLOSE, pygame.QUIT:
        player.post(kind)
    return not player.app.turn()


def add_one(player, score):
    player.shows(f"Score {score - 1}")
    player.tap("s")
    player.shows(f"Score {score}")


def score_on(disk):
    return next(f.data[0] for f in catalogue.files_on(opening.open_media(disk).value) if f.name == b"SCORE")


def copies(home):
    return sorted((home / DATA / "disks").glob("[!.]*"))


# Resume points


def test_opening_and_closing_never_costs_the_resume_point(player):
    turn_red(player)
    for _ in range(6):
        player.drop(RED)
        player.shows("Press R")
        player.controls.finish()
        player.drop(GREEN)
    assert border(resumed(RED).path) == RED_BORDER
    assert border(resumed(RED).store.saved(program_store.UNPLAYED).path) == BLUE_BORDER


def test_the_window_offers_to_go_on_until_the_player_starts_afresh(player):
    turn_red(player)
    player.drop(RED)
    player.shows("Press R")
    assert player.pixels[12, 84].tolist() == pytest.approx([215, 0, 0], abs=12)  # the offer's picture
    player.tap("shift+f9")
    assert (border_now(player), player.controls.progress.offer) == (RED_BORDER, None)
    player.drop(RED)
    player.tap("x")
    player.wait()
    assert player.controls.progress.offer is None


def test_the_last_four_places_are_kept_with_pictures(player):
    for number in range(1, 7):
        player.drop(RED)
        player.zx.memory[40000] = number
        player.tap("x")
        player.wait()
    player.drop(RED)
    own = player.session.program.store
    assert all(own.saved(slot).picture for slot in program_store.RESUME_POINTS)
    for place, number in enumerate([6, 5, 4, 3]):
        player.tap("shift+f11", *["right"] * (7 + place), "return")
        assert player.zx.memory[40000] == number


@pytest.mark.parametrize("renames", range(5))
def test_a_kill_while_the_places_move_down_loses_none(player, monkeypatch, renames):
    own, slots = (
        program_store.ProgramStore("a", "a"),
        [program_store.INCOMING, *program_store.RESUME_POINTS[:3]],
    )
    own.keep()
    for age, slot in enumerate(slots):
        own.place_for(slot).write_text(str(age))
    move, done = program_store.move, []

    def move_until_killed(*paths):
        if len(done) < renames:
            done.append(move(*paths))

    with monkeypatch.context() as patch:
        patch.setattr(program_store, "move", move_until_killed)
        own.admit_incoming()
    assert own.saved(program_store.RESUME).path.read_text() == "0"
    own.admit_incoming()
    assert [own.place_for(slot).read_text() for slot in program_store.RESUME_POINTS] == [*"0123"]


def test_a_watched_listing_keeps_its_saves_when_it_is_edited(player):
    def watch():
        player.controls.watch = FileWatch(read_program("game.bas", None))
        player.controls.watch.remember()

    path = Path(shutil.copyfile(RED, "game.bas"))
    watch()
    turn_red(player, path)
    player.tap("f5")
    path.write_text(RED.read_text() + "50 REM edited\n")
    watch()
    player.drop(path)
    player.tap("f9")
    assert border_now(player) == RED_BORDER


# Disks


def test_a_game_finds_what_it_wrote_and_the_original_can_be_had(player, plus3):
    player.drop(SCORE)
    add_one(player, 1)
    player.drop(GREEN)
    player.drop(SCORE)
    player.shows("Score 1")
    for score in "Score 0", "Score 1", "Score 0":
        player.tap("shift+f11", "d")
        player.shows(score)
    player.drop(SCORE)
    add_one(player, 1)
    add_one(player, 2)
    player.drop(SCORE)
    player.shows("Score 2")
    assert [*map(score_on, copies(player.home))] == [1, 2]


def test_a_disk_that_is_swapped_out_and_back_keeps_its_writes(player, plus3):
    player.drop(SCORE)
    add_one(player, 1)
    for disk, names in (RELEASED / "b9eb546/plus3/written.dsk", 0), (SCORE, 1):
        player.tap("f3")
        player.drop(disk)
        player.zx.disk.save("now.dsk")
        found = catalogue.files_on(opening.open_media("now.dsk").value)
        assert [file.name for file in found].count(b"SCORE") == names
    assert score_on("now.dsk") == 1


def test_blank_disks_are_kept_like_any_other(player, plus3):
    player.drop(RELEASED / "b9eb546/plus3/written.dsk")
    player.shows("from the disk")
    player.tap("f3", "a", "b", "f3")
    for drive in "ab":
        player.zx.type(" ")
        player.zx.type(f'SAVE "{drive}:in{drive}"\n')
        player.wait(250)
    labels = [drive.disk for drive in player.session.drives.values()]
    player.tap("f5")
    player.drop(GREEN)
    player.drop(RELEASED / "b9eb546/plus3/written.dsk")
    player.tap("f9")
    assert [drive.disk for drive in player.session.drives.values()] == labels
    found = [catalogue.files_on(opening.open_media(label.current).value) for label in labels]
    assert [[file.name for file in files] for files in found] == [[b"INA"], [b"INB"]]


def test_a_snapshot_knows_which_disk_is_in_its_drive(player, plus3):
    player.drop(RELEASED / "b9eb546/plus3/written.dsk")
    player.tap("f3")
    player.drop(SCORE)
    player.tap("f5")
    player.drop(RELEASED / "b9eb546/plus3/written.dsk")
    player.tap("f9")
    assert player.session.disk.id == read_program(str(SCORE), None).store.name


def test_a_written_copy_is_the_same_program(player, plus3):
    player.drop(SCORE)
    player.shows("Score 0")
    player.tap("f5")
    add_one(player, 1)
    player.drop(GREEN)
    player.drop(*copies(player.home))
    player.shows("Score 1")
    player.tap("f9")
    assert "Score 0" in player.zx.screen.text


def test_no_copy_ever_holds_half_a_save(player, plus3):
    player.drop(SCORE)
    for score in 1, 2:
        player.shows(f"Score {score - 1}")
        player.tap("s")
        for _ in range(150):
            player.wait(1)
            assert all(score_on(copy) in (score - 1, score) for copy in copies(player.home))
    drive = player.session.machine.ula.drive
    writes = drive.writes
    player.tap("s")
    player.until(lambda: drive.writes > writes)
    assert close(player)
    assert [*map(score_on, copies(player.home))] == [3]


def test_the_real_window_keeps_a_disk_through_quitting_and_a_kill(play, tmp_path, plus3):
    def scores():
        return [*map(score_on, copies(tmp_path))]

    window = play(SCORE, title=r"Rubberkey \+3")
    window.shows("Score 0")
    window.key("s")
    window.shows("Score 1")
    assert (window.close(), scores()) == (0, [1])
    window = play(SCORE, title=r"Rubberkey \+3")
    window.shows("Score 1")
    window.key("s")
    until(lambda: scores() == [1, 2])
    window.key("s")
    window.close(signal.SIGKILL)
    assert scores() in ([1, 2], [1, 3])


# Earlier releases


def test_a_save_by_title_goes_only_to_the_program_that_made_it(player):
    shutil.copytree(CASES / "old-saves/rubberkey", player.home / DATA)
    with pytest.raises(Error, match="nothing to resume"):
        resumed(GREEN)
    player.drop(GREEN)
    player.tap("f9")
    assert (border_now(player), len(unclaimed.listed())) == (GREEN_BORDER, 2)
    assert resumed(RED).path.read_bytes() == (CASES / "old-saves/rubberkey/resume/game.szx").read_bytes()
    player.drop(RED)
    player.tap("f9")
    assert (border_now(player), unclaimed.listed()) == (RED_BORDER, [])
    assert not (player.home / DATA / "quick").exists()


def test_a_save_by_title_replaces_no_later_one(player):
    player.drop(RED)
    player.tap("f5")
    shutil.copytree(CASES / "old-saves/rubberkey/quick", player.home / DATA / "quick")
    unclaimed.migrate()
    player.drop(RED)
    own = player.session.program.store
    assert [border(own.saved(slot).path) for slot in ("quick", "slot-1")] == [BLUE_BORDER, RED_BORDER]


@pytest.mark.parametrize("place", ["resume/other.szx", "programs/named-other/resume.szx"])
def test_an_unclaimed_save_is_listed_and_can_be_opened_or_claimed(player, place):
    old = RELEASED / "a03f2e7/hand48.szx"
    (player.home / DATA / place).parent.mkdir(parents=True)
    shutil.copy(old, player.home / DATA / place)
    assert resumed().path.read_bytes() == old.read_bytes()
    player.drop(GREEN)
    player.tap("shift+f11", "end", "return")
    assert "YOU HAVE" in player.zx.screen.text
    player.tap("f7")
    player.controls.session.open(player.session.program_options.ready(read_program(str(GREEN), None)))
    player.tap("shift+f11", "end", "c")
    assert old.read_bytes() in [path.read_bytes() for path in player.session.program.store.folder.iterdir()]


def test_the_second_releases_folders_open_whole(player):
    release = RELEASED / "b9eb546"
    shutil.copytree(release / "window/data/rubberkey", player.home / DATA)
    shutil.copytree(release / "window/settings", player.home / ".config")
    assert Settings.read().volume == 60
    assert [border(resumed(*words).path) for words in [(), (release / "red.bas",)]] == [RED_BORDER] * 2
    for taps in ["f9"], ["shift+f11", "right", "return"], ["shift+f11", *["right"] * 7, "return"]:
        player.drop(release / "red.bas")
        player.until(lambda: border_now(player) == BLUE_BORDER)
        player.tap(*taps)
        assert border_now(player) == RED_BORDER
    assert (player.settings.keys, player.settings.arrows) == ("raw", "joystick")
    assert "/games/red.bas" in json.loads((player.home / DATA / "recent.json").read_text())["programs"]


def test_the_second_releases_disk_copies_open(player, plus3):
    (player.home / DATA / "disks").mkdir(parents=True)
    player.drop(shutil.copy(RELEASED / "b9eb546/plus3/written.dsk", player.home / DATA / "disks"))
    player.shows("from the disk")


# Files that cannot be read or written


def test_settings_that_do_not_parse_are_kept(player):
    (player.home / SETTINGS).parent.mkdir(parents=True)
    (player.home / SETTINGS).write_text(text := '{"volume": 30,}')
    player.controls.greet()
    assert "settings.json: not JSON at line 1" in player.said
    player.tap("end")
    assert (player.settings.muted, (player.home / SETTINGS).read_text()) == (True, text)


@pytest.mark.parametrize("name", ["recent", "program"])
def test_a_record_that_does_not_parse_is_put_aside(player, name):
    folder = player.home / DATA if name == "recent" else read_program(str(RED), None).store.folder
    folder.mkdir(parents=True)
    (folder / f"{name}.json").write_text("{,")
    with pytest.warns(MediaWarning, match=f"kept as {name}-damaged.json"):
        player.drop(RED)
        player.tap("f5")
    assert (folder / f"{name}-damaged.json").read_text() == "{,"


def test_the_window_says_what_it_could_not_write_before_it_closes(player):
    (player.home / ".local").touch()
    turn_red(player)
    assert not close(player)
    player.tap("return")
    assert player.controls.view == "unsaved"
    assert any("Your place in game" in problem for problem in player.controls.progress.problems)
    (player.home / ".local").unlink()
    player.down("return")
    assert not player.app.turn()
    assert (border(resumed(RED).path), player.session.writes.failures) == (RED_BORDER, {})


def test_closing_twice_closes_anyway(player):
    (player.home / ".local").touch()
    assert [close(player), close(player)] == [False, True]


def test_the_status_is_2_if_something_was_not_written(play, tmp_path):
    (tmp_path / ".local").touch()
    window = play(RED)
    assert window.close() == 2
    assert "Not saved. Your place in game" in window.log
