"""Registers, immediates and the stack, by the numbers that opcodes give them.

`index` says which of HL, IX and IY a prefix has chosen. It and the register numbers are constants
in compiled code, so each of these chains folds to one branch.
"""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import CARRY, PARITY, SIGN, ZERO

HL, IX, IY = range(3)
B, C, D, E, H, L, MEMORY, A = range(8)
PAIR_BC, PAIR_DE, PAIR_HL, PAIR_SP = range(4)


def pair(cpu: Cpu, number: int, index: int) -> int:
    if number == PAIR_BC:
        return cpu.bc
    if number == PAIR_DE:
        return cpu.de
    if number == PAIR_SP:
        return cpu.sp
    return cpu.hl if index == HL else cpu.ix if index == IX else cpu.iy


def set_pair(cpu: Cpu, number: int, index: int, value: int) -> None:
    if number == PAIR_BC:
        cpu.bc = value
    elif number == PAIR_DE:
        cpu.de = value
    elif number == PAIR_SP:
        cpu.sp = value
    elif index == HL:
        cpu.hl = value
    elif index == IX:
        cpu.ix = value
    else:
        cpu.iy = value


def register(cpu: Cpu, number: int, index: int) -> int:
    if number == A:
        return cpu.a
    both = pair(cpu, number >> 1, index)
    return both & 0xFF if number & 1 else both >> 8


def set_register(cpu: Cpu, number: int, index: int, value: int) -> None:
    if number == A:
        cpu.a = value
    else:
        both = pair(cpu, number >> 1, index)
        both = both & 0xFF00 | value if number & 1 else both & 0xFF | value << 8
        set_pair(cpu, number >> 1, index, both)


def condition(cpu: Cpu, number: int) -> bool:
    """NZ, Z, NC, C, PO, PE, P, M."""
    flag = ZERO if number < 2 else CARRY if number < 4 else PARITY if number < 6 else SIGN
    return (cpu.f & flag != 0) == (number & 1 != 0)


def signed(byte: int) -> int:
    return (byte ^ 0x80) - 0x80


def next_byte(cpu: Cpu) -> int:
    value = cpu.read_operand(cpu.pc)
    cpu.pc += 1
    return value


def next_word(cpu: Cpu) -> int:
    low = next_byte(cpu)
    return low | next_byte(cpu) << 8


def linger(cpu: Cpu, tstates: int) -> None:
    """Internal cycles after an operand read, whose address is still on the bus."""
    cpu.idle_on_operand((cpu.pc - 1) & 0xFFFF, tstates)


def refresh(cpu: Cpu, tstates: int) -> None:
    """Internal cycles after an opcode fetch, when the refresh address IR is still on the bus."""
    cpu.idle_on_refresh(tstates)


def displace(cpu: Cpu, index: int) -> None:
    """Read the d of (IX+d), leaving the address in MEMPTR."""
    cpu.memptr = pair(cpu, PAIR_HL, index) + signed(next_byte(cpu))


def memory_operand(cpu: Cpu, index: int) -> int:
    """The address of (HL) or (IX+d)."""
    if index == HL:
        return cpu.hl
    displace(cpu, index)
    linger(cpu, 5)
    return cpu.memptr


def push(cpu: Cpu, value: int) -> None:
    cpu.sp -= 2
    cpu.write_word_downwards(cpu.sp, value)


def pop(cpu: Cpu) -> int:
    value = cpu.read_word(cpu.sp)
    cpu.sp += 2
    return value


def jump(cpu: Cpu, target: int) -> None:
    cpu.pc = cpu.memptr = target
