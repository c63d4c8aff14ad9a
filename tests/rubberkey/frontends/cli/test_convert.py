import os
import random
import subprocess
import sys

import pytest
from PIL import Image

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from rubberkey_media import formats
from tests.media import samples as s
from tests.support import link

SCREEN = bytes(byte & 0x7F for byte in random.Random(1).randbytes(6912))
SCREEN_BLOCKS = [s.header(3, b"picture", 6912, 16384, 32768), s.block(0xFF, SCREEN)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "odd.tap").write_bytes(s.odd("clean.tap"))
    (tmp_path / "both.tap").write_bytes(s.tap(*s.PUFFIN, *SCREEN_BLOCKS))
    (tmp_path / "picture.scr").write_bytes(SCREEN)
    return tmp_path


@pytest.fixture
def convert(folder, capsys):
    def run(source, target, *options, says=""):
        status = main(["convert", str(source), target, *options])
        out, err = capsys.readouterr()
        assert (status, out) == (0, "")
        assert says in err if says else "warning" not in err
        return (folder / target).read_bytes()

    return run


@pytest.mark.parametrize("extension", [".tzx", ".pzx", ".csw", ".wav", ".bas"])
def test_a_tape_goes_there_and_back(extension, convert):
    convert("odd.tap", f"there{extension}")
    assert convert(f"there{extension}", "back.TAP") == s.odd("clean.tap")


def test_a_snapshot_goes_round_the_formats(convert):
    convert(s.ODD_FILES / "clean128.z80", "a.szx")
    convert("a.szx", "a.sna")
    assert formats.read(convert("a.sna", "a.z80")) == formats.read(s.odd("clean128.z80"))


def test_a_screen_goes_to_tape_and_snapshot_and_back(convert):
    assert convert("picture.scr", "a.tap") == s.tap(*SCREEN_BLOCKS)
    assert convert("a.tap", "a.scr") == SCREEN
    convert("picture.scr", "a.z80")
    assert convert("a.z80", "b.scr") == SCREEN


@pytest.mark.parametrize("block", ["3", "4"])
def test_a_loading_screen_is_picked_by_its_block(block, convert):
    assert convert("both.tap", "a.scr", "--block", block) == SCREEN


def test_a_tape_is_run_for_its_picture(convert):
    convert("odd.tap", "run.png")
    convert("odd.tap", "a.szx")
    convert("a.szx", "still.png")
    assert Image.open("run.png").getcolors()[-1][0] > 100  # the ink of PUFFIN and the report
    assert Image.open("run.png").convert("RGB").tobytes() == Image.open("still.png").tobytes()


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_a_bundled_game_becomes_a_snapshot_that_plays_on(model, convert):
    zx = Spectrum()
    zx.load(convert("b-jack", "a.z80", "--model", model))
    assert (zx.model, zx.basic.report) == (model, None)
    zx.wait_for("D-DEAL")
    zx.press("d")
    zx.wait_for("S-STICK")


def test_a_snapshot_gives_up_its_basic(convert):
    convert("odd.tap", "a.szx")
    assert '10 PRINT "PUFFIN"' in convert("a.szx", "a.bas", says="the rest of memory is lost").decode()
    assert convert("a.szx", "a.tap", says="the rest of memory is lost").endswith(s.DATA)


@pytest.mark.parametrize(
    ("options", "name", "line"),
    [
        ([], b"hello", 10),
        (["--no-autostart"], b"hello", 32768),
        (["--autostart", "5", "--name", "£1"], b"`1", 5),
    ],
)
def test_a_listings_name_and_autostart(options, name, line, convert, folder):
    (folder / "hello.bas").write_text('10 print "PUFFIN"')
    assert convert("hello.bas", "a.tap", *options) == s.tap(s.header(0, name, 14, line, 14), s.DATA)


def test_losses_are_said(convert, folder):
    convert("both.tap", "a.bas", says="without the tape's 2 other blocks")
    convert("both.tap", "a.z80", says="from block 3 on was not loaded")
    convert("both.tap", "a.szx")
    convert("a.szx", "b.z80", says="any tape in the deck")
    convert(s.ODD_FILES / "bad-checksum.tap", "a.png", "--allow-crash", says="wrong checksum")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["odd.tap", "./odd.tap"], "not overwritten"),
        (["odd.tap", "link.tzx"], "not overwritten"),
        (["odd.tap", "a.mp3"], "must end in one of"),
        (["gone.tap", "a.tzx"], "no such file"),
        (["odd.tap", "gone/a.tzx"], "No such file"),
        (["picture.scr", "a.bas"], "no BASIC program"),
        (["both.tap", "a.tap", "--block", "3"], "block 3 is no BASIC program"),
        (["both.tap", "a.png", "--block", "9"], "neither a screen nor"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(words, cause, folder, capsys):
    link(folder / "link.tzx", "odd.tap")
    before = sorted(os.listdir())
    assert main(["convert", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (sorted(os.listdir()), (folder / "odd.tap").read_bytes()) == (before, s.odd("clean.tap"))


def test_numba_is_not_loaded_unless_the_machine_runs(folder):
    commands = [
        *(["convert", "b-jack", target] for target in ("a.wav", "a.bas")),
        *(["convert", source, "a.png"] for source in ("picture.scr", str(s.ODD_FILES / "clean48.z80"))),
        ["info", "a.wav"],
    ]
    script = "import sys, rubberkey.frontends.cli as c\n"
    script += f"print([c.main(w) for w in {commands}], 'numba' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "[0, 0, 0, 0, 0] False"
