"""Notices that the ROM is waiting for a tape which will never come."""

from rubberkey.machine.compiled import traps
from rubberkey.machine.machine import Machine

_LOADER = range(0x0556 - traps.LOAD_AT, 0x0605 - traps.LOAD_AT)  # from the trap, wherever a ROM has that
_PATIENCE = 25  # frames


class DeckWatch:
    """Speaks once for each wait."""

    def __init__(self) -> None:
        self._frames = 0

    def is_stranded(self, machine: Machine) -> bool:
        """To be asked after every frame."""
        cassette, core = machine.cassette, machine.core
        is_listening = core.pc - core.load_at in _LOADER and core.known_routines[machine.ula.rom] & traps.LOAD
        has_nothing = is_listening and (not cassette or cassette.next_step(machine.tape_index) is None)
        self._frames = self._frames + 1 if has_nothing and not machine.ula.deck.playing else 0
        return self._frames == _PATIENCE
