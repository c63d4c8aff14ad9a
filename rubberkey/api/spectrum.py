"""`Spectrum`, the class through which a Python program uses the emulator."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Literal, Self

import rubberkey_roms as roms
from rubberkey.api.debugging import Debugging
from rubberkey.api.disk import DiskDrive
from rubberkey.api.handle import around
from rubberkey.api.labels import Labels
from rubberkey.api.memory import Memory
from rubberkey.api.registers import Registers
from rubberkey.api.replay import Replay
from rubberkey.api.screen import Screen
from rubberkey.api.search import Search
from rubberkey.api.tape import TapeDeck
from rubberkey.arguments import whole_number
from rubberkey.basic.state import Basic
from rubberkey.engine import boot, key_scripts, status, waits
from rubberkey.engine.engine import LOAD_TIMEOUT, MET, TIMEOUT, Engine, State
from rubberkey.engine.inputs import Nmi
from rubberkey.engine.stop import Stop
from rubberkey.errors import UsageError, blaming, warn
from rubberkey.files import opening, writing
from rubberkey.loader import LoadOptions, start
from rubberkey.machine import disks, keys, output, snapshots, szx_chunk
from rubberkey.machine.options import MachineOptions
from rubberkey.machine.thread_guard import guard_class
from rubberkey_media.formats import DISK_WRITERS, TAPE_WRITERS
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_ula.paging import PAGE
from rubberkey_ula.sound import STEREO


@guard_class("_machine", but=("model", "frames", "tstates", "frame_tstate", "border"))
class Spectrum(Debugging):
    """A ZX Spectrum, booted and waiting for a key.

    >>> zx = Spectrum()
    >>> zx.type("PRINT 2+2\\n")
    >>> zx.screen.text.split()[0]
    '4'
    """

    choice: str | None = None  # what `open` chose and why, in one line; after `load`, unless it was the usual
    basic: Basic
    disk: DiskDrive
    labels: Labels
    memory: Memory
    registers: Registers
    replay: Replay
    screen: Screen
    tape: TapeDeck

    def __init__(
        self,
        model: str | None = None,
        rom: roms.RomChoice = None,
        issue: int | None = None,
        kempston: bool | None = None,
        *,
        late: bool | None = None,
        ay: str | Literal[False] | None = None,
        ulaplus: bool | None = None,
        real_time_disk: bool | None = None,
    ) -> None:
        """Switch on. What is named holds for every load; with no model it begins as a 48K."""
        options = MachineOptions(model, rom, issue, kempston, late, ay, ulaplus, real_time_disk)
        engine = boot.switch_on(options.board())
        engine.options = options
        self.__setstate__(engine)

    @classmethod
    def open(
        cls,
        source: opening.Source,
        *,
        model: str | None = None,
        rom: roms.RomChoice = None,
        issue: int | None = None,
        kempston: bool | None = None,
        late: bool | None = None,
        ay: str | Literal[False] | None = None,
        ulaplus: bool | None = None,
        real_time_disk: bool | None = None,
        loader: str | None = None,
        seed: int | None = None,
        fast: bool = True,
        address: int | None = None,
        dialect: str | None = None,
        load_timeout: int = LOAD_TIMEOUT,
    ) -> Self:
        """Start any program, on the richest machine that it uses. Given arguments stay fixed."""
        address = None if address is None else whole_number("the address", address, 0xFFFF, lowest=PAGE)
        started = start(
            opening.checked(source),
            MachineOptions(model, rom, issue, kempston, late, ay, ulaplus, real_time_disk),
            LoadOptions(loader, seed, fast, dialect, address, load_timeout, richer=True, starts=True),
        )
        zx = around(started.engine, cls)
        zx.choice = str(started.choice)
        return zx

    def __setstate__(self, engine: Engine) -> None:
        self._engine, self._machine, self.replay = engine, engine.machine, Replay(engine)
        engine.history.record_test(engine.machine)
        self.disk = DiskDrive(engine)
        self.labels, self.memory, self.registers = Labels(engine), Memory(engine), Registers(engine)
        self.screen, self.tape, self.basic = Screen(engine), TapeDeck(engine), Basic(engine.machine)

    def __repr__(self) -> str:
        return f"<Spectrum {self.model} at frame {self.frames}, pc={self.registers.pc:04X}>"

    # State

    @property
    def model(self) -> str:
        """The name of the model, such as "48k"."""
        return self._machine.model.name

    @property
    def frames(self) -> int:
        """Frame boundaries passed since the last reset or load."""
        return self._machine.ula.frame - self._machine.first_frame

    @property
    def tstates(self) -> int:
        """T-states since the last reset or load."""
        return self._machine.clock - self._machine.first_tstate

    @property
    def frame_tstate(self) -> int:
        """T-states since this frame's interrupt began."""
        return self._machine.core.t

    @property
    def border(self) -> int:
        """The border's colour, from 0 to 7."""
        return self._machine.ula.border

    @property
    def crash(self) -> str | None:
        """None, or one line that says what has gone wrong, such as "2 Variable not found, 10:1".

        That is an error report, a reset, DI with HALT, a tape that has ended too soon, or a rejected line.
        """
        crash = status.crash(self._engine)
        return crash and crash.words

    @property
    def sound(self) -> NDArray[np.int16]:
        """The last completed frame's samples: mono, 44,100 Hz."""
        return output.sound(self._machine.core)

    @property
    def stereo_sound(self) -> NDArray[np.int16]:
        """`sound` as n x 2, left and right, laid out as `stereo` says or else as ABC."""
        return output.stereo_sound(self._machine.core, self.stereo or "abc")

    @property
    def stereo(self) -> str | None:
        """The AY's channels from left to right, "abc" or "acb". With None, recordings are mono."""
        return self._machine.stereo

    @stereo.setter
    def stereo(self, layout: str | None) -> None:
        if layout not in (None, *STEREO):
            raise UsageError(f"unknown stereo layout {layout!r}: use {', '.join(STEREO)} or None")
        self._machine.stereo = layout

    def reset(self) -> None:
        """Switch off and on, and boot. The tape stays where it is in the deck."""
        boot.reset(self._engine)

    def nmi(self) -> None:
        """Take a non-maskable interrupt now."""
        self._engine.apply(Nmi())

    # Files

    def load(
        self,
        source: opening.Source,
        *,
        seed: int | None = None,
        fast: bool = True,
        address: int | str | None = None,
        dialect: str | None = None,
        loader: str | None = None,
        load_timeout: int = LOAD_TIMEOUT,
    ) -> None:
        """Load a tape, disk, snapshot, .rzx, screen or listing from a path, bytes or a bundled name.

        A tape resets the machine, and is loaded by the ROM up to its program's first statement.
        `loader` is "basic" for LOAD "", "code" for LOAD "" CODE, or "usr0" for a 128K's USR 0 mode.
        With `address`, the bytes are put there just as they are. The tape may play for `load_timeout`
        frames, here and in each later wait. Raises `Error` if loading fails, with the machine untouched.
        """
        engine = self._engine
        origin = None if address is None else engine.symbols.address(address, lowest=PAGE)
        options = LoadOptions(loader, seed, fast, dialect, origin, load_timeout)
        choice = start(opening.checked(source), engine.options, options, engine).choice
        self.choice = None if choice.is_usual else str(choice)

    def save(self, path: opening.Target) -> None:
        """By extension: a snapshot (.szx, .z80, .sna), screen (.png, .scr), SAVEs (.tap, .tzx) or disk."""
        extension = opening.extension_of(path)
        self._engine.refuse_to_overwrite(path)
        if extension in (".png", ".scr"):
            self.screen.save(path)
        elif extension in DISK_WRITERS:
            self.disk.save(path)
        elif extension in TAPE_WRITERS:
            self.tape.save(path)
        else:
            machine = self._machine
            with blaming(path):
                snapshot = snapshots.take(machine, private=extension == ".szx")
            writing.save_media(path, snapshot)
            if extension != ".szx":
                warn(path, [szx_chunk.DISK_LOST] * any(drive.size for drive in disks.drives(machine)))
                warn(path, [szx_chunk.SAVES_LOST] * bool(machine.saved))

    def record(self, path: opening.Target) -> AbstractContextManager[None]:
        """Record a `with` block as .gif, .wav, .mp4 or numbered .png files, or as .rzx to replay."""
        from rubberkey.capture import recording

        return recording(self._engine, path)

    # Running

    def translate(self, frames: int = 3000) -> None:
        """Compile the hot code of the next so many frames. Only the speed changes; forks share it."""
        self._engine.translate(whole_number("frames", frames, lowest=1))

    def run(self, frames: int | None = None, tstates: int | None = None) -> Stop:
        """Run to the nth frame boundary from now, or for so many T-states, or to a breakpoint."""
        engine, machine = self._engine, self._machine
        if (frames is None) == (tstates is None):
            raise UsageError("run takes either frames= or tstates=")
        if tstates is None:
            stop = engine.run_frames(whole_number("frames", frames))
        else:
            stop = engine.run_until(machine.due + whole_number("tstates", tstates))
        engine.reports_seen = machine.core.reports
        return stop or Stop("frames" if tstates is None else "tstates", machine.core.pc)

    def wait_for(
        self, condition: str | re.Pattern[str] | Callable[[Spectrum], Any], timeout: int = 3000
    ) -> Stop | None:
        """Run until the screen shows a text or matches a regex, or a function of the machine is true.

        Raises `Timeout` after `timeout` frames, not counting those of loading, or at once if BASIC stops
        with an error instead. Like `press` and `type`, it gives a Stop only if a breakpoint has cut it short.
        """
        timeout = whole_number("the timeout", timeout)
        if isinstance(condition, str | re.Pattern):
            return waits.wait_for_text(self._engine, condition, timeout)
        if not callable(condition):
            raise UsageError(f"wait_for takes text, a compiled regex or a function, not {condition!r}")
        name = getattr(condition, "__name__", condition)
        return waits.wait_until(self._engine, partial(condition, self), name, timeout)

    def settle(self, timeout: int = 3000) -> Stop | None:
        """Run until the program has loaded, and has ended, waits for a key, or only animates.

        Raises `Timeout` if BASIC is still computing in silence after `timeout` frames. See `crash` for how
        it has gone. Gives a Stop only if a breakpoint has cut it short.
        """
        stop = waits.settle(self._engine, whole_number("the timeout", timeout))
        return None if stop.reason in (MET, TIMEOUT) else stop

    # Keys

    def hold(self, key: str) -> None:
        """Put down a key such as "d", "enter" or "joy-fire", or several, as in "symbol+p"."""
        self._engine.set_keys(down=keys.parse(key))

    def release(self, key: str | None = None) -> None:
        """Let go of a key, or of all."""
        self._engine.set_keys(up=keys.EVERY_KEY if key is None else keys.parse(key))

    def press(self, key: str, frames: int = 5) -> Stop | None:
        """Hold a key for `frames`, then run 5 more with it up."""
        script = key_scripts.pressing(self._engine, keys.parse(key), whole_number("frames", frames))
        return self._engine.perform(script)

    def type(self, text: str) -> Stop | None:
        """Type text, waiting for the ROM to take each key. Keywords are spelt out, and "\\n" is ENTER."""
        return self._engine.perform(key_scripts.typing(self._engine, text))

    # Memory

    def search(self, kind: str | None = None) -> Search:
        """Begin to look for a number in RAM: a "byte", "word", "bcd" or "digits", or any of them."""
        return Search(self._machine, kind)

    # Copies

    def fork(self) -> Spectrum:
        """An independent machine that goes on exactly as this one would."""
        return around(self._engine.fork(), Spectrum)

    def __copy__(self) -> Spectrum:
        return self.fork()

    def checkpoint(self) -> State:
        """This moment, with the tape and the keys that are down, for `restore`."""
        return self._engine.checkpoint()

    def restore(self, state: State) -> None:
        """Go back to a checkpoint, in place. Breakpoints and labels stay, and any history starts anew."""
        self._engine.restore(state)
