import numpy as np
import pytest

from rubberkey import Z80, Error, Spectrum, Timeout
from tests.support import PROJECT

# HL = H * E: LD D,0; LD L,D; LD B,8; loop: ADD HL,HL; JR NC,skip; ADD HL,DE; skip: DJNZ loop; RET
MULTIPLY = "16 00 6a 06 08 29 30 01 19 10 fa c9"


def machine(code, kind=Z80, address=0x8000):
    made = kind()
    made.load(bytes.fromhex(code), address=address)
    made.load_labels({"f": address})
    return made


@pytest.mark.parametrize("kind", [Z80, Spectrum])
def test_a_multiply_for_every_input(kind):
    cpu = machine(MULTIPLY, kind)
    before = repr(cpu.registers), cpu.tstates, bytes(cpu.memory)
    sweep = cpu.sweep("f", h=range(256), e=range(255))
    assert (sweep.registers.hl == np.outer(range(256), range(255))).all()
    # 18 + 8 * (11 + 12 + 13) - 5 + 10, and 6 more for each bit of H.
    assert (sweep.tstates == [[311 + 6 * h.bit_count()] for h in range(256)]).all()
    assert (sweep.min, sweep.mean, sweep.max, sweep.worst) == (311, 335, 359, {"h": 255, "e": 0})
    assert (repr(cpu.registers), cpu.tstates, bytes(cpu.memory)) == before


@pytest.mark.parametrize("kind", [Z80, Spectrum])
def test_each_input_starts_from_the_same_state(kind):
    sweep = machine("34 7e dd 23 c9", kind).sweep("f", b=range(20), hl=range(0x9000, 0xF000, 97))
    assert (sweep.registers.a == 1).all() and (sweep.registers.ix == 1).all()


def test_paging_and_banks_are_undone():
    # Counts in the bank that is there, pages in bank A, and counts there too.
    zx = machine("21 00 c0 34 56 01 fd 7f ed 79 34 5e c9", lambda: Spectrum("128k"))
    zx.memory.banks[3][0] = 40
    sweep = zx.sweep("f", b=range(50), a=[0x13, 0x14])
    assert (sweep.registers.d == zx.memory[0xC000] + 1).all() and (sweep.registers.e == [41, 1]).all()


def test_the_start_in_the_frame_is_swept_as_calls_find_it():
    zx, starts = machine("34 c9", Spectrum), [0, *range(14320, 14345), 69887]
    sweep = zx.sweep("f", frame_tstate=starts, hl=[0x4000, 0x9000])
    calls = [zx.fork().call("f", frame_tstate=start, hl=0x4000) for start in starts]
    assert sweep.tstates.tolist() == [[call.tstates, 21] for call in calls]
    assert sweep.contended[:, 0].tolist() == [call.tstates - 21 for call in calls]
    assert sweep.max > 21


def test_flags_halves_negatives_and_the_stack():
    cpu = machine("c1 d1 c5 ed 5a c9")  # adds the first argument and the carry to HL
    sweep = cpu.sweep("f", carry=[0, 1], stack=[np.array([-5, 3])], hl=[0x1101, 0x2202], h=0, af=0xFF)
    assert sweep.signed.hl.tolist() == [[[-4, -3], [4, 5]], [[-3, -2], [5, 6]]]
    assert sweep.registers.sign[0].tolist() == [[True, True], [False, False]]
    assert sweep.worst == {"carry": 0, "stack": [-5], "hl": 0x1101}


def test_functions_are_called_in_order_and_see_their_own_cpu():
    cpu, seen = machine("d3 00 3a 00 90 c9"), []

    def note(port, value):
        seen.append(cpu.registers.a)
        cpu.memory[0x9000] += 10

    cpu.on_output(note)
    assert (cpu.sweep("f", a=range(100)).registers.a == 10).all()
    assert (seen, cpu.memory[0x9000], cpu.tstates) == ([*range(100)], 0, 0)
    cpu.on_output(lambda port, value: 1 // (value - 7))
    with pytest.raises(ZeroDivisionError, match="with a=7"):
        cpu.sweep("f", a=range(100))


def test_coverage_counts_what_a_sweep_runs():
    cpu, example = Z80(), PROJECT / "examples/bounce"
    cpu.load_labels(example / "bounce.sld")
    cpu.load(b"\xc9", start := cpu._engine.symbols.lines.every_start[0].address)
    coverage = cpu.coverage()
    cpu.sweep(start, a=range(100))
    assert [sum(lines.values()) for lines in coverage.counts.values()] == [100]


@pytest.mark.parametrize(("code", "cause"), [("18 fe", "in 2 frames"), ("76", "halted"), ("00", "no RET")])
def test_the_first_input_that_does_not_return_is_named(code, cause):
    with pytest.raises(Timeout, match=f"with a=100 b=0 did not return.*{cause}"):
        machine(f"fe 64 d8 {code}", address=0xF000).sweep("f", a=range(256), b=range(256), timeout=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"hl": range(65536), "de": range(1025)}, "67,174,400 inputs"),
        ({"hl": range(10**30)}, "over the limit"),
        ({"h": range(257)}, "register h must be"),
        ({"h": [1, 2.5]}, "whole number"),
        ({"h": []}, "no values"),
        ({"h": iter([1])}, "range, list or array"),
        ({"q": [1]}, "no register 'q'"),
        ({"pc": [1]}, "pc cannot"),
        ({"sp": [0x9000]}, "sp cannot"),
        ({"frame_tstate": range(2)}, "no contention"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(Error, match=cause):
        machine("c9").sweep("f", **arguments)
