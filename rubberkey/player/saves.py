"""Puts what a program SAVEs on disk, as it comes."""

from dataclasses import dataclass, field
from pathlib import Path

from rubberkey import files
from rubberkey.errors import Error
from rubberkey.machine import disks
from rubberkey.machine.machine import Machine
from rubberkey.player import folders
from rubberkey.player.notices import Notices
from rubberkey_media.disk.disk import TR_DOS, Disk
from rubberkey_media.tape.block import Header
from rubberkey_media.tape.tape import Tape

_ONE_SITTING = 750  # frames; a loader and its code belong on one tape, and two saved games on two
_DISK_AT_REST = 10  # frames


@dataclass
class _Recording:
    title: str
    blocks: list[bytes] = field(default_factory=list)
    path: Path | None = None
    disk: Disk | None = None  # in place of blocks


class Saves:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._current: _Recording | None = None
        self._disk_copy: _Recording | None = None
        self._last_frame = self._disk_writes = self._disk_frame = 0
        self.unwritten: list[_Recording] = []

    def add(self, block: bytes, title: str, frame: int) -> None:
        header, current = Header.of(block), self._current
        if current is None or not self._continues(current.blocks, header, frame):
            current = self._current = _Recording(header.name if header else title)
        current.blocks.append(block)
        self._last_frame = frame
        self._queue(current)
        self.write()

    def _queue(self, recording: _Recording) -> None:
        if not any(waiting is recording for waiting in self.unwritten):
            self.unwritten.append(recording)

    def change_disk(self, machine: Machine) -> None:
        """Later writes go to a new copy, so that neither a swap nor rewinding can unsave the earlier ones."""
        self._disk_copy, self._disk_writes = None, machine.ula.drive.writes

    def follow_disk(self, machine: Machine, title: str, frame: int) -> None:
        if machine.ula.drive.writes != self._disk_writes:
            self._disk_writes, self._disk_frame = machine.ula.drive.writes, frame
            copy = self._disk_copy = self._disk_copy or _Recording(title)
            copy.disk = disks.in_drive(machine)
            self._queue(copy)
        elif frame == self._disk_frame + _DISK_AT_REST:
            self.write()

    def _continues(self, blocks: list[bytes], header: Header | None, frame: int) -> bool:
        if header is None and Header.of(blocks[-1]):
            return True
        earlier = [other[:2] for other in map(Header.of, blocks) if other]
        return frame - self._last_frame < _ONE_SITTING and not (header and header[:2] in earlier)

    def write(self, quietly: bool = False) -> None:
        """What cannot be written now is kept for another try."""
        while self.unwritten:
            recording = self.unwritten[0]
            try:
                disk = recording.disk
                extension = ".tap" if disk is None else ".trd" if disk.model == TR_DOS else ".dsk"
                folder = folders.disks() if disk else folders.tapes()
                path = recording.path or folders.unused(folder, recording.title, extension)
                files.save_media(folders.made_ready(path), disk or Tape.of(recording.blocks))
            except Error as error:
                if not quietly:
                    self._notices.trouble(f"Not saved yet: {error}")
                return
            recording.path = path
            del self.unwritten[0]
            self._notices.say(f"Saved to {folders.shown(path)}")
