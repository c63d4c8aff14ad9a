"""All the disks of a program that has several."""

from typing import NamedTuple

from rubberkey_media.disk.disk import Disk

Place = tuple[int, int]  # which disk, and which side of that, each from 1


class DiskBox(NamedTuple):
    """The disks, in order. The drive has its own copy of the one that is in it."""

    disks: tuple[Disk, ...]
    places: tuple[Place, ...]
    in_drive: int
    seen: bytes = b""  # the screen at the last look
    is_read: bool = False
    answered: tuple[bytes, int] | None = None  # the screen and the drive's transfers at the last change

    def find(self, disk: int | None, side: int | None) -> int | None:
        """The one that a program means by these numbers. Files may call its sides disks, or the reverse."""
        disks, sides = ({*numbers} for numbers in zip(*self.places, strict=True))
        if len(sides) == 1:
            place = disk or side, min(sides)
        elif len(disks) == 1:
            place = min(disks), side or disk
        else:
            place = disk or self.places[self.in_drive][0], side or 1
        return next((number for number, each in enumerate(self.places) if each == place), None)
