"""Reading fields and chunks from bytes without running off their end."""

import struct
from collections.abc import Iterator

from rubberkey_media.errors import MediaError


class CutShort(MediaError):
    """The bytes ended in the middle of something."""


class Cursor:
    """A place in a file's bytes, from which fields are read. `what` names them in errors."""

    def __init__(self, data: bytes, at: int = 0, what: str = "the file") -> None:
        self.data = data
        self.at = at
        self.what = what

    @property
    def left(self) -> int:
        return max(0, len(self.data) - self.at)

    def up_to(self, count: int) -> bytes:
        self.at += count
        return self.data[self.at - count : self.at]

    def take(self, count: int) -> bytes:
        if count > self.left:
            raise CutShort(f"{self.what} is cut short")
        return self.up_to(count)

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def counted(self, size: int) -> bytes:
        """As many bytes as a leading length of `size` bytes says."""
        return self.take(self.number(size))

    def fields(self, layout: str) -> tuple[int, ...]:
        """Little-endian numbers, in the notation of `struct`."""
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def chunks(self, most: int) -> Iterator[tuple[bytes, bytes]]:
        """The ID and body of each remaining chunk, as .szx and .pzx lay them out."""
        for _ in range(most):
            if self.left:
                yield self.take(4), self.counted(4)
            if not self.left:
                return
        raise MediaError(f"{self.what} has more than {most:,} chunks")


def counted(size: int, body: bytes) -> bytes:
    return len(body).to_bytes(size, "little") + body


def chunk(name: bytes, body: bytes) -> bytes:
    return name + counted(4, body)
