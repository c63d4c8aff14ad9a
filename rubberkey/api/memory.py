"""`zx.memory` and its banks."""

import operator
from collections.abc import Iterable, Iterator
from typing import SupportsIndex, overload

from rubberkey.api.handle import View
from rubberkey.arguments import whole_number
from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import Poke
from rubberkey.errors import UsageError, WrongType
from rubberkey.machine.machine import Location
from rubberkey.symbols.table import Address
from rubberkey_ula.paging import PAGE


class AddressError(UsageError, IndexError):
    """An address outside memory."""


class _Bytes(View):
    """Memory of a fixed length. An index gives an int and a slice gives bytes; both can be assigned."""

    _SIZE: int

    def _read(self, start: int, length: int) -> bytes:
        raise NotImplementedError

    def _write(self, start: int, data: bytes) -> None:
        raise NotImplementedError

    def _resolve(self, address: SupportsIndex | str) -> int:
        try:
            return operator.index(address)  # type: ignore[arg-type]
        except TypeError:
            raise WrongType(f"an address must be a whole number, not {address!r}") from None

    def __len__(self) -> int:
        return self._SIZE

    def __bytes__(self) -> bytes:
        return self._read(0, self._SIZE)

    def __iter__(self) -> Iterator[int]:
        return iter(bytes(self))

    @overload
    def __getitem__(self, where: SupportsIndex | str) -> int: ...
    @overload
    def __getitem__(self, where: slice) -> bytes: ...
    def __getitem__(self, where: SupportsIndex | str | slice) -> int | bytes:
        if not isinstance(where, slice):
            return self._read(self._address(where), 1)[0]
        start, span = self._span(where)
        if span.step > 0:
            return self._read(start, max(span.stop - start, 0))[:: span.step]
        return bytes(map(bytes(self).__getitem__, span))

    def word(self, address: SupportsIndex | str, *, signed: bool = False) -> int:
        """Read a 16-bit number, which is stored with its low byte first.

        Args:
            address: A number, a label, or a sum such as "table+2".
            signed: Whether to read them as a two's complement number.

        Returns:
            The number.

        Raises:
            Error: Either byte is outside this memory, or the label is unknown.
        """
        start = self._address(address)
        self._address(start + 1)
        return int.from_bytes(self._read(start, 2), "little", signed=signed)

    def __setitem__(self, where: SupportsIndex | str | slice, value: int | Iterable[int]) -> None:
        if not isinstance(where, slice):
            self._write(self._address(where), bytes([whole_number("a byte", value, 0xFF)]))
            return
        if not isinstance(value, Iterable):
            raise UsageError(f"a slice of memory takes bytes, not {value!r}")
        if not isinstance(value, bytes):
            value = bytes(whole_number("a byte", byte, 0xFF) for byte in value)
        start, span = self._span(where)
        if span.step != 1:
            raise UsageError("a slice with a step cannot be assigned")
        if len(value) != len(span):
            raise UsageError(f"{len(value)} bytes do not fit a slice of {len(span)}")
        self._write(start, value)

    def _address(self, where: SupportsIndex | str) -> int:
        address = self._resolve(where)
        if not 0 <= address < self._SIZE:
            raise AddressError(f"address {address} is outside 0 to {self._SIZE - 1}")
        return address

    def _span(self, where: slice) -> tuple[int, range]:
        """A slice's first address, which keeps any bank, and all its addresses."""
        start, stop = (None if end is None else self._resolve(end) for end in (where.start, where.stop))
        step = 1 if where.step is None else _Bytes._resolve(self, where.step)
        if not step:
            raise UsageError("a slice's step cannot be zero")
        span = range(self._SIZE)[start:stop:step]
        return start if start is not None and start == span.start else span.start, span


class Bank(_Bytes):
    """One 16K bank of RAM, whether or not it is paged in. It is indexed as `Memory` is, from 0 to 16383."""

    _SIZE = PAGE

    def __init__(self, engine: Engine, number: int) -> None:
        super().__init__(engine)
        self._number = number

    def _read(self, start: int, length: int) -> bytes:
        return bytes(self._machine.bank(self._number)[start:][:length])

    def _write(self, start: int, data: bytes) -> None:
        self._engine.apply(Poke(Location(self._number, start), data))


class Banks(View):
    """The banks of RAM: `banks[n]` is a `Bank`. A 128K has 0 to 7, and a 48K has 5, 2 and 0.

    Asking for any other raises `Error`.
    """

    def __getitem__(self, number: int) -> Bank:
        model = self._machine.model
        if number not in model.banks:
            have = ", ".join(map(str, sorted(model.banks)))
            raise AddressError(f"the {model.title} has no bank {number!r}, only {have}")
        return Bank(self._engine, number)

    def __setitem__(self, number: int, data: bytes) -> None:
        self[number][:] = data

    def __iter__(self) -> Iterator[Bank]:
        return map(self.__getitem__, sorted(self._machine.model.banks))

    def __len__(self) -> int:
        return len(self._machine.model.banks)


class Memory(_Bytes):
    """The 64K that the CPU sees now.

    `memory[address]` is an int and `memory[start:stop]` is bytes, and both can be assigned. An address can be
    a number, a label, a sum such as "table+2", or a place in a bank such as "3:0xC000". An address outside
    memory, a write to a Spectrum's ROM, or a value that does not fit raises `Error`.
    """

    _SIZE = 0x10000

    def _resolve(self, address: SupportsIndex | str) -> int:
        found = self._engine.symbols.banked(address)
        return found if isinstance(found, Address) else super()._resolve(found)

    @property
    def banks(self) -> Banks:
        """The banks of RAM, by number."""
        return Banks(self._engine)

    def _read(self, start: int, length: int) -> bytes:
        return banks.read(self._machine, start, length)

    def _write(self, start: int, data: bytes) -> None:
        if data and start < PAGE and banks.locate(self._machine, start).in_rom:
            raise UsageError(f"address {start} is in ROM, which cannot be written")
        banks.write(self._engine, start, data)
