"""Which family executes each opcode, as a table of threaded code.

The table has a page of 256 slots for each prefix. A slot holds steps, each a function and its
constant arguments after the CPU. A step returns None or ONWARD to go on to the next step, STOP to
leave, or the number of the slot to jump to.
"""

from collections.abc import Callable

from rubberkey_z80.cpu import Cpu
from rubberkey_z80.instructions import arithmetic, bits, blocks, control, jumps, loads
from rubberkey_z80.operands import HL, IX, IY, displace, linger, next_byte

STOP, ONWARD = -1, -2
PAGE_MAIN, PAGE_CB, PAGE_ED, PAGE_DD, PAGE_FD, PAGE_INDEXED_CB = range(0, 6 * 256, 256)
SECOND_LOOK = 6 * 256  # the one slot after the pages, of a machine that RECONSIDERS

Family = Callable[[Cpu, int, int], None]
Step = tuple[Callable[..., int | None], tuple[int, ...]]

# The first pattern that fits wins. 0 and 1 must match. "r" is a register and "p" a pair, where
# a DD or FD prefix replaces H, L or HL; "*" after a pattern marks a family that it always changes.
MAIN: dict[str, Family] = {
    "00000000": control.nop,
    "00001000": loads.ex_af,
    "00010000": jumps.djnz,
    "00...000": jumps.jr,
    "00pp0001": loads.ld_pair_nn,
    "00..1001*": arithmetic.add_hl,
    "00100010*": loads.ld_indirect_pair,
    "00101010*": loads.ld_pair_indirect,
    "00..0010": loads.ld_indirect_a,
    "00..1010": loads.ld_a_indirect,
    "00pp.011": arithmetic.count_pair,
    "0011010.*": arithmetic.count_memory,
    "00rrr10.": arithmetic.count_r,
    "00110110*": loads.ld_memory_n,
    "00rrr110": loads.ld_r_n,
    "000..111": bits.rotate_a,
    "00100111": arithmetic.daa,
    "00101111": arithmetic.cpl,
    "0011.111": arithmetic.scf_ccf,
    "01110110": control.halt,
    "01110...*": loads.ld_memory_r,
    "01...110*": loads.ld_r_memory,
    "01rrrrrr": loads.ld_r_r,
    "10...110*": arithmetic.operate_memory,
    "10...rrr": arithmetic.operate_r,
    "11...000": jumps.ret_if,
    "11pp0001": loads.pop_pair,
    "11001001": jumps.ret,
    "11011001": loads.exx,
    "11101001*": jumps.jp_hl,
    "11111001*": loads.ld_sp_hl,
    "11...010": jumps.jp,
    "11000011": jumps.jp,
    "11010011": control.out_a,
    "11011011": control.in_a,
    "11100011*": loads.ex_stack_hl,
    "11101011": loads.ex_de_hl,
    "1111.011": control.di_ei,
    "11...100": jumps.call,
    "11001101": jumps.call,
    "11pp0101": loads.push_pair,
    "11...110": arithmetic.operate_n,
    "11...111": jumps.rst,
}
CB: dict[str, Family] = {
    "01...110": bits.bit_memory,
    "01......": bits.bit_r,
    ".....110": bits.alter_memory,
    "........": bits.alter_r,
}
ED: dict[str, Family] = {
    "01...000": control.in_r,
    "01...001": control.out_r,
    "01...010": arithmetic.adc_sbc_hl,
    "01..0011": loads.ld_indirect_pair,
    "01..1011": loads.ld_pair_indirect,
    "01...100": arithmetic.neg,
    "01...101": jumps.retn,
    "01...110": control.im,
    "0100.111": loads.ld_ir_a,
    "0101.111": loads.ld_a_ir,
    "0110.111": bits.rld_rrd,
    "101..000": blocks.transfer,
    "101..001": blocks.search,
    "101..010": blocks.block_in,
    "101..011": blocks.block_out,
    "........": control.nop,
}
PREFIXES = {0xCB: PAGE_CB, 0xED: PAGE_ED, 0xDD: PAGE_DD, 0xFD: PAGE_FD}


