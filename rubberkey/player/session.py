"""The machine in the window, with its program, its rewind history and its saves."""

from collections import deque
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rubberkey.api.handle import around, engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.core.traps import FLAGS
from rubberkey.engine import key_scripts, replay, status
from rubberkey.engine.engine import Engine
from rubberkey.engine.history import Moment
from rubberkey.engine.inputs import InsertDisk, LoadFast, MoveMouse
from rubberkey.engine.replay import LostStep
from rubberkey.errors import Error
from rubberkey.files import opening
from rubberkey.machine import disks, keys, paper
from rubberkey.machine.machine import Checkpoint
from rubberkey.player import cheats, folders, json_files
from rubberkey.player.disk_copies import DiskLabel
from rubberkey.player.key_queue import Editor
from rubberkey.player.notices import Notices
from rubberkey.player.picture import Picture
from rubberkey.player.program import BASIC, Playable, start, title_of
from rubberkey.player.program_options import ProgramOptions
from rubberkey.player.program_store import INCOMING, RESUME, SLOTS, UNPLAYED, ProgramStore
from rubberkey.player.save_writer import DiskSaves, TapeSaves
from rubberkey.player.settings import Settings
from rubberkey.player.writes import PendingWrites
from rubberkey_media.disk.catalogue import can_start
from rubberkey_media.disk.disk import Disk
from rubberkey_media.screen import Still
from rubberkey_media.tape.block import Header
from rubberkey_media.tape.tape import Tape

_EDITOR_AWAY = 50  # frames that the editor may spend on one key, such as an ENTER that lists the program
_LOADER_SIZE = 0x100
_STRANDED = 25  # frames that the ROM listens to nothing before a tape is offered
FRAMES_APART = 6  # the moments that rewinding stops at
_MOMENTS = 90 * 50 // FRAMES_APART
_HISTORY_BYTES = 16 << 20
_SHIFTS = keys.parse("caps+symbol")  # which the window's own shortcuts press too

_Labels = list[DiskLabel | None]  # for each drive


