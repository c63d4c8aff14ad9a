import re
import shutil

from tests.rubberkey.frontends.pytest_plugin.project import run_pytest, write
from tests.support import PROJECT


def project(folder):
    shutil.copytree(PROJECT / "tests/cases/dezog", folder, dirs_exist_ok=True)
    write(folder, {"other.sld": "|SLD.data.version|1"})
    return folder


def test_each_case_is_an_item(tmp_path):
    done = run_pytest(project(tmp_path), "-v", "--source-coverage=a.lcov")
    assert re.findall(r"^tests.sld::(\S+) (PASSED|FAILED)", done.stdout, re.M) == [
        ("UT_gains_one", "PASSED"),
        ("limits.UT_stops_at_the_most", "PASSED"),
        ("limits.UT_stops_at_nothing", "FAILED"),
        ("UT_clears_the_name", "FAILED"),
    ], done.stdout
    assert "tests.asm:31: ASSERTION A == B is false: 255 == 0" in done.stdout
    assert "SF:lives.asm\nDA:11,21\n" in (tmp_path / "a.lcov").read_text()
    assert len(list(tmp_path.glob("rubberkey-failures/*/spectrum.szx"))) == 2


def test_a_case_alone_starts_as_the_others_leave_the_machine_and_only_its_lines_count(tmp_path):
    with (project(tmp_path) / "tests.sld").open("a") as labels:
        labels.write("tests.asm|36||0|2|32942|K|; LOGPOINT HL is ${HL:hex16}\n")
    done = run_pytest(tmp_path, "tests.sld::UT_clears_the_name", "--source-coverage=a.lcov")
    assert "HL is 0x8000" in done.stdout, done.stdout  # from lose_life
    assert "SF:lives.asm\nDA:11,0\n" in (tmp_path / "a.lcov").read_text()
