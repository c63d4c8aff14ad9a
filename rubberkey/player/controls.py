"""The player's commands, by key or by click. Each confirms itself with a notice, or raises `Error`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from rubberkey.errors import Error, blaming
from rubberkey.files import opening, writing
from rubberkey.machine.options import MachineOptions
from rubberkey.player import (
    cheat_owners,
    folders,
    joystick_maps,
    json_files,
    library,
    setting_labels,
    unclaimed,
)
from rubberkey.player.file_watch import FileWatch
from rubberkey.player.host import Host
from rubberkey.player.listing_faults import ListingFaults
from rubberkey.player.pasting import paste
from rubberkey.player.program import BASIC, Playable, read_program
from rubberkey.player.program_store import QUICK, RESUME, SLOTS, Saved
from rubberkey.player.progress import UNSAVED_VIEW, Progress
from rubberkey.player.replay_control import ReplayControl
from rubberkey.player.runner import Runner
from rubberkey.player.session import Session
from rubberkey.player.side_watch import SideWatch
from rubberkey_media import pok
from rubberkey_media.messages import plural, printable
from rubberkey_media.pok import Cheat
from rubberkey_ula.add_ons import ADD_ONS
from rubberkey_ula.models import MODELS, Model

_VOLUME_STEP = 10
_CHOICES = "Your choices"
_KEYWORD_HINT = "One key gives a whole keyword: P is PRINT. F1 shows them all"


def _given_up(named: dict[str, Any], model: Model) -> dict[str, Any]:
    """The changes that take back whatever that model cannot have."""
    add_ons = MachineOptions(**{name: named.get(name) for name in ADD_ONS})
    misfits = [row.name for row in add_ons.misfits(model)]
    return dict.fromkeys(misfits + ["loader"] * (named.get("loader") == "usr0" and not model.has_menu))


class Controls:
    """Every command of the window, and the name of the view that is open."""

    def __init__(self, session: Session, host: Host, dialect: str | None) -> None:
        self.session, self.settings, self.notices = session, session.settings, session.notices
        self.host, self._dialect = host, dialect
        self.runner = Runner(session, host)
        self.playback = ReplayControl(session, self.runner, host.waiter)
        self.view: str | None = None
        self.faults, self.progress = ListingFaults(session), Progress(session)
        self.watch: FileWatch | None = None
        self.sides = SideWatch(session)

    def greet(self) -> None:
        program = self.session.program
        self.progress.make_offer()
        with self.notices.catching():
            json_files.checked(folders.settings_file())
        if self.playback.is_watching:
            self.notices.hint("A recording: the arrow keys seek, and Enter takes over")
        elif program.opened is None and not self.session.machine.model.has_menu:
            self.notices.hint(_KEYWORD_HINT)
        elif program.path and program.choice and program.choice.procedure:
            self.notices.say(f"Chose {program.choice}. F1 is help, and F10 has other choices")
        else:
            self.notices.hint("Press F1 for help, or move the mouse for the menu")

    def show(self, view: str | None) -> None:
        """Open a view, or close it if it is the one that is open."""
        self.view = None if view == self.view else view
        self.runner.release_all()

    # Programs

    def open(self, source: str) -> None:
        if source.lower().endswith(".pok"):
            if game := cheat_owners.other_game(source, self.session.program):
                with blaming(printable(source)):  # before any game gives way
                    pok.read(opening.read_bytes(source))
                self.open(game)
            self.session.cheats.read(Path(source))
            self.view = "cheats"
            self.notices.say(f"Found {plural(len(self.session.cheats.available), 'cheat')}")
            return
        program = self._play(self._read(source))
        library.note_played(program)
        choice = program.choice
        self.notices.say(
            f"Loaded {program.title}" + (f". Chose {choice}" if choice and choice.procedure else "")
        )

    def reload(self, source: str) -> None:
        """Load a new build. It is still the same program, with the same saves and choices."""
        self._open(program := self.session.program_options.ready(self._read(source)))
        self.notices.say(f"Reloaded {program.title}")

    def basic(self) -> None:
        self._play(BASIC)
        self.notices.say("BASIC, with no program")
        self.greet()

    def _read(self, source: str) -> Playable:
        self.notices.forget_trouble()
        name = Path(source).name
        program = self.host.waiter.wait(lambda: read_program(source, self._dialect), "Reading", name)
        return self.watch.recognise(program) if self.watch else program

    def _open(self, program: Playable) -> None:
        if self.session.is_played or program.store.name != self.session.program.store.name:
            self.session.keep_place()
        self.session.open(program)

    def _play(self, program: Playable) -> Playable:
        self._open(program := self.session.program_options.ready(program))
        self.progress.make_offer()
        self._carry_on()
        return program

    def _carry_on(self) -> None:
        self.view = self.view if self.view == "help" else None
        self.runner.is_paused = False
        self.host.keyboard.forget()

    def reset(self) -> None:
        self.session.reset()
        self._carry_on()
        self.notices.say("Reset. Hold F6 to undo that")

    def change_machine(self, **changes: Any) -> None:
        """Start the program on a changed machine, now and on later days. A snapshot gives way to BASIC."""
        program_options, program = self.session.program_options, self.session.program
        program = program if program.is_adaptable else BASIC
        if model := MODELS.get(changes.get("model", "")):
            changes = _given_up(program_options.named_for(program), model) | changes
        self.notices.forget_trouble()
        self._open(program := program_options.with_change(program, changes))
        self.notices.say(f"{program.choice and program.choice.how}. Hold F6 to undo that")
        with self.session.writes.noting(_CHOICES):
            program_options.remember(program, changes)

    def toggle_model(self) -> None:
        self.change_machine(model="128k" if self.session.zx.model == "48k" else "48k")

    def paste(self) -> None:
        if not (text := self.host.clipboard()):
            raise Error("the clipboard holds no text")
        self.notices.forget_trouble()
        if program := paste(self.session, self.faults, text, self._dialect):
            self._play(program)
            self.notices.say("Opened the pasted listing. Hold F6 to undo that")
            return
        self.session.is_starting = False
        self._carry_on()
        self.notices.say(f"Pasting {plural(len(text), 'character')}")

    # Time

    def toggle_pause(self) -> None:
        self.runner.is_paused = not self.runner.is_paused
        self.notices.say("Paused" if self.runner.is_paused else "Playing")

    def rewind(self, held: bool = True) -> None:
        self.runner.is_rewinding = held

    def fast_forward(self, held: bool = True) -> None:
        self.runner.is_fast_forwarding = held

    # Files

    def save_slot(self, slot: str) -> None:
        path = self.session.save_slot(slot)
        self.notices.say(f"{SLOTS[slot]}: {folders.shown(path)}")

    def load_slot(self, slot: str) -> None:
        program = self.session.program
        if not (saved := program.store.saved(slot)):
            name = "quick save yet: F5 makes one" if slot == QUICK else "save there yet"
            raise Error(f"{program.title} has no {name}")
        self.session.restore(self.session.program_options.ready(self._read(str(saved.path))))
        self.view = None if self.view == "saves" else self.view
        self.notices.say(f"Back at {'the ' * (slot == QUICK)}{SLOTS[slot].lower()}")

    def go_on(self) -> None:
        self.load_slot(RESUME)

    def claim(self, saved: Saved) -> None:
        """Give an unclaimed snapshot to this program."""
        slot = unclaimed.claim(saved, self.session.program.store)
        self.notices.say(f"{SLOTS[slot]}: it now belongs to {self.session.program.title}")

    def save_as(self, path: Path) -> None:
        self.notices.forget_trouble()
        if writing.is_same_file(path, self.session.program.path):
            raise Error(
                f"{printable(path.name)}: the program was loaded from this file, so it is not replaced"
            )
        self.session.zx.save(path)
        self.show(None)
        self.notices.say(f"Saved as {folders.shown(path)}")

    def screenshot(self) -> None:
        with self.session.writes.noting("A screenshot"):
            path = folders.unused(folders.screenshots(), self.session.program.title, ".png")
            self.session.zx.save(path)
        self.notices.say(f"Screenshot: {folders.shown(path)}")

    def toggle_recording(self) -> None:
        if self.session.recording:
            self.session.stop_recording()
        else:
            with self.session.writes.noting("The recording"):
                self.session.start_recording()
            self.notices.say("Recording. Shift+F12 stops")

    def close(self) -> None:
        """Save everything and close. The window stays, and says why, if something could not be written."""
        self.progress.save_all()
        if self.progress.problems:
            self.notices.forget_trouble()
            self.view = UNSAVED_VIEW
            self.runner.release_all()

    def close_anyway(self) -> None:
        self.progress.is_over = True

    def finish(self) -> None:
        """Save what can be saved and shut down, even if some of it fails."""
        if not self.progress.is_over:
            self.progress.save_all()
        self.progress.is_over = False
        self.progress.report_at_exit()
        self.host.thumbnails.close()

    # The disk

    def toggle_disk(self) -> None:
        """Switch between the original disk and its written copy. A program's own disk starts it again."""
        session = self.session
        session.settle_disks()
        if not (label := session.disk) or not label.copies:
            raise Error("nothing has been written to a disk in the drive")
        original = self._read(label.original) if label.original else None
        if not (original and original.source and original.disk and original.disk.id == label.id):
            raise Error(f"the original of {label.title} has changed, or has yet to be opened")
        label.use_original(to_original := label.current is not None)
        if original.store.name == session.program.store.name:
            self._play(original)
        else:
            self.swap_tape(original.source)
        self.notices.say("The original disk. Your copy is kept" if to_original else "Your copy of the disk")

    def insert_blank(self, drive: str) -> None:
        self.session.insert_blank(drive)
        self.notices.say(f"A blank disk is in drive {drive.upper()}, ready for SAVE")

    # The tape

    def swap_tape(self, source: str) -> None:
        self.notices.forget_trouble()
        if opening.fetch(source).is_disk:
            self.session.swap_disk(source)
            self.view = None
            self.notices.say(f"{Path(source).name} is in the drive")
            return
        self.session.zx.tape.insert(source, dialect=self._dialect)
        self.view = None if self.view == "offer" else "tape"
        self.notices.say(f"{Path(source).name} is in the deck")

    def offer_tape(self) -> None:
        """Offer the tapes, as a loader is listening to a deck that has nothing to play. Or the disks."""
        self.session.wants_tape = False
        if self.view in (None, "help"):
            self.show("offer")
            if others := self.sides.others():
                self.notices.hint(f"The program wants another side. Enter puts in {Path(others[0]).name}")
            else:
                self.notices.hint("LOAD is waiting, and the deck has nothing to play")

    def rewind_tape(self) -> None:
        self.seek_tape(0)
        self.show(None)

    def play_tape(self) -> None:
        tape = self.session.zx.tape
        tape.play()
        self.notices.say("Tape playing" if tape.playing else "The tape is at its end")

    def stop_tape(self) -> None:
        self.session.zx.tape.stop()
        self.notices.say("Tape stopped")

    def toggle_tape(self) -> None:
        (self.stop_tape if self.session.zx.tape.playing else self.play_tape)()

    def seek_tape(self, block: int) -> None:
        self.session.zx.tape.seek(block)
        self.notices.say(f"Tape at block {block + 1}")

    def eject_tape(self) -> None:
        self.session.zx.tape.eject()
        self.notices.say("The deck is empty")

    # The printer

    def save_paper(self) -> None:
        session = self.session
        if not session.machine.ula.printer.rows:
            raise Error("nothing has been printed")
        with session.writes.noting("The printer's paper"):
            path = folders.unused(folders.screenshots(), f"{session.program.title} paper", ".png", ".txt")
            session.zx.printer.save(path)
            session.zx.printer.save(path.with_suffix(".txt"))
        self.notices.say(f"The paper: {folders.shown(path)} and .txt")

    def tear_off(self) -> None:
        self.session.zx.printer.clear()
        self.notices.say("Torn off. Hold F6 to undo that")

    # Cheats

    def toggle_cheat(self, cheat: Cheat, answer: int = 0) -> None:
        cheats = self.session.cheats
        was_on = cheats.is_on(cheat)
        if was_on:
            cheats.turn_off(cheat)
        else:
            cheats.turn_on(cheat, answer)
        self.notices.say(f"{cheat.name}: {'off' if was_on else 'on'}")

    def poke(self, text: str) -> None:
        self.notices.forget_trouble()
        self.notices.say(f"{self.session.cheats.add(text).name}: on")
        self._keep_pokes()

    def forget_poke(self, cheat: Cheat) -> None:
        cheats = self.session.cheats
        if cheats.is_on(cheat):
            with suppress(Error):  # the program itself had that value there
                cheats.turn_off(cheat)
        cheats.typed.remove(cheat)
        self.notices.say(f"{cheat.name}: forgotten")
        self._keep_pokes()

    def _keep_pokes(self) -> None:
        with self.session.writes.noting(_CHOICES):
            self.session.program.store.keep(pokes=[cheat.name for cheat in self.session.cheats.typed])

    # Settings

    def choose(self, setting: str, value: str) -> None:
        title, names = setting_labels.SETTINGS[setting]
        self.runner.release_all()
        self._keep(f"{title}: {names[value]}", **{setting: value})

    def choose_next(self, setting: str) -> None:
        values = [*setting_labels.SETTINGS[setting][1]]
        self.choose(setting, values[(values.index(getattr(self.settings, setting)) + 1) % len(values)])

    def map_key(self, move: str, key: str) -> None:
        """Map a joystick move to a key, starting from the keys in use. "" leaves that move with none."""
        settings = self.settings
        own = joystick_maps.key_map(settings.joystick, settings.own_keys) | {move: key}
        self.runner.release_all()
        with self.session.writes.noting(_CHOICES):
            settings.keep(joystick="own", own_keys=own, arrows="joystick")

    def make_controls_default(self) -> None:
        with self.session.writes.noting(_CHOICES):
            self.settings.make_controls_default()
        self.notices.say("Programs with no controls of their own now get these")

    def set_volume(self, volume: int) -> None:
        silent = "" if self.host.audio.is_audible else " (there is no sound device)"
        self._keep(f"Volume {volume}%{silent}", volume=volume, muted=False)

    def step_volume(self, steps: int) -> None:
        self.set_volume(max(0, min(self.settings.volume + steps * _VOLUME_STEP, 100)))

    def toggle_mute(self) -> None:
        self._keep("Sound on" if self.settings.muted else "Sound off", muted=not self.settings.muted)

    def toggle_fullscreen(self) -> None:
        self.host.video.toggle_fullscreen()
        self.notices.say("Full screen. F11 leaves it" if self.host.video.is_fullscreen else "In a window")

    def _keep(self, notice: str, **changes: Any) -> None:
        try:
            with self.session.writes.noting(_CHOICES):
                self.settings.keep(**changes)
        finally:  # it holds for this launch, even if it cannot be stored
            self.notices.say(notice)
