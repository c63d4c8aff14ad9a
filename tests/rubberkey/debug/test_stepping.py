import pytest

from rubberkey import Error
from tests.rig import FOREVER, FRAME, rig
from tests.rubberkey.debug.assembly import run_to, running

AWKWARD = """
        org $8000
main:   call inline
        defb $76
past:   call pops
popped: ld b,3
enters: call deep
left:   rst $28
        defb $a1,$02,$38
summed: xor a
skips:  call nz,main
end_:   ret
inline: pop hl
        inc hl
        jp (hl)
pops:   push bc
        push de
within: pop de
        pop bc
        call leaf
        ret
leaf:   ret
deep:   dec b
        call nz,deep
        ret
"""


def test_a_step_is_an_instruction_a_wait_or_an_interrupt():
    zx = rig("dd 21 00 00 dd fd 23 76", t=100, iff1=1)
    with zx.trace() as trace:
        places = [(zx.step().pc, zx.tstates) for _ in range(6)]
    woken = FRAME["48k"] - 100
    assert places == [
        (0x8004, 14),
        (0x8005, 18),
        (0x8007, 28),
        (0x8008, 32),
        (0x8008, woken),
        (0x38, woken + 13),
    ]
    texts = ["LD IX,$0000", "DEFB $DD", "INC IY", "HALT", "(halted)", "(interrupt)"]
    assert [step.text for step in trace] == texts


def test_many_steps_stop_at_a_breakpoint_but_not_at_the_one_they_start_on():
    zx = running()
    zx.break_at("main")
    zx.break_at("fill")
    assert zx.step(0) == ("step", zx.labels["main"])
    assert zx.step(100) == ("breakpoint", zx.labels["fill"])
    assert zx.step(5) == ("step", zx.labels["copy"])


@pytest.mark.parametrize(
    ("start", "end"), [("round", "pause"), ("pause", "woken"), ("copy", "copied"), ("outs", "counts")]
)
def test_over(start, end):
    zx = run_to(running(), start)
    assert zx.step_over() == ("step", zx.labels[end])
    assert not zx._machine.core.halted


@pytest.mark.parametrize(
    ("start", "end"),
    [("main", "past"), ("past", "popped"), ("enters", "left"), ("left", "summed"), ("skips", "end_")],
)
def test_over_awkward_calls(start, end):
    zx = running(AWKWARD)
    if start != "main":
        run_to(zx, start)
    assert zx.step_over() == ("step", zx.labels[end])


def test_over_an_interrupt():
    zx = rig("3c 3c", t=0, iff1=1, a=0)
    ticks = zx.memory[23672]
    assert zx.step_over().pc == 0x8001
    assert (zx.registers.a, zx.memory[23672]) == (1, ticks + 1)


def test_over_stops_at_a_breakpoint_inside():
    zx = run_to(running(), "asks")
    zx.break_at("times")
    assert zx.step_over() == ("breakpoint", zx.labels["times"])


def test_out_is_not_misled_by_pops_and_further_calls():
    zx = run_to(running(AWKWARD), "within")
    assert zx.step_out().pc == zx.labels["popped"]
    zx = run_to(running(), "copy")
    assert zx.step_out() == ("step", zx.labels["pause"])
    assert zx.step_out().pc == 0x2D2B  # through three interrupts, to where USR returns


def test_out_of_nothing_times_out():
    with pytest.raises(TimeoutError, match=r"3 frames: PC is \$8000"):
        rig(FOREVER).step_out(timeout=3)


def test_a_trace_keeps_the_last_steps_with_the_code_as_it_was():
    zx = run_to(running(), "asks")
    start = zx.tstates
    with zx.trace(last=4) as trace:
        zx.step_over()
        with pytest.raises(Error, match="already"), zx.trace():
            pass
    zx.memory["loop"] = 0
    zx.step(9)
    assert [(step.text, step.hl) for step in trace] == [
        ("DJNZ loop", 35),
        ("ADD HL,DE", 35),
        ("DJNZ loop", 42),
        ("RET", 42),
    ]
    assert trace[-1].tstates - start == 17 + 14 + 24 * 6 - 5
    assert str(trace).splitlines()[-1] == str(trace[3:][0]) and "hl=002A" in str(trace[-1])
