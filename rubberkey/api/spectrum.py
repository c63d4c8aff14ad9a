"""`Spectrum`, the front door."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rubberkey_roms as roms
from rubberkey import files
from rubberkey.api.debugging import Debugging
from rubberkey.api.memory import Memory
from rubberkey.api.registers import Registers
from rubberkey.api.screen import Screen
from rubberkey.api.tape import TapeDeck
from rubberkey.arguments import whole_number
from rubberkey.engine import starting, typist
from rubberkey.engine.basic import Basic
from rubberkey.engine.stop import Stop
from rubberkey.engine.symbols import Labels
from rubberkey.errors import Error, UsageError, blaming, warn
from rubberkey.machine import keys, output, snapshots
from rubberkey.machine.machine import Board, Machine
from rubberkey_media.formats import TAPE_WRITERS
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.still import Still
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.paging import PAGE
from rubberkey_ula.ports import BORDER_BITS, screen_place
from rubberkey_ula.timing import TIMINGS

_SEED = 0x5C76
_RELEASED_FRAMES = 5


class Spectrum(Debugging):
    """A ZX Spectrum, booted and waiting for a key.

    >>> zx = Spectrum()
    >>> zx.type("PRINT 2+2\\n")
    >>> zx.screen.text.split()[0]
    '4'
    """

    def __init__(
        self, model: str = "48k", rom: roms.RomChoice = None, issue: int = 3, kempston: bool = True
    ) -> None:
        if not isinstance(model, str) or model.lower() not in TIMINGS:
            raise UsageError(f"unknown model {model!r}: use 48k or 128k")
        with blaming("the ROM"):
            image = roms.find(model.lower(), rom)
        board = Board(model.lower(), image, whole_number("the issue", issue, 3, lowest=2), bool(kempston))
        self._adopt(Machine(board), board)
        self.reset()

    def _adopt(
        self,
        machine: Machine,
        board: Board,
        sources: frozenset[Path] = frozenset(),
        labels: Labels | None = None,
    ) -> None:
        self._machine = machine
        self.labels = labels = Labels() if labels is None else labels
        self._board = board  # as chosen; a snapshot brings its own until the next tape
        self._reports_seen = machine.core.reports
        # Called after every frame, if there are any.
        self._observers: list[Callable[[], None]] = []
        self.memory, self.registers = Memory(machine, labels), Registers(machine, labels)
        self.screen, self.tape, self.basic = Screen(machine), TapeDeck(machine, sources), Basic(machine)

    def __repr__(self) -> str:
        return f"<Spectrum {self.model} at frame {self.frames}, pc={self.registers.pc:04X}>"

    # State

    @property
    def model(self) -> str:
        return self._machine.model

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
        return self._machine.ula.port_fe & BORDER_BITS

    @property
    def sound(self) -> NDArray[np.int16]:
        """The last completed frame's samples: mono, 44,100 Hz."""
        return output.sound(self._machine.core)

    def reset(self) -> None:
        """Switch off and on, and boot. The tape stays where it is in the deck."""
        machine = self._machine
        cassette, index = machine.cassette, self.tape._index()
        with self._starting_afresh(None):
            starting.boot(machine, machine.board)
            machine.insert(cassette)
            self.tape._wind(index)

    @contextmanager
    def _starting_afresh(self, listing: tuple[str, str | None] | None) -> Iterator[None]:
        """Round a reset or load, which no breakpoint stops and no history reaches back beyond."""
        if self._debugger is None:
            yield
        else:
            with self._debugger.restarting(listing):
                yield
        self._listing, self._reports_seen = listing, 0

    def nmi(self) -> None:
        """Take a non-maskable interrupt now."""
        (self._debugger or self._machine).nmi()

    # Files

    def load(
        self,
        source: files.Source,
        *,
        seed: int | None = None,
        fast: bool = True,
        address: int | str | None = None,
        dialect: str | None = None,
    ) -> None:
        """Load a tape, snapshot, screen or BASIC listing from a path, bytes or a bundled name.

        A tape resets the machine, and is loaded by the ROM up to its program's first statement.
        With `address`, the bytes are put there just as they are.
        """
        seed = None if seed is None else whole_number("the seed", seed, 0xFFFF)
        if address is not None:
            self._load_code(source, self.labels._address(address, lowest=PAGE))
        else:
            self._load_opened(files.open_media(source, dialect=dialect), fast)
        self._set_seed(seed)

    def _set_seed(self, seed: int | None) -> None:
        if seed is not None:
            self._machine.write(_SEED, seed.to_bytes(2, "little"))

    def _load_code(self, source: files.Source, address: int) -> None:
        self._machine.write(address, files.read_code(source, address))
        self._machine.start_counting()

    def _load_opened(self, opened: files.Opened, fast: bool, limit: int | None = None) -> None:
        machine, value = self._machine, opened.value
        listing = (str(opened.path or opened.name), opened.dialect) if opened.format == ".bas" else None
        afresh = self._starting_afresh(self._listing if isinstance(value, Still) else listing)
        with blaming(opened.name), afresh:
            if isinstance(value, Still):
                machine.write_at(screen_place(machine.ula), value.data)
                machine.run_frames(2 if machine.core.t > 100 else 1)  # so that the picture has it
                machine.start_counting()
            elif isinstance(value, Snapshot):
                revived, warnings = snapshots.revive(value, self._board_for(value))
                warn(opened.name, warnings)
                revived.saved = machine.saved
                revived.fast &= fast
                machine.restore(revived.checkpoint())
            else:
                assert isinstance(value, Tape)
                starting.load_tape(machine, self._board, value, fast, limit)
                machine.start_counting()
                self.tape._protect(opened.path)

    def _board_for(self, snapshot: Snapshot) -> Board:
        chosen = self._board
        rom = chosen.rom if snapshot.model == chosen.model else roms.genuine(snapshot.model)
        # Many writers store "no joystick" and "issue 3" for want of knowing better. Our own files know.
        if snapshot.private:
            return Board(snapshot.model, rom, snapshot.issue, bool(snapshot.kempston))
        return Board(snapshot.model, rom, min(snapshot.issue, chosen.issue), chosen.kempston)

    def save(self, path: str | os.PathLike[str]) -> None:
        """By extension: a snapshot (.szx, .z80, .sna), the screen (.png, .scr) or SAVEs (.tap, .tzx)."""
        extension = Path(path).suffix.lower()
        self.tape._refuse_to_overwrite(path)
        if extension in (".png", ".scr"):
            self.screen.save(path)
        elif extension in TAPE_WRITERS:
            self.tape.save(path)
        else:
            files.save_media(path, snapshots.take(self._machine, private=extension == ".szx"))

    def record(self, path: str | os.PathLike[str]) -> AbstractContextManager[None]:
        """Record every frame of a `with` block as .gif, .wav, .mp4 or numbered .png files."""
        from rubberkey.engine.recording import recording

        return recording(self, path)

    # Running

    def run(self, frames: int | None = None, tstates: int | None = None) -> Stop:
        """Run to the nth frame boundary from now, or for so many T-states, or to a breakpoint."""
        machine = self._machine
        if (frames is None) == (tstates is None):
            raise UsageError("run takes either frames= or tstates=")
        if tstates is None:
            stop = self._run_frames(whole_number("frames", frames))
        else:
            stop = self._run_until(machine.due + whole_number("tstates", tstates))
        self._reports_seen = machine.core.reports
        return stop or Stop("frames" if tstates is None else "tstates", machine.core.pc)

    def _run_frames(self, count: int) -> Stop | None:
        machine = self._machine
        return self._run_until((machine.ula.frame + count) * machine.frame_length) if count else None

    def _run_until(self, clock: int) -> Stop | None:
        """Gives a Stop only if a breakpoint came first."""
        if self._debugger:
            return self._debugger.run_until(clock)
        machine = self._machine
        while self._observers:
            frame = machine.ula.frame
            machine.run_until(min(clock, (frame + 1) * machine.frame_length))
            if machine.ula.frame == frame:
                break
            for observe in self._observers:
                observe()
        machine.run_until(clock)
        return None

    def wait_for(
        self, condition: str | re.Pattern[str] | Callable[[Spectrum], Any], timeout: int = 3000
    ) -> Stop | None:
        """Run until the screen shows a text or matches a regex, or a function of the machine is true.

        Raises TimeoutError after `timeout` frames, or at once if BASIC stops with an error instead.
        Like `press` and `type`, it gives a Stop only if a breakpoint has cut it short.
        """
        timeout = whole_number("the timeout", timeout)
        is_text = isinstance(condition, str | re.Pattern)
        if not is_text and not callable(condition):
            raise UsageError(f"wait_for takes text, a compiled regex or a function, not {condition!r}")
        pattern = re.compile(re.escape(condition)) if isinstance(condition, str) else condition
        seen, waited = self._reports_seen, 0
        try:
            while not (
                pattern.search(self.screen.text) if isinstance(pattern, re.Pattern) else pattern(self)
            ):
                core = self._machine.core
                failed = is_text and core.reported and core.report_number and core.reports != seen
                if failed or waited == timeout:
                    raise TimeoutError(self._describe_failure(condition, waited))
                if stop := self._run_frames(1):
                    return stop
                waited += 1
        finally:
            self._reports_seen = self._machine.core.reports
        return None

    def _describe_failure(self, condition: object, waited: int) -> str:
        wanted = repr(getattr(condition, "pattern", getattr(condition, "__name__", condition)))
        message = f"{wanted} did not come in {waited} frames"
        if report := self.basic.report:
            message += f": BASIC stopped with {report}"
            try:
                lines = self.basic.listing.splitlines()
            except Error:
                lines = []
            message += "".join(f"\n  {line}" for line in lines if line.split()[:1] == [str(report.line)])
        rule = "-" * 32
        return f"{message}\n{rule}\n{self.screen.text}\n{rule}"

    # Keys

    def hold(self, key: str) -> None:
        """Put down a key such as "d", "enter" or "joy-fire", or several, as in "symbol+p"."""
        keys.set_held(self._machine, keys.held(self._machine) | keys.parse(key))

    def release(self, key: str | None = None) -> None:
        """Let go of a key, or of all."""
        bits = keys.EVERY_KEY if key is None else keys.parse(key)
        keys.set_held(self._machine, keys.held(self._machine) & ~bits)

    def press(self, key: str, frames: int = 5) -> Stop | None:
        """Hold a key for `frames`, then run 5 more with it up."""
        keys.parse(key)
        return self._perform(self._pressing(key, whole_number("frames", frames)))

    def _pressing(self, key: str, frames: int) -> Generator[int, None, None]:
        self.hold(key)
        try:
            yield frames
        finally:
            self.release(key)
        yield _RELEASED_FRAMES

    def type(self, text: str) -> Stop | None:
        """Type text, waiting for the ROM to take each key. Keywords are spelt out, and "\\n" is ENTER."""
        return self._perform(1 for _ in typist.typing(self._machine, text))

    def _perform(self, script: Generator[int, None, None]) -> Stop | None:
        """`script` works the keys, and yields the frames to run in between."""
        if self._debugger:
            return self._debugger.perform(script)
        try:
            for frames in script:
                self._run_frames(frames)
        finally:
            script.close()
        return None

    # Copies

    def fork(self) -> Spectrum:
        """An independent machine that goes on exactly as this one would."""
        twin = self._bare_fork()
        if self._debugger:
            self._debugger.hand_down(twin)
        return twin

    def _bare_fork(self) -> Spectrum:
        twin = Spectrum.__new__(Spectrum)
        twin.__setstate__((self._machine.fork(), *self.__getstate__()[1:]))
        twin._listing = self._listing
        return twin

    def __copy__(self) -> Spectrum:
        return self.fork()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._machine, self._board, self.tape._sources, self._reports_seen, self.labels

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        machine, board, sources, reports_seen, labels = state
        self._adopt(machine, board, sources, labels._copy())
        self._reports_seen = reports_seen
