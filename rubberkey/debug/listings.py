"""Finds the listing from which the BASIC program in a machine was made."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rubberkey.engine.engine import Engine, Listing
from rubberkey_media.basic.memory import program_in_ram
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import convert
from rubberkey_media.messages import some
from rubberkey_ula.paging import BASIC_BANKS

_LAYOUT = re.compile(rb"\x0e.{5}| ", re.S)  # tools differ in their spaces, and in how they round numbers


def listing_of(engine: Engine) -> Listing | None:
    """The one that was loaded, or else a .bas file with the name of a tape or disk and the same program."""
    if engine.listing or not (engine.sources and (program := _program(engine))):
        return engine.listing
    for source in sorted(engine.sources):
        for folder in source.parent, source.parent.parent, Path.cwd():
            with suppress(OSError, MediaError):
                path = folder / f"{source.stem}.bas"
                if path.is_file() and _essence(convert.read(path.read_bytes()).lines) == _essence(program):
                    return str(path.resolve()), None
    return None


def why_uncounted(engine: Engine) -> str | None:
    """For a machine in which no listing has been found. None if it holds no BASIC."""
    if not _program(engine):
        return None
    machine = engine.machine
    sources = sorted(source for source in engine.sources if source.suffix.lower() != ".bas")
    if engine.listing or not (sources and (machine.cassette or machine.ula.drive.size)):
        return "a program from a snapshot, an archive or bytes was not counted, as it has no .bas file"
    names, wanted = (
        some([each.name for each in sources], 3),
        some([f"{each.stem}.bas" for each in sources], 3),
    )
    return f"{names}: the BASIC was not counted, as no {wanted} with the same program lies beside it"


def stored_lines(stored: bytes) -> Iterator[tuple[int, bytes]]:
    """The number and body of each."""
    at = 0
    while at + 4 <= len(stored):
        end = at + 4 + int.from_bytes(stored[at + 2 : at + 4], "little")
        yield int.from_bytes(stored[at : at + 2]), stored[at + 4 : end]
        at = end


def _program(engine: Engine) -> bytes:
    try:
        return program_in_ram(b"".join(map(engine.machine.bank, BASIC_BANKS))).lines
    except MediaError:
        return b""


def _essence(stored: bytes) -> list[tuple[int, bytes]]:
    remark = bytes([CODES["REM"]])
    return [(number, _LAYOUT.sub(b"", body).partition(remark)[0]) for number, body in stored_lines(stored)]
