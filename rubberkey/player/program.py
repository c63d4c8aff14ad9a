"""What is being played, and putting it into a machine."""

import os
import random
from pathlib import Path
from typing import NamedTuple

from rubberkey import files
from rubberkey.arguments import UNBOUNDED
from rubberkey.engine import choosing, loading
from rubberkey.engine.choosing import Choice
from rubberkey.engine.engine import Engine
from rubberkey.errors import blaming, warn
from rubberkey.player.locker import Locker
from rubberkey_media.archives import PACKED_EXTENSIONS, PROGRAM_EXTENSIONS
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.still import Still
from rubberkey_media.tape.tape import Tape
from rubberkey_media.wording import printable
from rubberkey_ula.paging import PAGE

EXTENSIONS = (*PROGRAM_EXTENSIONS, ".zip", *PACKED_EXTENSIONS)


class Playable(NamedTuple):
    title: str
    source: str | None
    opened: files.Opened | None
    locker: Locker
    choice: Choice | None = None  # of how to start it; with none it is loaded into the machine as that is

    @property
    def path(self) -> Path | None:
        return self.opened.path if self.opened else None

    @property
    def tape(self) -> Tape | None:
        return self.opened.value if self.opened and isinstance(self.opened.value, Tape) else None

    @property
    def model(self) -> str | None:
        """The one that a snapshot brings."""
        return getattr(self.opened and self.opened.value, "model", None)

    @property
    def is_adaptable(self) -> bool:
        """Whether it can start again on another machine, as a snapshot cannot."""
        return not (self.opened and isinstance(self.opened.value, Snapshot | Still)) and self.model is None


BASIC = Playable("BASIC", None, None, Locker("basic", "BASIC"))


def title_of(source: str) -> str:
    name = Path(source).name
    while (parts := os.path.splitext(name))[1].lower() in EXTENSIONS:
        name = parts[0]
    return printable(name)


def read_program(source: str, dialect: str | None) -> Playable:
    """Raises whatever loading it would, so that no machine is disturbed for nothing."""
    opened = files.open_media(source, dialect=dialect)
    if isinstance(opened.value, Tape):
        with blaming(opened.name):
            loading.command_for(opened.value)
    locker = _locker_for(opened, title_of(source))
    return Playable(locker.title, source, opened, locker)


def _locker_for(opened: files.Opened, title: str) -> Locker:
    if opened.path is None:  # its saves outlive a change to its listing
        return Locker(f"bundled-{title}", title)
    return Locker.holding(opened.path) or Locker(opened.digest[:20], title)


def load(
    engine: Engine, program: Playable, seed: int | None, fast: bool, limit: int = UNBOUNDED
) -> int | None:
    """Gives the seed that was set. A BASIC program from tape gets a fresh one, unless one is given."""
    if (opened := program.opened) and not (
        choosing.start(engine, opened, program.choice, fast, limit)
        if program.choice
        else loading.load(engine, opened, fast, limit)
    ):
        warn(opened.name, [f"no program had loaded after {limit:,} frames; see --load-timeout"])
    if seed is None and program.tape and engine.machine.core.pc < PAGE:
        seed = fresh_seed()
    loading.set_seed(engine, seed)
    return seed


def fresh_seed() -> int:
    return random.SystemRandom().randrange(0x10000)
