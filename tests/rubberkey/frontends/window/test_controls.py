import json
import wave
import zipfile

import numpy as np
import pytest
from PIL import Image

from rubberkey import Spectrum
from rubberkey.engine.key_scripts import typing
from rubberkey.files import opening, writing
from rubberkey.player.settings import Settings
from rubberkey_media.tape.block import with_checksum

COUNTER = "10 FOR n=0 TO 1e9: PRINT AT 0,0;n: NEXT n"
DATA = ".local/share/rubberkey"


def count(player):
    return int(player.zx.screen.text.split()[0])


def frames_in(player, turns):
    before = player.zx.frames
    player.wait(turns)
    return player.zx.frames - before


def tape_file(path, *payloads):
    """Code blocks for 40000, after a program that loads the first and then counts."""
    writing.save_media(path, opening.open_media(b'5 LOAD ""CODE\n' + COUNTER.encode(), name="a.bas").value)
    with path.open("ab") as file:
        for payload in payloads:
            header = b"\3code      " + len(payload).to_bytes(2, "little") + b"\x40\x9c\0\x80"
            for block in with_checksum(0, header), with_checksum(255, payload):
                file.write(len(block).to_bytes(2, "little") + block)
    return path


@pytest.mark.parametrize(("model", "rate"), [("48k", 3_500_000 / 69_888), ("128k", 3_546_900 / 70_908)])
def test_the_pace_is_the_machines_own(player, model, rate):
    player.controls.change_machine(model=model)
    player.wait()
    started, frames = player.seconds, frames_in(player, 300)
    assert frames / (player.seconds - started) == pytest.approx(rate, abs=0.005)


def test_pause_and_fast_forward(player):
    player.tap("f7")
    assert frames_in(player, 10) == 0
    player.tap("f7")
    player.down("f8")
    assert frames_in(player, 10) == 80
    player.up("f8")
    assert frames_in(player, 10) == 10


def test_rewind_goes_back_over_a_minute_and_plays_on_the_same(player):
    player.run(COUNTER)
    player.wait(3300)
    end, text = player.zx.frames, player.zx.screen.text
    player.down("f6")
    player.until(lambda: player.zx.frames < end - 3100, 2000)
    player.up("f6")
    assert count(player) < int(text.split()[0]) / 10
    player.zx.run(frames=end - player.zx.frames)
    assert player.zx.screen.text == text


def test_a_reset_and_a_change_of_model_can_be_rewound(player):
    player.run(COUNTER)
    player.tap("shift+f10")
    player.until(lambda: player.zx.model == "128k" and player.zx.screen.text.startswith("5"))
    player.tap("shift+f2")
    player.shows("Tape Loader")
    player.down("f6")
    player.until(lambda: player.zx.model == "48k")
    assert "FOR n" in player.zx.basic.listing


def test_quick_save_and_load(player):
    player.run(COUNTER)
    player.tap("f9")
    assert "no quick save yet" in player.said
    player.tap("f7", "f5")
    saved = count(player)
    player.tap("f7")
    player.until(lambda: count(player) > saved + 20)
    player.tap("f7", "f9")
    assert count(player) == saved
    assert "no quick save" not in player.said


def test_screenshots_spoil_no_earlier_one(player):
    player.tap("f12", "f12")
    assert "~/Pictures/Rubberkey/BASIC-2.png" in player.said
    assert np.array_equal(Image.open(player.home / "Pictures/Rubberkey/BASIC.png"), player.zx.screen.pixels)


def test_a_recording_is_finished_on_closing(player):
    player.settings.recording = "wav"
    player.tap("shift+f12")
    player.wait(49)
    player.controls.finish()
    with wave.open(str(player.home / "Videos/Rubberkey/BASIC.wav")) as recording:
        assert recording.getnframes() / 44100 == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("name", ["missing.tap", "empty.tap", "junk.z80", "junk.pok", "folder"])
def test_a_bad_file_is_named_and_the_game_goes_on(player, name):
    player.run(COUNTER)
    (player.home / "folder").mkdir()
    (player.home / "empty.tap").touch()
    for junk in "junk.z80", "junk.pok":
        (player.home / junk).write_bytes(b"\x01\x02\x03")
    before = count(player)
    player.drop(name)
    assert [notice.text.split(":")[0] for notice in player.notices.current if notice.is_trouble] == [name]
    player.wait()
    assert count(player) > before


def test_the_library_goes_into_folders_and_zips(player):
    (player.home / "stuff").mkdir()
    with zipfile.ZipFile(player.home / "stuff/two.zip", "w") as archive:
        for name in "one", "other":
            archive.writestr(f"{name}.bas", f'10 PRINT "this is {name}"')
    player.tap("f2", *"stu", "return", *"two", "return", *"oth", "return")
    player.shows("this is other")
    assert player.controls.view is None
    player.tap("f2", "right", "right", "right", "right", "return")  # past it and the bundled games
    player.shows("1982 Sinclair")


def test_loading_runs_flat_out_and_the_game_never_does(player):
    path = tape_file(player.home / "long.tap", bytes(6000), b"unused")
    player.settings.loading = "real"
    player.drop(path)
    player.until(lambda: player.zx.tape.position == 3 and player.zx.tape.progress > 0.25, 2000)
    assert frames_in(player, 10) == 10
    player.settings.loading = "fast"
    player.until(lambda: player.zx.screen.text[:1].isdigit(), 60)
    assert frames_in(player, 100) == 100
    player.tap("shift+f3")
    assert frames_in(player, 100) == 100
    assert player.zx.tape.playing


