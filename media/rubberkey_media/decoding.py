"""Bytes to text, for listings, symbol files, source files and the notes in tapes."""

import re
import unicodedata
from functools import lru_cache

from rubberkey_media import limits
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable, spectrum_name

_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_PADDING = b"\0\x1a"  # with which old systems fill a file's last record


def decoded(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252."""
    import chardet  # only here, as it is slow to start

    found = chardet.detect(data.rstrip(_PADDING), include_encodings=_ENCODINGS, max_bytes=limits.FILE_BYTES)
    if found["encoding"] is None:
        raise MediaError("it is not text: it has control codes in it")
    return data.decode(found["encoding"], errors="replace")


def split_rows(text: str) -> list[str]:
    """The rows of a text file, whatever its line ends, with each accent joined to its letter."""
    text = text.removeprefix("ï»¿").rstrip(_PADDING.decode())  # a byte order mark, seen as Windows-1252
    return re.split(r"\r*\n|[\r\x85\u2028]", unicodedata.normalize("NFC", text))


@lru_cache(256)
def one_line(note: bytes) -> str:
    """A note from a tape file, safe to print. One that is not text is shown as a tape's name is."""
    try:
        return printable(" ".join(decoded(note).split()))
    except MediaError:
        return spectrum_name(note)
