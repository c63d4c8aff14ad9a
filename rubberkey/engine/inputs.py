"""Everything that can be done to a machine from outside, as values that can be kept and applied again."""

from typing import Any, NamedTuple

from rubberkey.core import rzx_playback
from rubberkey.machine import disks, keys
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.disk_box import DiskBox
from rubberkey.machine.machine import Location, Machine
from rubberkey_media.disk.disk import Disk
from rubberkey_ula import deck
from rubberkey_ula.devices import printer
from rubberkey_ula.devices.scld import BLOCK_INTERRUPT


class Keys(NamedTuple):
    """Presses and releases keys. The others stay as they are."""

    down: int = 0
    up: int = 0

    def apply(self, machine: Machine) -> None:
        keys.set_held(machine.ula, keys.held(machine.ula) & ~self.up | self.down)
        machine.keys_used |= bool(self.down)


class MoveMouse(NamedTuple):
    """Moves the mouse right and down, and presses and releases its buttons."""

    dx: int = 0
    dy: int = 0
    down: int = 0
    up: int = 0

    def apply(self, machine: Machine) -> None:
        mouse = machine.ula.mouse
        mouse.x, mouse.y = (mouse.x + self.dx) & 0xFF, (mouse.y - self.dy) & 0xFF
        mouse.held = mouse.held & ~self.up | self.down


class TearOff(NamedTuple):
    """Takes all the paper out of the printer."""

    def apply(self, machine: Machine) -> None:
        printer.set_paper(machine.ula, b"")


class Poke(NamedTuple):
    location: Location
    data: bytes  # within that bank

    def apply(self, machine: Machine) -> None:
        machine.write_at(machine.place(self.location), self.data)


class SetCpu(NamedTuple):
    fields: dict[str, int]  # of the core

    def apply(self, machine: Machine) -> None:
        for name, value in self.fields.items():
            setattr(machine.core, name, value)


class Out(NamedTuple):
    """A write to a port, in no time."""

    port: int
    value: int

    def apply(self, machine: Machine) -> None:
        machine.core.write_devices(machine.ula, machine.core.t, self.port, self.value)


class InsertTape(NamedTuple):
    cassette: Cassette | None

    def apply(self, machine: Machine) -> None:
        machine.insert(self.cassette)
        machine.let_trap_come_first()


class InsertDisk(NamedTuple):
    disk: Disk | None
    rom: bytes = b""  # TR-DOS, which comes with the first disk that needs it
    drive: int = disks.A
    box: DiskBox | None = None  # that it is from; a user who changes drive A's disk takes charge of that

    def apply(self, machine: Machine) -> None:
        disks.insert(machine, self.disk, self.rom, self.drive)
        if self.drive == disks.A:
            machine.disk_box = self.box


class WindTape(NamedTuple):
    pulse: int

    def apply(self, machine: Machine) -> None:
        deck.seek(machine.ula.deck, self.pulse)
        machine.ula.deck.control = deck.AUTOMATIC


class PlayTape(NamedTuple):
    def apply(self, machine: Machine) -> None:
        deck.start(machine.ula.deck, machine.core.t)
        machine.ula.deck.control = deck.PLAYED_BY_HAND


class StopTape(NamedTuple):
    def apply(self, machine: Machine) -> None:
        state = machine.ula.deck
        deck.stop(state, machine.core.t)
        state.control, state.unheard_frames = deck.STOPPED_BY_HAND, 0


class LoadFast(NamedTuple):
    fast: bool

    def apply(self, machine: Machine) -> None:
        machine.fast = self.fast


class StartCounting(NamedTuple):
    """Makes `zx.frames` and `zx.tstates` count from here."""

    def apply(self, machine: Machine) -> None:
        machine.start_counting()


class NoteRawCode(NamedTuple):
    """Notes where machine code was put without a loader."""

    spans: tuple[tuple[int, int], ...]  # of places

    def apply(self, machine: Machine) -> None:
        machine.raw_code = tuple(dict.fromkeys(machine.raw_code + self.spans))


class NoteFilled(NamedTuple):
    """Notes the bytes that the user has put into a bare Z80, so that a call's stack avoids them."""

    address: int
    length: int

    def apply(self, machine: Any) -> None:
        machine.filled |= (1 << self.length) - 1 << self.address


class Protect(NamedTuple):
    """Makes some of a bare Z80's memory ROM."""

    span: range

    def apply(self, machine: Any) -> None:
        machine.protect((*machine.protected, self.span))


class NoteRegister(NamedTuple):
    """Notes that the user has set a register."""

    name: str
    value: int

    def apply(self, machine: Machine) -> None:
        others = (each for each in machine.set_by_hand if each[0] != self.name)
        machine.set_by_hand = (*others, (self.name, self.value))


class BlockInterrupts(NamedTuple):
    """Keeps the ULA's interrupt from the CPU, as a Timex can by itself."""

    blocked: bool

    def apply(self, machine: Machine) -> None:
        machine.ula.interrupt_blocked = self.blocked or machine.ula.scld.control & BLOCK_INTERRUPT


class Idle(NamedTuple):
    """Time passes with the CPU stopped, until the frame is next at this T-state."""

    frame_tstate: int

    def apply(self, machine: Machine) -> None:
        if machine.core.t > self.frame_tstate:
            machine.core.t = machine.frame_length
            machine.run_until(0)
        machine.core.t = self.frame_tstate
        machine.due = machine.clock


class StopReplay(NamedTuple):
    """The keys, the tape and the ULA's interrupts take over from the recording."""

    def apply(self, machine: Machine) -> None:
        machine.core.playback.state = rzx_playback.OFF


class Nmi(NamedTuple):
    """A non-maskable interrupt. It is a step of the CPU's own, so it goes through the driver."""


_TapeInput = InsertTape | WindTape | PlayTape | StopTape | LoadFast
# A program learns of these only by reading ports, if at all, so an RZX needs no snapshot for them.
SeenAtPorts = Keys | MoveMouse | _TapeInput | StopReplay | StartCounting | NoteRawCode | NoteRegister
Input = (
    SeenAtPorts
    | Poke
    | SetCpu
    | Out
    | InsertDisk
    | BlockInterrupts
    | TearOff
    | Idle
    | Nmi
    | NoteFilled
    | Protect
)
