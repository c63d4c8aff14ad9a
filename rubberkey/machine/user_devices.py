"""The Python side of a bare Z80's devices: which function answers where, and what one has raised."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, NoReturn

from rubberkey.core.bare_z80 import BareZ80
from rubberkey.core.user_devices import C_API, PROTECTED, READ_CLAIMED, READS, WRITE_CLAIMED, WRITES, Link
from rubberkey.errors import UsageError
from rubberkey.machine import storage
from rubberkey_media.lazy_numpy import np
from rubberkey_z80.cpu import Cpu

_CLAIMS = {READS: READ_CLAIMED, WRITES: WRITE_CLAIMED}


class UserDevice(NamedTuple):
    """A function, and the addresses or ports that it claims: those that lie in `span` under `mask`."""

    table: int
    function: Callable[..., Any]
    span: range
    mask: int = 0xFFFF

    @property
    def is_memory(self) -> bool:
        return self.table in _CLAIMS


def _refuse_answer(address: int, answer: object, function: object) -> NoReturn:
    name = getattr(function, "__name__", function)
    raise UsageError(f"{name} gave {answer!r} for ${address:04X}, which is not a byte from 0 to 255")


@cache
def _c_api() -> dict[str, int | None]:
    return {name: ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value for name in C_API}


def new_link(core: BareZ80) -> Link:
    """A link with nothing claimed."""
    link, address = storage.allocate(Link), ctypes.addressof(core)
    for name, function in _c_api().items():
        setattr(link, name, function)
    link.cpu = ctypes.cast(address, ctypes.POINTER(Cpu))
    link.cpu_bytes = ctypes.cast(address, ctypes.POINTER(ctypes.c_uint8))
    link.arguments_at, link.exception_at = ctypes.addressof(link.arguments), ctypes.addressof(link.exception)
    link.refusal = id(_refuse_answer)
    return link


def claim(link: Link, device: UserDevice) -> None:
    """Put a device in the tables, over any that came before. Its function must be kept alive."""
    masked = np.arange(0x10000) & device.mask
    claimed = (device.span.start <= masked) & (masked < device.span.stop)
    np.frombuffer(link.functions[device.table], np.int64)[claimed] = id(device.function)
    np.frombuffer(link.claims, np.uint8)[claimed] |= _CLAIMS.get(device.table, 0)


def protect(link: Link, spans: Iterable[range]) -> None:
    """Make these addresses ROM, and no others."""
    claims = np.frombuffer(link.claims, np.uint8)
    claims &= 0xFF ^ PROTECTED
    for span in spans:
        claims[span.start : span.stop] |= PROTECTED


def raise_exception(link: Link) -> None:
    """Raise what a function raised, with its traceback."""
    parts, link.failed = link.exception[:], 0
    ctypes.pythonapi.PyErr_Restore(*map(ctypes.c_void_p, parts))
