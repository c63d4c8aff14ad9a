"""Jumps, calls and returns."""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.operands import (
    PAIR_HL,
    condition,
    jump,
    linger,
    next_byte,
    next_word,
    pair,
    pop,
    push,
    refresh,
    signed,
)


def jp(cpu: Cpu, op: int, index: int) -> None:
    """JP nn and JP cc,nn."""
    target = cpu.memptr = next_word(cpu)
    if op & 1 or condition(cpu, op >> 3 & 7):
        cpu.pc = target


def jp_hl(cpu: Cpu, op: int, index: int) -> None:
    cpu.pc = pair(cpu, PAIR_HL, index)
    cpu.jumped()


def branch(cpu: Cpu, taken: bool) -> None:
    offset = signed(next_byte(cpu))
    if taken:
        linger(cpu, 5)
        jump(cpu, cpu.pc + offset)


def jr(cpu: Cpu, op: int, index: int) -> None:
    """JR e and JR cc,e."""
    branch(cpu, op < 0x20 or condition(cpu, op >> 3 & 3))


def djnz(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 1)
    cpu.bc -= 0x100
    branch(cpu, cpu.bc > 0xFF)


def call(cpu: Cpu, op: int, index: int) -> None:
    """CALL nn and CALL cc,nn."""
    target = cpu.memptr = next_word(cpu)
    if op & 1 or condition(cpu, op >> 3 & 7):
        linger(cpu, 1)
        push(cpu, cpu.pc)
        cpu.pc = target
        cpu.called()


def rst(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 1)
    push(cpu, cpu.pc)
    jump(cpu, op & 0x38)
    cpu.called()


def ret(cpu: Cpu, op: int, index: int) -> None:
    jump(cpu, pop(cpu))
    cpu.returned()


def ret_if(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 1)
    if condition(cpu, op >> 3 & 7):
        ret(cpu, op, index)


def retn(cpu: Cpu, op: int, index: int) -> None:
    """RETN, and RETI, which differs only to peripherals."""
    cpu.iff1 = cpu.iff2
    ret(cpu, op, index)
