"""Bytes to text."""

import codecs
import math
from collections.abc import Sequence
from functools import lru_cache

from rubberkey_media.messages import printable

_ENCODINGS = "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"  # the last two rank alike
_PADDING = b"\0\x1a"  # with which old systems fill a file's last record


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
