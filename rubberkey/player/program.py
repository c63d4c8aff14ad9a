"""The program that is being played: reading its file, and starting it in a machine."""

import os
import random
import warnings
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rubberkey import loader
from rubberkey.engine.engine import Engine
from rubberkey.errors import MediaWarning, blaming
from rubberkey.files import opening
from rubberkey.loader import Choice, LoadOptions, Started
from rubberkey.loader.load import usual_loader
from rubberkey.loader.seed import set_seed
from rubberkey.machine.options import MachineOptions
from rubberkey.player import folders
from rubberkey.player.disk_copies import DiskLabel
from rubberkey.player.program_store import NAMELESS, ProgramStore
from rubberkey_media.archives import PACKED_EXTENSIONS, PROGRAM_EXTENSIONS
from rubberkey_media.disk.disk import Disk
from rubberkey_media.messages import printable
from rubberkey_media.screen import Still
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.paging import PAGE

EXTENSIONS = (*PROGRAM_EXTENSIONS, ".zip", *PACKED_EXTENSIONS)


class Playable(NamedTuple):
    """A program that has been read, with the store of its saves and choices."""

    title: str
    source: str | None
    opened: opening.Opened | None
    store: ProgramStore
    choice: Choice | None = None  # of how to start it, once that has been made

    @property
    def path(self) -> Path | None:
        return self.opened.path if self.opened else None

    @property
    def tape(self) -> Tape | None:
        return self.opened.value if self.opened and isinstance(self.opened.value, Tape) else None

    @property
    def model(self) -> str | None:
        """The model that a snapshot brings."""
        return getattr(self.opened and self.opened.value, "model", None)

    @property
    def is_own_save(self) -> bool:
        """Whether it is one of the window's own snapshots, which go on as they were left."""
        return bool(self.path and (ProgramStore.holding(self.path) or _is_unclaimed(self.path)))

    @property
    def disk(self) -> DiskLabel | None:
        """Which disk it starts with, if it has one in the drive."""
        if not self.opened:
            return None
        if self.source and isinstance(self.opened.value, Disk):
            return DiskLabel.of(self.opened, self.title, self.source)
        return DiskLabel.in_snapshot(self.opened.digest, self.store)

    @property
    def is_adaptable(self) -> bool:
        """Whether it can start again on another machine, as a snapshot cannot."""
        return not (self.opened and isinstance(self.opened.value, Snapshot | Still)) and self.model is None


BASIC = Playable("BASIC", None, None, ProgramStore("basic", "BASIC"))


def title_of(source: str) -> str:
    name = Path(source).name
    while (parts := os.path.splitext(name))[1].lower() in EXTENSIONS:
        name = parts[0]
    return printable(name)


def read_program(source: str, dialect: str | None) -> Playable:
    """Read a program. Raises whatever loading it would, so that no machine is disturbed for nothing."""
    opened = opening.open_media(source, dialect=dialect)
    if isinstance(opened.value, Tape):
        with blaming(opened.name):
            usual_loader(opened.value)
    store = _store_for(opened, title_of(source))
    return Playable(store.title, source, opened, store)


def _store_for(opened: opening.Opened, title: str) -> ProgramStore:
    if opened.path is None:  # its saves outlive a change to its listing
        return ProgramStore(f"bundled-{title}", title)
    if _is_unclaimed(opened.path):
        return ProgramStore(NAMELESS + opened.digest[:20], printable(opened.path.parent.name))
    if copy := DiskLabel.of_copy(opened.path):
        return copy.store
    return ProgramStore.holding(opened.path) or ProgramStore(opened.digest[:20], title)


def _is_unclaimed(path: Path) -> bool:
    return path.parent.parent == folders.unclaimed().resolve()


def start(engine: Engine | None, program: Playable, named: MachineOptions, options: LoadOptions) -> Started:
    """As `loader.start`. A program from tape gets a fresh seed, unless one is given."""
    started = loader.start(program.opened, named, replace(options, turns_over=False), engine, program.choice)
    if started.overdue:
        warnings.warn(str(started.overdue), MediaWarning, stacklevel=2)
    if options.seed is None and program.tape and started.engine.machine.core.pc < PAGE:
        seed = random.SystemRandom().randrange(0x10000)
        return started._replace(seed=seed if set_seed(started.engine, seed) else None)
    return started
