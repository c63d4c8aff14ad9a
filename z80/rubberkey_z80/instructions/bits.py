"""Rotates, shifts, and single bits."""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import BITS53, CARRY, HALF, SZ53P, set_flags
from rubberkey_z80.instructions.arithmetic import KEPT_BY_MINOR_OPERATIONS
from rubberkey_z80.operands import HL, MEMORY, register, set_register

RLC, RRC, RL, RR, SLA, SRA, SLL, SRL = range(8)
SHIFT, BIT, RES, SET = range(4)


def shifted(cpu: Cpu, operation: int, value: int) -> int:
    """The result, with the bit that fell out as bit 8."""
    if operation == RL or operation == RR:
        entering = cpu.f & CARRY
    elif operation == RLC or operation == SRA:
        entering = value >> 7
    elif operation == RRC:
        entering = value & 1
    else:
        entering = 1 if operation == SLL else 0
    if operation & 1:
        return value >> 1 | entering << 7 | (value & 1) << 8
    return value << 1 | entering


def rotate_a(cpu: Cpu, op: int, index: int) -> None:
    """RLCA, RRCA, RLA and RRA."""
    result = shifted(cpu, op >> 3, cpu.a)
    cpu.a = result
    set_flags(cpu, cpu.f & KEPT_BY_MINOR_OPERATIONS | result & BITS53 | result >> 8)


def altered(cpu: Cpu, op: int, value: int) -> int:
    """What a shift, RES or SET makes of a value."""
    if op >> 6 == SHIFT:
        result = shifted(cpu, op >> 3, value)
        set_flags(cpu, SZ53P[result & 0xFF] & ~CARRY | result >> 8)
        return result & 0xFF
    mask = 1 << (op >> 3 & 7)
    return value & ~mask if op >> 6 == RES else value | mask


def alter_r(cpu: Cpu, op: int, index: int) -> None:
    set_register(cpu, op & 7, HL, altered(cpu, op, register(cpu, op & 7, HL)))


def alter_memory(cpu: Cpu, op: int, index: int) -> None:
    address = cpu.hl if index == HL else cpu.memptr
    value = cpu.read(address)
    cpu.idle(address, 1)
    result = altered(cpu, op, value)
    cpu.write(address, result)
    if op & 7 != MEMORY:  # undocumented: after DDCB the result reaches a register too
        set_register(cpu, op & 7, HL, result)


def examine(cpu: Cpu, op: int, value: int, leaked: int) -> None:
    """BIT. Flags 5 and 3 come from whatever was last on the internal bus."""
    bit = value & 1 << (op >> 3 & 7)
    set_flags(cpu, cpu.f & CARRY | HALF | SZ53P[bit] & ~BITS53 | leaked & BITS53)


def bit_r(cpu: Cpu, op: int, index: int) -> None:
    value = register(cpu, op & 7, HL)
    examine(cpu, op, value, value)


def bit_memory(cpu: Cpu, op: int, index: int) -> None:
    address = cpu.hl if index == HL else cpu.memptr
    value = cpu.read(address)
    cpu.idle(address, 1)
    examine(cpu, op, value, cpu.memptr >> 8)


def rld_rrd(cpu: Cpu, op: int, index: int) -> None:
    value, digit = cpu.read(cpu.hl), cpu.a & 15
    cpu.idle(cpu.hl, 4)
    cpu.write(cpu.hl, (value << 4 | digit) & 0xFF if op & 8 else digit << 4 | value >> 4)
    cpu.a = cpu.a & 0xF0 | (value >> 4 if op & 8 else value & 15)
    set_flags(cpu, cpu.f & CARRY | SZ53P[cpu.a])
    cpu.memptr = cpu.hl + 1
