"""What the CPU does between instructions: interrupts and the wait in HALT."""

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.flags import PARITY
from rubberkey_z80.operands import jump, push


def accepts_interrupt(cpu: Cpu) -> bool:
    return cpu.iff1 != 0 and cpu.interrupts_deferred_at != cpu.fetches


def acknowledge(cpu: Cpu, tstates: int) -> None:
    cpu.halted = cpu.iff1 = 0
    cpu.fetches += 1
    cpu.t += tstates
    push(cpu, cpu.pc)


def interrupt(cpu: Cpu) -> None:
    """Take INT with nothing driving the data bus."""
    interrupt_with(cpu, 0xFF)


def interrupt_with(cpu: Cpu, byte: int) -> None:
    """Take INT with a byte on the data bus: an RST in mode 0, the vector's low byte in mode 2."""
    if cpu.iff2_read_at == cpu.fetches:
        cpu.f &= ~PARITY  # IFF2 is cleared before LD A,I or LD A,R has copied it
    cpu.iff2 = 0
    acknowledge(cpu, 7)
    jump(cpu, cpu.read_word(cpu.i << 8 | byte) if cpu.im == 2 else 0x38 if cpu.im else byte & 0x38)


def nmi(cpu: Cpu) -> None:
    cpu.before_nmi()
    acknowledge(cpu, 5)
    jump(cpu, 0x66)


def stay_halted(cpu: Cpu, may_wait: bool) -> None:
    """Fetch and discard the byte after HALT until the deadline: all at once if no fetch can be delayed."""
    while True:
        cpu.fetch(cpu.pc)
        rounds = 1 if may_wait or cpu.t >= cpu.deadline else (cpu.deadline - cpu.t + 3) >> 2
        cpu.t += 4 * rounds
        cpu.fetches += rounds
        if cpu.t >= cpu.deadline:
            return
