"""No output takes the place of an input, or of a program of another kind."""

import shutil
import zipfile
from pathlib import Path

import pytest

from rubberkey import Error, Spectrum
from rubberkey.files import opening
from rubberkey.frontends.cli import main
from tests.support import complaints

PROGRAMS = {"game.tap": "a tape", "game.wav": "a tape", "game.z80": "a snapshot", "game.bas": "a listing"}
PROGRAMS |= {"game": "a tape", "game.txt": "a listing", "game.zip": "an archive", "cut.tzx": "a tape"}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    (folder / "game.bas").write_text('10 PRINT "hello"\n')
    for name in "game.tap", "game.wav", "game.z80":
        assert main(["convert", str(folder / "game.bas"), str(folder / name)]) == 0
    shutil.copy(folder / "game.tap", folder / "game")
    shutil.copy(folder / "game.bas", folder / "game.txt")
    (folder / "cut.tzx").write_bytes(b"ZXTa")
    with zipfile.ZipFile(folder / "game.zip", "w") as archive:
        archive.write(folder / "game.tap", "game.tap")
    (folder / "a.sym").write_text("main EQU 8000H\n")
    (folder / "a.bin").write_bytes(b"\xc9")
    return folder


@pytest.fixture(autouse=True)
def folder(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "here"))


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def refusal(capsys, command):
    before = contents()
    assert main(command.split()) == 2
    assert contents() == before
    (line,) = complaints(capsys)
    return line


@pytest.mark.parametrize(("name", "kind"), PROGRAMS.items())
@pytest.mark.parametrize("step", ["--png", "--scr"])
def test_a_picture_never_replaces_a_program(step, name, kind, capsys):
    assert refusal(capsys, f"run {step} {name}").startswith(f"rubberkey: {name}: holds {kind}")


@pytest.mark.parametrize(
    "command",
    [
        "run game.tap --png game.tap",
        "run game.z80 --frames 1 --save ./game.z80",
        "run game.zip/game.tap --scr game.zip",
        "run game.wav --record game.wav",
        "run --labels a.sym --png a.sym",
        "profile a.bin --address 32768 --scr a.bin",
        "convert game.z80 game.z80",
    ],
)
def test_an_input_is_never_replaced(command, capsys):
    assert "is an input" in refusal(capsys, command)


def test_other_writers_go_by_the_same_check(capsys):
    assert "holds a tape" in refusal(capsys, "run --record game.wav --frames 1")
    assert "holds a tape" in refusal(capsys, "profile b-jack --frames 1 --lcov game.tap")
    for name in "tape.png", "tape.szx", "tape.gif":
        shutil.copy("game.tap", name)
    zx, before = Spectrum(), contents()
    for write in zx.screen.save, zx.save:
        with pytest.raises(Error, match=r"tape\.png: holds a tape"):
            write("tape.png")
    with pytest.raises(Error, match="holds a tape"):
        zx.save("tape.szx")
    with pytest.raises(Error, match="holds a tape"), zx.record("tape.gif"):
        pass
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "run --frames 2 --png a.png --scr a.scr --save a.szx --record b.wav --frames 2",
        "run --png odd.tap",
        "convert b-jack game.tap",
        "convert b-jack game.wav",
        "convert b-jack game.bas",
        "profile b-jack --frames 1 --lcov a.info",
    ],
)
def test_like_still_replaces_like(command):
    assert [main(command.split()), main(command.split())] == [0, 0]


def test_a_script_can_keep_its_state_in_one_snapshot():
    zx = Spectrum()
    zx.load("game.z80")
    zx.memory[40000] = 7
    zx.save("game.z80")
    assert opening.open_media("game.z80").value.banks[2][40000 - 0x8000] == 7


@pytest.mark.parametrize("wrong", [None, 1.5])
def test_what_is_no_path_is_an_error_of_both_kinds(wrong):
    zx = Spectrum()
    for call in zx.save, zx.screen.save, zx.load, zx.load_labels, lambda path: zx.record(path).__enter__():
        with pytest.raises(Error) as caught:
            call(wrong)
        assert isinstance(caught.value, TypeError)
