"""Each build of the CPU is separate machine code, so each meets every opcode."""

import ctypes
import random

import pytest

from rubberkey import Spectrum
from rubberkey.compiler.native import native
from rubberkey.core.bare_z80 import BareZ80
from rubberkey_ula.devices import paging_128
from tests.oracle import REGISTERS, Oracle
from tests.z80.differential import OPCODES, ROUNDS, cases, comparable, disagreements, step_oracle
from tests.z80.recording_bus import RecordingBus


def test_the_cases_cover_every_page():
    assert len(set(OPCODES)) == 252 * 3 + 256 * 4


def test_48k():
    assert disagreements(Spectrum(kempston=False, printer=False), seed=48) == {}


@pytest.mark.parametrize("bank", [3, 4])
def test_128k(bank):
    zx = Spectrum("128k", kempston=False, printer=False)
    paging_128.write(zx._machine.ula, 0, 0x7FFD, bank)
    assert disagreements(zx, seed=bank) == {}


@pytest.mark.parametrize(("model", "bank"), [("48k", 0), ("128k", 1)])
def test_the_instrumented_cores(model, bank):
    zx = Spectrum(model, kempston=False, printer=False)
    if bank:
        paging_128.write(zx._machine.ula, 0, 0x7FFD, bank)
    zx.watch(0, "value > 255", length=0x10000, on="access")
    zx.watch_port(0, "value > 255", mask=0)
    with zx.profile() as profile:
        assert disagreements(zx, seed=bank) == {}
    assert sum(cost.hits for cost in profile.by_address.values()) == len(OPCODES) * ROUNDS


@pytest.mark.parametrize("layout", [BareZ80, RecordingBus])
def test_flat_memory(layout):
    cpu = layout(fetches=1)
    cpu.port_value = 0xFF
    memory = memoryview(cpu.ula.memory if layout is BareZ80 else cpu.memory).cast("B")[:0x10000]
    memory[:] = rom_and_ram = random.Random(1).randbytes(0x10000)
    oracle = Oracle(list(memory))
    oracle.outfe = 0x10
    oracle.write_port = lambda *_: None
    oracle.simulator.set_tracer(oracle)
    for opcode, code, registers, _ in cases(seed=64):
        for offset, byte in enumerate(code):
            memory[registers["pc"] + offset] = oracle.simulator.memory[registers["pc"] + offset] = byte
        for name, value in (
            registers | {"iff2": registers["iff1"], "t": 100, "deadline": 101, "until": 101, "halted": 0}
        ).items():
            setattr(cpu, name, value)
        oracle.t = 100  # in the top border, where nothing is contended

        native(layout).run(ctypes.addressof(cpu))
        step_oracle(oracle, opcode, registers)

        ours = {name: getattr(cpu, name) for name in REGISTERS}
        assert comparable(opcode, ours) == comparable(opcode, oracle.registers()), code.hex(" ")
        assert (cpu.t, bytes(memory[0x4000:])) == (oracle.t, oracle.ram()), code.hex(" ")
        memory[:0x4000] = rom_and_ram[:0x4000]  # SkoolKit has ROM there
        if layout is RecordingBus:
            cpu.log.length = 0
