"""The label files of pasmo, sjasmplus and z88dk."""

import re
from typing import NamedTuple

from rubberkey_media.errors import MediaError
from rubberkey_media.wording import decoded, printable

_NAME = r"(?P<name>[^\s:=;]+)"
_NUMBER = r"(?:(?:0x|[$#&])(?P<hex>[0-9a-f]+)|(?P<hex_h>[0-9][0-9a-f]*)h|(?P<decimal>[0-9]{1,10}))"
# pasmo's `a EQU 08000H`; sjasmplus's `a: EQU 0x00008000`;
# z88dk's `a = $8000 ; addr, ...` and `DEFC a = $8000`.
_EQUATE = re.compile(
    rf"(?:defc\s+)?{_NAME}(?::\s*|\s+|(?==))(?:equ\s|defl\s|=)\s*{_NUMBER}\s*(?:;\s*(?P<remark>.*))?", re.I
)
# sjasmplus's LABELSLIST, where an address is a 16K page and an offset, or has no page.
_PAGED = re.compile(rf"(?P<page>[0-9a-f]{{2}})?:(?P<offset>[0-9a-f]{{4}})\s+{_NAME}", re.I)
_IGNORED = re.compile(r";.*|(?:public|global|extern)\s+[^\s=]+|", re.I)
_PAGE_STARTS = {5: 0x4000, 2: 0x8000}  # every other bank is seen at 0xC000


class Label(NamedTuple):
    name: str
    value: int
    constant: bool  # known not to be a place in the program; only z88dk says


def read(data: bytes) -> list[Label]:
    if b"\0" in data:
        raise MediaError("not a label file: it is not text")
    labels = []
    for number, row in enumerate(decoded(data).splitlines(), 1):
        if label := _label(row.strip()):
            labels.append(label)
        elif not _IGNORED.fullmatch(row.strip()):
            raise MediaError(
                f"line {number}: not a label from pasmo, sjasmplus or z88dk: {printable(row.strip()[:40])}"
            )
    if not labels:
        raise MediaError("there are no labels in it")
    return labels


def _label(row: str) -> Label | None:
    if found := _EQUATE.fullmatch(row):
        value = int(found["decimal"]) if found["decimal"] else int(found["hex"] or found["hex_h"], 16)
        remark = found["remark"] or ""
        # z88dk keeps a bank's number above the address, and adds a label for each line of source.
        constant = remark.startswith("const,") or found["name"].startswith(
            ("__C_LINE_", "__ASM_LINE_", "__CDB")
        )
        return Label(found["name"], value & 0xFFFF if remark.startswith("addr,") else value, constant)
    if found := _PAGED.fullmatch(row):
        offset = int(found["offset"], 16)
        if found["page"]:
            offset = _PAGE_STARTS.get(int(found["page"], 16), 0xC000) + (offset & 0x3FFF)
        return Label(found["name"], offset, False)
    return None
