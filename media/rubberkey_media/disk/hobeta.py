"""Hobeta (.$b, .$c and so on): one TR-DOS file, which opens as a disk since it may load more of itself."""

import re
from dataclasses import replace

from rubberkey_media.cursor import Cursor
from rubberkey_media.disk import trdos
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import plural, printable

PROGRAM, OTHER = EXTENSIONS = ".$b", ".$c"
_TYPE_AT, _SECTORS_AT, _SUM_AT, HEADER = 8, 13, 15, 17
_SECTOR, _MOST_SECTORS = 256, 255


def looks_like(data: bytes) -> bool:
    """Whether the header's checksum fits. There is no other signature."""
    total = sum(257 * byte + at for at, byte in enumerate(data[:_SUM_AT])) & 0xFFFF
    return data[_SUM_AT:HEADER] == total.to_bytes(2, "little") and 0 in data[_SECTORS_AT:_SUM_AT]


def looks_like_program(data: bytes) -> bool:
    return looks_like(data) and data[_TYPE_AT] == ord("B")


def is_named_as(name: str) -> bool:
    """Whether the extension is a dollar and a file's type."""
    return bool(re.search(r"\.\$[^./]$", name))


def read(data: bytes) -> Disk:
    entry, body, warnings = _parts(data)
    return replace(trdos.read_scl(trdos.SCL_SIGNATURE + b"\1" + entry + body), warnings=tuple(warnings))


def joined(files: dict[str, bytes]) -> bytes:
    """A .scl of Hobeta files, given by name. Raises `MediaError`, naming any that is damaged."""
    entries, bodies = b"", b""
    for name, data in files.items():
        try:
            entry, body, warnings = _parts(data)
            if warnings and len(data) < HEADER + len(body):
                raise MediaError(warnings[0])
        except MediaError as error:
            raise MediaError(f"{printable(name)}: {error}") from None
        entries, bodies = entries + entry, bodies + body
    image = trdos.SCL_SIGNATURE + bytes([len(files)]) + entries + bodies
    return image + sum(image).to_bytes(4, "little")


def _parts(data: bytes) -> tuple[bytes, bytes, list[str]]:
    """The file's entry in a .scl, its sectors, and any warning."""
    header = Cursor(data, 0, "the Hobeta header").take(HEADER)
    if not looks_like(header):
        raise MediaError("not a Hobeta file, or a damaged one: its header's checksum is wrong")
    if len(data) > HEADER + (_MOST_SECTORS + 1) * _SECTOR:
        raise MediaError(f"too large for a Hobeta file: the limit is {_MOST_SECTORS} sectors")
    count = max(header[_SECTORS_AT:_SUM_AT])  # tools differ on which of the two bytes has it
    size, body = count * _SECTOR, data[HEADER:]
    warnings = []
    if len(body) <= size - _SECTOR:  # the last sector need not be filled
        warnings.append(f"the file is cut short: it has {len(body):,} of its {size:,} bytes")
    elif body[size:].strip(b"\0\x1a"):
        warnings.append(f"ignored {plural(len(body) - size, 'stray byte')} at the end")
    return header[:_SECTORS_AT] + bytes([count]), body[:size].ljust(size, b"\0"), warnings
