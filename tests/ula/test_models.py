"""The timing, paging and ports in which the models differ."""

import numpy as np
import pytest

import rubberkey
from rubberkey import Spectrum
from tests.family import bare
from tests.rig import FOREVER, out, read_port, start, step


def time_of(zx, code, t, at, **registers):
    start(zx, code, at=at, **registers)
    zx._machine.core.t = t
    return step(zx)


@pytest.mark.parametrize(
    ("model", "frame", "samples"),
    [
        ("16k", 69888, 881),
        ("plus2", 70908, 882),
        ("plus3", 70908, 882),
        ("pentagon", 71680, 904),
        ("ts2068", 58688, 734),
    ],
)
def test_a_frames_length(model, frame, samples):
    zx = bare(model, FOREVER, at=0x7000)
    zx.run(frames=10)
    assert zx.tstates - zx.frame_tstate == 10 * frame
    assert len(zx.sound) in (samples - 1, samples)


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        ("plus2", "4 " * 24 + "4 4 10 9 8 7 6 5 " * 16 + "4 " * 8),
        ("plus3", "4 " * 24 + "4 4 5 4 11 10 9 8 " + "7 6 5 4 11 10 9 8 " * 15 + "7 6 5 4 4 4 4 4"),
        ("pentagon", "4 " * 160),
    ],
)
def test_the_published_grids_of_a_contended_nop(model, grid):
    """From Patrik Rak's Timing Test on real machines. Its first label, 14336, is our 14335."""
    zx = bare(model)
    assert [time_of(zx, "00", t, 0x6000) for t in range(14335, 14335 + 160)] == [*map(int, grid.split())]


@pytest.mark.parametrize(
    ("model", "late", "first"),
    [
        ("16k", False, 14335),
        ("48k", True, 14336),
        ("128k", True, 14362),
        ("tc2048", False, 14320),
        ("ts2068", False, 9168),
    ],
)
def test_where_contention_begins(model, late, first):
    zx = bare(model, options={"late": late})
    assert [time_of(zx, "00", t, 0x6000) for t in range(first - 1, first + 2)] == [4, 10, 9]


def test_late_timing_moves_the_floating_bus_too():
    found = []
    for late in False, True:
        zx = bare("48k", options={"late": late})
        zx.memory[0x4000] = 0x42
        found.append([t for t in range(14320, 14335) if read_port(zx.fork(), 0x80FF, t) == 0x42])
    assert found == [[14338 - 11], [14339 - 11]]


@pytest.mark.parametrize(
    ("model", "late", "length"),
    [
        ("48k", False, 32),
        ("48k", True, 33),
        ("plus3", False, 32),
        ("pentagon", False, 36),
        ("ts2068", False, 32),
    ],
)
def test_how_long_the_interrupt_is_held(model, late, length):
    """The late 48K's is what the Butlers' Timing Tests know such a machine by."""
    taken = []
    for t in length - 1, length:
        zx = bare(model, t=t, options={"late": late}, iff1=1, im=1)
        step(zx)
        taken.append(zx.registers.pc == 0x38)
    assert taken == [True, False]


def test_the_plus_3_contends_its_top_four_banks_and_no_port_or_internal_cycle():
    zx, times = bare("plus3"), []
    for bank in range(8):
        out(zx, 0x7FFD, bank)
        times.append(time_of(zx, "00", 14363, 0xC000))
    assert times == [4] * 4 + [11] * 4
    for t in range(14350, 14370):
        assert time_of(zx, "ed 78", t, 0x8000, bc=0x40FE) == 12
        assert time_of(zx, "09", t, 0x8000, i=0x40) == 11


def test_the_plus_3s_four_roms_and_four_maps_of_ram():
    zx = bare("plus3")
    for number in range(4):
        out(zx, 0x7FFD, (number & 1) << 4), out(zx, 0x1FFD, (number & 2) << 1)
        assert zx.memory[0x1000] == number
    for number, bank in enumerate(zx.memory.banks):
        bank[0x1000] = 0x10 + number
    for mode, banks in enumerate([(0, 1, 2, 3), (4, 5, 6, 7), (4, 5, 6, 3), (4, 7, 6, 3)]):
        out(zx, 0x1FFD, mode << 1 | 1)
        assert tuple(zx.memory[page + 0x1000] - 0x10 for page in range(0, 0x10000, 0x4000)) == banks
    assert time_of(zx, "00", 14363, 0) == 11
    start(zx, "32 00 01", at=0, a=0x77)
    step(zx)
    assert zx.memory.banks[4][0x100] == 0x77


def test_the_plus_3s_lock_and_its_narrower_port():
    zx = bare("plus3")
    out(zx, 0x3FFD, 0x10), read_port(zx, 0x7FFD)
    assert zx.memory[0x1000] == 0
    out(zx, 0x7FFD, 0x30), out(zx, 0x1FFD, 0x04), out(zx, 0x7FFD, 0)
    assert zx.memory[0x1000] == 1


def test_the_plus_3s_floating_bus_holds_the_last_contended_byte_until_paging_is_locked():
    zx = bare("plus3", "32 00 70", a=0x42)
    step(zx)
    assert [read_port(zx, port) for port in (0x0FFD, 0x00FF)] == [0x43, 0xFF]
    zx.memory[0x4000] = 0x80
    assert read_port(zx, 0x0FFD, 14367 - 11) == 0x81
    out(zx, 0x7FFD, 0x20), out(zx, 0xFE, 0x18)
    assert [read_port(zx, port) for port in (0x0FFD, 0xFFFE)] == [0xFF, 0xBF]


