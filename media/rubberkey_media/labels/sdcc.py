"""SDCC's .map, .noi and .cdb. All three are the linker's symbols, some of which --debug makes lines."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NoReturn

from rubberkey_media.errors import MediaError
from rubberkey_media.labels.table import C_REACH, Label, SourceLine, SymbolTable, banked

_IN_MAP = re.compile(r"\b(?P<value>[0-9A-F]{8})  (?P<name>[^\s|=]+)")
_IN_NOICE = re.compile(r"DEF (?P<name>\S+) 0x(?P<value>[0-9A-Fa-f]{1,8})")
_IN_CDB = re.compile(r"L:(?P<name>.+):(?P<value>[0-9A-Fa-f]{1,8})")
_LINE = re.compile(r"(?P<language>[AC])\$(?P<file>[^$]+)\$(?P<line>\d{1,9})(?:\$.*)?")
_OF_C = re.compile(r"(?:G|F(?P<module>[^$]+))\$(?P<name>[^$]+)\$.*")  # a global, or a file's static


def read_map(rows: list[str]) -> SymbolTable:
    return _table(found for row in rows if row.startswith(" ") for found in _IN_MAP.finditer(row))


def read_noice(rows: list[str]) -> SymbolTable:
    return _table(_records(rows, "DEF ", _IN_NOICE))


def read_cdb(rows: list[str]) -> SymbolTable:
    return _table(_records(rows, "L:", _IN_CDB))


def refuse_unlinked(rows: list[str]) -> NoReturn:
    raise MediaError("its addresses are from before linking: use SDCC's .cdb, .noi or .map")


def as_symbol(file_name: str) -> str:
    """A C file's name as SDCC spells it in a symbol, with _ for each byte that a symbol cannot hold."""
    return re.sub(rb"[^\w.]", b"_", file_name.encode(errors="replace")).decode()


def _records(rows: list[str], start: str, pattern: re.Pattern[str]) -> Iterable[re.Match[str]]:
    for number, row in enumerate(map(str.strip, rows), 1):
        if found := pattern.fullmatch(row):
            yield found
        elif row.startswith(start):
            raise MediaError(f"line {number}: not a symbol from SDCC: {row[:40]}")


def _table(symbols: Iterable[re.Match[str]]) -> SymbolTable:
    table, assembly, labels = SymbolTable(), [], dict[tuple[str, int], Label]()
    for symbol in symbols:
        name, value = symbol["name"], int(symbol["value"], 16)
        address, bank = banked(value)
        if line := _LINE.fullmatch(name):
            if line["language"] == "C":
                table.lines.append(SourceLine(line["file"], int(line["line"]), address, bank, C_REACH))
            else:
                assembly.append(SourceLine(line["file"], int(line["line"]), address, bank))
        elif of_c := _OF_C.fullmatch(name):
            name = f"_{of_c['name']}"
            labels[name, value] = Label(name, address, bank=bank, module=of_c["module"] or "")
        elif name.startswith(("l__", "s__", "b_", "___bank_", ".")):  # of areas and banks
            labels[name, value] = Label(name, value, True)
        elif "$" not in name:
            labels.setdefault((name, value), Label(name, address, bank=bank))
    # The assembly that the compiler wrote is no source. The linker drops the extension of the rest.
    files = {name: PureWindowsPath(name) for name in {line.file for line in table.lines}}
    stems, modules = {path.stem for path in files.values()}, {line.file for line in assembly}
    compiled = {module for module in modules if {module, as_symbol(module)} & stems}
    spelt = {as_symbol(module): module for module in sorted(compiled) if as_symbol(module) not in modules}
    names = {name: spelt[path.stem] + path.suffix for name, path in files.items() if path.stem in spelt}
    table.lines = [line._replace(file=names.get(line.file, line.file)) for line in table.lines]
    table.lines += [line._replace(file=f"{line.file}.s") for line in assembly if line.file not in compiled]
    table.labels = list(labels.values())
    return table
