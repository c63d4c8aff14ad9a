import random
import tracemalloc

import pytest

from rubberkey import Spectrum
from rubberkey.engine.history import History
from rubberkey_media.tape.block import with_checksum
from tests.rig import FOREVER, MODELS, everything, rig
from tests.rubberkey.debug.assembly import GAME, assemble, run_to, running

# Whatever comes from outside ends up in the picture, the sound and the variables.
LISTENER = b"""10 POKE 23728,112: POKE 23729,0: REM an NMI just returns
20 PRINT AT RND*20,0;INKEY$;PEEK 40000;IN 31;PEEK 23560: BORDER RND*7: BEEP .003,RND*30
30 IF RND<.3 THEN PAUSE 2
40 GO TO 20
"""


def state(zx):
    tape = zx.tape.progress, zx.tape.playing, zx.tape.saved
    return everything(zx), zx.tstates, zx.frames, zx.basic.report, tape, zx._machine.ula.keys


def meddle(zx, rng):
    match rng.randrange(12):
        case 0:
            zx.press(rng.choice(["a", "symbol+p", "joy-up"]), rng.randrange(4))
        case 1:
            zx.type("hi")
        case 2:
            zx.memory[rng.choice([40000, 0x4100, 0x5805])] = rng.randrange(256)
        case 3:
            zx.hold("z") if rng.random() < 0.5 else zx.release()
        case 4:
            zx.registers.r = rng.randrange(256)
        case 5 if zx.model == "48k" or zx._machine.ula.rom:  # the other ROM crashes
            zx.nmi()
        case 6:
            zx.call(0x9000, frame_tstate=rng.randrange(69_000), a=rng.randrange(8))
        case 7:
            zx.tape.insert("b-jack")
            zx.tape.play()
        case 8:
            zx.run(frames=rng.randrange(150))
        case 9:
            zx.load(rng.randbytes(9), address=39995)
        case _:
            zx.run(tstates=rng.randrange(100_000))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("megabytes", [2, 64])
def test_the_past_is_exactly_as_it_was(model, megabytes):
    rng, zx = random.Random(model + str(megabytes)), Spectrum(model)
    zx.load(LISTENER)
    zx.memory[0x9000:0x9003] = b"\xd3\xfe\xc9"
    zx.run(frames=5)
    zx.keep_history(megabytes)
    moments = []
    for _ in range(80):
        meddle(zx, rng)
        zx.step()
        moments.append((zx._machine.clock, state(zx)))
        zx.step()
    for clock, expected in [*reversed(moments), *rng.sample(moments, 8)]:
        go_to(zx, clock)
        assert state(zx) == expected


