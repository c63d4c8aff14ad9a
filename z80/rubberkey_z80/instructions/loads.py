"""Loads, exchanges and the stack."""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import CARRY, PARITY, SZ53, set_flags
from rubberkey_z80.operands import (
    HL,
    PAIR_HL,
    PAIR_SP,
    displace,
    linger,
    memory_operand,
    next_byte,
    next_word,
    pair,
    pop,
    push,
    refresh,
    register,
    set_pair,
    set_register,
)


def ld_r_r(cpu: Cpu, op: int, index: int) -> None:
    set_register(cpu, op >> 3 & 7, index, register(cpu, op & 7, index))


def ld_r_n(cpu: Cpu, op: int, index: int) -> None:
    set_register(cpu, op >> 3 & 7, index, next_byte(cpu))


def ld_r_memory(cpu: Cpu, op: int, index: int) -> None:
    # Beside (IX+d), H and L are themselves and not halves of IX.
    set_register(cpu, op >> 3 & 7, HL, cpu.read(memory_operand(cpu, index)))


def ld_memory_r(cpu: Cpu, op: int, index: int) -> None:
    cpu.write(memory_operand(cpu, index), register(cpu, op & 7, HL))


def ld_memory_n(cpu: Cpu, op: int, index: int) -> None:
    if index != HL:
        displace(cpu, index)
    value = next_byte(cpu)
    if index != HL:
        linger(cpu, 2)  # the addition overlaps the read of n
    cpu.write(cpu.hl if index == HL else cpu.memptr, value)


def ld_a_indirect(cpu: Cpu, op: int, index: int) -> None:
    """LD A,(BC), (DE) or (nn)."""
    address = next_word(cpu) if op & 0x20 else pair(cpu, op >> 4, HL)
    cpu.a = cpu.read(address)
    cpu.memptr = address + 1


def ld_indirect_a(cpu: Cpu, op: int, index: int) -> None:
    address = next_word(cpu) if op & 0x20 else pair(cpu, op >> 4, HL)
    cpu.write(address, cpu.a)
    cpu.memptr = cpu.a << 8 | (address + 1) & 0xFF


def ld_pair_nn(cpu: Cpu, op: int, index: int) -> None:
    set_pair(cpu, op >> 4 & 3, index, next_word(cpu))


def ld_pair_indirect(cpu: Cpu, op: int, index: int) -> None:
    address = next_word(cpu)
    set_pair(cpu, op >> 4 & 3, index, cpu.read_word(address))
    cpu.memptr = address + 1


def ld_indirect_pair(cpu: Cpu, op: int, index: int) -> None:
    address = next_word(cpu)
    value = pair(cpu, op >> 4 & 3, index)
    cpu.write(address, value & 0xFF)
    cpu.write((address + 1) & 0xFFFF, value >> 8)
    cpu.memptr = address + 1


def ld_sp_hl(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 2)
    cpu.sp = pair(cpu, PAIR_HL, index)


def ld_ir_a(cpu: Cpu, op: int, index: int) -> None:
    """LD I,A and LD R,A."""
    refresh(cpu, 1)
    if op & 8:
        cpu.r = cpu.a
    else:
        cpu.i = cpu.a
        cpu.moved_refresh()


def ld_a_ir(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 1)
    cpu.a = cpu.r if op & 8 else cpu.i
    set_flags(cpu, cpu.f & CARRY | SZ53[cpu.a] | cpu.iff2 * PARITY)
    cpu.iff2_read_at = cpu.fetches


def push_pair(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 1)
    number = op >> 4 & 3
    push(cpu, cpu.af if number == PAIR_SP else pair(cpu, number, index))


def pop_pair(cpu: Cpu, op: int, index: int) -> None:
    number = op >> 4 & 3
    value = pop(cpu)
    if number == PAIR_SP:
        cpu.af = value
    else:
        set_pair(cpu, number, index, value)


def ex_af(cpu: Cpu, op: int, index: int) -> None:
    cpu.af, cpu.af_ = cpu.af_, cpu.af


def exx(cpu: Cpu, op: int, index: int) -> None:
    cpu.bc, cpu.bc_ = cpu.bc_, cpu.bc
    cpu.de, cpu.de_ = cpu.de_, cpu.de
    cpu.hl, cpu.hl_ = cpu.hl_, cpu.hl


def ex_de_hl(cpu: Cpu, op: int, index: int) -> None:
    cpu.de, cpu.hl = cpu.hl, cpu.de


def ex_stack_hl(cpu: Cpu, op: int, index: int) -> None:
    old = pair(cpu, PAIR_HL, index)
    new = cpu.read_word(cpu.sp)
    above = (cpu.sp + 1) & 0xFFFF
    cpu.idle(above, 1)
    cpu.write(above, old >> 8)
    cpu.write(cpu.sp, old & 0xFF)
    cpu.idle(cpu.sp, 2)
    set_pair(cpu, PAIR_HL, index, new)
    cpu.memptr = new
