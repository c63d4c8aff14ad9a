"""What a tape gives away, without being run, about the machine that it is for. No format has to say."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath

from rubberkey.basic.extract import timex_keyword_on
from rubberkey_media.basic.program import LINE_LIMIT
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import spectrum_name
from rubberkey_media.tape.block import CODE, PROGRAM, Header
from rubberkey_media.tape.signal import StopMark
from rubberkey_media.tape.tape import Tape

_NAMED = {"pentagon": r"(?i)pentagon", "ts2068": r"(?i)ts[ _-]?2068", "tc2048": r"(?i)tc[ _-]?2048"}
_NAMES_128 = re.compile(r"(?<!\d)128(?!\d)")
_NAMES_48 = re.compile(r"(?i)(?<!\d)48 ?k")
# At the start of a statement: 128 BASIC's PLAY, and an OUT to the paging port or the AY.
_PLAY = re.compile(r"(?m)(^ *\d+|:|THEN) *PLAY ")
_OUT_128 = re.compile(r"(?m)(^ *\d+|:|THEN) *OUT (VAL \")?(32765|65533)\b")
_OUT_PAGING = re.compile(r"(?m)(^ *\d+|:|THEN) *OUT (VAL \")?32765\b(?!\"?,(VAL \")?(0|16|48)\"?(:|$))")
_RAM_DISK = re.compile(r"(?m)(^ *\d+|:|THEN) *(SAVE|LOAD|MERGE|CAT|ERASE) *!")
_ASKS_FOR_MODEL = re.compile(r'\b(PEEK|IN)\b|\bUSR(?! *(")|\b.*\$)|\b128 ?[Kk?]')
_RUNS_CODE = re.compile(rb'\xdf|\xc0(?! *"[A-Ua-u]")')  # OUT, and USR other than of a UDG
_OF_128_BASIC = re.compile(rb"\xa4|[\xf8\xef\xd5\xcf\xd2] *!")  # PLAY, and the commands of the RAM disk
_OUT = 0xDF
_BANKM = "23388"  # 128 BASIC pages in the bank that is named here, whatever OUT has done
_LD_BC_PAGING_PORT = b"\x01\xfd\x7f"
_MOST_FOR_48K = 49152 + 6912 + 2048  # all its RAM, a loading screen and a loader
# Code that is loaded over one of these takes control: BASIC's next line, and the return to BASIC.
_WAYS_IN = (0x5C44, 0xFF50)
_TOPMOST_FONT = 0x10000 - 768, 768


def model_needed(tape: Tape) -> tuple[str, str] | None:
    """The model without which its BASIC cannot work, and the sign of that in words."""
    if keyword := timex_keyword_on(tape):
        return "ts2068", f"its BASIC uses {keyword}"
    listing = _first_listing(tape)
    if (sign := _in_128_basic(listing)) and not _ASKS_FOR_MODEL.search(listing):
        return "128k", sign
    if _OUT_PAGING.search(listing) and not re.search(r"\bIF\b", listing):
        return "128k", "its BASIC pages memory"
    return None


def _in_128_basic(listing: str) -> str | None:
    if _PLAY.search(listing):
        return "its BASIC uses PLAY"
    return "its BASIC uses the RAM disk" if _RAM_DISK.search(listing) else None


def may_not_start(tape: Tape) -> bool:
    """Whether there is no program, or one with no autostart line."""
    programs = [header for header in _headers(tape) if header.type == PROGRAM]
    return not programs or any(header.param1 >= LINE_LIMIT for header in programs)


def is_only_basic(tape: Tape) -> bool:
    """Whether it is one program that runs no machine code and writes to no port."""
    return sum(bool(block.data) for block in tape.blocks) == 2 and not _RUNS_CODE.search(_first_program(tape))


def models_for(tape: Tape, path: str) -> Iterator[tuple[str, str]]:
    """The models above the 48K that the signs point to, the likeliest first, each with its sign in words."""
    if certain := model_needed(tape):
        yield certain
    for model, pattern in _NAMED.items():
        if named := re.search(pattern, PurePath(path).name):
            yield model, f"it has {named[0]} in its name"
    if sign := _for_128k(tape, path):
        yield "128k", sign


def _for_128k(tape: Tape, path: str) -> str | None:
    hardware = " ".join(block.description for block in tape.blocks if block.kind == "hardware")
    titles = [b.described(spectrum_name).partition(";")[0] for b in tape.blocks if b.kind == "archive"]
    name, listing = PurePath(path).name, _first_listing(tape)
    if sign := _in_128_basic(listing):
        return sign
    if "does not run on a 128K" in hardware or (_NAMES_48.search(name) and not _NAMES_128.search(name)):
        return None
    if "does not run on a 48K" in hardware:
        return "the tape says that it does not run on a 48K"
    if any(map(_NAMES_128.search, (name, *titles, *(header.name for header in _headers(tape))))):
        return "it has 128 in its name"
    if _OUT_128.search(listing) or any(_LD_BC_PAGING_PORT in (block.data or b"") for block in tape.blocks):
        return "it uses the 128K's ports"
    if _largest_program(tape) > _MOST_FOR_48K:
        return "it is too large for 48K"
    if any(StopMark(only_48k=True) in block.parts for block in tape.blocks):
        return "the tape has more for a 128K"
    return None


def pages_behind_basic(tape: Tape) -> bool:
    """Whether its BASIC pages memory in the way that 128 BASIC would undo."""
    listing = _first_listing(tape)
    return bool(_OUT_PAGING.search(listing)) and _BANKM not in listing and not _PLAY.search(listing)


def opens_with_running_code(tape: Tape) -> bool:
    """Whether, before any program, there is code that starts itself."""
    for header in _headers(tape):
        if header.type == PROGRAM:
            break
        if starts_itself(header):
            return True
    return False


def starts_itself(header: Header) -> bool:
    """Whether it is code that takes control as it loads. A font at the very top only spoils the stack."""
    covers = any(0 <= address - header.param1 < header.length for address in _WAYS_IN)
    return header.type == CODE and covers and (header.param1, header.length) != _TOPMOST_FONT


def files_of(tape: Tape, kind: int) -> Iterator[tuple[Header, bytes]]:
    """Each header of one type, with the block that follows it."""
    for first, second in pairwise(block for block in tape.blocks if block.data):
        if (header := first.header) and header.type == kind:
            yield header, second.data or b""


def _headers(tape: Tape) -> Iterator[Header]:
    return (header for block in tape.blocks if (header := block.header))


def _first_program(tape: Tape) -> bytes:
    return next((data[1:-1][: header.param2] for header, data in files_of(tape, PROGRAM)), b"")


def _first_listing(tape: Tape) -> str:
    """The first program as text. Empty if it has no keyword that is a sign, since listing takes time."""
    program = _first_program(tape)
    return _listing(program) if _OUT in program or _OF_128_BASIC.search(program) else ""


@lru_cache(maxsize=1)
def _listing(program: bytes) -> str:
    from rubberkey_media.listing.lister import program_lines

    with suppress(MediaError):
        return program_lines(program)
    return ""


def _largest_program(tape: Tape) -> int:
    """The most bytes in a program and the blocks after it. A long tape may be many short programs."""
    sizes = [0]
    for block in tape.blocks:
        if block.header and block.header.type == PROGRAM:
            sizes.append(0)
        sizes[-1] += len(block.data or b"")
    return max(sizes)
