"""What is done to a machine from outside, in a form that can be done again."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

from rubberkey.machine.compiled.bus import Bus
from rubberkey.machine.machine import Machine
from rubberkey_ula import deck
from rubberkey_ula.state import Deck, Ula

_ULA = Bus.ula.offset
# All that comes before memory, but for the picture's two counts, which a look at the screen changes.
_PICTURE, _SOUND, _END = (_ULA + field.offset for field in (Ula.change_counts, Ula.sound_counts, Ula.memory))
_DECK = slice(_ULA + Ula.deck.offset, _ULA + Ula.deck.offset + ctypes.sizeof(Deck))
_VALUES = ("cassette", "saved", "fast", "first_frame", "first_tstate")
_OVERHEAD = 600  # bytes of Python objects


class Event(NamedTuple):
    clock: int
    action: Callable[[Machine], None] | None  # None is an NMI, which is a step of its own
    data_size: int = 0

    @property
    def size(self) -> int:
        return self.data_size + _OVERHEAD


class Controls(NamedTuple):
    """Registers, keys, the deck and the rest that is not memory. Compared whole, so no change is missed."""

    head: bytes
    tail: bytes
    values: tuple[Any, ...]

    @classmethod
    def of(cls, machine: Machine) -> "Controls":
        start = ctypes.addressof(machine.core)
        values = tuple([getattr(machine, name) for name in _VALUES])
        return cls(ctypes.string_at(start, _PICTURE), ctypes.string_at(start + _SOUND, _END - _SOUND), values)

    def apply(self, machine: Machine) -> None:
        start = ctypes.addressof(machine.core)
        ctypes.memmove(start, self.head, _PICTURE)
        ctypes.memmove(start + _SOUND, self.tail, _END - _SOUND)
        vars(machine).update(zip(_VALUES, self.values, strict=True))

    def after_a_look(self, t: int) -> "Controls":
        """The deck is brought up to date only when it is asked about, and that is no change."""
        head = bytearray(self.head)
        deck.advance(Deck.from_buffer(head, _DECK.start), t)
        return self._replace(head=bytes(head))


def idle_until(frame_tstate: int, machine: Machine) -> None:
    """Let time pass with the CPU stopped, until the frame is next at this T-state."""
    if machine.core.t > frame_tstate:
        machine.core.t = machine.frame_length
        machine.run_until(0)
    machine.core.t = frame_tstate
    machine.due = machine.clock
