"""Files with a label to each row: pasmo's, z88dk's, Boriel's, and sjasmplus's plainer ones."""

import re

from rubberkey_media.errors import MediaError
from rubberkey_media.labels.table import (
    ASSEMBLY_REACH,
    C_REACH,
    IN_MACRO,
    Label,
    SourceLine,
    SymbolTable,
    banked,
)

_NAME = r"(?P<name>[^\s:=;]+)"
NUMBER = r"(?:(?:0x|[$#&])(?P<hex>[0-9a-f]{1,15})|(?P<hex_h>[0-9][0-9a-f]{0,14})h|(?P<decimal>[0-9]{1,10}))"
# pasmo's `a EQU 08000H`; sjasmplus's `a: EQU 0x00008000`;
# z88dk's `a = $8000 ; addr, ...` and `DEFC a = $8000`.
_EQUATE = re.compile(
    rf"(?:defc\s+)?{_NAME}(?::\s*|\s+|(?==))(?:equ\s|defl\s|=)\s*{NUMBER}\s*(?:;\s*(?P<remark>.*))?", re.I
)
_OLD_Z88DK = re.compile(rf"{_NAME}\s*=\s*(?P<hex>[0-9a-f]{{4,8}}),\s*[LG]:\s*(?P<module>\S*)", re.I)
_BORIEL = re.compile(rf"(?P<hex>[0-9a-f]{{1,4}}):\s+\.?{_NAME}", re.I)
# sjasmplus's LABELSLIST, where an address is a 16K page and an offset, or has no page.
_PAGED = re.compile(rf"(?P<page>[0-9a-f]{{2}})?:(?P<offset>[0-9a-f]{{4}})\s+{_NAME}", re.I)
_CSPECT = re.compile(
    rf"(?P<hex>[0-9a-f]{{8}})\s+(?P<physical>[0-9a-f]{{8}})\s+0(?P<kind>[0-4])\s+{_NAME}", re.I
)
_IGNORED = re.compile(r";.*|(?:public|global|extern)\s+[^\s=]+|", re.I)
_PAGE_STARTS = {5: 0x4000, 2: 0x8000}  # every other bank is seen at 0xC000
_PAGE_OF_CONSTANTS = 7  # sjasmplus has it where the ROM is
_MARKERS = ("__C_LINE_", "__ASM_LINE_")


def number_in(found: re.Match[str]) -> int:
    return int(found["decimal"]) if found["decimal"] else int(found["hex"] or found["hex_h"], 16)


def read(rows: list[str]) -> SymbolTable:
    table, cspect, doubtful = SymbolTable(), [], []
    of_labels: list[SourceLine] = []  # the lines on which z88dk's labels stand
    for number, row in enumerate(map(str.strip, rows), 1):
        if found := _EQUATE.fullmatch(row):
            label, line = _equate(found)
            if not label.name.startswith((*_MARKERS, "__CDB")):
                table.labels.append(label)
            if line:
                (table.lines if label.name.startswith(_MARKERS) else of_labels).append(line)
        elif found := _OLD_Z88DK.fullmatch(row):
            table.labels.append(Label(found["name"], int(found["hex"], 16), module=found["module"]))
        elif found := _BORIEL.fullmatch(row):
            inner = found["name"].startswith("LABEL.__") or found["name"].endswith("__leave")
            table.labels.append(Label(found["name"], int(found["hex"], 16), local=inner))
        elif found := _PAGED.fullmatch(row):
            table.labels.append(label := _paged(found))
            doubtful += [label] if label.bank == _PAGE_OF_CONSTANTS else []
        elif found := _CSPECT.fullmatch(row):
            cspect.append(found)
        elif not _IGNORED.fullmatch(row):
            raise MediaError(
                f"line {number}: not a label from pasmo, sjasmplus, z88dk, SDCC or Boriel BASIC: {row[:40]}"
            )
    if doubtful:
        name, value = doubtful[0][:2]
        table.warnings.append(
            f"this format cannot tell a constant from an address in bank 7: {name} is taken as ${value:04X}, "
            f"but may be {value & 0x3FFF}; sjasmplus's --sld can tell"
        )
    table.labels = [label for label in (*table.labels, *_cspect(cspect)) if not IN_MACRO.match(label.name)]
    table.lines, table.in_capitals = table.lines or of_labels, bool(cspect)
    return table


def _equate(found: re.Match[str]) -> tuple[Label, SourceLine | None]:
    name, value = found["name"], number_in(found)
    fields = [field.strip() for field in (found["remark"] or "").split(",", 5)]
    kind, _, _, module, section, source = [*fields, *[""] * 5][:6]
    if kind != "addr" or len(fields) == 1:
        return Label(name, value, kind == "const" and len(fields) > 1, module=module), None
    address, bank = banked(value)
    if named := re.search(r"bank_?(\d{1,3})$", section, re.I):
        bank = int(named[1])
    # The compilers' own labels are such as l_main_00102 and i_5.
    label = Label(name, address, False, bank, bool(re.fullmatch(r"l_\w+_\d{5}|i_\d+", name)), module)
    where = re.fullmatch(r"(.+?)(?:::.*)?:([1-9]\d{0,8})", source)
    if not where or re.match("bss|data|rodata|smc", section, re.I):
        return label, None
    reach = ASSEMBLY_REACH if name.startswith("__ASM_LINE_") else C_REACH
    return label, SourceLine(where[1], int(where[2]), address, bank, reach)


def _paged(found: re.Match[str]) -> Label:
    offset = int(found["offset"], 16)
    if not found["page"]:
        return Label(found["name"], offset)
    bank = int(found["page"], 16)
    return Label(found["name"], _PAGE_STARTS.get(bank, 0xC000) + (offset & 0x3FFF), bank=bank)


def _cspect(rows: list[re.Match[str]]) -> list[Label]:
    """The labels of a CSpect map. If no physical address differs from the CPU's, there are no banks."""
    has_banks = any(row["hex"] != row["physical"] for row in rows if row["kind"] == "0")
    return [
        Label(
            row["name"].replace("@", "."),
            int(row["hex"], 16),
            row["kind"] in "124",
            int(row["physical"], 16) >> 14 if has_banks and row["kind"] == "0" else None,
            "@" in row["name"],
        )
        for row in rows
    ]
