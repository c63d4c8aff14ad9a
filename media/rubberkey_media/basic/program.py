"""A BASIC program as the Spectrum stores and saves it."""

import struct
from dataclasses import dataclass

from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import with_checksum

NAME_LENGTH = 10
NO_AUTOSTART = 0x8000  # or any higher number
LAST_LINE = 9999
# The ROM takes a line whose number has either top bit set for the first variable.
LINE_LIMIT = 0x4000
_LONGEST = 0xFFFF - 2  # a tape block's length counts the flag and the checksum too


@dataclass(frozen=True)
class Program:
    lines: bytes
    variables: bytes = b""  # without the 0x80 that ends them in memory
    name: bytes = b" " * NAME_LENGTH
    autostart: int | None = None
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        size = len(self.lines) + len(self.variables)
        if size > _LONGEST:
            raise MediaError(f"the program takes {size} bytes, more than a Spectrum can address")

    def tape_blocks(self) -> tuple[bytes, bytes]:
        """The header and the data as SAVE writes them, each with its flag and checksum."""
        data = self.lines + self.variables
        start = NO_AUTOSTART if self.autostart is None else self.autostart
        header = struct.pack("<B10sHHH", 0, self.name, len(data), start, len(self.lines))
        return with_checksum(0x00, header), with_checksum(0xFF, data)
