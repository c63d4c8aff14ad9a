"""Skips the rounds of any loop that only waits for a key, the joystick or a byte, exactly.

Now and then the core steps through some instructions. If every register comes back to where it
was, with memory unchanged and nothing sent or read that depends on the time, then all further rounds
will do the same until the deadline. Only their length can vary, with the beam's place in its line.
Each length is measured once for a loop, by running a round, and the rounds after that are only added up.
"""

from ctypes import Structure, c_int64, c_uint8, c_uint16
from functools import cache
from typing import Any

from rubberkey.compiler.hints import outlined, rarely
from rubberkey.core import loader_detection
from rubberkey_ula.paging import SLOT
from rubberkey_ula.timing import MARGIN, PICTURE_LINES
from rubberkey_z80 import decode, effects
from rubberkey_z80.instructions import loads
from rubberkey_z80.operands import signed

LONGEST_ROUND, MOST_WRITES = 250, 64  # instructions; bytes
# In T-states. The pause between two looks doubles each time that nothing is found.
SHORTEST_PAUSE, LONGEST_PAUSE = 1500, 6_000_000
WORTHWHILE = 5000  # left before the deadline
LONGEST_LINE = 256
NEVER = 1 << 40
_MOST_HELD_UP = 8  # times as long as one round that waits can make another
KEYBOARD, KEMPSTON = 0xFE, 0x1F

# What an instruction does besides reading memory and changing registers.
UNFIT, NOTHING, PUSHES, WRITES_AT_HL, WRITES_AT_NN, WRITES_AT_INDEX, READS_PORT_N, READS_PORT_C = range(8)


class PollState(Structure):
    """What is known of the polling loop. It changes how soon a run ends, and never how."""

    _fields_ = (
        ("pause", c_int64),
        ("left", c_int64),  # of the pause
        ("writes", c_int64),
        ("reads", c_int64),  # of ports
        ("unsure", c_int64),  # whether the deck could take one of those for a loader's
        ("loop", c_int64),  # a checksum of the one whose rounds have been measured, in any frame
        ("steady", c_int64),  # the length of its round, if nothing can hold that up
        ("unhindered", c_int64),  # and in the border
        ("addresses", c_uint16 * MOST_WRITES),
        ("old_values", c_uint8 * MOST_WRITES),
        ("lengths", c_uint16 * LONGEST_LINE),  # of a round, by where in a line it starts; 0 until measured
        ("next_beats", c_uint8 * LONGEST_LINE),  # and where the next one then starts
    )


@cache
def _kinds() -> bytes:
    """By slot."""
    by_write = {
        effects.SP_AT - 2: PUSHES,
        effects.HL_AT: WRITES_AT_HL,
        0x5555: WRITES_AT_NN,
        effects.INDEX_AT + 0x55: WRITES_AT_INDEX,
    }
    kinds = bytearray(decode.SECOND_LOOK)
    for slot, code in effects.each_slot().items():
        found = effects.examine(code, 0x8000)
        if not found or found.halts or found.writes_port or (found.writes and found.ports_read):
            continue
        if found.steps[-1][0] in (loads.ld_a_ir, loads.ld_ir_a):  # R counts on in every round
            continue
        if found.ports_read:
            kinds[slot] = READS_PORT_N if found.operands else READS_PORT_C
        else:
            kinds[slot] = by_write.get(min(found.writes), UNFIT) if found.writes else NOTHING
    return bytes(kinds)


def execute(bus: Any) -> None:
    """As `bus.execute`, but it may end before the deadline."""
    poll, start = bus.poll, bus.t
    if poll.left > 0 or bus.deadline - start < WORTHWHILE or bus.trapped_at == bus.fetches:
        if 0 < poll.left < bus.deadline - start:
            bus.deadline = start + poll.left
        bus.execute()
        poll.left -= bus.t - start
    else:
        pause = 0 if _look(bus, poll) else 2 * poll.pause
        pause = pause if pause < LONGEST_PAUSE else LONGEST_PAUSE
        poll.left = poll.pause = pause + SHORTEST_PAUSE


@outlined
def _run_to(bus: Any, deadline: int) -> None:
    bus.deadline = deadline
    bus.execute()


