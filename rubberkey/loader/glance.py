"""What a file tells at a glance, without being run: its credits, and whether it holds a program."""

from contextlib import suppress
from typing import NamedTuple

from rubberkey.loader import tape_hints
from rubberkey_media import formats, limits, titles
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import PROGRAM
from rubberkey_media.tape.tape import Tape
from rubberkey_media.titles import Credits

_OF_BLOCKS = ".tap", ".tzx", ".pzx"  # a recording would have to be decoded
LARGEST = 2 * limits.MEGABYTE


class Glance(NamedTuple):
    """A file's kind and credits."""

    kind: str | None = None  # "tape" or "disk"
    notes: titles.Notes = (b"", b"", b"")
    is_data: bool = False  # it is sure that nothing on it starts a program

    @property
    def credits(self) -> Credits:
        return titles.in_notes(self.notes)


def glance(data: bytes, name: str) -> Glance:
    """Look at an unpacked file. One that is damaged or very large tells nothing."""
    with suppress(MediaError):
        extension = formats.identify(data, name)
        if extension in (".csw", ".wav") or (extension in _OF_BLOCKS and len(data) > LARGEST):
            return Glance("tape")
        if len(data) <= LARGEST and (extension in _OF_BLOCKS or formats.kind_of(extension) == "a disk"):
            value = formats.READERS[extension](data)
            if isinstance(value, Tape):
                return Glance("tape", titles.notes_on(value), is_data_tape(value))
            if isinstance(value, Disk):
                return Glance("disk", is_data=not catalogue.can_start(value))
    return Glance()


def is_data_tape(tape: Tape) -> bool:
    """Whether no header on it starts a program."""
    header = next((block.header for block in tape.blocks if block.header), None)
    if any(tape_hints.files_of(tape, PROGRAM)) or (header and tape_hints.starts_itself(header)):
        return False
    first = next((block for block in tape.blocks if not block.silent), None)
    return first is not None and first.data is not None  # bare pulses may yet be a header
