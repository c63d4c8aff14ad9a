"""What is being played, and putting it into a machine."""

import os
import random
from pathlib import Path
from typing import NamedTuple

from rubberkey import files
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import starting
from rubberkey.errors import blaming
from rubberkey.machine.cassette import Cassette
from rubberkey_media.archives import PROGRAM_EXTENSIONS
from rubberkey_media.tape.tape import Tape
from rubberkey_media.wording import printable
from rubberkey_ula.paging import PAGE

EXTENSIONS = (*PROGRAM_EXTENSIONS, ".zip", ".gz")


class Playable(NamedTuple):
    title: str
    source: str | None
    opened: files.Opened | None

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


BASIC = Playable("BASIC", None, None)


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
            starting.command_for(opened.value)
    return Playable(title_of(source), source, opened)


def load(zx: Spectrum, program: Playable, seed: int | None, fast: bool) -> int | None:
    """Gives the seed that was set. A BASIC program from tape gets a fresh one, unless one is given."""
    if program.opened:
        zx._load_opened(program.opened, fast)
    if seed is None and program.tape and zx.registers.pc < PAGE:
        seed = _fresh_seed()
    zx._set_seed(seed)
    return seed


def begin_loading(zx: Spectrum, tape: Tape, seed: int | None) -> None:
    """Only enter LOAD "", so that the player sees and hears all of the tape."""
    starting.boot(zx._machine, zx._board)
    starting.enter_load(zx._machine, starting.command_for(tape))
    zx._machine.insert(Cassette(tape))
    zx._set_seed(_fresh_seed() if seed is None else seed)


def _fresh_seed() -> int:
    return random.SystemRandom().randrange(0x10000)
