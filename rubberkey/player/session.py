"""The machine in the window: what it is playing, its past, and what it has to put on disk."""

from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import status, typist
from rubberkey.engine.engine import Moment
from rubberkey.engine.inputs import LoadFast
from rubberkey.engine.replay import LostStep
from rubberkey.errors import Error
from rubberkey.machine import keys
from rubberkey.machine.compiled.traps import FLAGS
from rubberkey.machine.machine import Checkpoint
from rubberkey.player import cheats, folders
from rubberkey.player.matrix import Editor
from rubberkey.player.notices import Notices
from rubberkey.player.picture import Picture
from rubberkey.player.program import BASIC, Playable, start
from rubberkey.player.saves import Saves
from rubberkey.player.settings import Settings
from rubberkey.player.starter import Starter

_EDITOR_AWAY = 50  # frames that the editor may spend on one key, such as an ENTER that lists the program
_LOADER_SIZE = 0x100
_STRANDED = 25  # frames that the ROM listens to nothing before a tape is offered
FRAMES_APART = 6  # the moments that rewinding stops at
_MOMENTS = 90 * 50 // FRAMES_APART
_HISTORY_BYTES = 16 << 20


class Session:
    def __init__(
        self, zx: Spectrum, seed: int | None, settings: Settings, notices: Notices, starter: Starter
    ) -> None:
        self.zx, self.engine, self.program = zx, engine_of(zx), BASIC
        self.machine, self.starter = self.engine.machine, starter
        self.engine.keep_history(_HISTORY_BYTES)
        self._seed, self._settings, self._notices = seed, settings, notices
        self._moments: deque[tuple[Moment, Playable]] = deque(maxlen=_MOMENTS)
        self.cheats = cheats.Cheats(self.engine)
        self.saves, self.picture = Saves(notices), Picture(self.machine, settings)
        self.wants_tape = False  # for whoever offers one to clear
        settings.follow(BASIC.locker.choices_file)
        self.recording: Path | None = None
        self._recorder = ExitStack()
        self._frames = 0
        self.keys_down = 0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.saves.change_disk(self.machine)
        self.editor, self._frames_stranded = Editor(), 0
        self.picture.forget()
        self.is_starting = False  # a command such as RUN is yet to be typed for the player
        self._editor_away = 0 if self.machine.awaits_key else _EDITOR_AWAY
        self._loader_at: int | None = None
        self._blocks_seen = len(self.machine.saved)  # what is on disk stays there, however far we rewind

    # Frames

    def run_frame(self, keys_down: int) -> None:
        machine, row_reads = self.machine, self.machine.core.row_reads
        if not self.is_pasting:
            self.engine.set_keys(down=keys_down, up=keys.EVERY_KEY)
        self.keys_down = keys_down
        if machine.fast != (self._settings.loading == "fast"):
            self.engine.apply(LoadFast(not machine.fast))
        try:
            self.zx.run(frames=1)
        except LostStep:
            raise
        except Error as error:  # otherwise only writing a recording can fail
            self.recording = None
            with self._recorder:
                raise error
        self._frames += 1
        self._follow_editor(polled=machine.core.row_reads - row_reads > typist.SCAN_READS)
        self._follow_loader()
        self._frames_stranded = self._frames_stranded + 1 if status.is_stranded(machine) else 0
        self.wants_tape |= self._frames_stranded == _STRANDED
        blocks, self._blocks_seen = machine.saved[self._blocks_seen :], len(machine.saved)
        for block in blocks:
            self.saves.add(block, self.program.title, self._frames)
        self.saves.follow_disk(machine, self.program.title, self._frames)

    def _follow_editor(self, polled: bool) -> None:
        machine = self.machine
        waits = machine.awaits_key
        self._editor_away = 0 if waits else _EDITOR_AWAY if polled else self._editor_away + 1
        in_use = self._editor_away < _EDITOR_AWAY
        self.editor = Editor(
            in_use, in_use and (not waits or bool(machine.core.peek(FLAGS) & typist.NEW_KEY))
        )

    def _follow_loader(self) -> None:
        """A loader looks away from the pilot tone for a second, but stays put with interrupts off."""
        core, deck = self.machine.core, self.machine.ula.deck
        if deck.playing and not deck.unheard_frames:
            self._loader_at = core.pc
        elif not deck.playing or core.iff1 or abs(core.pc - (self._loader_at or 0)) > _LOADER_SIZE:
            self._loader_at = None

    @property
    def is_loading(self) -> bool:
        return self._loader_at is not None

    @property
    def is_pasting(self) -> bool:
        return self.engine.is_performing and not self.is_starting

    @property
    def hurries(self) -> bool:
        """Whether to run flat out, which is never while a game is in control."""
        loads_fast = self.is_loading and self._settings.loading == "fast"
        return loads_fast or (self.is_pasting and self.editor.in_use)

    # The past

    def remember(self) -> None:
        self._moments.append((self.engine.now(), self.program))

    def go_back(self) -> None:
        """To the last moment, which is used up unless it is the only one left."""
        if moments := self._moments:
            moment, program = moments.pop() if len(moments) > 1 else moments[0]
            self.engine.return_to(moment)
            if program is not self.program:
                self._adopt(program)
        self._start_afresh()

    # Programs. Each change can be rewound.

    def open(self, program: Playable) -> None:
        self.restore(program)
        self._adopt(program)

    def _adopt(self, program: Playable) -> None:
        is_another, self.program = program.locker.name != self.program.locker.name, program
        if is_another:
            self._settings.follow(program.locker.choices_file)
            self.cheats.start_afresh(program.locker.choices.get("pokes"))
        if program.path and (found := cheats.beside(program.path, program.title)):
            try:
                self.cheats.read(found)
            except Error as error:
                self._notices.trouble(error)

    def restore(self, program: Playable) -> None:
        """Load it, but go on under the present name."""
        self._leave()
        named, options = self.starter.options(self.starter.named_for(program))
        is_watched = self._settings.loading == "real" and bool(program.tape)
        seed = self._seed if program.tape or not (self._frames and program.opened) else None
        start(self.engine, program, named, replace(options, seed=seed, fast=True, is_watched=is_watched))
        self._start_afresh()
        self.is_starting = self.engine.is_performing

    def become(self, checkpoint: Checkpoint) -> None:
        """Another moment of the same program."""
        self._leave()
        self.engine.restart(checkpoint, None)
        self._start_afresh()

    def reset(self) -> None:
        self._leave()
        self.zx.reset()
        self._start_afresh()

    def _leave(self) -> None:
        if self._frames:
            self.remember()

    # Files

    def save(self, path: Path) -> Path:
        self.zx.save(folders.made_ready(path))
        return path

    def save_slot(self, slot: str) -> Path:
        locker = self.program.locker
        path = self.save(locker.place_for(slot))
        with suppress(Error):  # the snapshot is safe, and does without these
            self.save(path.with_suffix(".png"))
            locker.keep()
        return path

    def start_recording(self) -> None:
        path = folders.unused(folders.recordings(), self.program.title, f".{self._settings.recording}")
        self._recorder.enter_context(self.zx.record(path))
        self.recording = path

    def stop_recording(self) -> None:
        path, self.recording = self.recording, None
        self._recorder.close()
        if path:
            self._notices.say(f"Recorded {folders.shown(path)}")
