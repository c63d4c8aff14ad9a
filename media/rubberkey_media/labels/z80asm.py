"""The paged symbol table of z88dk's older z80asm, whose values are hexadecimal with no sign to say so."""

import re

from rubberkey_media.errors import MediaError
from rubberkey_media.labels.table import Label, SymbolTable

_TITLE = re.compile(r"(?i)(?:Local|Global) Module Symbols:")
_HEADING = re.compile(r"Z80 Module Assembler\b.*|Page \d+\s.*|None\.|[\d* ]*")
_NAME = re.compile(r"[^\s=:;]+")
_NAME_WIDTH = 32  # a longer name has its value on the next row
# At the end of a listing, the pages that use a symbol follow its value.
_SYMBOL = re.compile(rf"({_NAME.pattern})?\s*= ([0-9A-F]{{8}}|[0-9A-F]{{4}})(?: :[\d* ]*)?")


def looks_like(rows: list[str]) -> bool:
    """Whether it has the table's titles, or, with those cut off, values that can only be its own."""
    if any(_TITLE.fullmatch(row.strip()) for row in rows):
        return True
    values = [_SYMBOL.fullmatch(row) for row in rows if "=" in row]
    return all(values) and any(
        re.search("^0|[A-F]", found[2]) or found[0].index("=") == _NAME_WIDTH for found in values if found
    )


def read(rows: list[str]) -> SymbolTable:
    table, name = SymbolTable(), None
    first = next((index for index, row in enumerate(rows) if _TITLE.fullmatch(row.strip())), 0)
    for number, row in enumerate(map(str.strip, rows[first:]), first + 1):
        if _TITLE.fullmatch(row) or _HEADING.fullmatch(row) or row.startswith(";"):
            continue
        if (found := _SYMBOL.fullmatch(row)) and bool(found[1]) != bool(name):
            table.labels.append(Label(found[1] or name or "", int(found[2], 16)))
            name = None
        elif _NAME.fullmatch(row) and not name:
            name = row
        else:
            raise MediaError(f"line {number}: not a row of z80asm's symbol table: {row[:40]}")
    if name:
        raise MediaError(f"the file ends before the value of {name[:40]}")
    return table
