"""What a program can tell apart by one T-state: paging, a late INT, the +2A's bus, the Pentagon's border."""

import random

import pytest

from rubberkey import Spectrum
from tests import family
from tests.rig import FOREVER, everything, read_port, start, step


@pytest.mark.parametrize("model", ["128k", "plus2"])
def test_the_screen_changes_as_the_port_cycle_ends(model):
    """The bar of Rak's ptime on real machines."""
    first, widths = family.bare(model), []
    first.memory.banks[5][:6912] = bytes(6912)
    first.memory.banks[7][:6912] = bytes(6144) + b"\x38" * 768
    for cycle in range(14357, 14377):
        start(zx := first.fork(), "ed 79" + FOREVER, t=cycle - 8, bc=0x7FFD, a=0x18)
        zx.run(frames=1)
        widths.append((zx.screen.pixels[24, 32:288, 0] == 0).sum())
    assert widths == [0, 16, 16, *[32] * 8, *[48] * 8, 64]


@pytest.mark.parametrize(
    ("code", "tstates", "is_seen"),
    [
        ("78", 4, True),
        ("cb 6a", 8, True),
        ("76", 8, True),
        ("d1", 10, False),
        ("cb 2e", 15, False),
        ("d0", 5, False),
    ],
)
@pytest.mark.parametrize("late", [False, True])
def test_a_late_48k_sees_int_at_once_only_after_a_plain_fetch(code, tstates, is_seen, late, tmp_path):
    """The cases of the Butlers' Timing Tests, whose results are from real machines."""
    lead, options = "00 " * 20, {"late": late}
    zx = family.bare("48k", lead + code + " 00 00", t=69888 - tstates - 80, options=options, hl=0x9000, f=1)
    zx.registers.im = zx.registers.iff1 = zx.registers.iff2 = 1
    zx.run(frames=1)
    assert zx.frame_tstate == 0
    zx.save(tmp_path / "edge.szx")
    for each in zx, Spectrum.open(tmp_path / "edge.szx"):
        assert step(each) == (13 if is_seen or not late else 4)
        assert is_seen or not late or step(each) == 13


def plus_2a():
    zx = family.bare("plus2a", FOREVER)
    zx.memory[0x4000:0x5B00] = b"\x80" * 6144 + bytes(range(0, 256, 2)) * 6
    zx.memory[0x7000] = 0xF0
    return zx


@pytest.mark.parametrize(
    ("t", "byte"),
    [
        *zip(range(14367, 14376), [0x80, 0, 0x80, 2, 2, 2, 2, 2, 0x80], strict=True),
        (14367 + 12, 6),
        (14367 + 128, 62),
        (14367 + 228 * 8 - 1, 62),
        (14367 + 228 * 8 + 200, 126),
        (65000, 254),
    ],
)
def test_the_plus_2as_bus_keeps_the_last_attribute(t, byte):
    assert read_port(plus_2a(), 0x0FFD, t - 11) == byte | 1


@pytest.mark.parametrize("access", ["3a 00 70", "3e f0 32 00 70"])
def test_the_cpus_byte_stays_on_it_until_the_next_fetch(access, tmp_path):
    zx = plus_2a()
    start(zx, access + FOREVER, t=14367 + 128)
    zx.run(tstates=30)
    zx.save(tmp_path / "bus.szx")
    for each in zx, Spectrum.open(tmp_path / "bus.szx"):
        assert read_port(each, 0x0FFD) == 0xF1
        assert read_port(each, 0x0FFD, 14367 + 228 + 130) == 63


def test_it_outlasts_the_frame_and_a_change_of_screen():
    zx = plus_2a()
    start(zx, "ed 79" + FOREVER, t=60000, bc=0x7FFD, a=8)
    zx.run(frames=1)
    assert read_port(zx, 0x0FFD) == 255
    start(zx, "3a 00 70" + FOREVER, t=60000)
    zx.run(frames=1)
    assert read_port(zx, 0x0FFD) == 0xF1


@pytest.mark.parametrize(
    ("code", "at"),
    [("76", 0x6000), ("3a 00 70 18 fb", 0x8000), ("21 f0 7f 11 00 90 01 12 00 ed b0 18 f3", 0xA000)],
)
def test_skipped_loops_leave_the_same_byte_on_it(code, at):
    rng, zx = random.Random(code), plus_2a()
    zx.memory[0x7FF0:0x8000] = rng.randbytes(16)
    start(zx, code, at=at)
    slow = zx.fork()
    slow.break_at(0xBEEF, condition="0")
    for _ in range(60):
        tstates = rng.randrange(30_000)
        zx.run(tstates=tstates), slow.run(tstates=tstates)
        assert read_port(zx.fork(), 0x0FFD) == read_port(slow.fork(), 0x0FFD)
    assert everything(zx) == everything(slow)


@pytest.mark.parametrize("ulaplus", [False, True])
def test_the_pentagons_border_changes_every_two_pixels(ulaplus):
    for late in range(-5, 6):
        zx = family.bare(
            "pentagon", "d3 fe" + FOREVER, t=17985 - 224 - 7 + late, a=2, options={"ulaplus": ulaplus}
        )
        step(zx)
        assert zx.screen.pixels.shape  # a look must not spoil the cell
        zx.run(frames=1)
        edge = 32 + 2 * late
        assert zx.screen.pixels[23].tolist() == [[215] * 3] * edge + [[215, 0, 0]] * (320 - edge)


def test_the_pentagon_has_48_83_frames_a_second():
    zx, samples = family.bare("pentagon", FOREVER), 0
    for _ in range(125):
        zx.run(frames=1)
        samples += len(zx.sound)
    assert 44100 * 125 / samples == pytest.approx(48.83, abs=0.005)
