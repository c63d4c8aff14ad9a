import numpy as np
import pytest
from PIL import Image

from rubberkey import Spectrum, games
from rubberkey.frontends.cli import main
from rubberkey_media.listing import convert
from tests.media import samples
from tests.support import rubberkey


def run(capsys, *words):
    try:
        status = main(["run", *map(str, words)])
    except SystemExit as refusal:
        status = refusal.code
    shown = capsys.readouterr()
    return status, shown.out, shown.err.splitlines()


def test_a_hand_of_b_jack_from_another_folder(tmp_path):
    steps = "--wait D-DEAL --press d --wait S-STICK --png deal.png --press s --frames 25 --text"
    done = rubberkey("run", "b-jack", *steps.split(), cwd=tmp_path)
    assert done.returncode == 0
    assert "YOU HAVE" in done.stdout
    picture = np.asarray(Image.open(tmp_path / "deal.png").convert("RGB"))
    assert picture.shape == (240, 320, 3)
    assert (*picture[0, 0], *picture[30, 40]) == (0, 0, 0, 0, 215, 0)  # BORDER 0, PAPER 4


@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize("name", games.GAMES)
def test_with_no_step_a_game_settles_at_its_first_prompt(name, model, capsys):
    status, screen, _ = run(capsys, name, "--model", model)
    assert status == 0
    assert ("Which level" if name == "twenty-one" else "D-DEAL") in screen


def test_a_loader_that_pauses_has_not_settled_but_one_that_waits_for_a_key_has(capsys, tmp_path):
    for pause, loaded in (500, True), (0, False):
        loader = convert.read(f'10 PAUSE 1: PAUSE {pause}: LOAD ""'.encode()).tape_blocks()
        (tmp_path / "a.tap").write_bytes(samples.tap(*loader, *samples.PUFFIN))
        assert ("PUFFIN" in run(capsys, tmp_path / "a.tap")[1]) == loaded


def test_a_recording_with_no_other_step_lasts_until_the_program_settles(capsys, tmp_path):
    assert "D-DEAL" in run(capsys, "b-jack", "--record", tmp_path / "a.wav")[1]
    assert (tmp_path / "a.wav").stat().st_size > 100 * 880 * 2


def test_with_no_file_the_machine_is_just_switched_on(capsys):
    assert run(capsys)[1].split("\n")[23] == "© 1982 Sinclair Research Ltd"


def test_steps_run_in_the_order_given(capsys):
    peek = ("--type", r"PRINT PEEK 40000\n", "--frames", 5)
    _, screen, _ = run(capsys, "--poke", "40000,7", *peek, "--poke", "0x9c40,$ff", *peek, "--text")
    assert screen.split()[:2] == ["7", "255"]


def test_held_keys_and_the_joystick(capsys):
    look = ("--type", r"PRINT IN 31\n", "--frames", 5)
    _, screen, _ = run(capsys, "--hold", "joy-fire", *look, "--release", "joy-fire", *look, "--text")
    assert screen.split()[:2] == ["16", "0"]


def test_the_seed_chooses_the_random_numbers(capsys, tmp_path):
    (tmp_path / "a.bas").write_text("10 PRINT RND*65536")
    _, screen, _ = run(capsys, tmp_path / "a.bas", "--seed", 10)
    assert str(11 * 75 - 1) in screen.split()  # the ROM's generator: (seed + 1) * 75 mod 65537 - 1


def test_a_saved_snapshot_and_screen_go_on(capsys, tmp_path):
    run(capsys, "b-jack", "--wait", "D-DEAL", "--save", tmp_path / "a.z80", "--scr", tmp_path / "a.scr")
    assert "S-STICK" in run(capsys, tmp_path / "a.z80", "--press", "d", "--wait", "S-STICK", "--text")[1]
    zx = Spectrum()
    zx.load(tmp_path / "a.scr")
    assert "D-DEAL" in zx.screen.text


def test_a_failed_wait_shows_the_screen_and_stops_there(capsys, tmp_path):
    status, _, errors = run(
        capsys, "b-jack", "--timeout", 300, "--wait", "POKER", "--png", tmp_path / "a.png"
    )
    assert (status, errors[0]) == (1, "rubberkey: 'POKER' did not come in 300 frames")
    assert any("D-DEAL" in line for line in errors)
    assert not (tmp_path / "a.png").exists()


def test_a_damaged_tape_warns_and_plays_as_far_as_it_goes(capsys):
    status, screen, errors = run(capsys, samples.ODD_FILES / "bad-checksum.tap")
    assert (status, len(errors)) == (1, 2)
    assert "block 2" in errors[0]
    assert "R Tape loading error" in screen


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent.tap", "absent.tap: "),
        ("empty.tap", "empty.tap: the file is empty"),
        ("cut.z80", "cut.z80: "),
        ("--rom cut.z80", "cut.z80: wrong size for a ROM: 100 bytes"),
        ("--press shift", "unknown key 'shift'"),
        ("--poke 1,1", "from 16384 to 65535, not 1"),
        ("--poke 40000", "not ADDRESS,VALUE"),
        ("--frames -1", "not 0 or more"),
        ("--type é", "cannot type"),
        ("--png absent/a.png", "absent/a.png: "),
        ("--save a.doc", "a.doc: "),
        ("--model 64k", "invalid choice"),
    ],
)
def test_bad_input_gets_one_line(words, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.tap").touch()
    (tmp_path / "cut.z80").write_bytes(samples.odd("clean48.z80")[:100])
    status, screen, errors = run(capsys, *words.split())
    assert (status, screen, len(errors)) == (2, "", 1)
    assert cause in errors[0]


def test_a_terminal_without_unicode_gets_the_screen_all_the_same(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = rubberkey("run")
    assert (done.returncode, done.stdout.split("\n")[23]) == (0, "? 1982 Sinclair Research Ltd")
