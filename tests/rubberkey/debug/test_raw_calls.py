import json

import pytest

from rubberkey import Error, Spectrum
from rubberkey.frontends.cli import main
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/answers"
ROUTINES = CASES / "routines.bin"
WHERE_IS_SP = bytes.fromhex("210000 39 c9")  # LD HL,0; ADD HL,SP; RET


def raw(code=ROUTINES, address=0x8000, model="48k"):
    zx = Spectrum(model)
    zx.load(code, address=address)
    return zx


@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize(
    ("routine", "start", "tstates"),
    [(0x8000, 0, 41), (0x8000, 69_880, 41), (0x8010, 20_000, 52), (0x8030, 0, 256 * 13 - 5 + 10)],
)
def test_the_shell_and_python_agree(capsys, model, routine, start, tstates):
    words = [str(ROUTINES), str(routine), "--address", "0x8000", "--frame-tstate", str(start)]
    assert main(["call", *words, "--model", model, "--json"]) == 0
    zx = raw(model=model)
    result, shell = zx.call(routine, frame_tstate=start), json.loads(capsys.readouterr().out)
    assert result.tstates == shell["tstates"] == tstates
    assert vars(result.registers) == shell["registers"]
    zx.run(frames=3)
    assert zx.call(routine, frame_tstate=start).tstates == tstates


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_they_agree_on_code_that_uses_the_rom(capsys, tmp_path, model):
    (path := tmp_path / "a.bin").write_bytes(bytes.fromhex("3e41 d7 fb 76 c9"))  # print A, then HALT
    words = [str(path), "0xC000", "--address", "0xC000", "--interrupts", "--frame-tstate", "100"]
    assert main(["call", *words, "--model", model, "--json"]) == 0
    result = raw(path, "0:0xC000", model).call("0:0xC000", interrupts=True, frame_tstate=100)
    assert json.loads(capsys.readouterr().out)["tstates"] == result.tstates


def test_the_rom_is_48_basic_and_the_menu_goes_on():
    zx = raw(bytes.fromhex("3a0100 c9"), model="128k")  # LD A,(1); RET
    assert zx.call(0x8000).registers.a == 0xAF  # 48 BASIC begins DI, XOR A
    assert zx.memory[1] == 0x01


def test_registers_that_were_set_are_kept():
    zx = raw()
    zx.registers.b = 3
    assert [zx.call(0x8030, **given).tstates for given in ({}, {"bc": 0x200}, {})] == [44, 31, 44]


def test_interrupts_come_when_asked_for_and_after_the_call():
    zx = raw()
    ticks = zx.memory[23672]
    zx.call(0x8000)
    zx.run(frames=3)
    assert zx.memory[23672] - ticks in (2, 3)
    assert raw().call(0x8000, interrupts=True).tstates == 936


@pytest.mark.parametrize("code", ["76 c9", "fb 76 c9"])
def test_a_halt_is_told_of_interrupts(code):
    zx = raw(bytes.fromhex(code))
    with pytest.raises(TimeoutError, match="--interrupts"):
        zx.call(0x8000)
    assert zx.frames <= 1
    assert raw(bytes.fromhex(code)).call(0x8000, interrupts=True, frame_tstate=100).tstates > 69_000


def test_the_stack_spares_what_was_loaded():
    zx = raw()
    zx.load(b"\1" * 256, address=0xFF00)
    assert zx.fork().call(0x8020).registers.hl == zx.call(0x8020).registers.hl == 256
    assert zx.memory[0xFF00:] == b"\1" * 256


@pytest.mark.parametrize(
    ("model", "start", "end", "lowest", "highest"),
    [
        ("48k", 0x6000, 0x6100, 0x8000, 0xFFFF),
        ("48k", 0x8100, 0x10000, 0x8000, 0x8100),
        ("48k", 0x8000, 0x10000, 0x6000, 0x8000),
        ("128k", 0x8000, 0x8100, 0x8200, 0xC000),
        ("16k", 0x7000, 0x8000, 0x6000, 0x7000),
    ],
)
def test_the_stack_is_in_the_best_room(model, start, end, lowest, highest):
    zx = raw(WHERE_IS_SP.ljust(end - start, b"\1"), start, model)
    assert lowest < zx.call(start).registers.hl < highest


def test_no_room_for_a_stack():
    with pytest.raises(Error, match="give sp"):
        raw(WHERE_IS_SP.ljust(0xA400, b"\1"), 0x5C00).call(0x5C00)


def test_a_running_program_keeps_its_stack():
    zx = Spectrum()
    zx.load(b"10 CLEAR 30000: INPUT a")
    zx.run(frames=20)
    zx.load(WHERE_IS_SP, address=0x8000)
    assert zx.call(0x8000).registers.hl == zx.registers.sp - 2 < 30000