class Session:
    """One machine, and the programs that are played on it while the window is open."""

    def __init__(
        self,
        zx: Spectrum,
        seed: int | None,
        settings: Settings,
        notices: Notices,
        program_options: ProgramOptions,
    ) -> None:
        self.zx, self.engine, self.program = zx, engine_of(zx), BASIC
        self.machine, self.program_options = self.engine.machine, program_options
        self.engine.keep_history(_HISTORY_BYTES)
        self._seed, self.settings, self.notices = seed, settings, notices
        self._moments: deque[tuple[Moment, Playable, _Labels]] = deque(maxlen=_MOMENTS)
        self.cheats = cheats.Cheats(self.engine)
        self.writes, self.picture = PendingWrites(notices), Picture(self.machine, settings)
        self._tape_saves = TapeSaves(self.writes, notices)
        self.drives = {
            name: DiskSaves(self.machine, number, self.writes, notices) for number, name in enumerate("ab")
        }
        self.is_played = False  # since it was started, so that this is a place to come back to
        self.wants_tape = False  # for whoever offers one to clear
        self.has_begun_to_print = False  # for whoever shows the paper to clear
        settings.follow(BASIC.store.choices_file)
        self.recording: Path | None = None
        self._recorder = ExitStack()
        self._frames = 0
        self.keys_down = 0
        self._start_afresh(self._labels)

    def _start_afresh(self, labels: _Labels) -> None:
        self._relabel(labels)
        self.editor, self._frames_stranded = Editor(), 0
        self.picture.forget()
        self.is_starting = False  # a command such as RUN is yet to be typed for the player
        self._editor_away = 0 if self.machine.awaits_key else _EDITOR_AWAY
        self._loader_at: int | None = None
        saved = self.machine.saved  # what is on disk stays there, however far we rewind
        self._blocks_seen = len(saved) - bool(saved and Header.of(saved[-1]))  # but data needs its header

    # Frames

    def move_mouse(self, move: MoveMouse) -> None:
        if move.dx or move.dy or move.down != self.machine.ula.mouse.held:
            self.engine.apply(move)
            self.is_played |= bool(move.down)

    def run_frame(self, keys_down: int) -> None:
        machine, row_reads = self.machine, self.machine.core.row_reads
        if not self.is_pasting:
            self.engine.set_keys(down=keys_down, up=keys.EVERY_KEY)
        self.keys_down = keys_down
        self.is_played |= bool(keys_down & ~_SHIFTS) or self.is_pasting
        if machine.fast != (self.settings.loading == "fast"):
            self.engine.apply(LoadFast(not machine.fast))
        is_replay, had_printed = replay.is_following(machine), paper.printed(machine)
        try:
            self.zx.run(frames=1)
        except LostStep:
            raise
        except Error as error:  # otherwise only writing a recording can fail
            self.recording = None
            with self.writes.noting("The recording"), self._recorder:
                raise error
        self._frames += 1
        self._follow_editor(polled=machine.core.row_reads - row_reads > key_scripts.SCAN_READS)
        self._follow_loader()
        self._frames_stranded = self._frames_stranded + 1 if status.is_stranded(machine) else 0
        self.wants_tape |= self._frames_stranded == _STRANDED
        blocks, self._blocks_seen = machine.saved[self._blocks_seen :], len(machine.saved)
        if is_replay:  # whose saves are not the viewer's
            self._relabel(self._labels)
            return
        self.has_begun_to_print |= bool(paper.printed(machine)) and not had_printed
        for block in blocks:
            self._tape_saves.add(block, self.program.title, self._frames)
        for drive in self.drives.values():
            drive.after_frame()

    def _follow_editor(self, polled: bool) -> None:
        machine = self.machine
        waits = machine.awaits_key
        self._editor_away = 0 if waits else _EDITOR_AWAY if polled else self._editor_away + 1
        in_use = self._editor_away < _EDITOR_AWAY
        self.editor = Editor(
            in_use, in_use and (not waits or bool(machine.core.peek(FLAGS) & key_scripts.NEW_KEY))
        )

    def _follow_loader(self) -> None:
        """Note if a loader is running. It ignores a second of pilot tone, but stays put, interrupts off."""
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
    def flat_out(self) -> bool:
        """Whether to run flat out, which is never while a game is in control."""
        loads_fast = self.is_loading and self.settings.loading == "fast"
        return loads_fast or (self.is_pasting and self.editor.in_use)

    # The past

    def remember(self) -> None:
        self._moments.append((self.engine.now(), self.program, self._labels))

    def go_back(self) -> None:
        """Rewind to the last moment, which is used up unless it is the only one left."""
        self.settle_disks()
        labels = self._labels
        if moments := self._moments:
            moment, program, labels = moments.pop() if len(moments) > 1 else moments[0]
            if program is not self.program and self.is_played:
                self.keep_place()
            self.engine.return_to(moment)
            if program is not self.program:
                self._adopt(program)
        self._start_afresh(labels)

    # Programs. Each change can be rewound.

    def open(self, program: Playable) -> None:
        self.restore(program)
        self._adopt(program)
        self.is_played = program.is_own_save

    def _adopt(self, program: Playable) -> None:
        is_another, self.program = program.store.name != self.program.store.name, program
        if is_another:
            with self.notices.catching():
                json_files.checked(program.store.choices_file)
            self.settings.follow(program.store.choices_file)
            self.cheats.start_afresh(program.store.choices.get("pokes"))
        if program.opened:
            with self.notices.catching():
                self.cheats.read_own(program.opened, program.title)

    def restore(self, program: Playable) -> None:
        """Load it, but go on under the present name."""
        self._leave()
        named, options = self.program_options.options(self.program_options.named_for(program))
        is_watched = self.settings.loading == "real" and bool(program.tape)
        seed = self._seed if program.tape or not (self._frames and program.opened) else None
        options = replace(options, seed=seed, fast=True, is_watched=is_watched)
        start(self.engine, self._with_writes(program), named, options)
        in_b = self.drives["b"].label
        if program.opened and not isinstance(program.opened.value, Tape | Disk | Still):
            in_b = DiskLabel.in_snapshot(program.opened.digest, program.store, disks.B)
        self._start_afresh([program.disk, in_b])
        self.is_starting, self.is_played = self.engine.is_performing, True

    def _with_writes(self, program: Playable) -> Playable:
        opened, label = program.opened, program.disk
        if not (opened and label and label.source and (written := self.drives["a"].written(label))):
            return program
        if isinstance(opened.value, Disk) and can_start(opened.value) and not can_start(written):
            self.notices.trouble(f"{label.title} as written has no program, so this is the original disk")
            return program
        return program._replace(opened=replace(opened, value=written))

    def become(self, checkpoint: Checkpoint) -> None:
        """Jump to another moment of the same program."""
        self._leave()
        self.engine.restart(checkpoint, None)
        self._start_afresh(self._labels)

    def reset(self) -> None:
        self._leave()
        self.zx.reset()
        self._start_afresh(self._labels)

    def _leave(self) -> None:
        self.settle_disks()
        if self._frames:
            self.remember()

    # Disks

    @property
    def _labels(self) -> _Labels:
        return [drive.label for drive in self.drives.values()]

    @property
    def _disks(self) -> _Labels:
        return [drive.disk for drive in self.drives.values()]

    def _relabel(self, labels: _Labels) -> None:
        for drive, label in zip(self.drives.values(), labels, strict=True):
            drive.change(label)

    def settle_disks(self) -> None:
        for drive in self.drives.values():
            drive.settle()

    def swap_disk(self, source: str, name: str = "a") -> None:
        """Puts a disk in a drive, with whatever has been written to it before."""
        self.settle_disks()
        drive, opened = self.drives[name], opening.open_media(source)
        self.zx.disk.insert(source, name)
        label = DiskLabel.of(opened, title_of(source), source) if isinstance(opened.value, Disk) else None
        if label and label.source and (written := drive.written(label)):
            self.engine.apply(InsertDisk(written, drive=drive.number))
        drive.change(label)

    def insert_blank(self, name: str) -> None:
        """Puts a new disk in a drive. It is formatted, as a game that wants one to save on cannot do that."""
        self.settle_disks()
        self.zx.disk.insert_blank(name, formatted=True)
        self.drives[name].change(DiskLabel.of_blank(f"{self.program.title} disk"))

    # Files

    @property
    def disk(self) -> DiskLabel | None:
        """The disk that is in drive A."""
        return self.drives["a"].disk

    def save_slot(self, slot: str) -> Path:
        owner = self.program.store
        with self.writes.noting(f"{SLOTS[slot]} of {owner.title}"):
            return _save(self.zx, self._disks, owner, slot)

    def keep_place(self) -> None:
        """Makes a resume point. A program that was only opened pushes out none of its earlier ones."""
        self.settle_disks()
        owner, zx = self.program.store, around(Engine(self.machine.fork()), Spectrum)
        has_point = owner.saved(RESUME) or (owner.name, RESUME) in self.writes.waiting
        slot = UNPLAYED if has_point and not self.is_played else RESUME
        write = partial(_save_place, zx, self._disks, owner, slot)
        self.writes.add((owner.name, slot), f"Your place in {owner.title}", write)

    def start_recording(self) -> None:
        path = folders.unused(folders.recordings(), self.program.title, f".{self.settings.recording}")
        self._recorder.enter_context(self.zx.record(path))
        self.recording = path

    def stop_recording(self) -> None:
        path, self.recording = self.recording, None
        with self.writes.noting("The recording") if path else nullcontext():
            self._recorder.close()
        if path:
            self.notices.say(f"Recorded {folders.shown(path)}")


def _save(zx: Spectrum, labels: _Labels, owner: ProgramStore, slot: str) -> Path:
    zx.save(path := folders.made_ready(owner.place_for(slot)))
    for number, label in enumerate(labels):
        if label:
            label.note_in(path, owner, number)
    with suppress(Error):  # the snapshot is safe, and does without these
        owner.keep()
        zx.save(path.with_suffix(".png"))
    return path


def _save_place(zx: Spectrum, labels: _Labels, owner: ProgramStore, slot: str) -> None:
    """Write a resume point. No earlier one gives way until the new one is whole."""
    owner.admit_incoming()
    try:
        _save(zx, labels, owner, INCOMING if slot == RESUME else slot)
    except Error:
        with suppress(OSError):  # or each further try would push out another
            owner.place_for(INCOMING).unlink()
        raise
    owner.admit_incoming()
