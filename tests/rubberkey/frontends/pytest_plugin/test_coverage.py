import shutil

import pytest

from tests.rubberkey.frontends.pytest_plugin.project import run_pytest, write
from tests.support import PROJECT, module

GAME = """
    10 REM A choice
    20 PRINT "KEY?": PAUSE 0: LET k$=CHR$ PEEK 23560

    30 IF k$="a" THEN GO TO 60
    40 IF k$="b" THEN GO TO 70
    50 PRINT "OTHER": STOP
    60 PRINT "A": STOP
    70 PRINT "B": STOP
"""
TESTS = """
    import pytest
    from rubberkey import Spectrum

    def test_with_the_fixture(spectrum):
        spectrum.load("src/game.bas")
        spectrum.wait_for("KEY?")
        spectrum.press("a")
        spectrum.wait_for("9 STOP")

    def test_with_forks_of_its_own_machine():
        zx = Spectrum("128k")
        zx.load("src/game.bas")
        zx.wait_for("KEY?")
        for _ in range(2):
            trial = zx.fork()
            trial.press("b")
            trial.wait_for("9 STOP")

    def test_other_programs_do_not_count_for_it(spectrum, tmp_path, monkeypatch):
        spectrum.load("src/other.bas")
        spectrum.wait_for("0 OK")
        spectrum.load(b"50 PRINT 1")
        spectrum.wait_for("0 OK")
        monkeypatch.chdir(tmp_path)
"""
LCOV = """
    TN: SF:src/game.bas DA:2,2 DA:4,3 DA:5,2 DA:6,0 DA:7,1 DA:8,2 LF:6 LH:5 end_of_record
    TN: SF:src/other.bas DA:1,1 LF:1 LH:1 end_of_record
"""


@pytest.mark.parametrize("words", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_lines_are_counted_across_tests_and_forks(tmp_path, words):
    if words:
        module("xdist")
    write(tmp_path, {"test_game.py": TESTS, "src/game.bas": GAME, "src/other.bas": "50 PRINT 2"})
    done = run_pytest(tmp_path, "--basic-coverage", "reports/basic.lcov", *words)
    assert done.returncode == 0, done.stdout
    assert (tmp_path / "reports/basic.lcov").read_text().splitlines() == LCOV.split()
    assert "src/game.bas: 5 of 6 lines ran; rows of the file that did not: 6\n" in done.stdout


@pytest.mark.parametrize("option", ["--basic-coverage", "--source-coverage"])
def test_an_earlier_report_does_not_move_the_root_folder(tmp_path, option):
    project = shutil.copytree(PROJECT / "tests/cases/protocols/pytest/project", tmp_path / "project")
    (tmp_path / "hi.lcov").write_text("TN:\n")
    done = run_pytest(project, option, "../hi.lcov")
    assert done.returncode == 0 and done.stdout.count("configfile: pytest.ini") == 1, done.stdout
    assert "SF:hi.bas\n" in (tmp_path / "hi.lcov").read_text()


def test_an_earlier_report_is_replaced_even_when_tests_fail(tmp_path):
    write(tmp_path, {"test_a.py": "def test_a(): assert False", "a.lcov": "TN:\nSF:old.bas\n"})
    done = run_pytest(tmp_path, "--basic-coverage", "a.lcov")
    assert done.returncode == 1
    assert "no .bas file was loaded" in done.stdout
    assert (tmp_path / "a.lcov").read_text() == ""


@pytest.mark.parametrize("path", ["tests/test_a.py", "tests", "tests/test_a.py/a.lcov"])
def test_a_forgotten_path_costs_no_file(tmp_path, path):
    write(tmp_path, {"tests/test_a.py": "def test_a(): pass"})
    done = run_pytest(tmp_path, "--basic-coverage", path)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert done.stderr.startswith(f"ERROR: --basic-coverage {tmp_path / path}: ")
    assert (tmp_path / "tests/test_a.py").read_text() == "def test_a(): pass"
