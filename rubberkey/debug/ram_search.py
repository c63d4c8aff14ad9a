"""The RAM search, or cheat finder: narrows down where a game keeps its score or lives."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from rubberkey.errors import UsageError
from rubberkey.machine.machine import Machine
from rubberkey.machine.ram import all_ram, bank_and_address, banks_in_order
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_ula.paging import BASIC_BANKS, PAGE

Numbers: TypeAlias = "NDArray[np.int64]"
# Of the values now, and before, which may be INVALID.
Test = Callable[[Numbers, Numbers], "NDArray[np.bool_]"]

KINDS = ("byte", "word", "bcd", "digits")
INVALID = -1


class Form(NamedTuple):
    """One way to store a number, such as a word, BCD or ASCII digits."""

    kind: str
    size: int  # in bytes
    title: str
    base: int
    meanings: tuple[int, ...]  # of each byte, or INVALID
    low_first: bool = False

    @property
    def lowest(self) -> int:
        """The offset of the byte that counts units."""
        return 0 if self.low_first else self.size - 1

    def values(self, ram: NDArray[np.uint8], starts: Numbers) -> Numbers:
        meanings, values = np.array(self.meanings), np.zeros(len(starts), np.int64)
        meanings[meanings == INVALID] = -(self.base**self.size)  # enough to outweigh the other digits
        for offset in range(self.size)[:: -1 if self.low_first else 1]:
            values *= self.base
            values += meanings.take(ram[offset:].take(starts))
        return np.maximum(values, INVALID)

    def value(self, data: bytes) -> int:
        value = 0
        for byte in data[:: -1 if self.low_first else 1]:
            if self.meanings[byte] == INVALID:
                return INVALID
            value = value * self.base + self.meanings[byte]
        return value


def _meanings(known: dict[int, int]) -> tuple[int, ...]:
    return tuple(known.get(byte, INVALID) for byte in range(256))


_BINARY = tuple(range(256))
_BCD = _meanings({int(str(number), 16): number for number in range(100)})
_DIGITS = _meanings({digit: digit for digit in range(10)})
_ASCII = _meanings({0x30 + digit: digit for digit in range(10)})

# Of the forms that fit at one place, the first is reported. Text shows its own length. The others do not,
# since zeros lie everywhere, so the shortest stands until the number outgrows it.
_FORMS = (
    *(Form("digits", size, f"{size} ASCII digits", 10, _ASCII) for size in range(8, 1, -1)),
    Form("byte", 1, "byte", 256, _BINARY),
    Form("word", 2, "word", 256, _BINARY, low_first=True),
    Form("word", 2, "word, high byte first", 256, _BINARY),
    Form("digits", 1, "ASCII digit", 10, _ASCII),
    Form("bcd", 1, "BCD byte", 100, _BCD),
    *(Form("bcd", size, f"{size} BCD bytes", 100, _BCD) for size in (2, 3, 4)),
    *(Form("bcd", size, f"{size} BCD bytes, low first", 100, _BCD, low_first=True) for size in (2, 3, 4)),
    *(Form("digits", size, f"{size} digits", 10, _DIGITS) for size in range(2, 9)),
    *(Form("digits", size, f"{size} digits, low first", 10, _DIGITS, low_first=True) for size in range(2, 9)),
)


class Candidates:
    """For each form, the places in RAM that have passed every test."""

    def __init__(self, machine: Machine, kind: str | None) -> None:
        if kind is not None and kind not in KINDS:
            raise UsageError(f"unknown kind {kind!r}: use {', '.join(KINDS)}")
        self._machine, self._banks = machine, banks_in_order(machine)
        self._ram = self._look()
        # Even places that hold no number yet, since a game may not have set up its score.
        everywhere = {size: self._everywhere(size) for size in {form.size for form in _FORMS}}
        self._starts = {form: everywhere[form.size] for form in _FORMS if kind in (None, form.kind)}

    def narrow(self, test: Test) -> None:
        ram, kept = self._look(), {}
        for form, starts in self._starts.items():
            now = form.values(ram, starts)
            kept[form] = starts[(now != INVALID) & test(now, form.values(self._ram, starts))]
        self._ram, self._starts = ram, kept

    def best(self) -> list[tuple[int, Form]]:
        """One start and form for each byte that may count the units, in the order of RAM."""
        forms = [*self._starts]
        chosen = np.full(len(self._ram), INVALID)
        for number, form in reversed([*enumerate(forms)]):
            starts = self._starts[form]
            chosen[starts[form.values(self._ram, starts) != INVALID] + form.lowest] = number
        places = np.flatnonzero(chosen != INVALID)
        pairs = zip(places.tolist(), chosen[places].tolist(), strict=True)
        return [(place - forms[number].lowest, forms[number]) for place, number in pairs]

    def where(self, start: int) -> tuple[int, int]:
        return bank_and_address(self._banks, start)

    def value(self, start: int, form: Form) -> int:
        """The number that was there at the last search."""
        return form.value(self._ram[start : start + form.size].tobytes())

    def _look(self) -> NDArray[np.uint8]:
        if banks_in_order(self._machine) != self._banks:
            raise UsageError("the machine has other RAM than when this search began; begin another")
        return np.frombuffer(all_ram(self._machine), np.uint8)

    def _everywhere(self, size: int) -> Numbers:
        """Every start for a number of this size. Only BASIC's banks follow each other in memory."""
        starts = np.arange(len(self._ram) - size + 1)
        ends = starts + size - 1
        return starts[(ends < len(BASIC_BANKS) * PAGE) | (ends // PAGE == starts // PAGE)]
