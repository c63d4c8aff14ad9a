"""`zx.search`: finds where a program keeps a number."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, overload

from rubberkey.api.handle import Handle, engine_of
from rubberkey.arguments import whole_number
from rubberkey.debug.ram_search import INVALID, Candidates, Form, Test
from rubberkey.errors import Error
from rubberkey.machine.machine import Machine
from rubberkey_ula.paging import BASIC_BANKS, PAGE

_SHOWN = 20


@dataclass(frozen=True)
class Match:
    """A number in RAM. Call it with any machine that runs the same program, to read it there."""

    address: int  # where it starts
    bank: int  # the bank of RAM that it is in
    value: int = field(compare=False)  # the number at the search's last look
    _form: Form

    @property
    def kind(self) -> str:
        """One of "byte", "word", "bcd" and "digits"."""
        return self._form.kind

    @property
    def size(self) -> int:
        """Its length in bytes."""
        return self._form.size

    def __call__(self, zx: Handle) -> int:
        machine, size = engine_of(zx).machine, self.size
        if self.bank not in machine.model.banks:
            raise Error(f"the {machine.model.title} has no bank {self.bank}")
        data = bytes(machine.bank(self.bank)[self.address % PAGE :][:size])
        if len(data) < size:
            data += machine.bank(BASIC_BANKS[self.address // PAGE])[: size - len(data)]
        if (value := self._form.value(data)) == INVALID:
            raise Error(f"${self.address:04X} holds {data.hex(' ')}, which cannot be {self._form.title}")
        return value

    def __repr__(self) -> str:
        bank = "" if self.bank in BASIC_BANKS else f"{self.bank}:"
        return f"{bank}${self.address:04X}  {self.value}  ({self._form.title})"


class Search(Sequence[Match]):
    """The places that may hold a number, as a sequence of `Match`.

    Each method looks at RAM again, and keeps the places that still fit.
    """

    def __init__(self, machine: Machine, kind: str | None) -> None:
        self._candidates = Candidates(machine, kind)

    def equal(self, value: int) -> Self:
        """Keep the places where the number is this now.

        Args:
            value: The number that the program shows now.

        Returns:
            This search, narrowed.

        Raises:
            Error: The value is not a whole number.
        """
        value = whole_number("the value", value)
        return self._narrow(lambda now, before: now == value)

    def changed(self) -> Self:
        """Keep the places where the number differs from the last look.

        Returns:
            This search, narrowed.
        """
        return self._narrow(lambda now, before: now != before)

    def unchanged(self) -> Self:
        """Keep the places where the number is as at the last look.

        Returns:
            This search, narrowed.
        """
        return self._narrow(lambda now, before: now == before)

    def up(self, by: int | None = None) -> Self:
        """Keep the places where the number has risen since the last look.

        Args:
            by: The exact size of the change, or None for any.

        Returns:
            This search, narrowed.

        Raises:
            Error: `by` is not a whole number above 0.
        """
        return self._moved(1, by)

    def down(self, by: int | None = None) -> Self:
        """Keep the places where the number has fallen since the last look.

        Args:
            by: The exact size of the change, or None for any.

        Returns:
            This search, narrowed.

        Raises:
            Error: `by` is not a whole number above 0.
        """
        return self._moved(-1, by)

    def _moved(self, sign: int, by: int | None) -> Self:
        if by is None:
            return self._narrow(lambda now, before: (sign * (now - before) > 0) & (before != INVALID))
        change = sign * whole_number("the change", by, lowest=1)
        return self._narrow(lambda now, before: (now - before == change) & (before != INVALID))

    def _narrow(self, test: Test) -> Self:
        self._candidates.narrow(test)
        vars(self).pop("_places", None)
        return self

    @cached_property
    def _places(self) -> list[tuple[int, Form]]:
        return self._candidates.best()

    def _match(self, start: int, form: Form) -> Match:
        bank, address = self._candidates.where(start)
        return Match(address, bank, self._candidates.value(start, form), form)

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> list[Match]: ...
    def __getitem__(self, index: int | slice) -> Match | list[Match]:
        if isinstance(index, slice):
            return [self._match(*place) for place in self._places[index]]
        return self._match(*self._places[index])

    def __repr__(self) -> str:
        heading = f"{len(self):,} place{'s' * (len(self) != 1)}"
        return "\n".join([heading, *map(repr, self)]) if len(self) <= _SHOWN else heading
