import json
from xml.etree import ElementTree

import pytest

from rubberkey import Error, Spectrum
from rubberkey.api.handle import engine_of
from rubberkey.debug.beam import picture_so_far
from rubberkey.frontends.cli import main
from tests.rig import FIRST_PIXEL, FRAME, rig
from tests.rubberkey.debug.assembly import run_to, running
from tests.rubberkey.symbols.test_toolchains import FILES, loaded

UNRULY = """
        org $8000
main:   ld (saved),sp
again:  ld sp,(saved)
        call outer
        nop
outer:  call puts
        defb "HI",0
past:   ld hl,chosen
        push hl
        ret
chosen: ld b,3
        call deep
        call quits
quits:  push hl
        jp again
puts:   pop hl
next:   ld a,(hl)
        inc hl
        call putc
        or a
        jr nz,next
        jp (hl)
putc:   ret
deep:   dec b
        call nz,deep
bottom: ret
saved:  defw 0
"""


def names(zx):
    return [frame.name for frame in zx.backtrace()]


def test_the_stack_survives_unruly_code():
    zx = running(UNRULY)
    zx.keep_history()
    expected = {
        "putc": ["putc", "puts", "outer"],
        "chosen": ["outer"],
        "bottom": ["deep", "deep", "deep", "outer"],
    }
    for outermost in "main", "again":  # the second time, USR was not seen
        for place, stack in expected.items():
            assert names(run_to(zx, place)) == [*stack, outermost]
        zx.run(frames=120)  # on the plain core, and past a checkpoint
        run_to(zx, "again")
    with zx.break_at("putc"):
        zx.run_back()
    assert names(zx)[:3] == ["putc", "puts", "outer"]


@pytest.mark.parametrize(
    ("start", "end"), [("puts", "c2"), ("args+1", "c5"), ("copy+8", "c4"), ("cls.l", "c3")]
)
def test_out_of_awkward_routines(start, end):
    zx = run_to(loaded("stepping/s.sna", "stepping/s.sym"), start)
    assert zx.step_out(timeout=2).pc == zx.labels[end]


def test_calls_that_nobody_saw_are_read_off_the_stack():
    twin = run_to(running(), "copy").fork()
    assert [(frame.name, frame.pc) for frame in twin.backtrace()] == [
        ("fill", twin.labels["copy"]),
        ("round", twin.labels["round"]),
    ]


def test_an_interrupt_is_a_frame():
    zx = loaded("bugs/g3.sna", "bugs/g3.sym")
    zx.break_on_interrupt()
    stop = zx.run(frames=3)
    assert (stop.pc, stop.hit.kind) == (0xFDFD, "interrupt")
    assert [(frame.name, frame.interrupted) for frame in zx.backtrace()] == [("isr", False), ("main", True)]
    assert zx.step_out().pc == zx.labels["main"] + 1


def test_ranges():
    zx = running()
    with zx.break_at("times+1", length="fill-times-1"):
        assert zx.run(frames=5).pc == zx.labels["times"] + 3
    with zx.break_on_leaving("main", length="score-main"):
        stop = zx.run(frames=5)  # through two more interrupts
    assert (stop.pc, stop.hit.pc, stop.hit.kind) == (0x2D2B, zx.labels["done"], "leave")


def test_the_stack_passing_a_bound():
    zx = loaded("stepping/s.sna", "stepping/s.sym")
    with zx.break_on_stack(0x8FFE, 0x9000):
        assert zx.run(frames=2).reason == "frames"  # though SP has pointed at data on either side
    zx = run_to(running(UNRULY), "chosen")
    with zx.break_on_stack(zx.registers.sp - 4):
        zx.run(frames=1)
    assert names(zx).count("deep") == 3
    zx = rig("e1 e1 e1", sp=0x9000)
    zx.break_on_stack(0x8F00, 0x9002)
    assert zx.run(frames=1).pc == 0x8002


