"""INT, NMI, HALT and prefix chains, which the vectors leave out. Figures are from Zilog's manual."""

import pytest

from tests.rig import FRAME, MODELS, rig, start, step


def pushed(zx):
    return int.from_bytes(zx.memory[zx.registers.sp : zx.registers.sp + 2], "little")


@pytest.mark.parametrize(("mode", "tstates", "target"), [(0, 13, 0x38), (1, 13, 0x38), (2, 19, 0x9234)])
def test_each_mode(mode, tstates, target):
    zx = rig("00", iff1=1, iff2=1, im=mode, i=0x90, r=0xFF)
    zx.memory[0x90FE:0x9101] = b"\x00\x34\x92"  # the vector is at 0xFF, with bit 0 set
    assert step(zx) == tstates
    registers = zx.registers
    assert (registers.pc, registers.memptr, pushed(zx)) == (target, target, 0x8000)
    assert (registers.iff1, registers.iff2, registers.r) == (0, 0, 0x80)


@pytest.mark.parametrize(("model", "length"), [("48k", 32), ("128k", 36)])
def test_int_is_held_for_a_while_and_then_missed(model, length):
    for t, pc in (length - 1, 0x38), (length, 0x8001):
        zx = rig("00", model, t=t, iff1=1)
        step(zx)
        assert zx.registers.pc == pc


@pytest.mark.parametrize("code", ["fb 00", "fb fb fb 00", "fb dd fd dd 00", "fb dd 23"])
def test_not_straight_after_ei_or_a_prefix(code):
    zx = rig(code + " 00 00")
    while zx.registers.pc != 0x38:
        step(zx)
    assert pushed(zx) == 0x8000 + len(code.split())


def test_taken_twice_if_enabled_again_in_time():
    zx = rig("00", iff1=1, im=2, i=0x90)
    zx.memory[0x90FF:0x9101] = b"\x00\xa0"
    zx.memory[0xA000:0xA004] = bytes.fromhex("fb 00 18 fe")  # 19 + 4 + 4 T-states, so INT is still there
    zx.run(tstates=200)
    assert zx.registers.sp == 0xBF00 - 4


def test_only_the_last_prefix_of_a_chain_counts():
    zx = rig("dd fd dd fd 21 34 12", t=100, r=0, ix=0)
    zx.run(tstates=26)
    assert (zx.registers.iy, zx.registers.ix, zx.registers.r, zx.tstates) == (0x1234, 0, 5, 26)


def test_a_prefix_does_not_reach_past_ed():
    zx = rig("dd ed 6a", t=100, hl=0x1111, ix=0x2222, f=0)
    assert (step(zx), zx.registers.hl, zx.registers.ix) == (19, 0x2222, 0x2222)


def test_memory_full_of_prefixes_still_ends_its_frames():
    zx = rig("dd" * 0x7000, t=100)
    zx.run(frames=1)
    assert zx.frame_tstate < 4


@pytest.mark.parametrize("model", MODELS)
def test_halt_fetches_until_the_interrupt(model):
    zx = rig("76", model, t=101, iff1=1, r=0)
    zx.run(frames=1)
    fetches = -(-(FRAME[model] - 101) // 4)
    assert (zx.registers.pc, zx.registers.r, zx.frame_tstate) == (0x8001, fetches % 128, 1)
    step(zx)
    assert (zx.registers.pc, pushed(zx)) == (0x38, 0x8001)


@pytest.mark.parametrize(("at", "second_fetch"), [(0x7FFE, 4 + 4), (0x7FFF, 4)])
def test_halt_is_contended_by_the_next_address(at, second_fetch):
    zx = rig("76", t=14335, at=at)
    assert (step(zx), step(zx)) == (6 + 4, second_fetch)


def test_an_interrupt_clears_the_parity_that_ld_a_i_has_just_read():
    for t, parity in (FRAME["48k"] - 9, 0), (FRAME["48k"] - 13, 4):
        zx = rig("ed 57 00 00", t=t, iff1=1, iff2=1)
        while zx.registers.pc != 0x38:
            step(zx)
        assert zx.registers.f & 4 == parity


def test_nmi_keeps_iff2_for_retn():
    zx = rig("76", t=100, iff1=1, iff2=1)
    step(zx)
    zx.nmi()
    registers = zx.registers
    assert (registers.pc, pushed(zx), zx.tstates, registers.iff1, registers.iff2) == (0x66, 0x8001, 15, 0, 1)
    start(zx, "ed 45", at=0x9000, sp=registers.sp, iff2=1)
    step(zx)
    assert (registers.pc, registers.iff1) == (0x8001, 1)


def test_scf_sees_whether_flags_were_just_computed():
    # CP 0x28 leaves bits 5 and 3 set with A = 0. Straight after it they are cleared; after a NOP they stay.
    for code, bits in ("fe 28 37", 0), ("fe 28 00 37", 0x28), ("fe 28 dd 37", 0x28):
        zx = rig(code + " 18 fe", t=100, a=0)
        zx.run(tstates=50)
        assert zx.registers.f & 0x28 == bits
