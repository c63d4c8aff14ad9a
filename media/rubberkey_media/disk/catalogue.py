"""The files on a disk of either system."""

from typing import Any

from rubberkey_media.basic.program import NAME_LENGTH, Program
from rubberkey_media.disk import plus3dos, trdos
from rubberkey_media.disk.disk import TR_DOS, Disk, DiskFile
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import some, spectrum_name

_BOOT_NAMES = b"boot", b"DISK"  # what TR-DOS's RUN and the +3's Loader look for


def files_on(disk: Disk) -> list[DiskFile]:
    return trdos.files(disk) if disk.model == TR_DOS else plus3dos.files(disk)


def first_program(disk: Disk) -> DiskFile | None:
    """The BASIC program that the machine itself would start, or else the first."""
    programs = [file for file in files_on(disk) if file.kind == "program"]
    return min(programs, key=lambda file: file.name not in _BOOT_NAMES, default=None)


def _has_loader(disk: Disk) -> bool:
    return trdos.starts_itself(disk) if disk.model == TR_DOS else plus3dos.is_bootable(disk)


def can_start(disk: Disk) -> bool:
    """Whether it has a BASIC program or a loader of its own, as a blank or data disk has not."""
    return _has_loader(disk) or first_program(disk) is not None


def contents(disk: Disk) -> str:
    """The names of its files, for a message."""
    names = some([spectrum_name(file.name) for file in files_on(disk)])
    return f"it holds {names or 'no files'}"


def program_on(disk: Disk, number: int | None) -> Program:
    """The BASIC program at place `number` of the catalogue, from 1, or else the one that starts."""
    numbered = dict(enumerate(files_on(disk), 1))
    file = first_program(disk) if number is None else numbered.get(number)
    if file is None or file.kind != "program":
        others = [f"{n} ({spectrum_name(f.name)})" for n, f in numbered.items() if f.kind == "program"]
        if not others:
            raise MediaError("no BASIC program on the disk")
        raise MediaError(f"file {number} is no BASIC program; those are {some(others)}")
    lines, variables = file.data[: file.lines_length], file.data[file.lines_length :]
    return Program(lines, variables, file.name[:NAME_LENGTH].ljust(NAME_LENGTH), file.start)


def facts(disk: Disk) -> dict[str, Any]:
    listed = [
        {"number": n, "name": spectrum_name(f.name), "kind": f.kind, "length": len(f.data), "start": f.start}
        for n, f in enumerate(files_on(disk), 1)
    ]
    return {
        "type": "disk",
        "system": "TR-DOS" if disk.model == TR_DOS else "+3DOS",
        "cylinders": disk.cylinders,
        "sides": disk.sides,
        "boot_sector": _has_loader(disk),
        "files": listed,
    }
