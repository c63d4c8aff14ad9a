"""Ports and CPU control."""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import CARRY, SZ53P, set_flags
from rubberkey_z80.operands import HL, MEMORY, next_byte, register, set_register


def nop(cpu: Cpu, op: int, index: int) -> None:
    pass


def halt(cpu: Cpu, op: int, index: int) -> None:
    cpu.halted = 1
    cpu.deadline = 0  # the machine's loop makes the idle fetches, many at a time


def di_ei(cpu: Cpu, op: int, index: int) -> None:
    cpu.iff1 = cpu.iff2 = op >> 3 & 1
    if op & 8:
        cpu.interrupts_deferred_at = cpu.fetches


def im(cpu: Cpu, op: int, index: int) -> None:
    mode = op >> 3 & 3
    cpu.im = mode - 1 if mode else 0


def in_a(cpu: Cpu, op: int, index: int) -> None:
    port = cpu.a << 8 | next_byte(cpu)
    cpu.a = cpu.read_port(port)
    cpu.memptr = port + 1


def out_a(cpu: Cpu, op: int, index: int) -> None:
    low = next_byte(cpu)
    cpu.write_port(cpu.a << 8 | low, cpu.a)
    cpu.memptr = cpu.a << 8 | (low + 1) & 0xFF


def in_r(cpu: Cpu, op: int, index: int) -> None:
    value = cpu.read_port(cpu.bc)
    cpu.memptr = cpu.bc + 1
    set_flags(cpu, cpu.f & CARRY | SZ53P[value])
    if op >> 3 & 7 != MEMORY:  # that form sets only the flags
        set_register(cpu, op >> 3 & 7, HL, value)


def out_r(cpu: Cpu, op: int, index: int) -> None:
    number = op >> 3 & 7
    cpu.write_port(cpu.bc, 0 if number == MEMORY else register(cpu, number, HL))  # an NMOS chip sends 0
    cpu.memptr = cpu.bc + 1
