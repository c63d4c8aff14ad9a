"""Names for addresses."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping
from typing import Any

from rubberkey import files
from rubberkey.arguments import whole_number
from rubberkey.errors import blaming
from rubberkey_ula.paging import PAGE

_REACH = 0x100  # bytes for which a label still describes an address


class Symbols:
    """Never changes, so forks share it."""

    def __init__(self, values: Mapping[str, int] = {}, constants: frozenset[str] = frozenset()) -> None:
        self.values, self._constants = values, constants
        places = [(name, value) for name, value in values.items() if name not in constants]
        # Of two names for one address, a linker's own `__name` gives way; otherwise the first wins.
        places.sort(key=lambda place: place[0].startswith("__"))
        self.names = {value: name for name, value in reversed(places) if value <= 0xFFFF}
        self._addresses = sorted(self.names)

    def plus(self, source: files.Source) -> Symbols:
        from rubberkey_media import labels

        data = files.read_bytes(source)
        with blaming("<bytes>" if isinstance(source, bytes | bytearray | memoryview) else source):
            found = {label.name: label for label in labels.read(data)}
        constants = self._constants.difference(found).union(n for n in found if found[n].constant)
        return Symbols({**self.values} | {name: label.value for name, label in found.items()}, constants)

    def resolve(self, value: Any) -> Any:
        """Text as the number that it stands for. Anything else is left for the caller to check."""
        if not isinstance(value, str):
            return value
        from rubberkey.engine.expressions import constant

        return self.values[value] if value in self.values else constant(value, self.values)

    def address(self, value: Any, lowest: int = 0) -> int:
        return whole_number("the address", self.resolve(value), 0xFFFF, lowest)

    def before(self, address: int) -> int | None:
        """The nearest labelled address at or below this one, and on the same side of the ROM's end."""
        index = bisect_right(self._addresses, address)
        start = self._addresses[index - 1] if index else None
        return None if start is None or start < PAGE <= address else start

    def near(self, address: int) -> str:
        """Such as "loop+3", or "". A small value is likely a constant, so in ROM it must match exactly."""
        start = self.before(address)
        if start is None or address - start >= (_REACH if start >= PAGE else 1):
            return ""
        return self.names[start] + (f"+{address - start}" if address > start else "")

    def describe(self, address: int) -> str:
        near = self.near(address)
        return f"${address:04X} ({near})" if near else f"${address:04X}"
