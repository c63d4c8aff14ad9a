"""A disk as a plain value, whatever file it came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rubberkey_media import limits
from rubberkey_media.errors import MediaError

PLUS_3, TR_DOS = "plus3", "pentagon"  # the model whose drive it is for
# A sector's faults. Bad data has the bit of a bad ID too, as the uPD765 reports it.
BAD_ID, BAD_DATA, NO_DATA, DELETED = 0x0020, 0x2020, 0x0101, 0x4000
FM = 0x10000  # beside those: it is written in single density


class Sector(NamedTuple):
    c: int  # its ID: cylinder, head, record and size code. None need be true
    h: int
    r: int
    n: int
    data: bytes  # several readings, one after another, if it is weak
    faults: int = 0  # the uPD765's status register 1, with register 2 above that, and then `FM`

    @property
    def has_bad_data(self) -> bool:
        return self.faults & BAD_DATA == BAD_DATA

    @property
    def is_fm(self) -> bool:
        return bool(self.faults & FM)

    @property
    def lacks_data(self) -> bool:
        return self.faults & NO_DATA == NO_DATA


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

    def check_size(self, consequence: str = "") -> None:
        """Refuse a disk that is too full for a file. Formatting can make it so."""
        if self.size > limits.DISK_BYTES:
            raise MediaError(f"the disk holds more than {limits.DISK_BYTES >> 20} MB{consequence}")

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


def sector_size(size_code: int) -> int:
    """A sector's bytes. Of a code that no track has room for, the WD1793 reads the two low bits."""
    return 128 << (size_code if size_code <= 5 else size_code & 3)


def check_shape(cylinders: int, sides: int) -> None:
    if not (1 <= cylinders <= limits.DISK_CYLINDERS and 1 <= sides <= 2):
        raise MediaError(f"a disk cannot have {cylinders} cylinders and {sides} sides")


def of_either(tracks: Tracks, warnings: tuple[str, ...]) -> Disk:
    """A disk from a format that does not name its machine. The +3's begin with nine sectors of 512 bytes."""
    is_for_plus_3 = [sector.n for sector in tracks.get((0, 0), ())] == [2] * 9
    disk = Disk(PLUS_3 if is_for_plus_3 else TR_DOS, tracks, warnings)
    disk.check_size()
    return disk