def test_the_tape_view_plays_stops_seeks_and_swaps(player):
    player.drop(tape_file(player.home / "a.tap", b"first", b"second"))
    player.until(lambda: player.zx.screen.text[:1].isdigit())
    tape = player.zx.tape
    player.tap("f3", "space")
    assert tape.playing
    player.click(665, 280)
    assert not tape.playing
    player.click(300, 446 + 28 * 2.5)
    assert tape.position == 2
    player.tap("up", "return")
    assert tape.position == 1
    before = count(player)
    player.drop(tape_file(player.home / "b.tap"))
    assert (len(tape.blocks), tape.position) == (2, 0)
    player.tap("tab", "a", "return")
    assert len(tape.blocks) == 6
    assert count(player) >= before
    player.click(900, 280)
    player.click(585, 280)
    assert "no tape" in player.said


def test_cheats_beside_the_game(player):
    (player.home / "GAME.POK").write_text("NEndless\nZ 8 40000 9 0\nNLives\nZ 8 40001 256 0\nY\n")
    player.run("10 POKE 40000,3", "game")
    player.tap("f4", "return")
    assert player.zx.memory[40000] == 9
    player.tap("return", "down", "return", *"999", "return")
    assert "0 to 255" in player.said
    player.tap(*"42", "return")
    assert player.zx.memory[40000:40002] == bytes([3, 42])


def save_program(player, name):
    player.session.engine.begin(typing(player.session.engine, f'SAVE "{name}"\n'))
    player.shows("Start tape")
    player.wait()
    player.tap("space")
    player.shows("0 OK")


def listing_on(path):
    zx = Spectrum()
    zx.load(path)
    return zx.basic.listing


def test_each_save_goes_to_disk_at_once(player):
    for version in "one", "two":
        player.zx.type(f"10 REM {version}\n")
        save_program(player, "a/b")
    assert f"~/{DATA}/tapes/a_b-2.tap" in player.said
    assert "one" in listing_on(player.home / DATA / "tapes/a_b.tap")
    assert "two" in listing_on(player.home / DATA / "tapes/a_b-2.tap")


def test_a_save_that_cannot_be_written_is_kept_until_it_can(player):
    (player.home / ".local").touch()
    player.zx.type("10 REM kept\n")
    save_program(player, "work")
    assert "Not saved yet" in player.said
    (player.home / ".local").unlink()
    player.controls.finish()
    assert "kept" in listing_on(player.home / DATA / "tapes/work.tap")


def test_a_full_disk_spoils_no_earlier_save(player):
    resource = pytest.importorskip("resource")
    player.tap("f5")
    folder = player.home / DATA / "programs/basic"
    before, limits = (folder / "quick.szx").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    player.wait()
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        player.tap("f5")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "too large" in player.said
    assert [path.read_bytes() for path in folder.glob("*.szx")] == [before]


def test_options_are_kept(player):
    player.tap(
        "f10", "right", "down", "down", "return", "down", "down", "return", "escape", "page down", "end"
    )
    assert Settings.read() == Settings(keys="raw", joystick="sinclair", volume=60, muted=True)
    assert json.loads((player.home / ".config/rubberkey/settings.json").read_text())["version"] == 1


@pytest.mark.parametrize(
    "stored", ["", "[]", "\0", '{"volume": 101, "keys": [], "muted": 1, "joystick": "x"}']
)
def test_damaged_settings_give_the_defaults(player, stored):
    path = player.home / ".config/rubberkey/settings.json"
    path.parent.mkdir(parents=True)
    path.write_text(stored)
    assert Settings.read() == Settings()


def test_a_later_releases_settings_are_read_and_left_whole(player):
    path = player.home / ".config/rubberkey/settings.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 9, "keys": "raw", "scanlines": true}')
    Settings.read().keep(volume=10)
    assert Settings.read() == Settings(keys="raw", volume=10)
    assert json.loads(path.read_text()) == {"version": 9, "keys": "raw", "scanlines": True, "volume": 10}


@pytest.mark.parametrize("name", ["\u0301", "\U0001f3ae \u904a", "tab\there", "\udcff", "x" * 240])
def test_any_file_name_can_be_shown_played_and_saved_under(player, name):
    try:
        (player.home / f"{name}.bas").touch()
        (player.home / f"{name}.bas").resolve()
    except (OSError, UnicodeError):
        pytest.skip("this file system does not allow that name")
    player.run(COUNTER, name)
    player.tap("f2")
    player.tap("f4")
    player.tap("f3", "f5")
    player.tap("shift+f11")
    player.tap("a")
    assert count(player) > 0
    assert len([*(player.home / DATA).glob("programs/*/quick.szx")]) == 1


def test_a_game_and_its_cheats_dropped_together(player):
    (player.home / "x.pok").write_text("NEndless\nZ 8 40000 9 0\n")
    player.drop("x.pok", "blackjack", "twenty-one")
    player.tap("return")
    assert (player.session.program.title, player.zx.memory[40000]) == ("blackjack", 9)


def test_leaving_a_program_keeps_its_place_for_resume(player):
    player.zx.type("10 REM typed\n")
    player.drop("b-jack")
    assert "typed" in listing_on(player.home / DATA / "programs/basic/resume.szx")
