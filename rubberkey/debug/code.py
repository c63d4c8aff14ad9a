"""A machine's memory as instructions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rubberkey_z80.disassembler import LONGEST, Instruction, disassemble

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum


def instruction_at(zx: Spectrum, address: int) -> Instruction:
    return disassemble(zx._machine.read(address, LONGEST), address, zx.labels._names)


def instructions_from(zx: Spectrum, address: int, count: int) -> list[Instruction]:
    found = []
    for _ in range(count):
        found.append(instruction_at(zx, address))
        address = address + len(found[-1].code) & 0xFFFF
    return found
