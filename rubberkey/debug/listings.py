"""Finds the listing from which the BASIC program in a machine was made."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rubberkey.basic.state import Basic
from rubberkey.engine.engine import Engine, Listing
from rubberkey.errors import Error
from rubberkey.machine.machine import Machine
from rubberkey_media.basic.memory import program_in_ram
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import convert
from rubberkey_media.messages import some
from rubberkey_ula.paging import BASIC_BANKS

_LAYOUT = re.compile(rb"\x0e.{5}| ", re.S)  # tools differ in their spaces, and in how they round numbers


def listing_of(engine: Engine) -> Listing | None:
    """The listing that was loaded, or else a .bas file with a tape's or disk's name and the same program."""
    if engine.listing or not (engine.sources and (program := _program(engine))):
        return engine.listing
    for source in sorted(engine.sources):
        for folder in source.parent, source.parent.parent, Path.cwd():
            with suppress(OSError, MediaError):
                path = folder / f"{source.stem}.bas"
                if path.is_file() and _without_layout(
                    convert.read(path.read_bytes()).lines
                ) == _without_layout(program):
                    return str(path.resolve()), None
    return None


def why_uncounted(engine: Engine) -> str | None:
    """Why a machine with no known listing has no coverage. None if it holds no BASIC."""
    if not _program(engine):
        return None
    machine = engine.machine
    sources = sorted(source for source in engine.sources if source.suffix.lower() != ".bas")
    if engine.listing or not (sources and (machine.cassette or machine.ula.drive.size)):
        return "a program from a snapshot, an archive or bytes was not counted, as it has no .bas file"
    names = some([each.name for each in sources], 3)
    wanted = some([f"{each.stem}.bas" for each in sources], 3)
    return f"{names}: the BASIC was not counted, as no {wanted} with the same program lies beside it"


def running_line(machine: Machine) -> int | None:
    """The line of BASIC that is running or ran last, if any."""
    return Basic(machine).line if machine.rom_end else None


def lines_in(machine: Machine) -> dict[int, str]:
    """The text of each line of its BASIC program, by number. Empty if it has none."""
    if not machine.rom_end:
        return {}
    try:
        return {int(row.split()[0]): row for row in Basic(machine).listing.splitlines() if row[:1].isdigit()}
    except Error:
        return {}


def stored_lines(stored: bytes) -> Iterator[tuple[int, bytes]]:
    """The number and body of each line of a tokenised program."""
    at = 0
    while at + 4 <= len(stored):
        end = at + 4 + int.from_bytes(stored[at + 2 : at + 4], "little")
        yield int.from_bytes(stored[at : at + 2]), stored[at + 4 : end]
        at = end


def _program(engine: Engine) -> bytes:
    if not engine.machine.rom_end:
        return b""
    try:
        return program_in_ram(b"".join(map(engine.machine.bank, BASIC_BANKS))).lines
    except MediaError:
        return b""


def _without_layout(stored: bytes) -> list[tuple[int, bytes]]:
    remark = bytes([CODES["REM"]])
    return [(number, _LAYOUT.sub(b"", body).partition(remark)[0]) for number, body in stored_lines(stored)]
