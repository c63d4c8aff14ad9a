"""The bare CPU. Times are from Zilog's manual."""

import io
import pickle
import runpy
import sys
import threading

import pytest

import rubberkey
from rubberkey import Z80, Error
from tests.support import PROJECT


@pytest.fixture(params=["plain", "with ROM", "with a breakpoint"])
def cpu(request):
    cpu = Z80()
    if request.param == "with ROM":
        cpu.protect(0x7000, 1)
    elif request.param == "with a breakpoint":
        cpu.break_at(0x7000)
    return cpu


def put(cpu, code, address=0):
    cpu.load(bytes.fromhex(code), address)
    return cpu


def state(cpu):
    return repr(cpu.registers), cpu.tstates, bytes(cpu.memory)


def fail(*_):
    raise KeyError("mine")


def test_all_of_memory_is_ram_with_no_waits(cpu):
    put(cpu, "3e 07 32 20 00 32 00 40 db fe 76")
    assert cpu.run() == ("halt", 11)
    assert (cpu.memory[0x20], cpu.memory[0x4000], cpu.registers.a) == (7, 7, 0xFF)
    assert (cpu.tstates, cpu.halted) == (7 + 13 + 13 + 11 + 4, True)
    assert (cpu.run(tstates=1_000_000).reason, cpu.tstates) == ("tstates", 1_000_048)


def test_ports_are_claimed_under_a_mask(cpu):
    seen = []
    cpu.on_output(lambda port, value: seen.append(("any", port, value)))
    cpu.on_output(lambda port, value: seen.append((port, value, cpu.registers.pc, cpu.tstates)), 0x10)
    cpu.on_input(lambda port: seen.append((port, cpu.registers.pc, cpu.tstates)) or 0x42, 0x1234, mask=0xFFFF)
    put(cpu, "3e 12 d3 10 d3 11 db 34 47 db 34 76").run()
    assert seen == [(0x1210, 0x12, 4, 18), ("any", 0x1211, 0x12), (0x1234, 6, 29)]
    assert (cpu.registers.b, cpu.registers.a) == (0x42, 0xFF)


def test_a_function_can_stand_for_a_routine(cpu):
    def double(port, value):
        cpu.registers.hl, cpu.registers.pc = 2 * cpu.registers.de, 0x20

    cpu.on_output(double)
    put(put(cpu, "76", 0x20), "11 34 12 d3 00 18 fe").run(tstates=100)
    assert (cpu.registers.hl, cpu.registers.pc) == (0x2468, 0x21)


def test_devices_and_rom():
    cpu, written = Z80(), []
    cpu.on_read(lambda address: address & 0xFF, 0x9010, 2)
    cpu.on_read(lambda address: 0x76, 13)
    cpu.on_write(lambda *write: written.append(write), 0x9010, 2)
    cpu.protect(0, 0x100)
    put(cpu, "2a 10 90 22 11 90 22 ff 00 22 10 90 00").run()
    assert written == [(0x9011, 0x10), (0x9010, 0x10), (0x9011, 0x11)]
    assert (cpu.memory[0x9010:0x9013], cpu.memory[0xFF:0x101], cpu.registers.pc) == (
        b"\0\0\x11",
        b"\0\x11",
        14,
    )


@pytest.mark.parametrize(
    ("mode", "byte", "pc", "tstates"), [(0, 0xD7, 0x10, 13), (1, 0xD7, 0x38, 13), (2, 0x20, 0x1234, 19)]
)
def test_an_interrupt_waits_for_the_instruction_after_ei(cpu, mode, byte, pc, tstates):
    put(put(cpu, "34 12", 0x4020), "06 05 10 fe fb 00 00 18 fe", 0x100)
    cpu.memory[pc] = 0x76
    cpu.registers.pc, cpu.registers.im, cpu.registers.i = 0x100, mode, 0x40
    cpu.interrupt(byte)
    cpu.run(tstates=7 + 60 + 8 + tstates + 4)
    assert (cpu.registers.pc, cpu.memory.word(cpu.registers.sp), cpu.halted) == (pc + 1, 0x106, True)
    assert cpu.tstates == 7 + 60 + 8 + tstates + 4
    cpu.registers.iff1 = 1
    assert cpu.run() == ("halt", pc + 1)  # the line has gone up


def test_mode_0_runs_any_opcode(cpu):
    put(cpu, "af fb 76 76").run()
    cpu.interrupt(0x3C)
    cpu.run()
    assert (cpu.registers.a, cpu.registers.pc, cpu.tstates, cpu.memory[2]) == (1, 4, 12 + 6 + 4, 0x76)


def test_a_function_can_ask_for_an_nmi(cpu):
    cpu.on_input(lambda port: cpu.nmi() or 0)
    put(put(cpu, "76", 0x66), "db 00 18 fe").run()
    assert (cpu.registers.pc, cpu.memory.word(cpu.registers.sp), cpu.tstates) == (0x67, 2, 11 + 11 + 4)


