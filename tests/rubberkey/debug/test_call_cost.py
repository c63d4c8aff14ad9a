import pytest

from rubberkey import Error, Spectrum
from tests.rig import FIRST_PIXEL, MODELS
from tests.rubberkey.debug.assembly import running


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("count", [1, 6, 255])
def test_tstates_are_zilogs(model, count):
    zx = running(model=model)
    result = zx.call("times", a=count, de=7, sp=0xBF00)
    assert result.tstates == 10 + 4 + (11 + 13) * count - 5 + 10
    assert (result.contended, result.registers.hl, result.registers.b) == (0, 7 * count, 0)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("offset", "wait"), [*enumerate([0, 6, 5, 4, 3, 2, 1, 0, 0, 6], -2)])
def test_contention_follows_the_starting_tstate(model, offset, wait):
    zx = Spectrum(model)
    zx.memory[0x6000] = 0xC9
    result = zx.call(0x6000, sp=0xBF00, frame_tstate=FIRST_PIXEL[model] + offset)
    assert (result.tstates, result.contended, result.contended_share) == (10 + wait, wait, wait / (10 + wait))


def test_memory_keeps_the_result_and_the_program_goes_on():
    zx = running()
    before = repr(zx.registers)
    zx.break_at("copy")
    results = [zx.call("fill", a=0x16, frame_tstate=20_000) for _ in range(2)]
    assert results[0].tstates == results[1].tstates == 11 + 30 + 7 + 21 * 767 - 5 + 20 + results[0].contended
    assert zx.memory[0x5800:0x5B00] == b"\x16" * 768 and repr(zx.registers) == before
    zx.breakpoints[0].remove()
    zx.wait_for("0 OK")
    assert zx.memory["score"] == 126


def test_interrupts_only_when_asked_for():
    zx = running()
    ticks = zx.memory[23672]
    quiet = zx.call("times", a=0, frame_tstate=69_000, sp=0xBF00)
    assert zx.memory[23672] == ticks
    busy = zx.call("times", a=0, frame_tstate=69_000, sp=0xBF00, interrupts=True)
    assert zx.memory[23672] == ticks + 1 and 800 < busy.tstates - quiet.tstates < 1100


def test_an_interrupt_after_the_ret_is_not_counted():
    zx = running()
    assert zx.call("done", frame_tstate=69_880, interrupts=True).tstates == 10


def test_a_routine_that_never_returns():
    zx = running()
    with pytest.raises(TimeoutError, match=r"in 7 frames: PC is \$8038 \(stuck\)"):
        zx.call("stuck", timeout=7)
    assert zx.registers.pc == zx.labels["stuck"]
    with pytest.raises(TimeoutError, match="halted with interrupts off"):
        zx.call("main")


@pytest.mark.parametrize(
    "given",
    [
        {"hl": 65536},
        {"xy": 1},
        {"pc": 1},
        {"sp": 100},
        {"a": "nope"},
        {"frame_tstate": 69888},
        {"timeout": 0},
    ],
)
def test_bad_arguments_leave_the_machine_alone(given):
    zx = running()
    before = repr(zx.registers), zx.tstates, bytes(zx.memory)
    with pytest.raises(Error):
        zx.call("times", de=1, **given)
    assert (repr(zx.registers), zx.tstates, bytes(zx.memory)) == before
