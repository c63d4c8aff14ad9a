"""Tells a tape loader from a keyboard loop. Both read the same port, often as fast as they can.

The instructions after the IN show whether the program cares for the EAR bit. Where they do not
settle it, a loader gives itself away by counting its reads, to time the next edge.
"""

from ctypes import Structure, c_int64, c_uint8, c_uint16

from rubberkey.compiler.hints import outlined
from rubberkey_ula.slots import locate
from rubberkey_ula.state import Ula
from rubberkey_z80.cpu import Cpu

DEAF, LISTENS, UNSURE = range(3)
EAR, CARRY, KEY_BITS = 0x40, 0x100, 0x1F
LOOK_AHEAD = 10  # instructions
TIGHT_LOOP = 500  # T-states


class Reader(Structure):
    """The instruction that last read the ULA."""

    _fields_ = (("after", c_uint16), ("verdict", c_uint8), ("t", c_int64), ("counters", c_int64))


def is_loader(cpu: Cpu, reader: Reader) -> bool:
    again = reader.after == cpu.pc and 0 <= cpu.t - reader.t < TIGHT_LOOP
    if not again:
        reader.after = cpu.pc
        reader.verdict = _follow_ear_bit(cpu.ula, cpu.pc)
    before = reader.counters
    note_read(cpu, reader)
    change = reader.counters - before
    if reader.verdict == UNSURE:
        # From one of the first two half-rows to the other is a keyboard scan, though it looks like a count.
        is_scan = cpu.bc >> 8 == (0xFD if change < 0 else 0xFE)
        return again and (change * change == 1 or (change * change == 0x10000 and not is_scan))
    return reader.verdict == LISTENS


def note_read(cpu: Cpu, reader: Reader) -> None:
    reader.t, reader.counters = cpu.t, cpu.bc + cpu.de + cpu.hl


def _byte(ula: Ula, address: int) -> int:
    address &= 0xFFFF
    return ula.memory[locate(ula, address)]


@outlined
def _follow_ear_bit(ula: Ula, pc: int) -> int:
    """`ear` and `keys` are where those bits have got to in A, with the carry flag as bit 8."""
    if _byte(ula, pc - 2) != 0xDB and _byte(ula, pc - 1) != 0x78:  # not read into A
        return UNSURE
    ear, keys = EAR, KEY_BITS
    for _ in range(LOOK_AHEAD):
        op, operand = _byte(ula, pc), _byte(ula, pc + 1)
        pc += 1
        if op == 0x0F or op == 0x1F:  # RRCA, RRA
            ear, keys = ear >> 1 | (ear & 1) << 8, keys >> 1 | (keys & 1) << 8
        elif op == 0x07 or op == 0x17 or op == 0x87:  # RLCA, RLA, ADD A,A
            ear, keys = ear << 1 & 0x1FF, keys << 1 & 0x1FF
        elif op == 0xE6 or op == 0xF6 or (op == 0xCB and operand & 0xC7 == 0x47):  # AND n, OR n, BIT b,A
            kept = operand if op == 0xE6 else ~operand & 0xFF if op == 0xF6 else 1 << (operand >> 3 & 7)
            return DEAF if not kept & ear else UNSURE if kept & keys else LISTENS
        elif op & 0xF1 == 0xD0 or op & 0xF7 == 0x30:  # RET, JP, CALL or JR on carry
            if ear & CARRY:
                return LISTENS
            if op & 7 == 6:  # SUB n and SBC A,n fit that pattern too
                return UNSURE
            pc += 1 if op < 0x40 else 0 if op & 7 == 0 else 2
        elif op != 0x00 and op != 0x2F and op & 0xF8 != 0xA8 and op & 0xF7 != 0xC0:  # NOP, CPL, XOR r, RET Z
            return UNSURE
    return UNSURE
