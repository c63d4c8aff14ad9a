"""8-bit and 16-bit arithmetic and logic, and the accumulator's own operations.

The carry is kept out of the flag tables, so that whatever needs only it does not wait for a look-up.
"""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import (
    AFTER_DEC,
    AFTER_INC,
    BITS53,
    CARRY,
    HALF,
    OVERFLOW,
    PARITY,
    SIGN,
    SUBTRACT,
    SZ53,
    SZ53P,
    ZERO,
    set_flags,
)
from rubberkey_z80.operands import (
    PAIR_HL,
    memory_operand,
    next_byte,
    pair,
    refresh,
    register,
    set_pair,
    set_register,
)

ADD, ADC, SUB, SBC, AND, XOR, OR, CP = range(8)
KEPT_BY_MINOR_OPERATIONS = SIGN | ZERO | PARITY

# Indexed by a ^ b ^ result, whose bit n is the carry or borrow into bit n. Overflow is a
# difference between the carries into and out of the sign bit.
FROM_CARRIES = bytes(
    bits & HALF | bits >> 8 | OVERFLOW * ((bits >> 7 ^ bits >> 8) & 1) for bits in range(512)
)


def operate(cpu: Cpu, operation: int, value: int) -> None:
    a = cpu.a
    if operation == AND:
        cpu.a = a & value
        set_flags(cpu, SZ53P[cpu.a] & ~CARRY | HALF)
    elif operation == XOR or operation == OR:
        cpu.a = a ^ value if operation == XOR else a | value
        set_flags(cpu, SZ53P[cpu.a] & ~CARRY)
    else:
        carry = cpu.f & CARRY if operation == ADC or operation == SBC else 0
        result = a + value + carry if operation < SUB else a - value - carry
        flags = SZ53[result & 0xFF] | FROM_CARRIES[(a ^ value ^ result) & 0x1FF]
        flags = flags & ~CARRY | result >> 8 & CARRY
        if operation >= SUB:
            flags |= SUBTRACT
        if operation == CP:
            flags = flags & ~BITS53 | value & BITS53  # from the operand, as no result is kept
        else:
            cpu.a = result
        set_flags(cpu, flags)


def operate_r(cpu: Cpu, op: int, index: int) -> None:
    operate(cpu, op >> 3 & 7, register(cpu, op & 7, index))


def operate_memory(cpu: Cpu, op: int, index: int) -> None:
    operate(cpu, op >> 3 & 7, cpu.read(memory_operand(cpu, index)))


def operate_n(cpu: Cpu, op: int, index: int) -> None:
    operate(cpu, op >> 3 & 7, next_byte(cpu))


def count(cpu: Cpu, op: int, value: int) -> int:
    """INC or DEC."""
    result = (value - 1 if op & 1 else value + 1) & 0xFF
    set_flags(cpu, cpu.f & CARRY | (AFTER_DEC[result] if op & 1 else AFTER_INC[result]) & ~CARRY)
    return result


def count_r(cpu: Cpu, op: int, index: int) -> None:
    number = op >> 3 & 7
    set_register(cpu, number, index, count(cpu, op, register(cpu, number, index)))


def count_memory(cpu: Cpu, op: int, index: int) -> None:
    address = memory_operand(cpu, index)
    value = cpu.read(address)
    cpu.idle(address, 1)
    cpu.write(address, count(cpu, op, value))


def count_pair(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 2)
    number = op >> 4 & 3
    set_pair(cpu, number, index, pair(cpu, number, index) + (-1 if op & 8 else 1))


def add_hl(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 7)
    left, right = pair(cpu, PAIR_HL, index), pair(cpu, op >> 4 & 3, index)
    result = left + right
    half = (left ^ right ^ result) >> 8 & HALF
    set_flags(cpu, cpu.f & KEPT_BY_MINOR_OPERATIONS | result >> 8 & BITS53 | half | result >> 16)
    set_pair(cpu, PAIR_HL, index, result)
    cpu.memptr = left + 1


def adc_sbc_hl(cpu: Cpu, op: int, index: int) -> None:
    refresh(cpu, 7)
    left, right, carry = cpu.hl, pair(cpu, op >> 4 & 3, index), cpu.f & CARRY
    result = left + right + carry if op & 8 else left - right - carry
    cpu.hl = result
    flags = result >> 8 & (SIGN | BITS53) | FROM_CARRIES[(left ^ right ^ result) >> 8 & 0x1FF]
    set_flags(cpu, flags | (ZERO if cpu.hl == 0 else 0) | (0 if op & 8 else SUBTRACT))
    cpu.memptr = left + 1


def neg(cpu: Cpu, op: int, index: int) -> None:
    value = cpu.a
    cpu.a = 0
    operate(cpu, SUB, value)


def daa(cpu: Cpu, op: int, index: int) -> None:
    a, f = cpu.a, cpu.f
    carry = CARRY if a > 0x99 else f & CARRY
    correction = carry * 0x60 | (6 if f & HALF or a & 15 > 9 else 0)
    cpu.a = a - correction if f & SUBTRACT else a + correction
    set_flags(cpu, SZ53P[cpu.a] | (a ^ cpu.a) & HALF | f & SUBTRACT | carry)


def cpl(cpu: Cpu, op: int, index: int) -> None:
    cpu.a = ~cpu.a
    set_flags(cpu, cpu.f & (KEPT_BY_MINOR_OPERATIONS | CARRY) | cpu.a & BITS53 | HALF | SUBTRACT)


def scf_ccf(cpu: Cpu, op: int, index: int) -> None:
    f = cpu.f
    q = f if cpu.flags_computed_at == cpu.fetches - 1 else 0
    carry = HALF if op & 8 and f & CARRY else CARRY  # CCF moves the old carry to H
    set_flags(cpu, f & KEPT_BY_MINOR_OPERATIONS | (q ^ f | cpu.a) & BITS53 | carry)
