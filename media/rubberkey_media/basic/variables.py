"""BASIC's variables area as records, and records as bytes."""

import math
import struct
from dataclasses import dataclass

from rubberkey_media.basic.numbers import SIZE
from rubberkey_media.errors import MediaError

END = 0x80
# The top three bits of a variable's first byte; the other five are its letter.
STRING, NUMBER, NUMBER_ARRAY, LONG_NAME, STRING_ARRAY, LOOP = range(0x40, 0x100, 0x20)
LOOP_SIZE = 3 * SIZE + 3  # value, limit and step, then the line and statement that NEXT goes to


@dataclass(frozen=True)
class Variable:
    kind: int  # never LONG_NAME, which is only how a NUMBER with such a name is stored
    name: str  # in lower case, with its $
    data: bytes
    shape: tuple[int, ...] = ()

    def stored(self) -> bytes:
        name = self.name.rstrip("$").encode("ascii")
        letter = name[0] & 0x1F
        if len(name) > 1:
            return bytes([LONG_NAME | letter, *name[1:-1], name[-1] | 0x80]) + self.data
        if self.kind in (NUMBER, LOOP):
            return bytes([self.kind | letter]) + self.data
        shape = struct.pack(f"<B{len(self.shape)}H", len(self.shape), *self.shape) if self.shape else b""
        if len(shape + self.data) > 0xFFFF:
            raise MediaError(f"{self.name} is too long for the Spectrum")
        return struct.pack("<BH", self.kind | letter, len(shape + self.data)) + shape + self.data


def split(area: bytes) -> tuple[list[Variable], bytes]:
    """The variables that an area starts with, and the bytes from the first that is none."""
    found, at = [], 0
    while at < len(area) and (variable := _variable(area, at)):
        stored = variable.stored()
        if not area.startswith(stored, at):
            break
        found.append(variable)
        at += len(stored)
    return found, area[at:]


def _variable(area: bytes, at: int) -> Variable | None:
    kind, name = area[at] & 0xE0, chr(area[at] & 0x1F | 0x60)
    at += 1
    if kind < STRING or not name.isalpha():
        return None
    if kind == LONG_NAME:
        last = next((index for index in range(at, len(area)) if area[index] & 0x80), len(area))
        kind, name, at = NUMBER, name + "".join(chr(code & 0x7F) for code in area[at : last + 1]), last + 1
        if not name.isalnum() or name != name.lower():
            return None
    if kind in (NUMBER, LOOP):
        size = SIZE if kind == NUMBER else LOOP_SIZE
        return Variable(kind, name, area[at : at + size]) if at + size <= len(area) else None
    body = area[at + 2 : at + 2 + int.from_bytes(area[at : at + 2], "little")]
    if kind == STRING:
        return Variable(kind, name + "$", body)
    if not body or not 0 < 2 * body[0] < len(body):
        return None
    shape = struct.unpack_from(f"<{body[0]}H", body, 1)
    data = body[1 + 2 * len(shape) :]
    if not data or len(data) != math.prod(shape) * (SIZE if kind == NUMBER_ARRAY else 1):
        return None
    return Variable(kind, name + "$" * (kind == STRING_ARRAY), data, shape)