@pytest.mark.parametrize(
    ("condition", "b"),
    [
        ("b == 2", 2),
        ("3 >= b", 3),
        ("hl > 14", 3),
        ("hl", 5),
        ("b < hl", 5),
        ("hl - b == 10", 4),
        ("b != 6 and a == 6", 5),
        ("b < 2 or hl == 14", 4),
        ("dpeek(sp) == told and b < 5", 4),
        ("peek(score) == 42", 6),
        ("not zero and b * b == 9", 3),
    ],
)
def test_conditions_in_a_loop(condition, b):
    zx = running()
    zx.break_at("loop", condition)
    assert (zx.run(frames=5).reason, zx.registers.b) == ("breakpoint", b)


def test_functions_have_their_callees_but_not_interrupts():
    zx = running()
    with zx.profile() as profile:
        zx.call("main", interrupts=True, sp=0xBF00)
    costs = profile.by_function
    assert costs["times"][:3] == (3 * 163, 3, 3 * 163) and costs["$0038"].hits >= 3
    assert costs["main"].inclusive == sum(costs[name].tstates for name in ("main", "times", "fill"))
    assert (
        costs["main"].inclusive + costs["$0038"].inclusive
        == profile.tstates
        == sum(profile.busy) + profile.halted
    )
    shown = json.loads(profile.speedscope())
    frames, (only,) = [frame["name"] for frame in shown["shared"]["frames"]], shown["profiles"]
    weights = {
        tuple(frames[n] for n in path): n for path, n in zip(only["samples"], only["weights"], strict=True)
    }
    assert weights["main", "times"] == 3 * 163
    tips = [tip.text for tip in ElementTree.fromstring(profile.flame_graph()).iterfind(".//{*}title")]
    assert any(tip.startswith("times: 489 T-states") for tip in tips)


def test_busy_frames_and_a_missed_interrupt():
    zx = loaded("bugs/g3.sna", "bugs/g3.sym")
    zx.run(frames=150)
    with zx.profile() as profile:
        zx.run(frames=2500)
    # The counter is 200 in frame 200, and then again after 256 interrupts and the one that was missed.
    assert profile.missed_interrupts == list(range(51, 2500, 257))
    assert (len(profile.busy), profile.worst_frame, profile.first_frame) == (2500, 50, 150)
    assert FRAME["48k"] - 4 < profile.busy[50] <= FRAME["48k"] and 2600 < profile.busy[0] < 3600
    assert "(waiting in HALT)" in profile.table() and "frame 201: no interrupt" in profile.plot()


@pytest.mark.parametrize(("frames", "status"), [("150", 0), ("250", 1)])
def test_a_budget(tmp_path, capsys, frames, status):
    charts = "--flame", f"{tmp_path}/flame.svg", "--plot", f"{tmp_path}/plot.svg"
    assert (
        main(["profile", f"{FILES}/bugs/g3.sna", "--frames", frames, "--budget", "9000", *charts]) == status
    )
    assert ("from frame 200 took " in capsys.readouterr().err) == status
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in charts[1::2])


def test_a_call_takes_flags_and_gives_them():
    zx = Spectrum()
    zx.load(bytes.fromhex("ed52c9"), address=0x8000)  # SBC HL,DE
    result = zx.call(0x8000, hl=1, de=1, carry=True)
    assert (result.signed.hl, result.registers.carry, result.registers.zero) == (-1, True, False)
    assert zx.call(0x8000, hl=-1, de=0xFFFF, f=0xFF, carry=0).registers.zero
    for given in {"a": -129}, {"carry": 2}, {"stack": 5}, {"stack": [0x10000]}:
        with pytest.raises(Error):
            zx.call(0x8000, **given)


def test_memory_takes_only_whole_numbers():
    with pytest.raises(Error) as caught:
        Spectrum().memory[1.5]
    assert isinstance(caught.value, TypeError)


def test_the_picture_is_drawn_as_far_as_the_beam():
    zx = rig("3e 02 d3 fe 18 fe", t=0)  # a red border, after a white one
    zx.run(tstates=FIRST_PIXEL["48k"] + 224 * 100 + 50)
    pixels = picture_so_far(engine_of(zx).machine)
    assert [tuple(pixels[y, 0]) for y in (123, 124, 125)] == [(215, 0, 0), (255, 128, 0), (144, 144, 144)]
