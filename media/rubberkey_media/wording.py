"""Text from bytes, and small helpers for messages."""

import codecs
import math
from collections.abc import Sequence
from functools import lru_cache

_ENCODINGS = "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"  # the last two rank alike
_PADDING = b"\0\x1a"  # with which old systems fill a file's last record
_SPECTRUM_SIGNS = str.maketrans({0x60: "£", 0x7F: "©"})


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else "?" for char in text)


def spectrum_name(name: bytes) -> str:
    """A name from a tape header. Control codes, graphics and keywords become question marks."""
    return (
        printable(name.decode("ascii", "replace").translate(_SPECTRUM_SIGNS)).replace("\ufffd", "?").rstrip()
    )


def decoded(data: bytes, encodings: Sequence[str] = _ENCODINGS) -> str:
    """Text in the first of the encodings that it can be read in."""
    from charset_normalizer import from_bytes

    text = data.rstrip(_PADDING).removeprefix(codecs.BOM_UTF8)
    # In UTF-16, half of each plain character is zero.
    is_wide = 4 * text.count(0) > len(text) or text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    data = data if is_wide else text
    encodings = [name for name in encodings if ("16" in name) == is_wide] or encodings
    found = from_bytes(data, threshold=math.inf, cp_isolation=list(encodings), preemptive_behaviour=False)
    # Not best(), which takes "£7.95" or a few block graphics in UTF-8 for Windows-1252.
    best = min(found, key=lambda match: min(_ENCODINGS.index(match.encoding), 3), default=None)
    return str(best or data.decode("cp1252", "replace"))


@lru_cache(256)
def one_line(text: bytes) -> str:
    """A note from a tape file. Old tools wrote Windows-1252 and newer ones write UTF-8."""
    note = text.decode() if text.isascii() else decoded(text, ("utf_8", "cp1252"))  # a tape may hold 100,000
    return printable(" ".join(note.split()))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[object], most: int = 10) -> str:
    listed = ", ".join(map(str, items[:most]))
    return listed if len(items) <= most else f"{listed} and {len(items) - most:,} more"
