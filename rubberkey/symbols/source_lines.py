"""Which line of assembly or C each piece of code came from."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from rubberkey.errors import UsageError

if TYPE_CHECKING:
    from rubberkey_media.labels.table import SourceLine


def locate_source(name: str, folder: Path) -> str:
    """A source file's path. Tools name it from where they ran: often the symbols' folder or one above."""
    path = Path(name.replace("\\", "/"))
    names = [path, path.with_suffix(".asm")] if path.suffix == ".s" else [path]  # SDCC does not say which
    places = folder, *folder.parents[:2], Path()
    for place in places:
        for candidate in (*names, Path(path.name)):
            try:
                if (place / candidate).is_file():
                    return str((place / candidate).resolve())
            except OSError:
                break
    for place in places if "_" in path.name else ():
        with suppress(OSError):
            alike = [each for each in place.iterdir() if _is_spelt(each.name, path.name)]
            if len(alike) == 1:
                return str(alike[0].resolve())
    return str(folder / path)


def _is_spelt(name: str, spelling: str) -> bool:
    """Whether SDCC would write a file's name so, as it writes two_words.c for two-words.c."""
    from rubberkey_media.labels.sdcc import as_symbol

    return name.endswith((".c", ".h")) and as_symbol(name) == spelling


def ends_with(path: str, name: str) -> bool:
    parts = PureWindowsPath(name).parts
    return PureWindowsPath(path).parts[-len(parts) :] == parts


class SourceLines:
    def __init__(self, lines: Iterable[SourceLine] = ()) -> None:
        # Of several lines at one address, the earlier ones made no code.
        self.all = sorted(set(lines), key=lambda line: (line.address, line.number, line.file, line.bank or 0))

    def plus(self, lines: list[SourceLine]) -> SourceLines:
        """These lines and `lines`, which replace what was known of the same files."""
        files = {line.file for line in lines}
        return SourceLines([*(line for line in self.all if line.file not in files), *lines])

    @cached_property
    def starts(self) -> dict[str, dict[int, list[SourceLine]]]:
        """By file and number, where each line's code begins. A macro's further instructions do not count."""
        found: dict[str, dict[int, list[SourceLine]]] = {}
        previous: dict[int | None, SourceLine] = {}
        for line in self.all:
            last, previous[line.bank] = previous.get(line.bank), line
            if not (last and last[:2] == line[:2] and line.address - last.address <= last.reach):
                found.setdefault(line.file, {}).setdefault(line.number, []).append(line)
        return found

    @cached_property
    def every_start(self) -> list[SourceLine]:
        return [line for file in self.starts.values() for starts in file.values() for line in starts]

    def at(self, address: int, bank: int | None) -> SourceLine | None:
        index = bisect_right(self.all, address, key=lambda line: line.address)
        while index:
            index -= 1
            line = self.all[index]
            if bank is None or line.bank in (None, bank):
                return line if address - line.address < line.reach else None
        return None

    def file_named(self, name: str) -> str | None:
        """The file itself, or else the only one whose path ends so."""
        if (whole := os.path.realpath(name)) in self.starts:
            return whole
        files = [file for file in self.starts if ends_with(file, name)]
        if not files:  # where only the symbols know the file, it has their spelling
            missing = [file for file in self.starts if not os.path.exists(file)]
            files = [file for file in missing if _is_spelt(PureWindowsPath(name).name, Path(file).name)]
        if len(files) > 1:
            raise UsageError(f"{name} could be {files[0]} or {files[1]}")
        return files[0] if files else None

    def find(self, name: str, number: int) -> list[SourceLine]:
        """The starts of that line or, if it made no code, of the next that did."""
        if (file := self.file_named(name)) is None:
            hint = "" if self.all else ": load an .sld, a listing, a .cdb or a z88dk map"
            raise UsageError(f"there are no source lines for {name}{hint}")
        later = [other for other in self.starts[file] if other >= number]
        if not later:
            raise UsageError(f"{name} has no code from line {number} on")
        return self.starts[file][min(later)]
