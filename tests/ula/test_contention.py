import pytest

from tests.rig import FIRST_PIXEL, FRAME, LINE, MODELS, out, rig, start, step


def wait(model, t):
    line, beat = divmod(t - (FIRST_PIXEL[model] - 1), LINE[model])
    return (6, 5, 4, 3, 2, 1, 0, 0)[beat % 8] if 0 <= line < 192 and beat < 128 else 0


def duration(model, t, pattern):
    """Of cycles such as "N4 C3": C waits first, and N does not."""
    now = t
    for cycle in pattern.split():
        now += wait(model, now) * (cycle[0] == "C") + int(cycle[1])
    return now - t


def times(model):
    first, line = FIRST_PIXEL[model], LINE[model]
    edges = (first, first + 128, first + line, first + 191 * line + 128, first + 192 * line)
    return [t for edge in edges for t in range(edge - 22, edge + 10)]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("code", "at", "registers", "pattern"),
    [
        ("00", 0x4000, {}, "C4"),
        ("00", 0x8000, {}, "N4"),
        ("34", 0x8000, {"hl": 0x7FFF}, "N4 C3 C1 C3"),
        ("09", 0x8000, {"i": 0x40}, "N4 C1 C1 C1 C1 C1 C1 C1"),
        ("18 00", 0x7FFF, {}, "C4 N3 N5"),
        ("ed 78", 0x8000, {"bc": 0x40FE}, "N8 C1 C3"),
        ("ed 78", 0x8000, {"bc": 0x40FF}, "N8 C1 C1 C1 C1"),
        ("ed 79", 0x8000, {"bc": 0x80FE}, "N8 N1 C3"),
        ("ed 79", 0x8000, {"bc": 0x80FF}, "N8 N4"),
    ],
)
def test_each_cycle_waits_by_its_address(model, code, at, registers, pattern):
    booted = rig("00", model)
    for t in times(model):
        zx = booted.fork()
        start(zx, code, t=t, at=at, **registers)
        assert step(zx) == duration(model, t, pattern), t


@pytest.mark.parametrize("bank", range(8))
def test_odd_banks_are_contended_at_the_top(bank):
    zx = rig("00", "128k")
    out(zx, 0x7FFD, bank)
    start(zx, "00", at=0xC000, t=14361)
    assert step(zx) == (10 if bank & 1 else 4)


@pytest.mark.parametrize("model", MODELS)
def test_frames_keep_their_length_and_carry_the_overshoot(model):
    zx = rig("e3 18 fd", model)  # 19 + 12 T-states
    zx.run(frames=1000)
    assert zx.tstates - zx.frame_tstate == 1000 * FRAME[model]
    assert zx.tstates % 31 in (0, 19)
