"""LD-BYTES and SA-BYTES in no time, with the results that the ROM's own code would leave."""

from typing import Protocol

from rubberkey.machine.cassette import Cassette
from rubberkey.machine.compiled.spectrum import Core
from rubberkey_media.tape.block import checksum, with_checksum
from rubberkey_ula import deck
from rubberkey_ula.keyboard import KEY_BITS
from rubberkey_z80.flags import CARRY, ZERO
from rubberkey_z80.instructions import arithmetic

_LOAD_RET, _SAVE_RET = 0x05E2, 0x053E


class Trapped(Protocol):
    """What the traps need of a machine."""

    core: Core
    cassette: Cassette | None
    saved: tuple[bytes, ...]
    fast: bool

    def read(self, address: int, length: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...


def load_block(machine: Trapped) -> None:
    """Leaves to real pulses whatever would not simply load or be passed over."""
    core, cassette = machine.core, machine.cassette
    state = core.ula.deck
    if cassette is None or not core.f & ZERO or state.control == deck.STOPPED_BY_HAND:  # NZ is BREAK
        return
    deck.advance(state, core.t)
    step = cassette.loadable_step(state.index)
    if step is None or core.af_ & ZERO:  # Z there skips the flag test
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
    core.bc, core.pc = 0xB001, _LOAD_RET
    deck.seek(state, cassette.starts[step + 1])
    if state.control == deck.PLAYED_BY_HAND:
        deck.start(state, core.t)


def save_block(machine: Trapped) -> None:
    core = machine.core
    machine.saved += (with_checksum(core.a, machine.read(core.ix, core.de)),)
    # SPACE as SAVE's "any key" would still be down when an instant block ended, and so be BREAK.
    if machine.fast and not core.ula.keys & KEY_BITS["space"]:
        core.ix += core.de + 1
        core.de, core.pc = 0xFFFF, _SAVE_RET
        core.f |= CARRY
