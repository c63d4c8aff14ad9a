"""Machine code that is no tape: raw bytes at an address, and Intel HEX."""

import os
from pathlib import Path

from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import NoteRawCode, StartCounting
from rubberkey.errors import Error, blaming
from rubberkey.files import opening
from rubberkey_ula.paging import PAGE

Code = tuple[int, bytes]  # an address, and what belongs there


def is_intel_hex(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".ihx", ".hex")


def read(source: opening.Source, address: int | None, lowest: int = PAGE) -> list[Code]:
    """Read code and its addresses. Intel HEX says where it belongs, and anything else needs `address`."""
    if address is not None:
        return [(address, opening.read_code(source, address))]
    from rubberkey_media import intel_hex

    data = opening.read_bytes(source)
    with blaming(source):
        blocks = intel_hex.read(data)
    if blocks[0][0] < lowest:
        raise Error(
            f"{source!s}: it has code at {blocks[0][0]}, in ROM; link it with --no-std-crt0 --code-loc 0x8000"
        )
    return blocks


def install(engine: Engine, blocks: list[Code]) -> None:
    machine, spans = engine.machine, []
    for start, data in blocks:
        banks.write(engine, start, data)
        for at in start, *range(start - start % PAGE + PAGE, start + len(data), PAGE):
            place = machine.place(banks.locate(machine, at))
            spans.append((place, place + min(start + len(data) - at, PAGE - at % PAGE)))
    engine.apply(NoteRawCode(tuple(spans)))
    engine.apply(StartCounting())
