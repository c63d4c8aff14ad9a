"""Notices that the ROM is waiting for a tape which will never come."""

from rubberkey.machine.machine import Machine

_ROM_LOADER = range(0x0556, 0x0605)
_PATIENCE = 25  # frames


class DeckWatch:
    """Speaks once for each wait."""

    def __init__(self) -> None:
        self._frames = 0

    def is_stranded(self, machine: Machine) -> bool:
        """To be asked after every frame."""
        cassette = machine.cassette
        is_listening = machine.core.pc in _ROM_LOADER and machine.in_48_basic
        has_nothing = is_listening and (not cassette or cassette.next_step(machine.tape_index) is None)
        self._frames = self._frames + 1 if has_nothing and not machine.ula.deck.playing else 0
        return self._frames == _PATIENCE
