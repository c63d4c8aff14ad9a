"""A file for each chip or port. Each has a `DEVICE`, and a model names the files that it is built from.

A device's state is the field of `Hardware` that has the file's name. Its `read` and `write` are
compiled into the model's core, and the rest is ordinary Python.
"""

from collections.abc import Callable
from ctypes import Structure
from typing import Any, NamedTuple

from rubberkey_ula.models import Board
from rubberkey_ula.state import Ula

UNANSWERED = -1  # from a `read` that leaves the bus to the next device
Read = Callable[[Ula, int, int], int]  # given the T-state and the port
Write = Callable[[Ula, int, int, int], None]  # and the value
WriteCycle = Callable[[Ula, int, int, int, int], None]  # with the T-state of the cycle's end as the second
EndFrame = Callable[[Ula], None]
Fetching = Callable[[Ula, int], None]  # given the address


class Port(NamedTuple):
    """Devices decode only a few address lines: those in `mask`, which must equal `match`."""

    mask: int
    match: int
    read: Read | None = None
    write: Write | None = None
    latches_reads: bool = False  # it cannot tell a read from a write, and takes the bus as the cycle ends


class Stateless(Structure):
    _fields_ = ()


class Store(NamedTuple):
    """Bytes that are mostly unused, reached as `ula.NAME_store`. A copy takes only the first `used`."""

    size: int
    used: Callable[[Ula], int]


class Device(NamedTuple):
    state: type[Structure]
    ports: tuple[Port, ...]
    power_on: Callable[[Ula, Board], None] = lambda ula, board: None
    save: Callable[[Ula], dict[str, Any]] = lambda ula: {}  # gives its fields of a snapshot
    load: Callable[[Ula, Any], None] = lambda ula, snapshot: None
    fetching: Fetching | None = None  # compiled, in the "family" circuit; see `slots.watch_fetches`
    end_frame: EndFrame | None = None  # compiled; times are about to count from the next frame
    answers_for: str | None = None  # another device, whose ports it takes over
    store: Store | None = None
    keep: Callable[[Ula], dict[str, Any]] | None = None  # as JSON, what no standard chunk of a .szx holds
    resume: Callable[[Ula, dict[str, Any]], None] = lambda ula, kept: None
    carry: Callable[[Ula, Ula], None] = lambda old, new: None  # what outlasts a reset
