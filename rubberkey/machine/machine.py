"""A compiled core, and the little that Python keeps beside it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

from rubberkey.compiler.native import native
from rubberkey.machine import firmware, output, storage, tape_traps
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.compiled import traps
from rubberkey.machine.compiled.spectrum import CORES, Core
from rubberkey_ula import deck, frames, paging, ports
from rubberkey_ula.paging import PAGE
from rubberkey_z80 import interrupts

_SLICE = 300_000_000  # T-states between returns to Python, so that Ctrl-C is prompt


class Board(NamedTuple):
    """What was built. A reset leaves it as it is."""

    model: str
    rom: bytes
    issue: int
    kempston: bool


class Checkpoint(NamedTuple):
    """A whole machine at one moment. Everything in it is immutable."""

    image: storage.Image
    values: dict[str, Any]


class Machine:
    # Beside the core. Each is immutable, so that copying the machine is copying these references.
    board: Board
    cassette: Cassette | None = None
    saved: tuple[bytes, ...] = ()  # the blocks that SAVE has made
    fast = True  # load and save standard blocks by trap
    due = 0  # the `clock` at which the last run was to end; its overshoot counts against the next
    first_frame = first_tstate = 0  # where the user's counts start
    _VALUES = ("board", "cassette", "saved", "fast", "due", "first_frame", "first_tstate")
    # Told the place, the old bytes and the new of every write that the CPU does not make. Not copied.
    on_write: Callable[[int, bytes, bytes], None] | None = None

    def __init__(self, board: Board) -> None:
        self.power_on(board)

    def power_on(self, board: Board) -> None:
        """Start from nothing, with the deck empty."""
        self._install(board)
        self.cassette = None
        self.due = self.first_frame = self.first_tstate = 0
        self.core.power_on()
        frames.power_on(self.ula, board.model, board.issue, board.kempston)
        for number, known in enumerate(firmware.examine(board.rom).known_routines):
            place = paging.ROM_PAGES[number] * PAGE
            self.memory[place : place + PAGE] = board.rom[number * PAGE : (number + 1) * PAGE]
            self.core.known_routines[number] = known

    def _install(self, board: Board) -> None:
        self._enter: Callable[[int], int] = native(CORES[board.model]).run
        self.board = board
        self.core: Core = storage.allocate(CORES[board.model])
        self.ula = self.core.ula
        self.memory = memoryview(self.ula.memory).cast("B")  # by place, as ula/paging.py lays it out
        self.frame_length: int = frames.TIMINGS[board.model].frame
        self._address = ctypes.addressof(self.core)

    # Copies

    def fork(self) -> Machine:
        twin = Machine.__new__(Machine)
        vars(twin).update(self._values())
        twin._install(self.board)
        storage.copy(twin.core, self.core)
        return twin

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(storage.dump(self.core), self._values())

    def restore(self, checkpoint: Checkpoint) -> None:
        if checkpoint.values["board"] != vars(self).get("board"):
            self._install(checkpoint.values["board"])
        vars(self).update(checkpoint.values)
        storage.restore(self.core, checkpoint.image)
        if self.cassette:
            self.cassette.connect(self.ula.deck)  # its address differs in another process

    __getstate__, __setstate__ = checkpoint, restore

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._VALUES}

    # Time

    @property
    def model(self) -> str:
        return self.board.model

    @property
    def clock(self) -> int:
        """T-states since power-on."""
        return self.ula.frame * self.frame_length + self.core.t

    def start_counting(self) -> None:
        self.first_frame = self.ula.frame
        self.due = self.first_tstate = self.clock

    def run_frames(self, count: int, stops: int = 0) -> int:
        return self.run_until((self.ula.frame + count) * self.frame_length, stops)

    def run_until(self, clock: int, stops: int = 0, enter: Callable[[int], int] | None = None) -> int:
        """Gives DEADLINE, or the trap among `stops` that came first. `enter` is another build of the core."""
        core, ula, enter = self.core, self.ula, enter or self._enter
        self.due = clock
        try:
            while True:
                loading = self.fast and self.cassette and ula.deck.index < ula.deck.length
                core.stops = stops | traps.SAVE | (traps.LOAD if loading else 0)
                until = clock - ula.frame * self.frame_length
                core.until = until if until < _SLICE else _SLICE
                reason = enter(self._address)
                if reason == traps.DEADLINE:
                    if until <= _SLICE:
                        return reason
                elif reason == traps.LOAD:
                    tape_traps.load_block(self)
                elif reason == traps.SAVE:
                    tape_traps.save_block(self)
                else:
                    self.due = self.clock
                    return reason
        except BaseException:
            self.due = self.clock
            raise

    def nmi(self) -> None:
        interrupts.nmi(self.core)
        due = self.due
        self.run_until(0)  # ends the frame, if that took the clock past it
        self.due = due

    # Memory

    def read(self, address: int, length: int) -> bytes:
        """As the CPU sees it, wrapping at the top."""
        return b"".join(self.memory[place : place + size] for place, size in self._places(address, length))

    def word(self, address: int) -> int:
        return self.core.peek(address & 0xFFFF) | self.core.peek((address + 1) & 0xFFFF) << 8

    def write(self, address: int, data: bytes) -> None:
        """As the CPU would, so whatever falls on ROM is dropped."""
        done = 0
        for place, size in self._places(address, len(data)):
            if not paging.is_rom(place):
                self.write_at(place, data[done : done + size])
            done += size

    def write_at(self, place: int, data: bytes) -> None:
        """Within one page. Nothing that the beam has already drawn is changed."""
        if paging.is_screen(place):
            output.settle_picture(self.core)
        old = bytes(self.memory[place : place + len(data)]) if self.on_write else b""
        self.memory[place : place + len(data)] = data
        if self.on_write:
            self.on_write(place, old, data)

    def _places(self, address: int, length: int) -> list[tuple[int, int]]:
        places = []
        while length > 0:
            size = min(length, PAGE - address % PAGE)
            places.append((self.core.locate(address & 0xFFFF), size))
            address, length = address + size, length - size
        return places

    @property
    def screen(self) -> bytes:
        place = ports.screen_place(self.ula)
        return bytes(self.memory[place : place + paging.SCREEN_SIZE])

    # The deck and the ROM

    def insert(self, cassette: Cassette | None) -> None:
        """At its start, stopped."""
        state = self.ula.deck
        state.length, state.control = 0, deck.AUTOMATIC
        self.cassette = cassette
        if cassette:
            cassette.connect(state)
        deck.seek(state, 0)

    @property
    def rom_page(self) -> int:
        return 1 if self.ula.slots[0] else 0

    @property
    def report(self) -> tuple[int, int, int] | None:
        """Number, line and statement, from when BASIC prints a report until it runs something."""
        core = self.core
        return (core.report_number, core.report_line, core.report_statement) if core.reported else None

    @property
    def knows_editor(self) -> bool:
        return all(firmware.examine(self.board.rom).key_waits)

    @property
    def awaits_key(self) -> bool:
        """Whether the ROM is in its loop that waits for a key."""
        pc = self.core.pc
        if pc not in firmware.examine(self.board.rom).key_waits[self.rom_page]:
            return False
        return pc not in firmware.CHANNEL_CALL or firmware.KEY_WAIT_RETURN in self.stack(3)

    def stack(self, depth: int) -> list[int]:
        return [self.word(self.core.sp + 2 * level) for level in range(depth)]
