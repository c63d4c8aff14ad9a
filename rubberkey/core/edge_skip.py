"""Skips the idle rounds of the two loops in which a loader waits for an edge, exactly.

They are the ROM's LD-DELAY and LD-SAMPLE, which most custom loaders copy, with or without the RET NC:

    DEC A; JR NZ,round
    INC B; RET Z; LD A,n; IN A,(0xFE); RRA; RET NC; XOR C; AND 0x20; JR Z,round
"""

from typing import Any

from rubberkey_ula.paging import is_contended
from rubberkey_z80.flags import AFTER_INC, ZERO

DEC_A, DELAY_ROUND = 0x3D, 16
# The T-states of what may follow RRA: NOP, RET Z or RET NC.
OPTIONAL = bytes({0x00: 4, 0xC8: 5, 0xD0: 5}.get(opcode, 0) for opcode in range(256))
# From the end of one port cycle to the start of the next, without the optional instruction.
BETWEEN_READS, FETCHES = 50, 8


def skip_delay(bus: Any) -> None:
    """Call before DEC A. Moves on to the last round, or the last that starts before the deadline."""
    pc = bus.pc
    if bus.peek((pc + 2) & 0xFFFF) != 0xFD or bus.peek((pc + 1) & 0xFFFF) != 0x20:
        return
    rounds = (bus.deadline - 1 - bus.t) // DELAY_ROUND
    rounds = rounds if rounds < (bus.a - 1) & 0xFF else (bus.a - 1) & 0xFF
    if rounds > 0 and not is_contended(bus.locate(pc)) and not is_contended(bus.locate((pc + 2) & 0xFFFF)):
        bus.a -= rounds
        bus.t += rounds * DELAY_ROUND
        bus.fetches += 2 * rounds
        bus.memptr = pc


def _four_bytes(bus: Any, address: int) -> int:
    value = 0
    for offset in range(4):
        value = value << 8 | bus.peek((address + offset) & 0xFFFF)
    return value


def skip_rounds(bus: Any, port: int, value: int) -> int:
    """Call after a read of `value`. Moves on to the last read that would give the same, and counts them."""
    pc, deck = bus.pc, bus.ula.deck
    if value & 1 == 0 or (value >> 1 ^ bus.bc) & 0x20:
        return 0
    optional = OPTIONAL[bus.peek((pc + 1) & 0xFFFF)]
    extra = 1 if optional else 0
    if (
        _four_bytes(bus, pc - 6) != 0x04C83E00 | port >> 8
        or _four_bytes(bus, pc - 2) >> 8 != 0xDBFE1F
        or _four_bytes(bus, pc + 1 + extra) != 0xA9E62028
        or bus.peek((pc + 5 + extra) & 0xFFFF) != 0xF4 - extra
        or bus.f & ZERO  # only when the loop was entered part-way
        or is_contended(bus.locate((pc - 6) & 0xFFFF))
        or is_contended(bus.locate((pc + 6) & 0xFFFF))
        or is_contended(bus.locate(bus.i << 8))
    ):
        return 0
    latest = deck.pulse_ends if deck.pulse_ends < bus.deadline else bus.deadline
    rounds, reached = 0, bus.t
    while rounds < 0xFF - (bus.bc >> 8):
        bus.t += BETWEEN_READS + optional
        bus.port_cycle(port)
        if bus.t > latest:
            break
        rounds, reached = rounds + 1, bus.t
    bus.t = reached
    if rounds:
        bus.bc += rounds << 8
        bus.f = AFTER_INC[bus.bc >> 8]
        bus.fetches += rounds * (FETCHES + extra)
    return rounds
