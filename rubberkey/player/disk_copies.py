"""The written copies of a disk. Each is named TITLE.ID.N, with the original's ID; the last N counts."""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rubberkey.files import opening
from rubberkey.machine import disks
from rubberkey.player import folders, json_files
from rubberkey.player.program_store import ProgramStore
from rubberkey_media import formats
from rubberkey_media.disk.catalogue import can_start
from rubberkey_media.disk.disk import Disk
from rubberkey_media.messages import printable

_TABLES = "drives", "drives_b"  # in a program's choices, for each drive
_ID = re.compile("[0-9a-f]{20}")
_COPY = re.compile(rf"(?P<title>.+)\.(?P<id>{_ID.pattern})\.(?P<number>[0-9]+)\.(dsk|trd|udi)")


class DiskLabel(NamedTuple):
    """A disk's identity, which stays the same whatever is written to it."""

    id: str
    title: str
    source: str | None = None  # the original file, if that is what was opened

    @classmethod
    def of(cls, opened: opening.Opened, title: str, source: str) -> "DiskLabel":
        """Identify a disk. Blank disks are all alike, so one with no program goes by its title too."""
        assert isinstance(opened.value, Disk)
        if copy := cls.of_copy(opened.path):
            return copy
        name = opened.digest[:20] if can_start(opened.value) else _short_digest(opened.digest + title)
        return cls(name, title, os.path.abspath(source))

    @classmethod
    def of_blank(cls, title: str) -> "DiskLabel":
        """A new disk, which is no other."""
        return cls(secrets.token_hex(10), title)

    @classmethod
    def of_copy(cls, path: Path | None) -> "DiskLabel | None":
        found = path and path.parent == folders.disks().resolve() and _COPY.fullmatch(path.name)
        return cls(found["id"], printable(found["title"])) if found else None

    @classmethod
    def in_snapshot(cls, digest: str, owner: ProgramStore, number: int = disks.A) -> "DiskLabel":
        """The disk in a drive of one of a program's snapshots: its own, unless another was noted."""
        match json_files.table(owner.choices_file, _TABLES[number]).get(digest):
            case [str(name), str(title)] if _ID.fullmatch(name):
                return cls(name, printable(title))
        if number == disks.B:
            return cls(_short_digest(f"{owner.name} B"), f"{owner.title} B")
        return cls(owner.name if _ID.fullmatch(owner.name) else _short_digest(owner.name), owner.title)

    def note_in(self, snapshot: Path, owner: ProgramStore, number: int) -> None:
        """Notes that this disk is in that drive of the snapshot, and forgets snapshots that have gone."""
        if self.id != owner.name or number == disks.B:
            digests = {path: _digest(path) for path in owner.folder.glob("[!.]*.szx")}
            noted = json_files.table(owner.choices_file, _TABLES[number])
            kept = {digest: disk for digest, disk in noted.items() if digest in digests.values()}
            owner.keep(**{_TABLES[number]: kept | {digests[snapshot]: [self.id, self.title]}})

    @property
    def store(self) -> ProgramStore:
        return ProgramStore(self.id, self.title)

    @property
    def copies(self) -> dict[int, Path]:
        with suppress(OSError):
            named = ((_COPY.fullmatch(path.name), path) for path in folders.disks().glob(f"*.{self.id}.*"))
            return {int(found["number"]): path for found, path in named if found}
        return {}

    @property
    def current(self) -> Path | None:
        """The copy that stands in for the original, unless the player has gone back to that."""
        copies = self.copies
        last = max(copies, default=0)
        return None if self.store.choices.get("disk_put_aside") == last else copies.get(last)

    @property
    def original(self) -> str | None:
        source = self.source or self.store.choices.get("disk_source")
        return source if isinstance(source, str) else None

    def use_original(self, is_wanted: bool) -> None:
        """Set the copies aside, or bring them back. None is deleted, and the next written counts again."""
        self.store.keep(disk_put_aside=max(self.copies, default=0) if is_wanted else None)

    def place_for(self, disk: Disk) -> Path:
        """The path for a new copy."""
        name = f"{folders.file_name(self.title)}.{self.id}.{max(self.copies, default=0) + 1}"
        return folders.disks() / f"{name}{formats.lossless_extension(disk)}"


def _digest(path: Path) -> str:
    return hashlib.sha256(opening.read_bytes(path)).hexdigest()


def _short_digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:20]
