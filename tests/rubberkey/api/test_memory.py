import pytest

import rubberkey
from rubberkey import Spectrum
from tests.rig import out, rig, step


def test_bytes_and_slices():
    zx = Spectrum()
    zx.memory[0x7FFE:0x8002] = [1, 2, 3, 4]
    zx.memory[0x8000] = 9
    assert (zx.memory[0x7FFE:0x8002], zx.memory[0x8001]) == (b"\1\2\x09\4", 4)
    assert zx.memory[:4] == bytes.fromhex("f3 af 11 ff")  # DI; XOR A; LD DE,0xFFFF
    assert (zx.memory.banks[5][0x3FFF], zx.memory.banks[2][0]) == (2, 9)


def test_every_bank_of_the_128k_is_what_the_cpu_sees_when_it_is_paged_in():
    zx = Spectrum("128k")
    for bank in range(8):
        zx.memory.banks[bank][0x3000] = 100 + bank
    for bank in range(8):
        out(zx, 0x7FFD, bank)
        assert zx.memory[0xF000] == 100 + bank


@pytest.mark.parametrize(
    ("where", "value"),
    [(0, 1), (slice(0x3FFF, 0x4001), b"ab"), (0x10000, 1), (0x8000, 256), (slice(0x8000, 0x8002), b"abc")],
)
def test_a_bad_assignment_writes_nothing(where, value):
    zx = Spectrum()
    before = zx.memory[:]
    with pytest.raises(rubberkey.Error):
        zx.memory[where] = value
    assert zx.memory[:] == before


def test_the_48k_has_three_banks():
    with pytest.raises(rubberkey.Error, match="no bank 7, only 0, 2, 5"):
        Spectrum().memory.banks[7]


def test_registers_by_half_and_by_pair():
    zx = rig("09 d9", hl=0x1200, l=0x34, b=0x01, c=0x01, hl_=0xBEEF)  # ADD HL,BC; EXX
    step(zx), step(zx)
    assert (zx.registers.hl_, zx.registers.h, zx.registers.l, zx.registers.memptr) == (
        0x1335,
        0xBE,
        0xEF,
        0x1235,
    )


def test_a_register_refuses_what_it_cannot_hold():
    registers = Spectrum().registers
    for name, value in ("a", 256), ("hl", -1), ("im", 3), ("pc", 1.0):
        with pytest.raises(rubberkey.Error, match=f"register {name}"):
            setattr(registers, name, value)
    with pytest.raises(AttributeError, match="no register 'hk'"):
        registers.hk = 1
