"""The bits of F, and the flags that follow from an 8-bit result alone."""

from rubberkey_z80.cpu import Cpu

CARRY, SUBTRACT, PARITY, BIT3, HALF, BIT5, ZERO, SIGN = (1 << bit for bit in range(8))
OVERFLOW = PARITY
BITS53 = BIT5 | BIT3  # undocumented: usually copies of the result's bits

SZ53 = bytes(value & (SIGN | BITS53) | ZERO * (value == 0) for value in range(256))
SZ53P = bytes(SZ53[value] | PARITY * (value.bit_count() % 2 == 0) for value in range(256))
AFTER_INC = bytes(SZ53[value] | HALF * (value & 15 == 0) | OVERFLOW * (value == 0x80) for value in range(256))
AFTER_DEC = bytes(
    SZ53[value] | SUBTRACT | HALF * (value & 15 == 15) | OVERFLOW * (value == 0x7F) for value in range(256)
)


def set_flags(cpu: Cpu, flags: int) -> None:
    """Set F as the result of a computation, which SCF and CCF can tell from a mere load."""
    cpu.f = flags
    cpu.flags_computed_at = cpu.fetches
