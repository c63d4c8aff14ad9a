"""`LoadOptions`: how a file is to be loaded."""

from dataclasses import dataclass

from rubberkey.arguments import whole_number
from rubberkey.engine.engine import LOAD_TIMEOUT
from rubberkey.errors import UsageError

LOADERS = {"basic": 'LOAD ""', "code": 'LOAD "" CODE', "usr0": "USR 0 mode"}


@dataclass(frozen=True)
class LoadOptions:
    """How to load a file. The defaults are those of `Spectrum.load`."""

    loader: str | None = None  # one of LOADERS; None leaves it to the chooser
    seed: int | None = None
    fast: bool = True  # standard blocks load instantly
    dialect: str | None = None
    address: int | None = None  # at which the file belongs, as raw machine code
    timeout: int = LOAD_TIMEOUT  # frames for which the tape may play
    # Where the front ends differ.
    richer: bool = False  # take the richest machine that the program uses, not the plainest that it works on
    starts: bool = False  # type RUN or the like, for a program that does not start itself
    is_doubted: bool = False  # give it a trial, even if there is no sign that it needs one
    checks_listing: bool = False  # warn of what the ROM's editor would reject
    keeps_failure: bool = False  # give a machine on which loading has failed, and do not raise
    turns_over: bool = True  # further sides and disks go in by themselves when they are wanted
    is_watched: bool = False  # only enter LOAD, so that a player sees and hears all of the tape

    def __post_init__(self) -> None:
        if self.loader not in (None, *LOADERS):
            raise UsageError(f"unknown loader {self.loader!r}: use {', '.join(LOADERS)}")
        if self.seed is not None:
            vars(self)["seed"] = whole_number("the seed", self.seed, 0xFFFF)
        vars(self)["timeout"] = whole_number("the load timeout", self.timeout)
