import json
from pathlib import Path

import pytest

from rubberkey.frontends.cli import main
from tests.rubberkey.debug.assembly import write_game


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    write_game(tmp_path)
    (tmp_path / "a.bas").write_text(
        '10 FOR n=1 TO 3\n20 NEXT n\n# remark\n30 IF INKEY$="" THEN STOP\n40 PRINT\n'
    )
    monkeypatch.chdir(tmp_path)


def profile(capsys, line):
    return main(["profile", *line.split()]), *capsys.readouterr()


@pytest.mark.parametrize("file", ["game.bin --address main", "game.tap --start main", "game.tap"])
def test_machine_code(capsys, file):
    whole = json.loads(profile(capsys, f"{file} --labels game.sym --json")[1])
    assert {"label": "times", "tstates": 42, "hits": 3} in whole["labels"]
    assert (whole["tstates"] < 4 * 69888) == (file != "game.tap")  # it ends with the RET


def test_the_table_for_raw_code_is_by_address(capsys):
    rows = profile(capsys, "game.bin --address 32768 --top 2")[1].splitlines()
    assert rows[1].endswith("2,301  $8034  LDIR") and rows[3].endswith("the rest")
    assert rows[4].endswith("(waiting in HALT)")


@pytest.mark.parametrize(("steps", "last"), [("", 0), ("--press x --frames 5", 1)])
def test_basic_and_its_coverage(capsys, steps, last):
    status, out, _ = profile(capsys, f"a.bas --lcov a.info {steps}")
    assert status == 0 and " 3  20 NEXT n" in out
    assert f"a.bas\nDA:1,1\nDA:2,3\nDA:4,1\nDA:5,{last}\nLF:4\n" in Path("a.info").read_text()


def test_a_wait_that_fails_still_gives_the_profile(capsys):
    status, out, _ = profile(capsys, "a.bas --wait never --timeout 5")
    assert status == 1 and "in all" in out


@pytest.mark.parametrize(
    ("line", "problem"), [("game.tap --lcov x", "needs a BASIC"), ("a.bas --lcov a.bas", "itself")]
)
def test_bad_input(capsys, line, problem):
    status, out, err = profile(capsys, line)
    assert (status, out) == (2, "") and problem in err
