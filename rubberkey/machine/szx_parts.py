"""Takes apart the private chunk of a .szx, which needs no machine. szx_chunk.py gives it its meaning."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_ula.add_ons import ADD_ONS

VERSION = 4
HEAD = struct.Struct("<HI")  # the version, and the length of the packed JSON
_JSON_LIMIT = 4 << 20


class Parts(NamedTuple):
    state: dict[str, Any]
    disks: tuple[bytes, bytes]  # each of these is still packed, and is empty if there is none
    saved: bytes
    tape: bytes


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (AttributeError, ValueError, TypeError, LookupError, RecursionError, struct.error):
        raise MediaError("the snapshot's private chunk is damaged") from None


def split(chunk: bytes) -> Parts | None:
    """The chunk's parts, or None if a later version wrote it."""
    version, length = HEAD.unpack_from(chunk)
    if version > VERSION:
        return None
    cursor = Cursor(chunk, HEAD.size, "the private chunk")
    state = json.loads(limits.inflate(cursor.up_to(length), _JSON_LIMIT, "the private chunk"))
    lengths = [*state.get("lengths", (0, 0)), *[0] * (version < 4)]
    if not all(isinstance(size, int) and size >= 0 for size in lengths):
        raise ValueError(lengths)
    disk, saved, disk_b = (cursor.take(size) for size in lengths)
    return Parts(state, (disk, disk_b), saved, cursor.up_to(len(chunk)))


def add_ons(chunk: bytes) -> dict[str, Any]:
    """The machine's add-ons that are not a plain one's, of which the standard chunks can name only some."""
    with refusing_damage():
        named = parts.state.get("add_ons", {}) if chunk and (parts := split(chunk)) else {}
        rows = (ADD_ONS[name] for name in named.keys() & ADD_ONS)
        return {row.name: (values := [*row.values])[values.index(named[row.name])] for row in rows}
