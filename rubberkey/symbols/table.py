"""Names and source lines for addresses."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping
from copy import copy
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubberkey.arguments import whole_number
from rubberkey.errors import Error, UsageError, blaming, warn
from rubberkey.files import opening
from rubberkey.symbols.source_lines import SourceLines, locate_source
from rubberkey_ula.paging import PAGE

if TYPE_CHECKING:
    from rubberkey_media.labels.table import Comment, Label, SourceLine, SymbolTable

Paging = tuple[int | None, ...]  # the bank in each 16K; None where any bank's labels will do
ANY_PAGING: Paging = (None,) * 4

_REACH = 0x100  # bytes for which a label still describes an address
_SYSTEM_END = 0x5CCB  # labels below this are of the screen and the system variables
_WITH_BANK, _IN_SOURCE = r"\s*(\d{1,3}):(.+)", r"\s*(.+\.\w+):(\d{1,9})\s*"
# The best that each toolchain writes comes first.
_BESIDE = (".sld", ".sld.txt", ".cdb", ".noi", ".map", ".lst", ".sym", ".symbol", ".labels", ".l")


class Address(int):
    """A Z80 address, with the bank that is meant there if that is known."""

    bank: int | None = None
    is_explicit = False  # the user named the bank, so a machine without it is an error

    @classmethod
    def of(cls, value: int, bank: int | None, is_explicit: bool = False) -> Address:
        address = cls(value)
        address.bank, address.is_explicit = bank, is_explicit
        return address

    @property
    def text(self) -> str:
        """The address as shown. Only the top 16K is commonly paged, so only there is a bank unasked."""
        shows_bank = self.bank is not None and (self >= 3 * PAGE or self.is_explicit)
        return f"{self.bank}:${self:04X}" if shows_bank else f"${self:04X}"


class _Values(dict[str, int]):
    """Labels' values by name. A name that a file gave in capitals can be asked for in any case."""

    in_capitals: frozenset[str] = frozenset()

    def spelling(self, name: str) -> str:
        return name if dict.__contains__(self, name) or name.upper() not in self.in_capitals else name.upper()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and dict.__contains__(self, self.spelling(name))

    def __missing__(self, name: str) -> int:
        if name not in self:
            raise KeyError(name)
        return self[name.upper()]


