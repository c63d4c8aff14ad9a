"""Skips the rounds of a loader's sampling loop in which the tape does not change, exactly.

The loop is the ROM's LD-SAMPLE, which most custom loaders copy, with or without its test for BREAK:

    INC B; RET Z; LD A,n; IN A,(0xFE); RRA; RET NC; XOR C; AND 0x20; JR Z,round
"""

from typing import Any

from ula.paging import is_contended
from z80.flags import AFTER_INC, ZERO

# The T-states of what may follow RRA: NOP, RET Z or RET NC.
OPTIONAL = bytes({0x00: 4, 0xC8: 5, 0xD0: 5}.get(opcode, 0) for opcode in range(256))
# From the end of one port cycle to the start of the next, without the optional instruction.
BETWEEN_READS, FETCHES = 50, 8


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
