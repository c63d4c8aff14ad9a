"""The labels and source lines of pasmo, sjasmplus, z88dk, SDCC and Boriel BASIC, told apart by content."""

import re

from rubberkey_media.decoding import decoded, split_rows
from rubberkey_media.errors import MediaError
from rubberkey_media.labels import equates, listing, sdcc, sld, z80asm
from rubberkey_media.labels.table import SymbolTable
from rubberkey_media.messages import printable

_LONGEST_ROW = 2000
_BLANKS = str.maketrans("\xa0", " ", "\f\u200b\ufeff")  # files that are joined keep their byte order marks
_READERS = (
    (r"\|SLD\.data\.version\|", sld.read),
    (r"# file opened: |\d+[+ ]+[0-9A-F]{4}  ", listing.read),
    (r"ASxxxx Linker", sdcc.read_map),
    (r"ASxxxx Assembler", sdcc.refuse_unlinked),
    (r"DEF \S+ 0x|LASTFILELOADED", sdcc.read_noice),
    (r"M:\S+$", sdcc.read_cdb),
    (r"", equates.read),
)


def read(data: bytes) -> SymbolTable:
    try:
        written = split_rows(decoded(data))
    except MediaError as error:
        raise MediaError(f"not a label file, since {error}") from None
    rows = [printable(row[:_LONGEST_ROW].translate(_BLANKS).expandtabs()).rstrip() for row in written]
    first = next((row.strip() for row in rows if row), "")
    reader = next(reader for start, reader in _READERS if re.match(start, first))
    table = z80asm.read(rows) if reader is equates.read and z80asm.looks_like(rows) else reader(rows)
    if not (table.labels or table.lines):
        raise MediaError("there are no labels in it")
    return table
