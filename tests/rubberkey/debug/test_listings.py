import shutil

import pytest

from rubberkey import MediaWarning, Spectrum
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/answers"
pytest_plugins = ["pytester"]


def covered(source):
    zx = Spectrum()
    coverage = zx.coverage()
    zx.load(source)
    zx.wait_for("0 OK")
    return coverage


def test_a_tape_is_counted_against_its_listing():
    lcov = covered(CASES / "fine.tap").lcov()
    assert "fine.bas\nDA:1,1\n" in lcov and lcov == covered(CASES / "fine.bas").lcov()


@pytest.mark.parametrize("listing", [None, '10 PRINT "another"', "\0\1"])
def test_a_tape_without_its_listing_gives_the_reason(tmp_path, listing):
    if listing:
        (tmp_path / "fine.bas").write_text(listing)
    with pytest.warns(MediaWarning, match=r"fine\.tap: .* no fine\.bas with the same program"):
        assert covered(shutil.copy(CASES / "fine.tap", tmp_path)).lcov() == ""


def test_bytes_give_the_reason():
    with pytest.warns(MediaWarning, match="bytes was not counted"):
        assert covered(b"10 PRINT 1").lcov() == ""


def test_the_summary_is_short_and_has_the_reasons(pytester):
    for name in "coverage_cases.py", "fine.tap":
        shutil.copy(CASES / name, pytester.path)
    result = pytester.runpytest_subprocess("coverage_cases.py", "--basic-coverage", "a.lcov")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*long.bas: 301 of 4899 lines ran*2, 4, * more", "fine.tap: *not counted*"])
    assert max(map(len, result.outlines)) < 300
