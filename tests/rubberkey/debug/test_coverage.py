import gc
import json
import pickle

import pytest

from rubberkey import Spectrum
from rubberkey.api.coverage import LineCoverage

LISTING = """# a comment
10 REM start
20 FOR n=1 TO 3: GO SUB 100: NEXT n

30 IF INKEY$="x" THEN GO TO 60
40 : PRINT "a:REM"
50 STOP
60 PRINT "x": STOP
70 DATA 58,"a:b": DEF FN a()=1: REM :PRINT
100 RETURN
"""
PLAIN_RUN = {3: 1, 5: 1, 6: 1, 7: 1, 8: 0, 10: 3}


@pytest.fixture
def listing(tmp_path):
    (tmp_path / "a.bas").write_text(LISTING)
    return (tmp_path / "a.bas").resolve()


def watched(listing, coverage, model="48k"):
    zx = Spectrum(model)
    coverage.watch(zx)
    zx.load(listing)
    return zx


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_lcov(listing, model):
    watched(listing, coverage := LineCoverage(), model).run(frames=50)
    assert coverage.lcov() == (
        f"TN:\nSF:{listing}\nDA:3,1\nDA:5,1\nDA:6,1\nDA:7,1\nDA:8,0\nDA:10,3\nLF:6\nLH:5\nend_of_record\n"
    )


def test_forks_count_even_when_they_are_gone(listing):
    zx = watched(listing, coverage := LineCoverage())
    other = zx.fork()
    other.press("x", frames=20)
    zx.run(frames=50)
    del zx, other
    gc.collect()
    watched(listing, coverage)
    assert coverage.counts == {str(listing): {3: 2, 5: 2, 6: 1, 7: 1, 8: 1, 10: 6}}


@pytest.mark.parametrize("store", [json, pickle])
def test_merging_stored_counts(listing, store):
    watched(listing, coverage := LineCoverage()).run(frames=50)
    coverage.merge(store.loads(store.dumps(coverage.counts)))
    assert coverage.counts == {str(listing): {line: 2 * count for line, count in PLAIN_RUN.items()}}


def test_two_watchers_and_one_that_comes_after_the_load(listing):
    zx = watched(listing, first := LineCoverage())
    second = zx.coverage()
    zx.run(frames=50)
    assert first.counts == second.counts == {str(listing): PLAIN_RUN}


@pytest.mark.parametrize("leave", [lambda zx: zx.load(b"100 PRINT 1"), Spectrum.reset])
def test_another_program_is_not_counted(listing, leave):
    zx = watched(listing, coverage := LineCoverage())
    leave(zx)
    zx.type("100 PRINT 2\nRUN\n")
    assert zx.basic.report.line == 100
    assert coverage.counts == {str(listing): dict.fromkeys(PLAIN_RUN, 0)}


def test_stops_and_steps_count_no_line_twice(listing):
    zx = watched(listing, coverage := LineCoverage())
    zx.break_at_line(100)
    while zx.run(frames=50).hit:
        zx.step(3)
    assert coverage.counts == {str(listing): PLAIN_RUN}
