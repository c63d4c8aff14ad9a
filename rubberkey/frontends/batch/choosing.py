"""Which model a tape is for. No format has to say, so this goes by signs."""

import re
from pathlib import PurePosixPath

from rubberkey_media.tape.block import PROGRAM
from rubberkey_media.tape.signal import StopMark
from rubberkey_media.tape.tape import Tape

_NAMES_128 = re.compile(r"(?<!\d)128(?!\d)")
_NAMES_48 = re.compile(r"(?i)(?<!\d)48 ?k")
# 128 BASIC's PLAY, or an OUT to the paging port or the AY, at the start of a statement.
_BASIC_128 = re.compile(r"(?m)(^ *\d+|:|THEN) *(PLAY |OUT (VAL \")?(32765|65533)\b)")
_ASKS_FOR_128 = re.compile(r"(?i)\b128 ?k|spectrum 128")
_LD_BC_PAGING_PORT = b"\x01\xfd\x7f"
_MOST_FOR_48K = 49152 + 6912 + 2048  # all its RAM, a loading screen and a loader


def models_to_try(tape: Tape, path: str, listing: str) -> tuple[str, str]:
    """Both, the likelier first."""
    hardware = " ".join(block.description for block in tape.blocks if block.kind == "hardware")
    names = [PurePosixPath(path).name, *(block.header.name for block in tape.blocks if block.header)]
    only_48 = "does not run on a 128K" in hardware or (
        _NAMES_48.search(names[0]) and not _NAMES_128.search(names[0])
    )
    wants_128 = not only_48 and (
        "does not run on a 48K" in hardware
        or any(map(_NAMES_128.search, names))
        or _BASIC_128.search(listing)
        or any(_LD_BC_PAGING_PORT in (block.data or b"") for block in tape.blocks)
        or _largest_program(tape) > _MOST_FOR_48K
        or any(StopMark(only_48k=True) in block.parts for block in tape.blocks)
    )
    return ("128k", "48k") if wants_128 else ("48k", "128k")


def _largest_program(tape: Tape) -> int:
    """In bytes, with the blocks that follow it. A long tape may be just many short programs."""
    sizes = [0]
    for block in tape.blocks:
        if block.header and block.header.type == PROGRAM:
            sizes.append(0)
        sizes[-1] += len(block.data or b"")
    return max(sizes)


def mentions_of_128(screen_text: str | None) -> list[str]:
    """Lines that may be asking for that model."""
    return [line for line in (screen_text or "").splitlines() if _ASKS_FOR_128.search(line)]
