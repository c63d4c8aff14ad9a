"""LD-BYTES and SA-BYTES in no time, with the results that the ROM's own code would leave."""

from typing import Protocol

from rubberkey.core import traps
from rubberkey.core.run_loop import Core
from rubberkey.machine.cassette import Cassette
from rubberkey_media.tape.block import checksum, with_checksum
from rubberkey_ula import deck
from rubberkey_ula.keyboard import KEY_BITS
from rubberkey_z80.flags import CARRY, ZERO
from rubberkey_z80.instructions import arithmetic

_HEADER_LENGTH = 17


class Trapped(Protocol):
    """What the traps need of a machine."""

    core: Core
    cassette: Cassette | None
    saved: tuple[bytes, ...]
    fast: bool

    def insert(self, cassette: Cassette | None) -> None: ...
    def read(self, address: int, length: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...


def load_block(machine: Trapped) -> None:
    """Load the next block at once. What would not simply load or be passed over is left to real pulses."""
    core, cassette = machine.core, machine.cassette
    state = core.ula.deck
    if cassette is None or not core.f & ZERO or state.control == deck.STOPPED_BY_HAND:  # NZ is BREAK
        return
    deck.advance(state, core.t)
    if cassette.winds_back and (wanted := _wanted(machine)):
        cassette, passed = wanted
        if cassette is not machine.cassette:
            machine.insert(cassette)
        deck.seek(state, cassette.starts[passed])
    step = cassette.loadable_step(state.index)
    if not machine.fast or step is None or core.af_ & ZERO:  # Z there skips the flag test
        return
    data = cassette.block(step).data or b""
    flag, payload, loading = core.af_ >> 8, data[1:-1], core.af_ & CARRY
    if data[0] != flag and core.de:
        core.hl = data[0] * 0x101
        core.a = flag
        arithmetic.operate(core, arithmetic.XOR, data[0])
    elif len(data) == core.de + 2 and (loading or machine.read(core.ix, core.de) == payload):
        machine.write(core.ix, payload)
        core.ix += core.de
        core.de = 0
        core.hl = checksum(data) << 8 | data[-1]
        core.a = core.hl >> 8
        arithmetic.operate(core, arithmetic.CP, 1)
    else:
        return
    core.bc, core.pc = 0xB001, core.load_at + traps.LOAD_TO_RET
    deck.seek(state, cassette.place_after(step))
    if state.control == deck.PLAYED_BY_HAND:
        deck.start(state, core.t)


def _wanted(machine: Trapped) -> tuple[Cassette, int] | None:
    """The side and block that LD-BYTES waits for at the tape's end, if there is no doubt which that is.

    LOAD "" would take any program, and so is more likely to be asking for another tape.
    """
    core, cassette = machine.core, machine.cassette
    if cassette is None or cassette.next_step(core.ula.deck.index) is not None or not core.af_ & CARRY:
        return None
    flag = core.af_ >> 8
    wanted: bytes | tuple[int, int] = flag, core.de
    if wanted == (0, _HEADER_LENGTH):  # LOAD keeps the header that it wants just below
        wanted = machine.read((core.ix - _HEADER_LENGTH) & 0xFFFF, 11)
        sides = cassette, *cassette.other_sides
    else:  # levels are often all of one length, and those on this side have been heard
        sides = *cassette.other_sides[: cassette.left], cassette, *cassette.other_sides[cassette.left :]
    return next(((side, side.first_steps[wanted]) for side in sides if wanted in side.first_steps), None)


def save_block(machine: Trapped) -> None:
    core = machine.core
    machine.saved += (with_checksum(core.a, machine.read(core.ix, core.de)),)
    # SPACE as SAVE's "any key" would still be down when an instant block ended, and so be BREAK.
    if machine.fast and not core.ula.keys & KEY_BITS["space"]:
        core.ix += core.de + 1
        core.de, core.pc = 0xFFFF, core.save_at + traps.SAVE_TO_RET
        core.f |= CARRY
