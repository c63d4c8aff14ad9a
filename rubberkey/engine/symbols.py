"""`zx.labels`: names for addresses."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import Any

from rubberkey import files
from rubberkey.arguments import whole_number
from rubberkey.errors import blaming
from rubberkey_ula.paging import PAGE

_REACH = 0x100  # bytes for which a label still describes an address


class Labels(Mapping[str, int]):
    """Each label's value, by its name."""

    def __init__(self) -> None:
        # These are replaced and never changed, so copies share them.
        self._values: dict[str, int] = {}
        self._constants: frozenset[str] = frozenset()
        self._names: dict[int, str] = {}
        self._addresses: list[int] = []

    def __getitem__(self, name: str) -> int:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def _copy(self) -> Labels:
        twin = Labels.__new__(Labels)
        twin._become(self)
        return twin

    def _become(self, other: Labels) -> None:
        vars(self).update(vars(other))

    def _load(self, source: files.Source) -> None:
        from rubberkey_media import labels

        data = files.read_bytes(source)
        with blaming("<bytes>" if isinstance(source, bytes | bytearray | memoryview) else source):
            found = {label.name: label for label in labels.read(data)}
        self._values = self._values | {name: label.value for name, label in found.items()}
        self._constants = self._constants.difference(found).union(n for n in found if found[n].constant)
        places = [(name, value) for name, value in self._values.items() if name not in self._constants]
        # Of two names for one address, a linker's own `__name` gives way; otherwise the first wins.
        places.sort(key=lambda place: place[0].startswith("__"))
        self._names = {value: name for name, value in reversed(places) if value <= 0xFFFF}
        self._addresses = sorted(self._names)

    def _resolve(self, value: Any) -> Any:
        """Text as the number that it stands for. Anything else is left for the caller to check."""
        if not isinstance(value, str):
            return value
        if value in self._values:
            return self._values[value]
        from rubberkey.engine.expressions import constant

        return constant(value, self)

    def _address(self, value: Any, lowest: int = 0) -> int:
        return whole_number("the address", self._resolve(value), 0xFFFF, lowest)

    def _before(self, address: int) -> int | None:
        """The nearest labelled address at or below this one, and on the same side of the ROM's end."""
        index = bisect_right(self._addresses, address)
        start = self._addresses[index - 1] if index else None
        return None if start is None or start < PAGE <= address else start

    def _near(self, address: int) -> str:
        """Such as "loop+3", or "". A small value is likely a constant, so in ROM it must match exactly."""
        start = self._before(address)
        if start is None or address - start >= (_REACH if start >= PAGE else 1):
            return ""
        return self._names[start] + (f"+{address - start}" if address > start else "")

    def _describe(self, address: int) -> str:
        near = self._near(address)
        return f"${address:04X} ({near})" if near else f"${address:04X}"
