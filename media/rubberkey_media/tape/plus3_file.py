"""A file from a +3's disk or an SD card: what SAVE would put on tape, behind a header of 128 bytes."""

import struct

from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import CODE, with_checksum
from rubberkey_media.tape.tape import Tape

SIGNATURE = b"PLUS3DOS\x1a"
_SIZE = 128
_TAPE_HEADER = slice(15, 22)  # the type, the length and two parameters, as on tape but with no name
_NAME = b"+3DOS     "


def read(data: bytes) -> Tape:
    """The header and data blocks. A disk pads the file to whole records, so any more bytes are dropped."""
    if len(data) < _SIZE:
        raise MediaError("the +3DOS header is cut short")
    fields = data[_TAPE_HEADER]
    kind, length = struct.unpack_from("<BH", fields)
    if kind > CODE:
        raise MediaError(f"a +3DOS file of type {kind} is no program, array or code")
    body = data[_SIZE : _SIZE + length]
    if len(body) < length:
        raise MediaError(f"the +3DOS file is cut short: it has {len(body)} of its {length} bytes")
    return Tape.of((with_checksum(0x00, fields[:1] + _NAME + fields[1:]), with_checksum(0xFF, body)))
