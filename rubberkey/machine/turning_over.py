"""Puts in a tape's next side when this one has ended and a loader is still listening."""

from typing import Protocol, Self

from rubberkey.core.run_loop import Core
from rubberkey.machine.cassette import Cassette, silence
from rubberkey_ula import deck

FRAMES_APART = 25  # the looks, which go by the machine's own count so that any replay turns over alike
INTENT = 200  # reads in most of a frame; a loader makes four times as many, and a menu a few


class Listener(Protocol):
    """What turning over needs of a machine."""

    core: Core
    cassette: Cassette | None
    fast: bool
    frame_length: int

    @property
    def clock(self) -> int: ...
    @property
    def tape_index(self) -> int: ...
    def fork(self) -> Self: ...
    def insert(self, cassette: Cassette | None) -> None: ...
    def let_trap_come_first(self) -> None: ...
    def run_until(self, clock: int) -> int: ...


def wants_more(machine: Listener) -> bool:
    """Whether a loader is listening, at this moment, to a tape that has ended."""
    cassette, core = machine.cassette, machine.core
    if not cassette or core.iff1 or core.halted or cassette.next_step(machine.tape_index) is not None:
        return False
    twin = machine.fork()
    twin.fast = False
    twin.insert(silence())
    frame = twin.core.ula.frame + 1
    twin.run_until(frame * twin.frame_length + twin.frame_length * 3 // 4)
    return twin.core.ula.deck.listens >= INTENT


def look(machine: Listener) -> None:
    cassette, is_automatic = machine.cassette, machine.core.ula.deck.control != deck.STOPPED_BY_HAND
    if cassette and is_automatic and wants_more(machine):
        machine.insert(cassette.other_sides[0])
        machine.let_trap_come_first()
