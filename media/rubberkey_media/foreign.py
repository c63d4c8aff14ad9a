"""Names the files that people take for a program, but that cannot be run."""

import re

from rubberkey_media.tape.signal import Symbols
from rubberkey_media.tape.tape import Tape

MICRODRIVE, PLUS_D = "a Microdrive cartridge", "a +D or DISCiPLE disk"
ZX81 = "a program for the ZX80 or ZX81"
BY_EXTENSION = {".mdr": MICRODRIVE, ".mgt": PLUS_D, ".img": PLUS_D, ".p": ZX81, ".p81": ZX81, ".81": ZX81}
_BY_START = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)": "a web page",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff[\xe0\xe1\xdb]": "a picture",
    rb"%PDF-": "a PDF document",
    rb"C64-TAPE": "a Commodore 64 tape",
    rb"\x16{3,}\x24": "an Oric tape",
    rb"Rar!\x1a|7z\xbc\xaf": "an archive that must be unpacked first",
    rb"ID3[\x02-\x04]|OggS|fLaC": "compressed sound that must be made a .wav first",
}
_MICRODRIVE_SECTOR, _MICRODRIVE_HEADER = 543, 14
_PLUS_D_BYTES = 80 * 2 * 10 * 512
_ZX81_BITS = [8, 18]  # pulses in a 0 and in a 1


def by_start(data: bytes) -> str | None:
    return next((what for start, what in _BY_START.items() if re.match(start, data[:1024])), None)


def by_layout(data: bytes) -> str | None:
    """A medium with no signature. A cartridge's sectors may have one more byte, for write protection."""
    count, extra = divmod(len(data), _MICRODRIVE_SECTOR)
    if 10 <= count <= 254 and extra <= 1:
        headers = (data[n * _MICRODRIVE_SECTOR :][: _MICRODRIVE_HEADER + 1] for n in range(count))
        if sum(header[0] & 1 and sum(header[:-1]) % 255 == header[-1] for header in headers) > count // 2:
            return MICRODRIVE
    return PLUS_D if len(data) == _PLUS_D_BYTES else None


def is_for_zx81(tape: Tape) -> bool:
    """Whether all its data is written as a ZX80 or ZX81 writes it: four waves for a 0, and nine for a 1."""
    blocks = [block for block in tape.blocks if block.data]
    return bool(blocks) and all(
        any(isinstance(part, Symbols) and [*map(len, part.alphabet)] == _ZX81_BITS for part in block.parts)
        for block in blocks
    )


def refusal(what: str) -> str:
    return f"this is {what}, which Rubberkey cannot run"
