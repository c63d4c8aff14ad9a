import pytest

from rubberkey import Error, Spectrum
from tests.rig import FOREVER, MODELS, everything, rig
from tests.rubberkey.debug.assembly import GAME, assemble, running


def stops(zx, look=lambda zx, stop: stop.hit[1:]):
    found = []
    while (stop := zx.run(frames=20)).hit:
        found.append(look(zx, stop))
    return found


@pytest.mark.parametrize("model", MODELS)
def test_a_breakpoint_stops_once_before_each_execution(model):
    zx = running(model=model)
    point = zx.break_at("loop")
    assert stops(zx, lambda zx, stop: (*stop, zx.registers.b)) == [
        ("breakpoint", zx.labels["loop"], b) for b in [6, 5, 4, 3, 2, 1] * 3
    ]
    assert point.hits == 18


def test_the_instruction_after_halt_breaks_only_once_it_is_reached():
    zx = running()
    zx.break_at("woken")
    assert [t > 800 for t in stops(zx, lambda zx, _: zx.frame_tstate)] == [True] * 3


@pytest.mark.parametrize("condition", ["b == 2 and c != 2", lambda zx: zx.registers.b == 2 != zx.registers.c])
def test_conditions(condition):
    zx = running()
    zx.break_at("loop", condition)
    assert stops(zx, lambda zx, _: zx.registers.bc) == [0x203, 0x201]


def test_watching_memory():
    zx = running()
    score, stores, told = (zx.labels[name] for name in ("score", "stores", "told"))
    twin = zx.fork()
    zx.watch("score", "value != old")
    assert stops(zx) == [("write", score, old + 42, old, stores) for old in (0, 42, 84)]
    twin.watch("score-1", length=2, on="read")
    assert stops(twin) == [("read", score, value, None, told) for value in (0, 42, 84)]


def test_a_watchpoint_stops_after_the_instruction_even_within_ldir():
    zx = running()
    zx.watch(0x5900)
    stop = zx.run(frames=2)
    assert (stop, zx.registers.de) == (("watchpoint", zx.labels["copy"]), 0x5901)


@pytest.mark.parametrize(
    ("port", "mask", "values"),
    [(0xFE, None, [3, 2, 1]), (0x02FE, None, [2]), (0x0100, 0x0101, [3, 1]), (0xFD, None, [])],
)
def test_watching_a_port(port, mask, values):
    zx = running()
    zx.watch_port(port, "pc > $8000", mask=mask, on="write")
    assert stops(zx) == [("out", value << 8 | 0xFE, value, None, zx.labels["outs"]) for value in values]


def test_watching_a_port_being_read():
    zx = Spectrum()
    zx.hold("a")
    zx.watch_port(0xFE, "value & 31 != 31", on="read")
    hit = zx.run(frames=2).hit
    assert (hit.kind, hit.address, hit.value & 31, hit.pc) == ("in", 0xFDFE, 30, 0x0296)


def test_a_block_that_is_loaded_in_no_time_is_watched_too():
    code, labels = assemble(GAME, "--tapbas")
    zx = Spectrum()
    zx.load_labels(labels)
    zx.load(code)
    zx.watch("done")
    assert zx.run(frames=100).hit[1:] == ("write", zx.labels["done"], 0xC9, 0, None)


@pytest.mark.parametrize("model", MODELS)
def test_basic_lines(model):
    zx = Spectrum(model)
    zx.break_at_line(10)
    zx.break_at_line(20, lambda zx: zx.basic.variables["n"] > 1)
    zx.break_at_line(30, statement=2)
    zx.load(b"10 FOR n=1 TO 3\n20 PRINT n: PRINT\n30 NEXT n: STOP")
    seen = stops(zx, lambda zx, stop: (stop.hit.address, zx.basic.variables.get("n")))
    assert seen == [(10, None), (20, 2), (20, 3), (30, 4)]


def test_a_condition_can_ask_for_the_bank():
    zx = rig("3c ed 79 00 18 fa", "128k", a=0, bc=0x7FFD)
    zx.break_at(0x8003, "bank == 6 and rom")
    assert zx.run(frames=1).hit and zx.registers.a == 0x16


@pytest.mark.parametrize("model", MODELS)
def test_stops_and_looks_change_nothing(model):
    plain = Spectrum(model)
    plain.load("b-jack", seed=3)
    plain.wait_for("D-DEAL")
    zx = plain.fork()
    plain.press("d")
    plain.run(frames=60)

    zx.keep_history()
    for point in zx.break_at(0x38), zx.watch(0x5900, length=256), zx.break_at_line(650):
        assert point in zx.breakpoints
    zx.watch_port(0xFE, "value & 7 == 5", on="write")
    with zx.profile(), zx.trace():
        assert zx.press("d").hit
        while zx.frames < plain.frames:
            zx.run(frames=1)
            everything(zx), zx.disassemble(), zx.basic.variables, zx.tape.position
        zx.last_write(0x5900)
    assert all(point.hits for point in zx.breakpoints[:3])
    assert everything(zx) == everything(plain)


def test_typing_that_is_cut_short_goes_on_with_the_machine():
    plain, zx = Spectrum(), Spectrum()
    plain.type("PRINT 6*7\n")
    with zx.break_at(0x0F81):  # ADD-CHAR
        assert zx.type("PRINT 6").reason == "breakpoint"
    assert zx.type("*7\n") is None
    assert zx.screen.text == plain.screen.text


def test_a_wait_ends_at_a_breakpoint():
    zx = running()
    zx.break_at("done")
    assert zx.wait_for("0 OK") == ("breakpoint", zx.labels["done"])
    assert zx.wait_for("0 OK") is None


def test_a_recording_gets_every_frame_once(tmp_path):
    zx = running()
    zx.break_at("loop")
    with zx.record(tmp_path / "f.png"):
        while zx.frames < 6:
            zx.run(frames=6 - zx.frames)
    assert len(list(tmp_path.iterdir())) == 6 - running().frames


@pytest.mark.parametrize(
    "attempt",
    [
        lambda zx: zx.break_at(65536),
        lambda zx: zx.break_at_line(-1),
        lambda zx: zx.watch(65535, length=2),
        lambda zx: zx.watch(1, on="both"),
        lambda zx: zx.watch_port(1, mask=65536),
        lambda zx: zx.step(-1),
        lambda zx: zx.step_back(),
        lambda zx: zx.keep_history(0.5),
    ],
)
def test_bad_arguments(attempt):
    with pytest.raises(Error):
        attempt(rig(FOREVER))