def first_opcode(cpu: Cpu, page: int) -> int:
    return page + cpu.fetch(cpu.pc)


def next_opcode(cpu: Cpu) -> int:
    return cpu.fetch(cpu.pc) if cpu.proceeds() else SECOND_LOOK if cpu.RECONSIDERS else STOP


def second_look(cpu: Cpu) -> int:
    return cpu.fetch(cpu.pc) if cpu.goes_on() else STOP


def check_trap(cpu: Cpu, opcode: int) -> int:
    return STOP if cpu.trapped(opcode) else ONWARD


def finish_fetch(cpu: Cpu) -> None:
    cpu.t += 4
    cpu.pc += 1
    cpu.fetches += 1


def indexed_opcode(cpu: Cpu, page: int) -> int:
    """After DD or FD. Before another of them it is an instruction of its own, so no chain is endless."""
    if cpu.peek(cpu.pc) | 0x20 == 0xFD:
        cpu.interrupts_deferred_at = cpu.fetches
        return next_opcode(cpu)
    return first_opcode(cpu, page)


def indexed_cb_opcode(cpu: Cpu, index: int) -> int:
    """After DDCB or FDCB the displacement comes first, and the opcode is an ordinary read."""
    displace(cpu, index)
    opcode = next_byte(cpu)
    linger(cpu, 2)
    return PAGE_INDEXED_CB + opcode


ENTRY: tuple[Step, ...] = ((first_opcode, (PAGE_MAIN,)),)


def slots(machine: type[Cpu]) -> list[tuple[Step, ...]]:
    main = [_main_slot(op, machine) for op in range(256)]
    return [
        *main,
        *(_instruction(CB, op, HL) for op in range(256)),
        *(_instruction(ED, op, HL) for op in range(256)),
        *(_indexed_slot(op, index) or main[op] for index in (IX, IY) for op in range(256)),
        *(_indexed_cb_slot(op) for op in range(256)),
        *([((second_look, ()),)] if machine.RECONSIDERS else []),
    ]


def _main_slot(op: int, machine: type[Cpu]) -> tuple[Step, ...]:
    if op in PREFIXES:
        follow = indexed_opcode if op | 0x20 == 0xFD else first_opcode
        return (finish_fetch, ()), (follow, (PREFIXES[op],))
    trap: tuple[Step, ...] = ((check_trap, (op,)),) if op in machine.TRAP_OPCODES else ()
    return trap + _instruction(MAIN, op, HL)


def _indexed_slot(op: int, index: int) -> tuple[Step, ...] | None:
    """None where the prefix changes nothing."""
    if op == 0xCB:
        return (finish_fetch, ()), (indexed_cb_opcode, (index,))
    if op in PREFIXES:
        return None
    pattern = _pattern(MAIN, op)
    names_hl = pattern[2:4] == "pp" and op >> 4 & 3 == 2
    names_half = any(pattern[at : at + 3] == "rrr" and op >> (5 - at) & 6 == 4 for at in (2, 5))
    return _instruction(MAIN, op, index) if pattern.endswith("*") or names_hl or names_half else None


def _indexed_cb_slot(op: int) -> tuple[Step, ...]:
    # Every opcode works on memory, at the address that waits in MEMPTR. BIT has no register to copy to.
    if op >> 6 == bits.BIT:
        return (bits.bit_memory, (op & 0xF8, IX)), (next_opcode, ())
    return (bits.alter_memory, (op, IX)), (next_opcode, ())


def _instruction(page: dict[str, Family], op: int, index: int) -> tuple[Step, ...]:
    family = page[_pattern(page, op)]
    return (finish_fetch, ()), (family, (0 if family is control.nop else op, index)), (next_opcode, ())


def _pattern(page: dict[str, Family], op: int) -> str:
    digits = f"{op:08b}"
    return next(
        p for p in page if all(want not in "01" or want == got for want, got in zip(p, digits, strict=False))
    )
