import json

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from tests.rubberkey.debug.assembly import GAME, assemble, write_game


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    write_game(tmp_path)
    monkeypatch.chdir(tmp_path)


def command(capsys, line):
    return main(line.split()), *capsys.readouterr()


@pytest.mark.parametrize("file", ["game.bin --address main", "game.tap", "game.tap --model 128k", "game.z80"])
def test_a_routine(capsys, file):
    zx = Spectrum()
    zx.load(assemble(GAME)[0], address=0x8000)
    zx.save("game.z80")
    status, out, _ = command(capsys, f"call {file} times a=ROUNDS --labels game.sym DE=$10")
    assert status == 0 and out.startswith("91 T-states, 0 of them (0.0%) lost") and "hl=$0030" in out


def test_json_pokes_and_the_starting_tstate(capsys):
    line = "call game.tap fill --labels game.sym --poke fill+8,2 --poke fill+9,0 --json --frame-tstate"
    early, late = (json.loads(command(capsys, f"{line} {t}")[1]) for t in (0, 14_300))
    assert (early["tstates"], early["contended"], early["registers"]["de"]) == (105, 0, 0x5803)
    assert late["tstates"] - 105 == late["contended"] > 0


def test_code_that_only_the_tapes_own_program_puts_in_place(capsys, tmp_path):
    (tmp_path / "a.bas").write_text("10 POKE 40000,35: POKE 40001,201")
    assert "16 T-states" in command(capsys, "call a.bas 40000 sp=50000")[1]


def test_no_return(capsys):
    status, _, err = command(capsys, "call game.tap stuck --labels game.sym --timeout 3")
    assert status == 1 and "did not return in 3 frames: PC is $8038 (stuck)" in err


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("call game.bin 32768", "needs --address"),
        ("call game.bin 32768 --address 65530", "do not fit"),
        ("call game.bin 0 --address 0", "from 16384"),
        ("call game.tap times", "no labels are loaded"),
        ("call game.tap 32768 hl", "not REGISTER=VALUE"),
        ("call game.tap 32768 timeout=1", "no register"),
        ("call game.tap 32768 a=256", "from -128 to 255"),
        ("call game.tap 32768 --labels game.tap", "game.tap: not a label file"),
        ("run --labels game.sym --poke ROUNDS,1", "from 16384"),
    ],
)
def test_bad_input(capsys, line, problem):
    status, out, err = command(capsys, line)
    assert (status, out, err.count("\n")) == (2, "", 1) and problem in err


def test_run_pokes_at_a_label(capsys):
    line = r"run --labels game.sym --poke score+1,ROUNDS --text --type"
    assert main([*line.split(), r"PRINT PEEK 32827\n", "--text"]) == 0
    assert "\n3\n" in capsys.readouterr().out