def go_to(zx, clock):
    while zx._machine.clock > clock:
        zx.step_back((zx._machine.clock - clock) // 8 + 1)
    zx._machine.due = zx._machine.clock
    zx.run(tstates=clock - zx._machine.clock)


@pytest.mark.parametrize("model", MODELS)
def test_step_back_undoes_each_step(model):
    zx = run_to(running(model=model), "copied")
    zx.keep_history()
    states = []
    for _ in range(150):  # through HALT, the interrupt and its routine
        states.append(everything(zx))
        zx.step()
    last = everything(zx)
    for expected in reversed(states):
        assert zx.step_back().reason == "step"
        assert everything(zx) == expected
    assert zx.step_back() == ("start", zx.labels["copied"])
    zx.step(150)
    assert everything(zx) == last
    zx.step_back(140)
    assert everything(zx) == states[10]


def test_typing_is_replayed_until_something_new_is_done():
    zx = Spectrum()
    zx.keep_history()
    zx.run(frames=1)
    zx.type("PRINT 6*7\n")
    frames, typed = zx.frames, everything(zx)
    assert zx.step_back(10**9).reason == "start" and zx.tstates == 0
    everything(zx), zx.tape.position, zx.fork().press("a")
    zx.run(frames=frames)
    assert everything(zx) == typed and zx.screen.text.startswith("42")

    zx.run_back()
    zx.memory[40000] = 1
    zx.run(frames=frames)
    assert "1982" in zx.screen.text


def test_a_load_in_real_time_is_replayed_alike_by_both_builds():
    zx = Spectrum()
    zx.keep_history()
    zx.load(assemble(GAME, "--tapbas")[0], fast=False)
    moments = []
    for _ in range(12):
        zx.run(tstates=2_900_001)
        moments.append((zx._machine.clock, state(zx)))
    assert zx.last_write(0x8001).instruction == "LD (IX+$00),L"
    with zx.profile():
        for clock, expected in reversed(moments):
            go_to(zx, clock)
            assert state(zx) == expected


def test_a_look_at_a_playing_tape_keeps_the_future():
    zx = rig(FOREVER, t=100)
    zx.tape.insert("b-jack")
    zx.tape.play()
    zx.keep_history()
    zx.run(frames=3)
    zx.memory[40000] = 7
    zx.step_back(3000)
    assert zx.tape.progress > 0 == zx.memory[40000]
    zx.step(3000)
    assert zx.memory[40000] == 7


def test_a_press_that_is_cut_short_ends_on_time_after_going_back():
    plain, zx = Spectrum(), Spectrum()
    plain.press("p")
    zx.keep_history()
    with zx.break_at(0x0F81):  # ADD-CHAR
        assert zx.press("p").hit
    zx.step_back(50)
    zx.run(frames=10 - zx.frames)
    assert everything(zx) == everything(plain)


@pytest.mark.parametrize("condition", ["b == 2", lambda zx: zx.registers.b == 2])
def test_running_back(condition):
    zx = running()
    zx.keep_history()
    zx.run(frames=450)
    point = zx.break_at("loop", condition)
    zx.watch("score", "value == 84")
    seen = []
    while (stop := zx.run_back()).hit:
        seen.append((stop.reason, zx._engine.symbols.near(stop.pc), zx.registers.c, zx.memory["score"]))
    assert seen == [
        ("breakpoint", "loop", 1, 84),
        ("watchpoint", "stores", 2, 42),
        ("breakpoint", "loop", 2, 42),
        ("breakpoint", "loop", 3, 0),
    ]
    assert (stop, point.hits) == (("start", zx.labels["main"]), 0)
    assert zx.run(frames=5).hit.breakpoint is point


def test_running_back_to_a_basic_line():
    zx = Spectrum()
    zx.load(b"10 FOR n=1 TO 9\n20 LET a=1/(5-n)\n30 NEXT n")
    zx.keep_history()
    zx.wait_for("Number too big")
    zx.break_at_line(30)
    assert [(zx.run_back().reason, zx.basic.variables["n"]) for _ in range(2)] == [
        ("breakpoint", 4),
        ("breakpoint", 3),
    ]
    assert zx.basic.report is None


def test_who_wrote_it():
    tape, labels = assemble(GAME, "--tapbas")
    zx = Spectrum()
    zx.load_labels(labels)
    zx.keep_history()
    zx.load(tape)
    zx.watch("done")
    zx.run(frames=100)
    assert zx.last_write("done").by == "tape"
    with zx.break_at("stores", "c == 1"):
        zx.run(frames=100)
    when = zx.tstates
    zx.run(frames=700)
    before = everything(zx)

    found = zx.last_write("score")
    assert (found.by, found.pc, found.instruction) == ("instruction", zx.labels["stores"], "LD (score),A")
    assert (found.old, found.value, found.tstates) == (84, 126, when)
    assert (zx.last_write("done").by, zx.last_write("done").value) == ("tape", 0xC9)
    assert zx.last_write(50000) is None and zx.last_write(0) is None
    assert everything(zx) == before

    zx.memory["score"] = 5
    assert (zx.last_write("score").by, zx.last_write("score").old) == ("poke", 126)
    zx.call("stores", a=9, c=1)
    assert zx.last_write("score").value == 9
    zx.step_back(100)
    assert zx.last_write("score") == found


def test_the_writer_may_be_an_interrupt_or_a_line_of_basic():
    zx = rig("76", t=100, iff1=1)
    zx.keep_history()
    zx.step(3)
    assert (zx.last_write(0xBEFF).by, zx.last_write(0xBEFF).value) == ("interrupt", 0x80)
    zx.load(b"10 PRINT\n20 POKE 40000,3\n30 PRINT")
    zx.run(frames=9)
    assert zx.last_write(40000).line == 20 and zx.last_write(0xBEFF) is None


def test_a_byte_belongs_to_its_bank():
    # For A = 3, 4 and 6: page in that bank and store A at C000. Then page in 4.
    code = "".join(f"3e 0{bank} ed 79 32 00 c0 " for bank in (3, 4, 6)) + "3e 04 ed 79"
    zx = rig(code + FOREVER, "128k", t=100, bc=0x7FFD)
    zx.keep_history()
    zx.run(frames=1)
    assert (zx.last_write(0xC000).value, zx.last_write(0xC000).pc) == (4, 0x800B)
    assert zx.last_write(0x4000) is None


def test_saves_are_undone_too():
    zx = Spectrum()
    zx.keep_history()
    zx.call(0x04C2, a=0xFF, ix=0, de=2)
    assert zx.tape.saved == [with_checksum(0xFF, b"\xf3\xaf")]
    zx.run_back()
    assert zx.tape.saved == []
    zx.run(frames=2)
    assert len(zx.tape.saved) == 1


@pytest.mark.parametrize("poke", [0, 1, 4000])
def test_memory_is_bounded(poke, monkeypatch):
    monkeypatch.setattr(History, "records_tests", False)  # the plugin's own record has another bound
    zx = rig("34 18 fd", t=100, hl=0x9000)  # INC (HL), for ever
    zx.keep_history(1)
    zx.step()
    tracemalloc.start()
    for number in range(2500):
        zx.memory[0xA000 : 0xA000 + poke] = bytes([number & 0xFF]) * poke
        zx.run(frames=1 if poke else 40)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1.2 * 2**20
    now, end = everything(zx), zx.frames
    assert zx.run_back().reason == "start" and 0 < zx.frames < end - 20
    zx.run(frames=end - zx.frames)
    assert everything(zx) == now