class Symbols:
    """A program's labels and source lines. It never changes, so forks share it."""

    def __init__(self, rom_end: int = PAGE) -> None:
        self.rom_end = rom_end  # below it, a label is likely a constant
        self.values, self.lines = _Values(), SourceLines()
        self.labels: dict[str, Label] = {}
        self.comments: list[Comment] = []  # those that DeZog obeys
        self.has_assertions = False  # a file that keeps ASSERTION comments has been read
        self._shared: dict[str, list[str]] = {}  # names that several labels have, and their full ones
        self._index(ANY_PAGING)

    def _index(self, paging: Paging) -> None:
        self._paging, self._views = paging, dict[Paging, Symbols]()
        places = [
            label
            for label in self.labels.values()
            if 0 <= label.value <= 0xFFFF and not label.constant and label.name not in self._shared
            if paging[label.value // PAGE] is None or label.bank in (None, paging[label.value // PAGE])
        ]
        # Of two names for one address the first wins, unless it is a linker's own or spelt as constants are.
        places.sort(key=lambda label: ("__" in label.name[:7], label.name.isupper(), label.local))
        self.names = {label.value: label.name for label in reversed(places)}
        self._addresses = sorted(self.names)
        self._routines = sorted({label.value for label in places if not label.local})

    def under(self, paging: Paging) -> Symbols:
        """A view that describes addresses only by the labels and lines of these banks."""
        if paging == self._paging or not (self.labels or self.lines.all):
            return self
        if paging not in self._views:
            view = copy(self)
            Symbols._index(view, paging)
            self._views[paging] = view
        return self._views[paging]

    # Reading

    def plus(self, source: opening.Source | Mapping[str, int | str]) -> Symbols:
        from rubberkey_media import labels

        if isinstance(source, Mapping):
            return self._with(self._table_of(source), Path())
        with blaming(name := opening.name_of(source)):
            table = labels.read(opening.read_bytes(source))
        warn(name, table.warnings)
        path = source if isinstance(source, str | PathLike) else "_"
        return self._with(table, Path(path).resolve().parent)

    def plus_beside(self, program: Path) -> Symbols:
        """These symbols and those of the best symbol file with the program's name, if there is one."""
        for extension in _BESIDE:
            if (path := program.parent / (program.stem + extension)).is_file():
                try:
                    return self.plus(path)
                except Error as error:  # nobody asked for it, so it stops nothing
                    warn("symbols not used", [str(error)])
        return self

    def _table_of(self, given: Mapping[str, int | str]) -> SymbolTable:
        from rubberkey_media.labels.table import Label, SymbolTable

        table = SymbolTable()
        for name, value in given.items():
            if not (isinstance(name, str) and name and name.isprintable()):
                raise UsageError(f"{name!r} cannot be a label's name")
            number = self.banked(value)
            value = whole_number(f"label {name}", number, 0xFFFFFFFF, -0x8000)
            table.labels.append(Label(name, int(value), bank=getattr(number, "bank", None)))
        return table

    def _with(self, table: SymbolTable, folder: Path) -> Symbols:
        merged = Symbols(self.rom_end)
        merged.labels = dict(self.labels)
        merged._shared = dict(self._shared)
        merged._take(table.labels)
        merged.values.update({name: label.value for name, label in merged.labels.items()})
        capitals = [label.name for label in table.labels] if table.in_capitals else []
        merged.values.in_capitals = self.values.in_capitals.union(capitals)
        files = {line.file for line in table.lines} | {comment.file for comment in table.comments}
        paths = {name: locate_source(name, folder) for name in files}
        comments = [comment._replace(file=paths[comment.file]) for comment in table.comments]
        renewed = {comment.file for comment in comments}
        merged.comments = [comment for comment in self.comments if comment.file not in renewed] + comments
        merged.has_assertions = self.has_assertions or table.has_assertions
        merged.lines = self.lines.plus([line._replace(file=paths[line.file]) for line in table.lines])
        merged._index(ANY_PAGING)
        return merged

    def _take(self, labels: list[Label]) -> None:
        uses = Counter(name for name, _, _ in {(label.name, label.value, label.bank) for label in labels})
        values = {label.name: label.value for label in labels}
        for name in uses:
            self._shared.pop(name, None)
        for label in labels:
            name, earlier = label.name, self.labels.get(label.name)
            if values.get(name.rpartition(".")[0], 0x10000) <= label.value:
                label = label._replace(local=True)
            if label.value < PAGE:  # assemblers give the ROM's addresses a page too
                label = label._replace(bank=None)
            if uses[name] > 1:
                full = f"{label.module}.{name}" if label.module else f"{name}@{label.value:04X}"
                self._shared.setdefault(name, []).append(full)
                self.labels[full] = label._replace(name=full)
            elif earlier and earlier.value == label.value and label.bank is None and not label.constant:
                continue  # a plainer file takes nothing away
            self.labels[name] = label

    # From text to numbers

    def resolve(self, value: Any) -> Any:
        """Text as the number that it stands for. Anything else is left for the caller to check."""
        if not isinstance(value, str):
            return value
        from rubberkey.symbols.expressions import constant

        return self.values[value] if value in self.values else constant(value, self.values)

    def banked(self, value: Any, evaluate: Callable[[str], int] | None = None) -> Any:
        """As `resolve`, with the bank of "3:0xC000", of "game.asm:12" or of the label in a sum."""
        if not isinstance(value, str):
            return value
        evaluate = evaluate or self.resolve
        if found := re.fullmatch(_WITH_BANK, value):
            return Address.of(evaluate(found[2]), int(found[1]), is_explicit=True)
        if where := source_line(value):
            line = self.lines.find(*where)[0]
            return Address.of(line.address, line.bank)
        number, words = evaluate(value), [value, *re.findall(r"[\w.@?]+", value)]
        named = [self.labels[self.values.spelling(word)] for word in words if word in self.values]
        for name in {label.name for label in named} & self._shared.keys():
            warn(name, [f"this may be {' or '.join(self._shared[name])}; the last is taken"])
        is_pointer = re.search(r"peek\s*\(", value, re.I)
        banks = {label.bank for label in named if label.value // PAGE == number // PAGE} - {None}
        return Address.of(number, banks.pop() if len(banks) == 1 and not is_pointer else None)

    def address(self, value: Any, lowest: int = 0, evaluate: Callable[[str], int] | None = None) -> Address:
        found = self.banked(value, evaluate)
        number = whole_number("the address", found, 0xFFFF, lowest)
        return found if isinstance(found, Address) else Address(number)

    # From numbers to text

    def before(self, address: int, *, routine: bool = False) -> int | None:
        """The nearest labelled address at or below this one, and on the same side of the ROM's end."""
        addresses = self._routines if routine else self._addresses
        index = bisect_right(addresses, address)
        start = addresses[index - 1] if index else None
        return None if start is None or start < self.rom_end <= address else start

    def after(self, address: int) -> int | None:
        """The nearest labelled address above this one."""
        index = bisect_right(self._addresses, address)
        return self._addresses[index] if index < len(self._addresses) else None

    def near(self, address: int) -> str:
        """An address as "loop+3", or "". A small one is likely a constant, so in ROM it must be exact."""
        start = self.before(address)
        if start is None or address - start >= (_REACH if start >= self.rom_end else 1):
            return ""
        return self.names[start] + (f"+{address - start}" if address > start else "")

    def describe(self, address: int) -> str:
        at = address if isinstance(address, Address) else Address(address)
        view = self if at.bank is None else self.under(with_bank(self._paging, at, at.bank))
        text, near = at.text, view.near(at)
        return f"{text} ({near})" if near else text

    @property
    def extent(self) -> tuple[int, int]:
        """The start and length of the program in RAM, as far as is known. The last routine gets room."""
        lines = [line.address for line in self.lines.all if line.address >= self.rom_end]
        known = lines or [
            address for address in self._addresses if address >= _SYSTEM_END or not self.rom_end
        ]
        return (known[0], min(known[-1] + _REACH, 0x10000) - known[0]) if known else (PAGE, 3 * PAGE)

    def line_at(self, address: int) -> SourceLine | None:
        """An address's source line. A line does not reach into another routine, such as a library's."""
        line = self.lines.at(address, self._paging[address // PAGE])
        start = self.before(address, routine=True)
        return None if line is None or (start or 0) > line.address else line


def with_bank(paging: Paging, address: int, bank: int | None) -> Paging:
    return (*paging[: address // PAGE], bank, *paging[address // PAGE + 1 :])


def source_line(text: object) -> tuple[str, int] | None:
    """The parts of "game.asm:12"."""
    found = re.fullmatch(_IN_SOURCE, text) if isinstance(text, str) else None
    return (found[1], int(found[2])) if found else None
