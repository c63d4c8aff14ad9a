"""Does the rounds of LDIR and LDDR as one copy, exactly.

Every round but the last leaves the same flags and MEMPTR. Only its waits vary, and a table gives them.
"""

from typing import Any

from rubberkey.compiler.hints import opaque
from rubberkey_ula.logs import log_screen_write
from rubberkey_ula.paging import SLOT, is_contended, is_rom
from rubberkey_ula.timing import COPY_ROUND, COPY_ROWS, DELAYS_STRIDE

_ROOM = 250  # T-states left for two whole rounds. The second is a real one, and leaves its traces on the bus


def copy_ahead(bus: Any, opcode: int, step: int) -> None:
    """Run on within the source's and the target's 8K, and never over the instruction itself."""
    pc, ula = bus.pc, bus.ula
    code, source, target = bus.locate(pc), bus.locate(bus.hl), bus.locate(bus.de)
    if bus.bc < 4 or pc & SLOT - 1 == SLOT - 1 or pc - ula.watch_from + 1 & 0xFFFF < ula.watch_length + 1:
        return
    if ula.memory[code] != 0xED or ula.memory[code + 1] != opcode:
        return
    rounds = _least(bus.bc - 1, _least(_left_in_slot(source, step), _left_in_slot(target, step)))
    to_code = code - target if step > 0 else target - code - 1
    if to_code >= -1:
        rounds = _least(rounds, to_code)
    kind = _slow(code) << 2 | _slow(source) << 1 | _slow(target)
    if kind == 0:
        rounds = _least(rounds, (bus.deadline - _ROOM - bus.t) // COPY_ROUND)
        done = _copy_unhindered(bus, source, target, step, rounds)
    else:
        done = _copy_contended(bus, source, target, step, rounds, kind)
    bus.hl += step * done
    bus.de += step * done
    bus.bc -= done
    bus.fetches += 2 * done
    bus.flags_computed_at = bus.fetches


def _least(first: int, second: int) -> int:
    return first if first < second else second


def _slow(place: int) -> int:
    return 1 if is_contended(place) else 0


def _left_in_slot(place: int, step: int) -> int:
    """Less one, so that the real round which follows leaves the same traces."""
    return ~place & SLOT - 1 if step > 0 else place & SLOT - 1


def _copy_unhindered(bus: Any, source: int, target: int, step: int, rounds: int) -> int:
    if rounds <= 0:
        return 0
    memory, offset = bus.ula.memory, 0
    while offset != step * rounds and not is_rom(target):
        memory[target + offset] = memory[source + offset]
        offset += step
    bus.t += COPY_ROUND * rounds
    return rounds


def _copy_contended(bus: Any, source: int, target: int, step: int, rounds: int, kind: int) -> int:
    memory, waits, row = bus.ula.memory, bus.memory_delays, (COPY_ROWS + kind - 1) * DELAYS_STRIDE
    t, latest = bus.t, bus.deadline - _ROOM
    is_ram, done = not is_rom(target), 0
    while done < rounds and t < latest:
        value = memory[source]
        if kind & 1 and bus.is_displayed(target) and memory[target] != value:
            log_screen_write(bus.ula, _end_of_write(bus, t, kind), target, value)
        if is_ram:
            memory[target] = value
        wait = waits[row + t]
        t = (
            opaque(t + COPY_ROUND + wait) if wait else t + COPY_ROUND
        )  # the border need not wait for the table
        source, target, done = source + step, target + step, done + 1
    bus.t = t
    return done


def _end_of_write(bus: Any, t: int, kind: int) -> int:
    """For a round that starts at `t`: two fetches, the read, and the write to the screen."""
    waits = bus.memory_delays
    t += 4 + (waits[t] if kind & 4 else 0)
    t += 4 + (waits[t] if kind & 4 else 0)
    t += 3 + (waits[t] if kind & 2 else 0)
    return t + 3 + waits[t]