@outlined
def _look(bus: Any, poll: PollState) -> bool:
    """Runs at least one instruction, and gives whether that led to a loop being skipped."""
    deadline, ula = bus.deadline, bus.ula
    fetches, row_reads = bus.fetches, bus.row_reads
    course, pointers = _course(bus), _pointers(bus)
    main, other = _main_registers(bus), _other_registers(bus)
    changes, listens = ula.log_ends[0], ula.deck.listens
    poll.writes = poll.reads = poll.unsure = steps = 0
    loop, least, to_first = _checksum_of_paging(bus), 1 << 62, 0
    while True:
        # A round is timed from the same one of its instructions, wherever an interrupt has left the loop.
        code = _code(bus)
        step = _checksum(bus, code)
        loop += step
        if step < least:
            least, to_first = step, bus.fetches - fetches
        fit, reads = _note(bus, poll, code), poll.reads
        _run_to(bus, 0)
        steps += 1
        if not fit or bus.trap_pending or bus.t >= deadline or steps == LONGEST_ROUND:
            return False
        if reads and ula.deck.index < ula.deck.length and bus.reader.verdict != loader_detection.DEAF:
            poll.unsure = 1
        if (
            _course(bus) == course
            and _main_registers(bus) == main
            and _other_registers(bus) == other
            and _pointers(bus) == pointers
        ):
            break
    if ula.log_ends[0] != changes or ula.deck.listens != listens or not _unwritten(bus, poll):
        return False
    if poll.unsure and poll.reads > 1:  # a single read finds the same counters each time
        return False
    fetches, row_reads = bus.fetches - fetches, bus.row_reads - row_reads
    if loop != poll.loop:
        _forget_lengths(bus, poll, fetches)
        poll.loop = loop
    _run_round(bus, to_first, deadline)
    _skip(bus, poll, deadline, fetches, row_reads)
    return True


def _mixed(total: int, value: int) -> int:
    product = (total ^ value) * 0x2545F4914F6CDD1D
    return product ^ product >> 29 & 0x7FFFFFFFF


def _checksum_of_paging(bus: Any) -> int:
    total, slot = bus.i, 0
    while slot < 8:
        total = _mixed(total, bus.ula.slots[slot])
        slot += 1
    return total


def _code(bus: Any) -> int:
    """The four bytes at PC, the first lowest."""
    pc, memory, at = bus.pc, bus.ula.memory, bus.locate(bus.pc)
    if rarely(pc & SLOT - 1 > SLOT - 4):
        high = bus.peek(pc + 2 & 0xFFFF) | bus.peek(pc + 3 & 0xFFFF) << 8
        return memory[at] | bus.peek(pc + 1 & 0xFFFF) << 8 | high << 16
    return memory[at] | memory[at + 1] << 8 | memory[at + 2] << 16 | memory[at + 3] << 24


def _checksum(bus: Any, code: int) -> int:
    """Of all that decides which cycles the next instruction makes."""
    total = _mixed(_mixed(1, _main_registers(bus)), _pointers(bus))
    return _mixed(_mixed(total, _other_registers(bus)), _course(bus) << 32 | code) & (1 << 62) - 1


def _forget_lengths(bus: Any, poll: PollState, fetches: int) -> None:
    beat = 0
    while beat < LONGEST_LINE:
        poll.lengths[beat] = 0
        beat += 1
    poll.steady = poll.unhindered = 0 if poll.reads else _steady_length(bus, fetches)


def _main_registers(bus: Any) -> int:
    return bus.af << 48 | bus.bc << 32 | bus.de << 16 | bus.hl


def _other_registers(bus: Any) -> int:
    return bus.af_ << 48 | bus.bc_ << 32 | bus.de_ << 16 | bus.hl_


def _pointers(bus: Any) -> int:
    return bus.sp << 48 | bus.ix << 32 | bus.iy << 16 | bus.memptr


def _course(bus: Any) -> int:
    q = 1 if bus.flags_computed_at == bus.fetches else 0
    return bus.pc << 8 | bus.im << 3 | bus.iff1 << 2 | bus.iff2 << 1 | q


def _note(bus: Any, poll: PollState, code: int) -> bool:
    """Whether the next instruction could be part of such a loop. Keeps whatever it may write over."""
    pc = bus.pc
    first, second = code & 0xFF, code >> 8 & 0xFF
    third, fourth = code >> 16 & 0xFF, code >> 24
    slot, operands = first, third << 8 | second
    if first | 0x20 == 0xFD:  # DD and FD have the same kinds
        slot = decode.PAGE_INDEXED_CB + fourth if second == 0xCB else decode.PAGE_DD + second
    elif first == 0xCB or first == 0xED:
        slot = (decode.PAGE_CB if first == 0xCB else decode.PAGE_ED) + second
    if slot != first:
        operands = fourth << 8 | third
    is_watched = pc - bus.ula.watch_from & 0xFFFF < bus.ula.watch_length  # then its fetch may page a ROM
    kind = UNFIT if is_watched else _kinds()[slot]
    if kind <= NOTHING:
        return kind == NOTHING
    if kind >= READS_PORT_N:
        port = (operands if kind == READS_PORT_N else bus.bc) & 0xFF
        poll.reads += 1
        if port == KEMPSTON:  # from a ROM it may be a disk's
            return bus.ula.kempston.fitted != 0 and pc >= 0x4000
        return port == KEYBOARD and bus.ula.deck.playing == 0
    if kind == WRITES_AT_INDEX:
        address = (bus.ix if first == 0xDD else bus.iy) + signed(third)
    else:
        address = bus.sp - 2 if kind == PUSHES else bus.hl if kind == WRITES_AT_HL else operands
    end = poll.writes + 2
    while poll.writes < end <= MOST_WRITES:
        poll.addresses[poll.writes] = address
        poll.old_values[poll.writes] = bus.peek(address & 0xFFFF)
        poll.writes += 1
        address += 1
    return end <= MOST_WRITES


