"""Every opcode from seeded random states, on one of our builds and on SkoolKit."""

import random

from tests.oracle import REGISTERS, Oracle, ram_of

ROUNDS = 6
PREFIXES = (0xCB, 0xDD, 0xED, 0xFD)
DISPLACEMENT = None
OPCODES = [
    *((op,) for op in range(256) if op not in PREFIXES),
    *((prefix, op) for prefix in (0xCB, 0xED) for op in range(256)),
    *((prefix, op) for prefix in (0xDD, 0xFD) for op in range(256) if op not in PREFIXES),
    *((prefix, 0xCB, DISPLACEMENT, op) for prefix in (0xDD, 0xFD) for op in range(256)),
]
EDGES = (0x00, 0x01, 0x0F, 0x10, 0x3F, 0x40, 0x7F, 0x80, 0x99, 0xBF, 0xC0, 0xFE, 0xFF)


def random_byte(rng):
    return rng.choice(EDGES) if rng.random() < 0.4 else rng.randrange(256)


def cases(seed):
    """Code and registers. Ports have bit 1 set, since SkoolKit's 128K ports are not read as the real ones."""
    rng = random.Random(seed)
    for opcode in OPCODES * ROUNDS:
        code = bytearray(random_byte(rng) if byte is DISPLACEMENT else byte for byte in (*opcode, None, None))
        registers = {name: random_byte(rng) << 8 | random_byte(rng) for name in REGISTERS}
        registers |= {
            "i": random_byte(rng),
            "r": random_byte(rng),
            "im": rng.randrange(3),
            "iff1": rng.randrange(2),
        }
        registers["pc"] = rng.choice((0x7FFD, 0xBFFD, 0x5B00, 0x8000, 0xC000, 0xF000)) + rng.randrange(4)
        if is_port_instruction(opcode):
            registers["bc"] |= 2
            code[len(opcode)] |= 2
        yield opcode, bytes(code), registers, rng


def is_port_instruction(opcode):
    if opcode[0] == 0xED:
        return opcode[1] & 0xC6 == 0x40 or opcode[1] & 0xE6 == 0xA2
    return 0xCB not in opcode[:2] and opcode[-1] in (0xD3, 0xDB)


def comparable(opcode, registers):
    """Without what SkoolKit lacks; the test vectors cover those bits."""
    if opcode[-1] in (0x37, 0x3F) and not {0xCB, 0xED} & set(opcode):  # SCF and CCF need Q
        return registers | {"af": registers["af"] & ~0x28}
    return registers


def step_oracle(oracle, opcode, registers):
    oracle.set(registers)
    oracle.step()
    # SkoolKit runs a prefix that changes nothing as an instruction of its own.
    if opcode[0] in (0xDD, 0xFD) and (oracle.registers()["r"] - registers["r"]) & 0x7F == 1:
        oracle.step()


def disagreements(zx, seed):
    """On a Spectrum, at random times round the start of the picture, with contention."""
    zx.memory[0x5B00:] = random.Random(seed).randbytes(0xA500)
    machine, oracle, found = zx._machine, Oracle.copying(zx), {}

    def poke(address, data):
        zx.memory[address : address + len(data)] = data
        for offset, byte in enumerate(data):
            oracle.simulator.memory[address + offset] = byte

    for opcode, code, registers, rng in cases(seed):
        if is_port_instruction(opcode):
            poke(0x4000, b"\xff" * 64)  # so that the floating bus reads as an idle one
            poke(0x5800, b"\xff" * 32)
        poke(registers["pc"], code)
        for name, value in (registers | {"iff2": registers["iff1"], "halted": 0}).items():
            setattr(machine.core, name, value)
        machine.run_until(0)
        machine.core.t = oracle.t = rng.randrange(14300, 14520)
        machine.ula.log_ends[:] = 0, 0  # the clock has gone back, so the logs would overflow
        machine.ula.sound_counts[:] = 0, 0, 0, 0

        zx._engine.run_until(machine.clock + 1)
        step_oracle(oracle, opcode, registers)

        ours = {name: getattr(machine.core, name) for name in REGISTERS} | {"t": zx.frame_tstate}
        theirs = comparable(opcode, oracle.registers()) | {"t": oracle.t}
        if wrong := {name for name, value in comparable(opcode, ours).items() if theirs[name] != value}:
            found[code.hex(" ")] = wrong
        assert ram_of(zx) == oracle.ram(), f"memory differs after {code.hex(' ')} from {registers}"
    return found
