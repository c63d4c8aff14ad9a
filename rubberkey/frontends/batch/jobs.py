"""What passes between the command and its workers. Bytes, never paths, so that they need share no disk."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rubberkey.engine.choosing import Wishes

STATUSES = ("ok", "error", "timeout", "refused")
CRASHED = "every worker that took this file died"


class BatchOptions(NamedTuple):
    model: str | None  # None lets each program choose
    rom: bytes | None  # for `model`, in place of the genuine one
    issue: int
    kempston: bool
    seed: int | None
    timeout: int
    load_timeout: int
    fast: bool
    dialect: str | None
    loader: str | None = None
    late: bool = False
    ay: str | None = None
    ulaplus: bool = False

    @property
    def wishes(self) -> Wishes:
        machine = self.model, self.rom or (), self.issue, self.kempston
        return Wishes(*machine, self.loader, self.late, self.ay, self.ulaplus or None)


class Job(NamedTuple):
    path: str
    sha256: str
    data: bytes
    settings: BatchOptions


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
    shows: str | None = None  # one of sights.SIGHTS
    started: str | None = None
    animation: bytes | None = None  # a GIF

    @classmethod
    def of_crash(cls, path: str, sha256: str) -> "Result":
        return cls(path, sha256, "error", cause=CRASHED)
