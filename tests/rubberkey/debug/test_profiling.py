import json

import pytest

from rubberkey import Error, Spectrum
from tests.rig import MODELS
from tests.rubberkey.debug.assembly import run_to, running


@pytest.mark.parametrize("model", MODELS)
def test_every_tstate_is_counted_once(model):
    zx = running(model=model)
    start = zx.tstates
    with zx.profile() as profile:
        run_to(zx, "done")
        zx.nmi()
    total = zx.tstates - start
    zx.run(frames=1)
    assert profile.tstates == total == sum(cost.tstates for cost in profile.by_label.values())
    assert profile.by_address[zx.labels["loop"]] == (18 * 11, 18)
    assert profile.by_label["times"] == (3 * 14, 3)
    assert profile.by_label["loop"].hits == 18 and "ROUNDS" not in profile.by_label
    assert next(iter(profile.by_label)) == "pause"
    assert profile.by_label["copy"].hits == 3 * 767


def test_profiles_nest_and_see_a_call():
    zx = running()
    with zx.profile() as outer:
        first = zx.call("fill", frame_tstate=15_000)
        with zx.profile() as inner:
            second = zx.call("times", a=2)
        assert outer.tstates == first.tstates + second.tstates
    assert (inner.tstates, outer.contended) == (second.tstates, first.contended)
    assert first.contended > 0 and inner.by_line == {}


@pytest.mark.parametrize("model", MODELS)
def test_basic_lines(model):
    zx = Spectrum(model)
    zx.load(b"10 FOR n=1 TO 4\n20 PAUSE 10: LET a=1\n30 NEXT n\n40 STOP\n50 PRINT")
    with zx.profile() as profile:
        zx.run(frames=200)
    assert {line: cost.hits for line, cost in profile.by_line.items()} == {10: 1, 20: 4, 30: 4, 40: 1}
    assert 36 < profile.by_line[20].tstates / 70_000 < 42
    assert sum(cost.tstates for cost in profile.by_line.values()) < 50 * 70_000  # none after the report
    assert profile.table(top=1).splitlines()[1].endswith("4  20 PAUSE 10: LET a=1")


def test_the_table_and_the_json():
    zx = running()
    with zx.profile() as profile:
        zx.call("times", a=100, sp=0xBF00)
    zx.memory["loop"] = 0
    assert profile.table("address", top=2).splitlines() == [
        "     T-states  share        hits  address",
        "        1,295  53.5%         100  $8026 (loop+1)  DJNZ loop",
        "        1,100  45.5%         100  $8025 (loop)  ADD HL,DE",
        "           24   1.0%              the rest",
        "        2,419 in all, 0 of them lost to contention",
    ]
    whole = json.loads(profile.json())
    assert whole["labels"] == [
        {"label": "loop", "tstates": 2405, "hits": 100},
        {"label": "times", "tstates": 14, "hits": 1},
    ]
    assert whole["addresses"][1] == {
        "address": 0x8025,
        "label": "loop",
        "instruction": "ADD HL,DE",
        "tstates": 1100,
        "hits": 100,
    }
    with pytest.raises(Error):
        profile.table("routine")
