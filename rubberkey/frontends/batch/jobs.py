"""A batch's jobs and results. They hold bytes, never paths, so that workers need share no disk."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rubberkey.loader import LoadOptions
from rubberkey.loader.sides import OtherSides
from rubberkey.machine.options import MachineOptions
from rubberkey_ula.add_ons import ADD_ONS

STATUSES = ("ok", "error", "timeout", "refused")
LACKED_ROM = "`rubberkey roms`"  # in a warning of a row that a ROM might change
CRASHED = "every worker that took this file died"


class BatchOptions(NamedTuple):
    """What every program of a batch is run with."""

    machine: MachineOptions = MachineOptions()  # any ROM in it is bytes
    load: LoadOptions = LoadOptions()
    timeout: int = 3000

    def stored(self) -> dict[str, Any]:
        """As batch-settings.json has them."""
        machine, load = self.machine, self.load
        rom = hashlib.sha256(machine.rom).hexdigest() if isinstance(machine.rom, bytes) else None
        add_ons = {name: machine.add_ons.get(name, row.default) for name, row in ADD_ONS.items()}
        loading = {name: getattr(load, name) for name in ("seed", "fast", "dialect", "loader")}
        timeouts = {"timeout": self.timeout, "load_timeout": load.timeout}
        return {"model": machine.model, "rom": rom} | add_ons | {"ay": machine.ay} | loading | timeouts


class Facts(NamedTuple):
    """The part of a row that is known without running the program."""

    title: str | None = None
    publisher: str | None = None
    year: int | None = None
    side_of: str | None = None


class Job(NamedTuple):
    path: str
    sha256: str
    data: bytes
    settings: BatchOptions
    facts: Facts = Facts()
    sides: OtherSides = ()


@dataclass
class Result:
    """A row of results.jsonl, but with the contents of its files, by extension."""

    path: str
    sha256: str | None
    status: str
    model: str | None = None
    report: str | None = None
    cause: str | None = None
    warnings: list[str] = field(default_factory=list)
    text: str | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    shows: str | None = None  # one of status.PROGRAM_STATUSES
    started: str | None = None
    animation: bytes | None = None  # a GIF
    title: str | None = None
    publisher: str | None = None
    year: int | None = None
    side_of: str | None = None

    @classmethod
    def of_crash(cls, path: str, sha256: str) -> "Result":
        return cls(path, sha256, "error", cause=CRASHED)
