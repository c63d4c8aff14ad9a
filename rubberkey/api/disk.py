"""`zx.disk`: drive A of a +3 or a Pentagon."""

from rubberkey.api.handle import View
from rubberkey.engine.inputs import InsertDisk
from rubberkey.errors import Error, blaming
from rubberkey.files import opening, writing
from rubberkey.machine import disks
from rubberkey.machine.thread_guard import guard_class
from rubberkey_media.disk.disk import Disk


@guard_class("_machine")
class DiskDrive(View):
    """Drive A. What a program writes goes to the machine's own copy of the disk, and never to the file."""

    def insert(self, source: opening.Source) -> None:
        """Put a disk in, without resetting the machine."""
        opened, engine = opening.open_media(source), self._engine
        if not isinstance(opened.value, Disk):
            raise Error(f"{opened.name}: not a disk, but a {opened.format} file")
        with blaming(opened.name):
            engine.apply(InsertDisk(opened.value, disks.rom_for(opened.value, engine.machine.model)))
        engine.sources |= {opened.path} if opened.path else set()

    def eject(self) -> None:
        """Take the disk out. Whatever was written to it and not saved is gone."""
        self._engine.apply(InsertDisk(None))

    def save(self, path: opening.Target) -> None:
        """Write the disk as it is now, in its extension's format, but never over a file that was loaded."""
        self._engine.refuse_to_overwrite(path)
        disk = disks.in_drive(self._machine)
        if disk is None:
            raise Error(f"{path}: there is no disk in the drive")
        writing.save_media(path, disk)
