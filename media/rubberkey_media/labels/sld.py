"""sjasmplus's Source Level Debugging data."""

import re

from rubberkey_media.errors import MediaError
from rubberkey_media.labels.table import IN_MACRO, Comment, Label, SourceLine, SymbolTable

_RECORD = re.compile(
    r"(?P<file>[^|]*)\|(?P<line>\d{1,9})[\d:]*\|[^|]*\|[\d:]*\|(?P<page>-?\d{1,5})\|(?P<value>-?\d{1,10})"
    r"\|(?P<kind>\w)\|(?P<data>.*)"
)
_DEVICE = re.compile(r"pages\.size:([1-9]\d{0,5}),pages\.count:(\d{1,5})")
_NOT_LABELS, _CONSTANTS = {"+module", "+endmod", "+macro"}, {"+equ", "+struct_def"}
_INNER = {"+local", "+smc"}  # a self-modifying label points into an instruction, so it starts no routine


def read(rows: list[str]) -> SymbolTable:
    table, labels, page_size = SymbolTable(), dict[str, Label](), 0
    earlier = None  # the record before
    for number, row in enumerate(map(str.strip, rows), 1):
        table.has_assertions |= row.startswith("||K|KEYWORDS|") and "ASSERTION" in row
        if not row or row.startswith(("||", "|SLD")):
            continue
        if not (found := _RECORD.fullmatch(row)):
            raise MediaError(f"line {number}: not a record of an SLD file: {row[:40]}")
        kind, data, page, value = found["kind"], found["data"], int(found["page"]), int(found["value"])
        bank = page * page_size >> 14 if page_size and page >= 0 else None
        if kind == "Z" and (device := _DEVICE.match(data)):
            page_size = int(device[1]) if int(device[1]) * int(device[2]) > 0x10000 else 0  # a 48K has none
        elif kind == "T" and 0 <= value <= 0xFFFF:
            table.lines.append(SourceLine(found["file"], int(found["line"]), value, bank))
        elif kind == "K" and 0 <= value <= 0xFFFF:
            table.comments.append(Comment(found["file"], int(found["line"]), value, bank, data))
        elif kind in "FD" and not IN_MACRO.match(data):  # all that older versions write
            labels.setdefault(data, Label(data, value, kind == "D", None if kind == "D" else bank))
        elif kind == "L" and not _NOT_LABELS & (traits := set(data.split(",")[3:])):
            name, constant = ".".join(filter(None, data.split(",")[:3])), bool(_CONSTANTS & traits)
            if earlier and earlier["kind"] in "FD" and earlier["value"] == found["value"]:
                name = earlier["data"]  # the parts give a module even to a local label of @name
            labels[name] = Label(name, value, constant, None if constant else bank, bool(_INNER & traits))
        earlier = found
    table.labels = list(labels.values())
    return table
