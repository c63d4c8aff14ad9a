"""`zx.disk`: the drives of a +3 or a Pentagon."""

from rubberkey.api.handle import View
from rubberkey.engine.inputs import InsertDisk
from rubberkey.errors import Error, UsageError, blaming
from rubberkey.files import opening, writing
from rubberkey.machine import disks
from rubberkey.machine.thread_guard import guard_class
from rubberkey_media.disk.disk import Disk

_NUMBERS = {"a": disks.A, "b": disks.B}


def _number(drive: str) -> int:
    if not isinstance(drive, str) or (number := _NUMBERS.get(drive.lower().removesuffix(":"))) is None:
        raise UsageError(f'the drive must be "a" or "b", not {drive!r}')
    return number


@guard_class("_machine")
class DiskDrive(View):
    """Drives A and B. What a program writes goes to the machine's own copy of a disk, never to the file."""

    def insert(self, source: opening.Source, drive: str = "a") -> None:
        """Put a disk, given as a path or bytes, in drive "a" or "b", without resetting the machine.

        Args:
            source: A disk image, as a path or bytes.
            drive: "a" or "b".

        Raises:
            Error: The file cannot be read, or is not a disk for this model.
        """
        number, opened, engine = _number(drive), opening.open_media(source), self._engine
        if not isinstance(opened.value, Disk):
            raise Error(f"{opened.name}: not a disk, but a {opened.format} file")
        with blaming(opened.name):
            self._put(opened.value, number)
        engine.sources |= {opened.path} if opened.path else set()

    def insert_blank(self, drive: str = "a", *, formatted: bool = False) -> None:
        """Put a new disk in drive "a" or "b".

        A +3's needs `FORMAT "a:"` before it is SAVEd to, unless `formatted`. A Pentagon's is ready for both.

        Args:
            drive: "a" or "b".
            formatted: Whether a +3's disk is formatted already.

        Raises:
            Error: The model has no such drive.
        """
        number, model = _number(drive), self._machine.model
        if not (kind := disks.kind_for(model)):
            raise Error(f"the {model.title} has no disk drive; the +3 and the Pentagon have")
        with blaming("a blank disk"):
            self._put(disks.blank(kind, formatted), number)

    def _put(self, disk: Disk, number: int) -> None:
        self._engine.apply(InsertDisk(disk, disks.rom_for(disk, self._machine.model), number))

    def eject(self, drive: str = "a") -> None:
        """Take the disk out of drive "a" or "b". Whatever was written to it and not saved is gone.

        Args:
            drive: "a" or "b".

        Raises:
            Error: There is no such drive.
        """
        self._engine.apply(InsertDisk(None, drive=_number(drive)))

    def save(self, path: opening.Target, drive: str = "a") -> None:
        """Write the disk in drive "a" or "b" as it is now, in the format of its extension.

        Args:
            path: The file to write. Its extension chooses the format.
            drive: "a" or "b".

        Raises:
            Error: The drive is empty, the path is that of a file that was loaded, or it cannot be written.
        """
        self._engine.refuse_to_overwrite(path)
        disk = disks.in_drive(self._machine, number := _number(drive))
        if disk is None:
            raise Error(f"{path}: there is no disk in {'drive B' if number == disks.B else 'the drive'}")
        writing.save_media(path, disk)
