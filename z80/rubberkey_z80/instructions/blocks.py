"""Block transfers, searches and I/O. Bit 3 of the opcode goes down, and bit 4 repeats."""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import (
    BIT3,
    BIT5,
    BITS53,
    CARRY,
    HALF,
    PARITY,
    SIGN,
    SUBTRACT,
    SZ53,
    SZ53P,
    ZERO,
    set_flags,
)
from rubberkey_z80.operands import refresh

DOWN, REPEATS = 0x08, 0x10


def repeat(cpu: Cpu, address: int) -> None:
    """Wind PC back for another round. The subtraction leaks PC's high byte into the flags."""
    cpu.idle(address, 5)
    cpu.pc -= 2
    cpu.memptr = cpu.pc + 1
    cpu.f = cpu.f & ~BITS53 | cpu.pc >> 8 & BITS53


def count_down(cpu: Cpu, flags: int, leaked: int) -> None:
    cpu.bc -= 1
    set_flags(cpu, flags | (PARITY if cpu.bc else 0) | leaked & BIT3 | leaked << 4 & BIT5)


def transfer(cpu: Cpu, op: int, index: int) -> None:
    """LDI, LDD, LDIR and LDDR."""
    step = -1 if op & DOWN else 1
    value = cpu.read(cpu.hl)
    cpu.write(cpu.de, value)
    cpu.idle(cpu.de, 2)
    count_down(cpu, cpu.f & (SIGN | ZERO | CARRY), value + cpu.a)
    cpu.hl += step
    cpu.de += step
    if op & REPEATS and cpu.bc:
        repeat(cpu, cpu.de - step & 0xFFFF)
        cpu.copy_ahead(op, step)


def search(cpu: Cpu, op: int, index: int) -> None:
    """CPI, CPD, CPIR and CPDR."""
    step = -1 if op & DOWN else 1
    value = cpu.read(cpu.hl)
    cpu.idle(cpu.hl, 5)
    result = (cpu.a - value) & 0xFF
    half = (cpu.a ^ value ^ result) & HALF
    count_down(cpu, cpu.f & CARRY | SUBTRACT | half | SZ53[result] & ~BITS53, result - (half >> 4))
    cpu.memptr += step
    if op & REPEATS and cpu.bc and result:
        repeat(cpu, cpu.hl)
    cpu.hl += step


def finish_io(cpu: Cpu, op: int, value: int, addend: int, address: int) -> None:
    b, total = cpu.bc >> 8, value + addend
    carry = total >> 8
    parity = SZ53P[total & 7 ^ b] & PARITY
    set_flags(cpu, SZ53[b] | value >> 6 & SUBTRACT | carry * (HALF | CARRY) | parity)
    if op & REPEATS and b:
        repeat(cpu, address)
        # B passes through the ALU once more, which alters H and P/V.
        again = b - carry if value & SIGN else b + carry
        cpu.f = (cpu.f & ~HALF | (b ^ again) & HALF) ^ (~SZ53P[again & 7] & PARITY)


def block_in(cpu: Cpu, op: int, index: int) -> None:
    """INI, IND, INIR and INDR."""
    step = -1 if op & DOWN else 1
    refresh(cpu, 1)
    value = cpu.read_port(cpu.bc)
    cpu.write(cpu.hl, value)
    cpu.memptr = cpu.bc + step
    cpu.bc -= 0x100
    finish_io(cpu, op, value, (cpu.bc + step) & 0xFF, cpu.hl)
    cpu.hl += step


def block_out(cpu: Cpu, op: int, index: int) -> None:
    """OUTI, OUTD, OTIR and OTDR."""
    step = -1 if op & DOWN else 1
    refresh(cpu, 1)
    value = cpu.read(cpu.hl)
    cpu.bc -= 0x100
    cpu.write_port(cpu.bc, value)
    cpu.memptr = cpu.bc + step
    cpu.hl += step
    finish_io(cpu, op, value, cpu.hl & 0xFF, cpu.bc)
