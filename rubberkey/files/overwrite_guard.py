"""Stops an output from overwriting an input, or a file of another kind such as a tape."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from rubberkey_media import limits
from rubberkey_media.errors import MediaError

_LOOKED_AT = 16 * limits.MEGABYTE  # enough of a .wav to reach its first block
_ARCHIVE = re.compile(rb"PK\x03\x04|\x1f\x8b\x08|BZh[1-9]1AY|\xfd7zXZ")
_OUR_OTHER_OUTPUTS = re.compile(rb'\x89PNG|GIF89a|....ftyp|TN:|<!(?i:doctype)|<svg|<\?xml|\{\s*"', re.S)
_inputs: ContextVar[list[Path] | None] = ContextVar("inputs", default=None)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this block, nothing that has been read is written over."""
    token = _inputs.set([])
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: str | os.PathLike[str]) -> None:
    if (inputs := _inputs.get()) is not None:
        inputs.append(Path(path))


def refuse_input(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
    for source in (*inputs, *(_inputs.get() or ())):
        with suppress(OSError):
            if source.samefile(path):
                raise MediaError("is an input, so it is not overwritten")


def check(path: Path, data: bytes | None) -> None:
    """Refuse to write `data` over a file that must be kept. Without `data`, go by the extension."""
    if not path.is_file():
        return
    refuse_input(path)
    with path.open("rb") as file:
        old = _kind(file.read(_LOOKED_AT), path.name)
    if old and old != (_kind_by_name(path.name) if data is None else _kind(data[:_LOOKED_AT], path.name)):
        raise MediaError(f"holds {old}, so it is not overwritten with something else")


def _kind(data: bytes, name: str) -> str | None:
    """What a file holds. None for what can be made again, such as a picture or a report."""
    from rubberkey_media import formats

    if not data or _OUR_OTHER_OUTPUTS.match(data):
        return None
    if _ARCHIVE.match(data):
        return "an archive"
    extension = formats.recognise(data, name)
    if extension == ".wav":
        with suppress(MediaError):
            return "a tape" if any(block.data for block in formats.read_tape(data).blocks) else None
    if extension:
        return _kind_by_name(f"a{extension}")
    if len(data) == 6912 and formats.extension_of(name) != ".bas":  # a screen may look like anything
        return None
    from rubberkey_media.listing.convert import is_listing

    return "a listing" if is_listing(data) else _kind_by_name(name)


def _kind_by_name(name: str) -> str | None:
    from rubberkey_media import formats

    extension = formats.extension_of(name)
    if extension in (".wav", *formats.STILL_WRITERS):
        return None
    if extension == ".bas":
        return "a listing"
    return formats.kind_of(extension) or (f"a {extension} file" if extension in formats.READERS else None)