@pytest.mark.parametrize("code", ["db 00", "ed 78", "ed b2"])
def test_a_read_of_a_port_that_raises_has_not_happened(cpu, code):
    put(cpu, f"21 00 50 01 00 01 {code} 76").step(2)
    before, twin = state(cpu), cpu.fork()
    cpu.on_input(fail)
    with pytest.raises(KeyError, match="mine"):
        cpu.run()
    assert state(cpu) == before
    for each in cpu, twin:
        each.on_input(lambda port: 9)
        each.run()
    assert state(cpu) == state(twin)


@pytest.mark.parametrize("code", ["34", "ed b0", "dd e1", "e3", "dd 2a ff 4f", "c3 00 50"])
def test_a_read_of_memory_that_raises_has_not_happened(code):
    cpu = put(Z80(), f"21 00 50 f9 {code}")
    cpu.step(2 + code.startswith("c3"))
    before = state(cpu)
    cpu.on_read(fail, 0x5000)
    with pytest.raises(KeyError):
        cpu.run()
    assert state(cpu) == before


def test_a_write_that_raises_is_whole(cpu):
    cpu.on_output(fail)
    put(cpu, "d3 00 76")
    with pytest.raises(KeyError) as caught:
        cpu.run()
    assert (cpu.registers.pc, cpu.tstates, caught.traceback[-1].name) == (2, 11, "fail")
    assert cpu.run() == ("halt", 3)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda cpu: None, "gave None for .FF00"),
        (lambda cpu: 256, "not a byte"),
        (lambda cpu: -1, "not a byte"),
        (lambda cpu: cpu.run(tstates=1), "cannot run"),
        (lambda cpu: cpu.call(0), "cannot run"),
        (lambda cpu: setattr(cpu.registers, "pc", 9), "cannot set registers"),
    ],
)
def test_what_a_function_must_not_do(answer, cause):
    cpu = put(Z80(), "db 00 76")
    cpu.on_input(lambda port: answer(cpu))
    with pytest.raises(Error, match=cause):
        cpu.run()
    assert (cpu.registers.pc, cpu.tstates) == (0, 0)


def test_functions_leak_nothing_and_run_on_any_thread():
    cpu, answer = put(Z80(), "db 00 d3 00 18 fa"), type("Byte", (int,), {})(7)
    cpu.on_input(lambda port: answer)
    cpu.on_output(lambda port, value: answer)
    references, blocks = sys.getrefcount(answer), sys.getallocatedblocks()
    thread = threading.Thread(target=cpu.run, args=(34 * 50_000,))
    thread.start()
    thread.join()
    assert (cpu.tstates, sys.getrefcount(answer)) == (34 * 50_000, references)
    assert sys.getallocatedblocks() < blocks + 20_000


def test_the_debugger_knows_no_rom():
    cpu = put(Z80(), "cd 10 00 76")
    put(cpu, "06 03 10 fe 32 3c 5c c9", 0x10).load_labels({"main": 0, "delay": 0x10})
    cpu.keep_history()
    cpu.watch(0x5C3C)
    with cpu.profile() as profile, cpu.trace() as trace:
        assert cpu.run().hit.pc == 0x14
    assert [frame.name for frame in cpu.backtrace()] == ["delay", "main"]
    assert {name: cost.tstates for name, cost in profile.by_label.items()} == {
        "delay": 7 + 34 + 13,
        "main": 17,
    }
    assert trace[0].text == cpu.disassemble(0)[0].text == "CALL delay"
    assert cpu.last_write(0x5C3C).line is None
    assert (cpu.step_back(2).pc, cpu.registers.b) == (0x12, 1)
    with pytest.raises(Error, match="history"):
        cpu.on_output(print)


def test_a_call_keeps_its_stack_off_code_and_rom():
    cpu = put(put(Z80(), "e5 e1 c9", 0x3FFF), "55" * 0x100, 0xFF00)
    cpu.protect(0xF000, 0xF00)
    result = cpu.call(0x3FFF, hl=5)
    assert (result.tstates, result.registers.hl, result.registers.sp, cpu.tstates) == (31, 5, 0xF000, 31)
    with pytest.raises(rubberkey.Timeout, match="no RET"):
        Z80().call(0x8000)


def test_copies_have_the_rom_and_the_lines():
    cpu = put(Z80(), "ed 56 32 50 00 fb 76")
    put(cpu, "76", 0x38).protect(0, 0x100)
    cpu.interrupt()
    moment, copies = cpu.checkpoint(), [cpu.fork(), pickle.loads(pickle.dumps(cpu)), Z80()]
    copies[-1].restore(moment)
    for each in *copies, cpu:
        assert (each.run(), each.memory[0x50]) == (("halt", 0x39), 0)
    with pytest.raises(Error, match="each other's"):
        rubberkey.Spectrum().restore(moment)


def test_the_serial_computer(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"hello, z80\n{a}\n")))
    runpy.run_path(str(PROJECT / "examples/serial_computer.py"), run_name="__main__")
    assert capsys.readouterr().out == "Ready\nHELLO, Z80\n{A}\n"
