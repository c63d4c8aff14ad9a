"""Snow. Its T-states are those that give the ladders which Woodmass's Snow Hold shows on real 48Ks."""

import random

import pytest

from rubberkey import Spectrum
from tests import family
from tests.rig import FOREVER, everything, start

FIRST_FETCH = {"16k": 14338, "48k": 14338, "128k": 14364, "plus2": 14364}
CLEAN, REPEATED = "0102", "0101"
AWAY = " 3e 3f ed 47" + FOREVER  # back to the ROM's I, with fetches 7 and 11 T-states on


def numbered(model, code, **registers):
    """The top line's cells hold 1, 2 and so on, and the next three character rows go on from there."""
    zx = family.bare(model, code, **registers)
    zx.memory[0x4000:0x5B00] = bytes(range(1, 129)) + bytes(6016) + b"\x38" * 768
    return zx


def cells(zx):
    zx.run(frames=1)
    line = zx.screen.pixels[24, 32:48, 0] == 0
    return f"{int(''.join(str(int(bit)) for bit in line), 2):04x}"


@pytest.mark.parametrize(
    ("model", "options"),
    [("48k", {}), ("48k", {"late": True}), ("48k", {"ulaplus": True}), ("128k", {}), ("plus2", {})],
)
def test_a_fetch_spoils_the_first_cell_or_repeats_it(model, options):
    first = FIRST_FETCH[model] + options.get("late", 0)
    found = [
        cells(numbered(model, AWAY, t=first - n, i=0x40, r=0x28, options=options)) for n in range(5, 0, -1)
    ]
    assert found == [CLEAN, "2902", CLEAN, REPEATED, CLEAN]


def test_a_fetch_counts_from_the_end_of_its_wait():
    """From 14336 it waits until 14341, which is harmless."""
    assert cells(numbered("16k", AWAY, at=0x6000, t=14334, i=0x40, r=0x28)) == "2902"
    assert cells(numbered("16k", AWAY, at=0x6000, t=14336, i=0x40, r=0x28)) == CLEAN


def test_the_attribute_strays_too():
    zx = numbered("48k", AWAY, t=14334, i=0x40, r=0xA8)
    zx.memory[0x5828] = 0x12  # red on red
    zx.run(frames=1)
    assert zx.screen.pixels[24:26, 32].tolist() == [[215, 0, 0], [215, 215, 215]]


@pytest.mark.parametrize(
    ("code", "before", "byte"),
    [
        ("cb 47", 1, "2a"),
        ("dd 23", 1, "2a"),
        ("dd ed 44", 2, "2b"),
        ("76", 3, "2c"),
        ("dd cb 00 46", 2, "01"),
    ],
)
def test_prefixes_and_halt_count_but_the_last_byte_of_ddcb_does_not(code, before, byte):
    assert cells(numbered("48k", code + AWAY, t=14334 - 4 * before, i=0x40, r=0x28))[:2] == byte


def test_it_begins_at_once_when_i_or_the_paging_changes():
    by_i = numbered("48k", "00 " * 100 + "ed 47" + AWAY, t=14334 - 409, a=0x40, r=0)
    assert cells(by_i) == f"{102 + 1:02x}02"
    for bank, expected in (0x11, f"{102 + 1:02x}02"), (0x12, CLEAN):
        code = "00 " * 100 + "ed 79" + AWAY
        assert cells(numbered("128k", code, t=14360 - 412, bc=0x7FFD, a=bank, i=0xC0, r=0)) == expected


@pytest.mark.parametrize("model", ["plus2a", "pentagon", "tc2048"])
def test_other_models_have_none(model):
    machines = [numbered(model, "3e 00 18 fc", i=i) for i in (0x3F, 0x40)]
    for zx in machines:
        zx.run(frames=1)
    assert (machines[0].screen.pixels == machines[1].screen.pixels).all()


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_stopping_looking_and_saving_anywhere_changes_nothing(model, tmp_path):
    rng = random.Random(model)
    zx = family.bare(model, "00 23 34 cb 47 00 18 f8", hl=0x4000, i=0x40)
    zx.memory[0x4000:0x5B00] = rng.randbytes(0x1B00)
    whole = zx.fork()
    whole.run(frames=1)
    zx.run(tstates=14300)
    for step in range(300):
        zx.run(tstates=rng.randrange(1, 12))
        assert zx.screen.pixels.shape
        if step % 60 == 0:
            zx.save(tmp_path / "snow.szx")
            zx = Spectrum.open(tmp_path / "snow.szx")
    zx.run(frames=1)
    assert everything(zx) == everything(whole)


@pytest.mark.parametrize("code", ["76", "7e b7 18 fc", "01 00 04 21 00 90 54 5d ed b0 18 f4"])
@pytest.mark.parametrize("at", [0x6000, 0x8000])
def test_loops_that_can_be_skipped_snow_as_in_the_debugger(code, at):
    zx = family.bare("48k")
    zx.memory[0x4000:0x5B00] = random.Random(1).randbytes(0x1B00)
    start(zx, code, at=at, t=2, hl=0x9000, i=0x3F)
    clean = zx.fork()
    zx.registers.i = 0x40
    slow = zx.fork()
    slow.break_at(0xBEEF, condition="0")
    for each in zx, slow, clean:
        each.run(frames=3)
    assert everything(zx) == everything(slow)
    assert at == 0x6000 or (zx.screen.pixels != clean.screen.pixels).any()