def test_the_pentagon_has_no_floating_bus_and_a_read_does_not_page():
    zx = bare("pentagon")
    first = zx.memory[:4]
    assert {read_port(zx, 0x7FFD, t) for t in range(17970, 18200, 13)} == {0xFF}
    assert zx.memory[:4] == first


def test_the_16k_has_nothing_above_0x7fff():
    zx = bare("16k", "32 00 80 32 00 c0", at=0x7000, a=1)
    step(zx), step(zx)
    zx.memory[0x9000] = 1
    assert set(zx.memory[0x8000:]) == {0xFF}
    assert Spectrum("16k").memory[0x5CB4:0x5CB6] == b"\xff\x7f"  # P_RAMT


def test_timex_paging_swaps_8k_at_a_time():
    zx = bare("ts2068", at=0xA000)
    zx.memory[0x7000] = 0x55
    out(zx, 0xF4, 0b1010)
    assert [zx.memory[at] for at in (0x1000, 0x3000, 0x5D00, 0x7000)] == [0, 0xFF, 0, 0xFF]
    out(zx, 0xFF, 0x80)
    assert zx.memory[0x1FFF:0x2002] == b"\0\xf3\x76"
    assert [zx.memory[0x7000], read_port(zx, 0xF4), read_port(zx, 0xFF)] == [1, 0b1010, 0x80]
    out(zx, 0xF4, 0)
    assert [zx.memory[0x7000], read_port(zx, 0xFFFE), read_port(zx, 0xFFFC)] == [0x55, 0x5F, 0xFF]


def test_the_timex_can_block_its_interrupt():
    zx, counts = bare("tc2048"), []
    for control in 0x40, 0:
        out(zx, 0xFF, control)
        start(zx, "fb" + FOREVER, t=zx.frame_tstate + 100, im=1, ix=0)
        zx.run(frames=3), zx.run(tstates=500)
        counts.append(zx.registers.ix)
    assert counts == [0, 3]


def test_timex_joysticks():
    zx, small = bare("ts2068"), bare("tc2048")
    out(zx, 0xF5, 14)
    for name, bit in {"up": 1, "down": 2, "left": 4, "right": 8, "fire": 0x80}.items():
        zx.hold(f"joy-{name}")
        assert [read_port(zx, 0x1F6), read_port(zx, 0x2F6)] == [0xFF ^ bit, 0xFF]
        zx.release()
    small.hold("joy-fire")
    assert read_port(small, 0xDF) == 0x10


def with_tone(model, channel, ports=(0xFFFD, 0xBFFD), **options):
    zx = bare(model, options=options)
    for register, value in (
        (2 * channel, 250),
        (2 * channel + 1, 0),
        (7, 0x3F ^ 1 << channel),
        (8 + channel, 15),
    ):
        out(zx, ports[0], register), out(zx, ports[1], value)
    zx.run(frames=3)
    return zx


@pytest.mark.parametrize(
    ("model", "ports", "options", "hertz"),
    [
        *((model, (0xFFFD, 0xBFFD), {"ay": "melodik"}, 437.5) for model in ("48k", "tc2048")),
        ("ts2068", (0xF5, 0xF6), {}, 441),
    ],
)
def test_the_ay_of_a_melodik_and_of_the_ts2068(model, ports, options, hertz):
    zx = with_tone(model, 0, ports, **options)
    sound = np.concatenate([zx.run(frames=1) and zx.sound for _ in range(60)])[:44100]
    assert abs(np.abs(np.fft.rfft(sound)).argmax() - hertz) <= 1
    assert not with_tone("48k", 0, ports).sound.any()


@pytest.mark.parametrize(("layout", "shares"), [("abc", [1, 0.5, 0]), ("acb", [1, 0, 0.5])])
def test_stereo_puts_each_channel_on_its_side(layout, shares):
    for channel, share in enumerate(shares):
        zx = with_tone("128k", channel)
        zx.stereo = layout
        left, right = zx.stereo_sound.std(axis=0)
        assert left / (left + right) == pytest.approx(share, abs=0.01)
        assert np.abs(zx.stereo_sound.mean(axis=1) - zx.sound).max() <= 1


def test_the_ays_port_b_reads_high_and_a_large_number_deselects_it():
    zx = bare("128k")
    out(zx, 0xFFFD, 7), out(zx, 0xBFFD, 0x3F), out(zx, 0xFFFD, 15), out(zx, 0xBFFD, 0x12)
    assert read_port(zx, 0xFFFD) == 0xFF
    out(zx, 0xFFFD, 7), out(zx, 0xBFFD, 0xBF), out(zx, 0xFFFD, 15)
    assert read_port(zx, 0xFFFD) == 0x12
    out(zx, 0xFFFD, 0), out(zx, 0xBFFD, 1), out(zx, 0xFFFD, 16), out(zx, 0xBFFD, 0x55), out(zx, 0xFFFD, 0)
    assert read_port(zx, 0xFFFD) == 1


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("pentagon", {"late": True}, "does not fit the Pentagon"),
        ("128k", {"ay": "melodik"}, "does not fit the 128K"),
        ("48k", {"ay": "fuller"}, "ay must be 'melodik'"),
        ("128k", {"issue": 2}, "does not fit the 128K"),
    ],
)
def test_what_a_model_cannot_have_is_refused(model, options, cause):
    with pytest.raises(rubberkey.Error, match=cause):
        Spectrum(model, **options)
