"""`Spectrum`, the class through which a Python program uses the emulator."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Literal, Self

import rubberkey_roms as roms
from rubberkey.api.ay import Ay
from rubberkey.api.debugging import Debugging
from rubberkey.api.disk import DiskDrive
from rubberkey.api.handle import around
from rubberkey.api.labels import Labels
from rubberkey.api.memory import Memory
from rubberkey.api.mouse import Mouse
from rubberkey.api.printer import Printer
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
from rubberkey_ula import hardware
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
    basic: Basic  # the BASIC program, its variables and its last report
    disk: DiskDrive  # the disk drives
    labels: Labels  # the labels that have been loaded
    memory: Memory  # the 64K that the CPU sees
    mouse: Mouse  # the Kempston mouse
    printer: Printer  # the ZX Printer's paper
    registers: Registers  # the CPU's registers
    replay: Replay  # the .rzx recording that was loaded
    screen: Screen  # the picture, as pixels and as text
    tape: TapeDeck  # the cassette deck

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
        printer: bool | None = None,
        mouse: bool | None = None,
    ) -> None:
        """Switch on. What is named holds for every load, and with no model it begins as a 48K.

        Args:
            model: "48k", "128k" or another model's name. None leaves the choice to the file that is loaded.
            rom: Another ROM, as a path, a pair of paths or bytes.
            issue: 2 or 3, the issue of a 16K's or 48K's circuit board.
            kempston: Whether a Kempston joystick is fitted.
            late: Whether the ULA has late timings.
            ay: The sound chip add-on to fit, by its name, or False for none.
            ulaplus: Whether the ULAplus palette is fitted.
            real_time_disk: Whether the disk drives take as long as real ones.
            printer: Whether the ZX Printer is fitted, as it usually is.
            mouse: Whether a Kempston mouse is fitted.

        Raises:
            Error: The model is unknown, an add-on does not fit it, or its ROM cannot be found.
        """
        options = MachineOptions(
            model, rom, issue, kempston, late, ay, ulaplus, real_time_disk, printer, mouse
        )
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
        printer: bool | None = None,
        mouse: bool | None = None,
        loader: str | None = None,
        seed: int | None = None,
        fast: bool = True,
        address: int | None = None,
        dialect: str | None = None,
        load_timeout: int = LOAD_TIMEOUT,
    ) -> Self:
        """Make a machine and start a program on it, choosing the richest model that the program uses.

        Args:
            source: A path, the bytes of a file, or the name of a bundled game.
            model: "48k", "128k" or another model's name. None leaves the choice to the file that is loaded.
            rom: Another ROM, as a path, a pair of paths or bytes.
            issue: 2 or 3, the issue of a 16K's or 48K's circuit board.
            kempston: Whether a Kempston joystick is fitted.
            late: Whether the ULA has late timings.
            ay: The sound chip add-on to fit, by its name, or False for none.
            ulaplus: Whether the ULAplus palette is fitted.
            real_time_disk: Whether the disk drives take as long as real ones.
            printer: Whether the ZX Printer is fitted, as it usually is.
            mouse: Whether a Kempston mouse is fitted.
            loader: "basic" for LOAD "", "code" for LOAD "" CODE, or "usr0" for a 128K's USR 0 mode. By
                default it is chosen for the tape.
            seed: The seed for BASIC's RND, so that a program takes the same course each time.
            fast: Whether standard tape blocks load at once. With False they are played as pulses.
            address: Where to put the file's bytes just as they are, for raw code or data.
            dialect: How a listing is written, such as "zmakebas" or "bas2tap". By default it is worked out.
            load_timeout: The most frames for which the tape may play, here and in each later wait.

        Returns:
            A new `Spectrum`, whose `choice` says what was chosen and why.

        Raises:
            Error: The file cannot be read or loaded, does not suit what was named, or needs a missing ROM.
        """
        address = None if address is None else whole_number("the address", address, 0xFFFF, lowest=PAGE)
        started = start(
            opening.checked(source),
            MachineOptions(model, rom, issue, kempston, late, ay, ulaplus, real_time_disk, printer, mouse),
            LoadOptions(loader, seed, fast, dialect, address, load_timeout, richer=True, starts=True),
        )
        zx = around(started.engine, cls)
        zx.choice = str(started.choice)
        return zx

    def __setstate__(self, engine: Engine) -> None:
        self._engine, self._machine, self.replay = engine, engine.machine, Replay(engine)
        engine.history.record_test(engine.machine)
        self.disk, self.mouse, self.printer = DiskDrive(engine), Mouse(engine), Printer(engine)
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
    def transcript(self) -> str:
        """All that the ROM has printed on the screen since the last reset or load, scrolled away or not.

        It keeps the last 1,048,576 characters. The editor's own drawing and "scroll?" are left out.
        """
        return self._machine.transcript.text(self._machine.core)

    @property
    def ay(self) -> Ay | None:
        """The AY sound chip, or None on a machine without one."""
        return Ay(self._engine) if self._machine.ula.has_ay else None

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
        """Load a tape, disk, snapshot, .rzx recording, screen or BASIC listing.

        A tape or listing resets the machine, and is loaded by the ROM up to its program's first statement.

        Args:
            source: A path, the bytes of a file, or the name of a bundled game.
            seed: The seed for BASIC's RND, so that a program takes the same course each time.
            fast: Whether standard tape blocks load at once. With False they are played as pulses.
            address: Where to put the file's bytes just as they are, for raw code or data.
            dialect: How a listing is written, such as "zmakebas" or "bas2tap". By default it is worked out.
            loader: "basic" for LOAD "", "code" for LOAD "" CODE, or "usr0" for a 128K's USR 0 mode. By
                default it is chosen for the tape.
            load_timeout: The most frames for which the tape may play, here and in each later wait.

        Raises:
            Error: The file cannot be read or loaded, or does not suit the model that was named. The machine
                is untouched.
        """
        engine = self._engine
        origin = None if address is None else engine.symbols.address(address, lowest=PAGE)
        options = LoadOptions(loader, seed, fast, dialect, origin, load_timeout)
        choice = start(opening.checked(source), engine.options, options, engine).choice
        self.choice = None if choice.is_usual else str(choice)

    def save(self, path: opening.Target) -> None:
        """Write the machine, or a part of it, to a file whose extension says which.

        Args:
            path: A snapshot (.szx, .z80, .sna), the screen (.png, .scr), what has been SAVEd (.tap, .tzx), or
                the disk.

        Raises:
            Error: The extension is unknown, there is nothing of that kind to save, the file would replace a
                loaded tape or disk, or it cannot be written.
        """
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
                warn(path, szx_chunk.device_losses(hardware.kept(machine.ula, machine.board)))

    def record(self, path: opening.Target) -> AbstractContextManager[None]:
        """Record whatever runs in a `with` block.

        Args:
            path: A .gif, .wav or .mp4 file, a .png name to be numbered for each frame, or an .rzx file to
                replay.

        Returns:
            A context manager. The file is complete when its block ends.

        Raises:
            Error: The extension is unknown, or the file cannot be written.
        """
        from rubberkey.capture import recording

        return recording(self._engine, path)

    # Running

    def translate(self, frames: int = 3000) -> None:
        """Compile the hot code of the next so many frames. Only the speed changes; forks share it.

        Args:
            frames: How many frames to look ahead.

        Raises:
            Error: `frames` is not a whole number above 0.
        """
        self._engine.translate(whole_number("frames", frames, lowest=1))

    def run(self, frames: int | None = None, tstates: int | None = None) -> Stop:
        """Run for a number of frames or of T-states.

        Args:
            frames: Run to this many frame boundaries from now.
            tstates: Run for this many T-states.

        Returns:
            A `Stop` that says why it ended, which is sooner at a breakpoint.

        Raises:
            Error: Both or neither are given, or the number is not a whole one.
        """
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

        Args:
            condition: Text, a compiled regex, or a function that is given the machine.
            timeout: The most frames to wait, not counting those in which the tape is loading.

        Returns:
            None, or a `Stop` if a breakpoint has cut it short.

        Raises:
            Timeout: The time has run out, or BASIC has stopped with an error instead.
            Error: The condition is none of those three.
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

        `crash` then says whether it has gone wrong.

        Args:
            timeout: The most frames to wait, not counting those in which the tape is loading.

        Returns:
            None, or a `Stop` if a breakpoint has cut it short.

        Raises:
            Timeout: The tape is still loading, or BASIC is still computing in silence, when the time runs
                out.
        """
        stop = waits.settle(self._engine, whole_number("the timeout", timeout))
        return None if stop.reason in (MET, TIMEOUT) else stop

    # Keys

    def hold(self, key: str) -> None:
        """Put down a key, and leave it down. The machine does not run.

        Args:
            key: A name such as "d", "enter" or "joy-fire", or several, as in "symbol+p".

        Raises:
            Error: There is no key of that name.
        """
        self._engine.set_keys(down=keys.parse(key))

    def release(self, key: str | None = None) -> None:
        """Let go of a key, or of all if none is named. The machine does not run.

        Args:
            key: A name such as "d", "enter" or "joy-fire", or several, as in "symbol+p".

        Raises:
            Error: There is no key of that name.
        """
        self._engine.set_keys(up=keys.EVERY_KEY if key is None else keys.parse(key))

    def press(self, key: str, frames: int = 5) -> Stop | None:
        """Hold a key down, and then run 5 more frames with it up.

        Args:
            key: A name such as "d", "enter" or "joy-fire", or several, as in "symbol+p".
            frames: How many frames to hold it for.

        Returns:
            None, or a `Stop` if a breakpoint has cut it short.

        Raises:
            Error: There is no key of that name.
        """
        script = key_scripts.pressing(self._engine, keys.parse(key), whole_number("frames", frames))
        return self._engine.perform(script)

    def type(self, text: str) -> Stop | None:
        """Type text, waiting for the ROM to take each key. Keywords are spelt out, and "\\n" is ENTER.

        Args:
            text: What to type.

        Returns:
            None, or a `Stop` if a breakpoint has cut it short.

        Raises:
            Error: The Spectrum has no such character, or the ROM rejects a line and there is more to type.
        """
        return self._engine.perform(key_scripts.typing(self._engine, text))

    # Memory

    def search(self, kind: str | None = None) -> Search:
        """Begin to look for where a program keeps a number, such as its score.

        Args:
            kind: How the number is stored: "byte", "word", "bcd" or "digits". None tries them all.

        Returns:
            A `Search` of all RAM, to be narrowed as the number changes.

        Raises:
            Error: The kind is unknown.
        """
        return Search(self._machine, kind)

    # Copies

    def fork(self) -> Spectrum:
        """Copy the machine.

        Returns:
            An independent `Spectrum` that goes on exactly as this one would.
        """
        return around(self._engine.fork(), Spectrum)

    def __copy__(self) -> Spectrum:
        return self.fork()

    def checkpoint(self) -> State:
        """Remember this moment, with the tape and the keys that are down.

        Returns:
            A `State` to give to `restore`.
        """
        return self._engine.checkpoint()

    def restore(self, state: State) -> None:
        """Go back to a checkpoint, in place. Breakpoints and labels stay, and any history starts anew.

        Args:
            state: What `checkpoint` gave.

        Raises:
            Error: `state` is not a checkpoint of this kind of machine.
        """
        self._engine.restore(state)
