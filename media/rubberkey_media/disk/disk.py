"""A disk as a plain value, whatever file it came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rubberkey_media import limits
from rubberkey_media.errors import MediaError

PLUS_3, TR_DOS = "plus3", "pentagon"  # the model whose drive it is for


class Sector(NamedTuple):
    c: int  # its ID: cylinder, head, record and size code. None need be true
    h: int
    r: int
    n: int
    data: bytes  # several readings, one after another, if it is weak
    faults: int = 0  # the uPD765's status register 1, with register 2 above that


Tracks = dict[tuple[int, int], tuple[Sector, ...]]  # by cylinder and side; one that is missing is unformatted


class DiskFile(NamedTuple):
    """An entry of the catalogue."""

    name: bytes
    kind: str  # "program", "code", "data" and so on
    data: bytes
    start: int | None = None  # a program's autostart line, or the address of code
    lines_length: int = 0  # of a program, without its variables


@dataclass(frozen=True)
class Disk:
    model: str
    tracks: Tracks = field(repr=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        """Check the limits: compiled code has no bounds checks, so nothing out of range may reach it."""
        if self.cylinders > limits.DISK_CYLINDERS or self.sides > 2:
            raise MediaError(f"the disk has more than {limits.DISK_CYLINDERS} cylinders or two sides")
        if any(len(track) > limits.TRACK_SECTORS for track in self.tracks.values()):
            raise MediaError(f"a track has more than {limits.TRACK_SECTORS} sectors")

    @property
    def size(self) -> int:
        """The bytes in all its sectors."""
        return sum(len(sector.data) for track in self.tracks.values() for sector in track)

    @property
    def cylinders(self) -> int:
        return max((cylinder + 1 for cylinder, _ in self.tracks), default=0)

    @property
    def sides(self) -> int:
        return max((side + 1 for _, side in self.tracks), default=1)

    def sector(self, cylinder: int, side: int, record: int, size: int) -> bytes:
        """A sector's data, or zeros where there is none."""
        found = (sector.data for sector in self.tracks.get((cylinder, side), ()) if sector.r == record)
        return next(found, b"")[:size].ljust(size, b"\0")
