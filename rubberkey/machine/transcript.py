"""What the ROM has printed: the chunks that have left the core, and those and the rest as text."""

from __future__ import annotations

from typing import NamedTuple

from rubberkey.core.bus import Bus
from rubberkey.core.printing import CHUNK, UNKNOWN
from rubberkey_media.basic.charset import CHARACTERS

LIMIT = 1 << 20  # characters; older ones are forgotten
_SIGNS = CHARACTERS | {UNKNOWN: "\ufffd"}


class Transcript(NamedTuple):
    """The full chunks. It never changes, so copies of a machine share it."""

    chunks: tuple[bytes, ...] = ()
    end: int = 0  # how many characters have left the core, forgotten ones too

    def drained(self, core: Bus) -> Transcript:
        """This and the core's chunk, which is emptied."""
        chunk, core.printed.length = _in_core(core), 0
        return Transcript((*self.chunks[1 - LIMIT // CHUNK :], chunk), self.end + len(chunk))

    def length(self, core: Bus) -> int:
        """How many characters have been printed in all."""
        return int(self.end + core.printed.length)

    def text(self, core: Bus, start: int = 0) -> str:
        """The characters from the `start`th on, or the last LIMIT of them."""
        wanted = min(self.length(core) - start, LIMIT)
        if wanted <= 0:
            return ""
        older = self.chunks[-(wanted // CHUNK + 1) :]
        return b"".join((*older, _in_core(core)))[-wanted:].decode("latin-1").translate(_SIGNS)


def _in_core(core: Bus) -> bytes:
    return bytes(memoryview(core.printed_text)[: core.printed.length])
