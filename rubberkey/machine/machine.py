"""`Machine`: one Spectrum's compiled core, and the little that Python keeps beside it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any, NamedTuple, Self

from rubberkey.compiler.translation.translator import Translator
from rubberkey.core import traps
from rubberkey.core.cores import CORES
from rubberkey.core.renderer import Renderer
from rubberkey.core.run_loop import Core
from rubberkey.machine import contention, firmware, output, storage, tape_traps, turning_over
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.disk_box import DiskBox
from rubberkey.machine.firmware import Firmware, Landmarks
from rubberkey.machine.replay_source import ReplaySource
from rubberkey.machine.transcript import Transcript
from rubberkey.machine.work_queue import NativeCall
from rubberkey_ula import deck, hardware, paging
from rubberkey_ula.models import Board, Model
from rubberkey_ula.paging import PAGE
from rubberkey_z80 import interrupts

_EDGE_RETURN = 4  # from the load trap to just after its CALL LD-EDGE-1
_FONT_SIZE = 96 * 8
_SLICE = 50_000_000  # T-states between returns to Python, for Ctrl-C and for the end of a survey


class Location(NamedTuple):
    """A byte of one bank or ROM, wherever and whether that is paged in."""

    bank: int
    offset: int
    in_rom: bool = False  # then `bank` is the ROM's number


class Checkpoint(NamedTuple):
    """A whole machine at one moment. Everything in it is immutable."""

    image: storage.Image
    values: dict[str, Any]


@lru_cache(maxsize=16)
def shared_translator(layout: type[Core], firmware: bytes) -> Translator:
    """The one for all of this process's machines with that core and ROM."""
    roms = tuple(
        (paging.rom_place(at // PAGE), firmware[at : at + PAGE]) for at in range(0, len(firmware), PAGE)
    )
    return Translator(layout, roms, alongside=Renderer)


def _built(board: Board) -> dict[str, Any]:
    core = storage.allocate(CORES[board.model])
    ula = core.ula
    return {
        "firmware": (known := firmware.examine(board.firmware)),
        "landmarks": known.landmarks,
        "board": board,
        "model": board.model,
        "frame_length": board.model.timing.frame,
        "core": core,
        "ula": ula,
        "memory": memoryview(ula.memory).cast("B"),
        "translator": shared_translator(type(core), board.firmware),
        "_address": ctypes.addressof(core),
    }


class Machine:
    """A Spectrum's CPU, memory, devices and media. It knows nothing of inputs or history."""

    # Beside the core. Each is immutable, so that copying the machine is copying these references.
    board: Board
    cassette: Cassette | None = None
    disk_box: DiskBox | None = None
    rzx: ReplaySource | None = None  # it stays when the recording is no longer followed
    saved: tuple[bytes, ...] = ()  # the blocks that SAVE has made
    transcript = Transcript()  # what the ROM has printed, but for the latest, which the core has
    fast = True  # load and save standard blocks by trap
    due = 0  # the `clock` at which the last run was to end; its overshoot counts against the next
    first_frame = first_tstate = 0  # where the user's counts start
    frames_loading = 0  # that the tape had played for by then
    raw_code: tuple[tuple[int, int], ...] = ()  # the first and end places of bytes loaded with no loader
    set_by_hand: tuple[tuple[str, int], ...] = ()  # registers and the values given them, the latest last
    # What tells a crash from what the user has asked for.
    fresh_at: int | None = 0  # the count of statements at which the ROM's opening screen is no reset
    keys_used = False
    rejected: str | None = None  # the last line that was typed, if the editor would not take it
    _VALUES: tuple[str, ...] = (
        *("board", "cassette", "rzx", "saved", "fast", "due", "first_frame", "first_tstate"),
        *("frames_loading", "raw_code", "set_by_hand", "fresh_at", "keys_used", "rejected", "transcript"),
        "disk_box",
    )
    # Told the place, the old bytes and the new of every write that the CPU does not make. Not copied.
    on_write: Callable[[int, bytes, bytes], None] | None = None

    stereo: str | None = None  # how the listener hears the AY. It outlasts a load, and no checkpoint has it

    rom_end = PAGE  # 0 on a bare Z80
    _built = staticmethod(_built)

    # What follows from the board.
    model: Model
    firmware: Firmware
    landmarks: Landmarks
    core: Core
    ula: hardware.Hardware
    memory: memoryview  # by place, as rubberkey_ula.paging lays it out
    frame_length: int
    translator: Translator
    _address: int

    def __init__(self, board: Board) -> None:
        """A machine just switched on, with the deck empty."""
        vars(self).update(_built(board))
        self.core.power_on()
        hardware.power_on(self.ula, board)
        contention.connect(self.core, board)
        for number, known in enumerate(self.firmware.known_routines):
            self.core.known_routines[number] = known
        for name in traps.LANDMARKS:
            setattr(self.core, name, getattr(self.landmarks, name))

    @cached_property
    def lock(self) -> RLock:
        """The lock held by the thread that is using the machine."""
        return RLock()

    # Copies

    @classmethod
    def at(cls, checkpoint: Checkpoint) -> Machine:
        machine = cls.__new__(cls)
        machine.restore(checkpoint)
        return machine

    def fork(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(self._values(), **self._built(self.board), stereo=self.stereo)
        if "translator" in vars(self):
            twin.translator = self.translator
        storage.copy(twin.core, self.core)
        return twin

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(storage.dump(self.core), self._values())

    def restore(self, checkpoint: Checkpoint) -> None:
        try:
            self._become(checkpoint)
        except (KeyboardInterrupt, SystemExit):  # half of each machine would be no machine at all
            self._become(checkpoint)
            raise

    def _become(self, checkpoint: Checkpoint) -> None:
        if checkpoint.values["board"] != vars(self).get("board"):
            # In one step, so that even a second Ctrl-C cannot part a core from its address.
            vars(self).update(self._built(checkpoint.values["board"]))
        self.ula.deck.length = self.ula.deck.playing = 0  # its pulses are about to be let go
        self.core.playback.state = 0  # and so are the recording's frames
        vars(self).update(checkpoint.values)
        storage.restore(self.core, checkpoint.image)
        self._connect()

    def _connect(self) -> None:
        """Point the core at what lies outside it."""
        contention.connect(self.core, self.board)
        if self.cassette:
            self.cassette.connect(
                self.ula.deck, self.model.timing.clock
            )  # its address differs in another process
        if self.rzx:
            self.rzx.connect(self.core.playback)

    __getstate__, __setstate__ = checkpoint, restore

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._VALUES}

    # Time

    @property
    def clock(self) -> int:
        """T-states since power-on."""
        return self.ula.frame * self.frame_length + self.core.t

    def start_counting(self) -> None:
        self.first_frame = self.ula.frame
        self.due = self.first_tstate = self.clock
        self.transcript, self.core.printed.length, self.core.printed.in_line = Transcript(), 0, 0

    def run_until(self, clock: int, stops: int = 0, enter: Callable[[int], int] | None = None) -> int:
        """Run to `clock` or a trap among `stops`, and say which. `enter` is another build of the core."""
        enter = enter or self.translator.enter
        self.due = clock
        try:
            while True:
                is_last_slice = self._aim(clock, stops)
                if self.cassette and self.cassette.left and not self.rzx:
                    reason = self._enter_with_sides(enter)
                    is_last_slice = self.clock >= clock
                else:
                    reason = enter(self._address)
                if reason == traps.DEADLINE:
                    if is_last_slice:
                        return reason
                elif not self.serve_trap(reason):
                    self.due = self.clock
                    return reason
        except BaseException:
            self.due = self.clock
            raise

    def _enter_with_sides(self, enter: Callable[[int], int]) -> int:
        """Run no further than the next look at whether to turn the tape over."""
        frames = turning_over.FRAMES_APART - self.ula.frame % turning_over.FRAMES_APART
        look_at, self.core.until = self.ula.frame + frames, min(self.core.until, frames * self.frame_length)
        reason = enter(self._address)
        if self.ula.frame >= look_at:
            turning_over.look(self)
        return reason

    def running(self, clock: int) -> NativeCall:
        """The first stretch of `run_until`, which is mostly all of it. Its result is for `serve_trap`."""
        self.due = clock
        self._aim(clock, 0)
        return self.translator.entry, self._address

    def _aim(self, clock: int, stops: int) -> bool:
        """Set where and why the core is to stop. False if `clock` is more than a slice away."""
        core, tape, ula = self.core, self.cassette, self.ula
        loading = tape and (tape.winds_back or (self.fast and ula.deck.index < ula.deck.length))
        core.stops = stops | traps.SAVE | traps.PRINT | (traps.LOAD if loading else 0)
        until: int = clock - ula.frame * self.frame_length
        core.until = until if until < _SLICE else _SLICE
        return until <= _SLICE

    def serve_trap(self, reason: int) -> bool:
        """Load or save a block for the ROM, or take what it has printed. False for any other trap."""
        if reason == traps.LOAD:
            tape_traps.load_block(self)
        elif reason == traps.SAVE:
            tape_traps.save_block(self)
        elif reason == traps.PRINT:
            self.transcript = self.transcript.drained(self.core)
        return reason in (traps.LOAD, traps.SAVE, traps.PRINT)

    def nmi(self) -> None:
        interrupts.nmi(self.core)
        due = self.due
        self.run_until(0)  # ends the frame, if that took the clock past it
        self.due = due

    # Memory

    def bank(self, number: int) -> memoryview:
        return self.memory[self.model.bank_places[number] :][:PAGE]

    def place(self, location: Location) -> int:
        """Where a location lies in `memory`."""
        start = paging.rom_place(location.bank) if location.in_rom else self.model.bank_places[location.bank]
        return start + location.offset

    def locate(self, address: int) -> Location:
        """The bank or ROM that the CPU sees at this address now."""
        place, offset = self.core.locate(address), address % PAGE
        if paging.is_rom(place):
            return Location(paging.rom_number(place), offset, True)
        bank = next(bank for bank, at in self.model.bank_places.items() if at + offset == place)
        return Location(bank, offset)

    def read(self, address: int, length: int) -> bytes:
        """Read memory as the CPU sees it, wrapping at the top."""
        return b"".join(self.memory[place : place + size] for place, size in self._places(address, length))

    def word(self, address: int) -> int:
        return self.core.peek(address & 0xFFFF) | self.core.peek((address + 1) & 0xFFFF) << 8

    def write(self, address: int, data: bytes) -> None:
        """Write memory as the CPU would, so whatever falls on ROM is dropped."""
        done = 0
        for place, size in self._places(address, len(data)):
            if not paging.is_rom(place):
                self.write_at(place, data[done : done + size])
            done += size

    def write_at(self, place: int, data: bytes) -> None:
        """Write within one page. Nothing that the beam has already drawn is changed."""
        self._settle_picture(place)
        old = bytes(self.memory[place : place + len(data)]) if self.on_write else b""
        self.memory[place : place + len(data)] = data
        if self.on_write:
            self.on_write(place, old, data)

    def _settle_picture(self, place: int) -> None:
        if paging.is_screen(place) or (self.ula.is_timex and paging.is_contended(place)):
            output.settle_picture(self.core)

    def _places(self, address: int, length: int) -> list[tuple[int, int]]:
        places, span = [], paging.SLOT if self.ula.is_timex else PAGE
        while length > 0:
            size = min(length, span - address % span)
            places.append((self.core.locate(address & 0xFFFF), size))
            address, length = address + size, length - size
        return places

    @property
    def screen_place(self) -> int:
        ula = self.ula
        return paging.TIMEX_SCREEN_AT if ula.screen_mode & 1 else paging.screen_place(ula.shadow_shown)

    @property
    def screen(self) -> bytes:
        return bytes(self.memory[self.screen_place :][: paging.SCREEN_SIZE])

    @property
    def rom_font(self) -> bytes:
        """The character set at the end of 48 BASIC, whichever ROM is paged in."""
        return self.board.rom[: (self.model.basic_rom + 1) * PAGE][-_FONT_SIZE:]

    # The deck and the ROM

    def insert(self, cassette: Cassette | None) -> None:
        """Put a tape in the deck, at its start and stopped."""
        state = self.ula.deck
        state.length, state.control = 0, deck.AUTOMATIC
        self.cassette = cassette
        if cassette:
            cassette.connect(state, self.model.timing.clock)
        deck.seek(state, 0)

    def let_trap_come_first(self) -> None:
        """Hold a new tape back. A ROM that hears no edge comes round to the trap within the frame."""
        cassette, state = self.cassette, self.ula.deck
        is_waiting = self.word(self.core.sp) == self.landmarks.load_at + _EDGE_RETURN
        if cassette and self.fast and is_waiting and cassette.loadable_step(0) is not None:
            state.listens = max(state.listens, deck.LISTENING)  # so the tape does not start itself yet

    @property
    def tape_index(self) -> int:
        """The pulse that the tape has reached. The deck catches up only when it is asked."""
        deck.advance(self.ula.deck, self.core.t)
        return self.ula.deck.index

    @property
    def in_48_basic(self) -> bool:
        return self.ula.rom == self.model.basic_rom

    @property
    def report(self) -> tuple[int, int, int] | None:
        """A report's number, line and statement, from when BASIC prints it until it runs something."""
        core = self.core
        return (core.report_number, core.report_line, core.report_statement) if core.reported else None

    @property
    def knows_editor(self) -> bool:
        return bool(self.firmware.key_waits[0] and self.firmware.key_waits[self.model.basic_rom])

    @property
    def awaits_key(self) -> bool:
        """Whether the ROM is in its loop that waits for a key."""
        pc = self.core.pc
        if pc not in self.firmware.key_waits[self.ula.rom]:
            return False
        return pc not in self.landmarks.channel_call or self.landmarks.key_wait_return in self.stack(3)

    def stack(self, depth: int) -> list[int]:
        return [self.word(self.core.sp + 2 * level) for level in range(depth)]