def _unwritten(bus: Any, poll: PollState) -> bool:
    """Whether each byte is again what it was before the first write to it."""
    number = 0
    while number < poll.writes:
        address, first = poll.addresses[number], 0
        if bus.peek(address) != poll.old_values[number]:
            while poll.addresses[first] != address:
                first += 1
            if first == number:
                return False
        number += 1
    return True


@outlined
def _run_round(bus: Any, fetches: int, deadline: int) -> int:
    """Gives its T-states, unless the deadline comes first."""
    start, end = bus.t, bus.fetches + fetches
    while bus.fetches < end and bus.t < deadline:
        soonest = bus.t + 4 * (end - bus.fetches)
        _run_to(bus, soonest if soonest < deadline else deadline)
    return bus.t - start


def _steady_length(bus: Any, fetches: int) -> int:
    """The length of a round that can never be held up, or 0. Its rounds are run outside the machine's time.

    Started in the border and at these four moments of a line, each of its cycles meets a wait in one.
    """
    timing, t, before = bus.ula.timing, bus.t, bus.fetches
    flags, deferred = bus.flags_computed_at, bus.interrupts_deferred_at
    held, held_at = bus.ula.last_contended, bus.ula.last_contended_at
    bus.t, trial = timing.first_pixel + PICTURE_LINES * timing.line, 0
    length = _run_round(bus, fetches, NEVER)
    while length and trial < 4:
        bus.t = timing.first_pixel + (trial & 1) * 4 + (trial >> 1) * 112
        length = length if _run_round(bus, fetches, NEVER) == length else 0
        trial += 1
    bus.t, bus.fetches = t, before
    bus.flags_computed_at, bus.interrupts_deferred_at = flags, deferred
    bus.ula.last_contended, bus.ula.last_contended_at = held, held_at
    return length


def _skip(bus: Any, poll: PollState, deadline: int, fetches: int, row_reads: int) -> None:
    """Run to the deadline. After each skip comes a whole real round, which leaves its traces as all would."""
    timing, beat = bus.ula.timing, 0
    top = timing.first_pixel - MARGIN
    bottom = top + PICTURE_LINES * timing.line
    while bus.t < deadline:
        t, rounds, length = bus.t, 0, poll.unhindered
        if poll.steady or t < top or t >= bottom:
            limit = top if t < top < deadline and not poll.steady else deadline
            rounds = (limit - t) // length if length else 0
            t += rounds * length
        else:
            limit, beat = bottom if bottom < deadline else deadline, (t - top) % timing.line
            marked_beat, marked_t, marked = beat, t, 0
            while 0 < poll.lengths[beat] <= limit - t:
                length = poll.lengths[beat]
                t += length
                beat = poll.next_beats[beat]
                rounds += 1
                if rarely(beat == marked_beat):  # so the rounds since the mark repeat
                    times = (limit - t) // (t - marked_t)
                    t, rounds = t + times * (t - marked_t), rounds + times * (rounds - marked)
                    marked_beat = -1
                elif rarely(rounds > 2 * marked + 8):
                    marked_beat, marked_t, marked = beat, t, rounds
        if rounds and deadline - t < _MOST_HELD_UP * length:  # the next round might not be whole
            t, rounds = t - length, rounds - 1
        if bus.flags_computed_at == bus.fetches:
            bus.flags_computed_at += rounds * fetches
        bus.t = t
        bus.fetches += rounds * fetches
        bus.row_reads += rounds * row_reads

        length = _run_round(bus, fetches, deadline)
        if bus.t >= deadline:
            return
        if bus.t <= top or t >= bottom:
            poll.unhindered = length
        elif t >= top and bus.t <= bottom:
            beat = (t - top) % timing.line
            poll.lengths[beat], poll.next_beats[beat] = length, (beat + length) % timing.line
