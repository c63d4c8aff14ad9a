"""Writes what a program SAVEs to tape or disk into the host's files, as it comes."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rubberkey.engine.engine import Engine
from rubberkey.errors import Error, blaming
from rubberkey.files import opening, writing
from rubberkey.machine import disks
from rubberkey.machine.machine import Machine
from rubberkey.player import folders
from rubberkey.player.disk_copies import DiskLabel
from rubberkey.player.notices import Notices
from rubberkey.player.writes import PendingWrites
from rubberkey_media.disk.disk import Disk
from rubberkey_media.tape.block import Header
from rubberkey_media.tape.tape import Tape

_ONE_SITTING = 750  # frames; a loader and its code belong on one tape, and two saved games on two
_DISK_AT_REST = 75  # frames without a write; +3DOS may pause for over 40 while it replaces a file
_LONGEST_SAVE = 12_000  # frames; enough for TR-DOS to FORMAT in real time


@dataclass(eq=False)
class _TapeFile:
    title: str
    blocks: list[bytes] = field(default_factory=list)
    path: Path | None = None


class TapeSaves:
    def __init__(self, writes: PendingWrites, notices: Notices) -> None:
        self._writes, self._notices = writes, notices
        self._current: _TapeFile | None = None
        self._last_frame = 0

    def add(self, block: bytes, title: str, frame: int) -> None:
        header, current = Header.of(block), self._current
        if current is None or not self._continues(current.blocks, header, frame):
            current = self._current = _TapeFile(header.name if header else title)
        current.blocks.append(block)
        self._last_frame = frame
        self._writes.add(current, f"The SAVE of {current.title}", partial(self._write, current))

    def _continues(self, blocks: list[bytes], header: Header | None, frame: int) -> bool:
        if header is None and Header.of(blocks[-1]):
            return True
        earlier = [other[:2] for other in map(Header.of, blocks) if other]
        return frame - self._last_frame < _ONE_SITTING and not (header and header[:2] in earlier)

    def _write(self, file: _TapeFile) -> None:
        path = file.path or folders.unused(folders.tapes(), file.title, ".tap")
        writing.save_media(folders.made_ready(path), Tape.of(file.blocks))
        file.path = path
        self._notices.say(f"Saved to {folders.shown(path)}")


@dataclass(eq=False)
class _DiskFile:
    label: DiskLabel
    disk: Disk
    path: Path | None = None


class DiskSaves:
    """Follows one drive, and keeps its disk whenever a program has finished writing to it."""

    def __init__(self, machine: Machine, number: int, writes: PendingWrites, notices: Notices) -> None:
        self._machine, self.number, self._writes, self._notices = machine, number, writes, notices
        self.label: DiskLabel | None = None  # of the disk in the drive
        self._file: _DiskFile | None = None
        self._count = self._frames_to_rest = 0

    @property
    def disk(self) -> DiskLabel | None:
        """The label, unless the drive is empty."""
        return self.label if disks.drives(self._machine)[self.number].size else None

    def _writes_in(self, machine: Machine) -> int:
        return int(disks.drives(machine)[self.number].writes)

    def change(self, label: DiskLabel | None) -> None:
        """Note the disk in the drive. Later writes go to a new copy, so no load or rewind undoes a save."""
        self.label, self._file = label, None
        self._count, self._frames_to_rest = self._writes_in(self._machine), 0

    def after_frame(self) -> None:
        if self._writes_in(self._machine) != self._count:
            self._count, self._frames_to_rest = self._writes_in(self._machine), _DISK_AT_REST
        elif self._frames_to_rest:
            self._frames_to_rest -= 1
            if not self._frames_to_rest:
                self._keep(self._machine)

    def settle(self) -> None:
        """Keep the disk before it is left. A save that is under way is finished on a spare machine."""
        if not self._frames_to_rest and self._writes_in(self._machine) == self._count:
            return
        spare = Engine(self._machine.fork())
        for _ in range(_LONGEST_SAVE // _DISK_AT_REST):
            count = self._writes_in(spare.machine)
            spare.run_frames(_DISK_AT_REST)
            if self._writes_in(spare.machine) == count:
                break
        self._count, self._frames_to_rest = self._writes_in(self._machine), 0
        self._keep(spare.machine)

    def written(self, label: DiskLabel) -> Disk | None:
        """That disk with all that has been written to it, unless the original stands."""
        for file in reversed(self._writes.waiting):
            if isinstance(file, _DiskFile) and file.label.id == label.id:
                return file.disk
        try:
            copy = opening.open_media(path).value if (path := label.current) else None
        except Error as error:
            self._notices.trouble(f"{error}. This is the original disk")
            return None
        return copy if isinstance(copy, Disk) else None

    def _keep(self, machine: Machine) -> None:
        if not (label := self.label):
            return
        what = f"The disk {label.title}"
        with self._notices.catching():
            with self._writes.noting(what), blaming(label.title):
                disk = disks.in_drive(machine, self.number)
            if disk:
                file = self._file = self._file or _DiskFile(label, disk)
                file.disk = disk
                self._writes.add(file, what, partial(self._write, file))

    def _write(self, file: _DiskFile) -> None:
        path = file.label.place_for(file.disk)
        if file.path and file.path.suffix == path.suffix:  # formatting may call for another format
            path = file.path
        writing.save_media(folders.made_ready(path), file.disk)
        file.path = path
        if file.label.source:
            file.label.store.keep(disk_source=file.label.source)
        self._notices.say(f"Saved to {folders.shown(path)}")
