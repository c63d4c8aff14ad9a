"""A machine's memory as instructions."""

from rubberkey.engine.engine import Engine
from rubberkey_z80.disassembler import LONGEST, Instruction, disassemble


def instruction_at(engine: Engine, address: int) -> Instruction:
    return disassemble(engine.machine.read(address, LONGEST), address, engine.symbols.names)


def instructions_from(engine: Engine, address: int, count: int) -> list[Instruction]:
    found = []
    for _ in range(count):
        found.append(instruction_at(engine, address))
        address = address + len(found[-1].code) & 0xFFFF
    return found
