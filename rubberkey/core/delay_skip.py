"""Skips the rounds of the usual delay loop, exactly: DEC rr; LD A,r; OR r; JR NZ back."""

from typing import Any

from rubberkey.compiler.hints import outlined
from rubberkey.core.poll_skip import LONGEST_ROUND
from rubberkey_ula.paging import is_contended
from rubberkey_ula.timing import MARGIN, PICTURE_LINES

OPCODES = DEC_BC, DEC_DE, DEC_HL = 0x0B, 0x1B, 0x2B
_LD_A_B, _OR_B, _JR_NZ, _BACK = 0x78, 0xB0, 0x20, 0xFB
_ROUND, _FETCHES = 26, 4
_LEAST = LONGEST_ROUND // _FETCHES + 2  # rounds; so it is never part of a polling loop that is being skipped
_ROOM = 250  # T-states left for two whole rounds. The second is a real one, and sets A and the flags


def is_due(bus: Any, opcode: int) -> bool:
    """Whether this DEC begins a round of a long delay."""
    pc, high = bus.pc, opcode >> 4 << 1
    if bus.peek(pc + 4 & 0xFFFF) != _BACK or bus.peek(pc + 3 & 0xFFFF) != _JR_NZ:
        return False
    loaded, tested = bus.peek(pc + 1 & 0xFFFF) - _LD_A_B, bus.peek(pc + 2 & 0xFFFF) - _OR_B
    is_watched = pc + 4 - bus.ula.watch_from & 0xFFFF < bus.ula.watch_length + 4
    is_long = _rounds_left(bus, opcode) > _LEAST and bus.deadline - bus.t > 2 * _ROOM
    return loaded & ~1 == high and tested == loaded ^ 1 and is_long and not is_watched


def _rounds_left(bus: Any, opcode: int) -> int:
    """Of those that jump back."""
    return (bus.bc if opcode == DEC_BC else bus.de if opcode == DEC_DE else bus.hl) - 1 & 0xFFFF


@outlined
def skip(bus: Any) -> None:
    """Call where `is_due` has stopped the run."""
    opcode = bus.peek(bus.pc)
    rounds = _pass_time(bus, _rounds_left(bus, opcode))
    bus.bc -= rounds if opcode == DEC_BC else 0
    bus.de -= rounds if opcode == DEC_DE else 0
    bus.hl -= rounds if opcode == DEC_HL else 0
    bus.fetches += _FETCHES * rounds
    bus.memptr = bus.pc


def _pass_time(bus: Any, most: int) -> int:
    """Gives the rounds done. Once one starts where another did in its line, those between them repeat."""
    line, latest = bus.ula.timing.line, bus.deadline - _ROOM
    top = bus.ula.timing.first_pixel - MARGIN
    bottom = top + PICTURE_LINES * line
    may_wait = _is_slow(bus, bus.pc) or _is_slow(bus, bus.pc + 4 & 0xFFFF) or _is_slow(bus, bus.i << 8)
    done = marked_t = marked = 0
    while done < most and bus.t < latest:
        if not may_wait or bus.t + _ROUND <= top or bus.t >= bottom:
            end = _fewer(top, latest + _ROUND) if may_wait and bus.t < top else latest + _ROUND
            times = _fewer((end - bus.t) // _ROUND, most - done)
            bus.t += times * _ROUND
            done += times
            continue
        _time_a_round(bus)
        done += 1
        if marked and (bus.t - marked_t) % line == 0:
            length, rounds = bus.t - marked_t, done - marked
            times = _fewer((_fewer(bottom, latest) - bus.t) // length, (most - done) // rounds)
            bus.t += times * length if times > 0 else 0
            done += times * rounds if times > 0 else 0
        elif marked and done & 15:
            continue
        marked_t, marked = bus.t, done
    return done


def _fewer(first: int, second: int) -> int:
    return first if first < second else second


def _is_slow(bus: Any, address: int) -> bool:
    return is_contended(bus.locate(address))


def _time_a_round(bus: Any) -> None:
    offset = 0
    while offset < _FETCHES:
        bus.begin_read(bus.pc + offset & 0xFFFF)
        bus.t += 4
        if offset == 0:
            bus.idle_on_refresh(2)
        offset += 1
    bus.read(bus.pc + 4 & 0xFFFF)
    bus.idle(bus.pc + 4 & 0xFFFF, 5)
