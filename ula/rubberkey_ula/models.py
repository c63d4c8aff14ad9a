"""Each model as a record. Its core, the size of every buffer and the commands' choices follow from these."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rubberkey_ula import paging
from rubberkey_ula.timing import Timing


@dataclass(frozen=True, eq=False)
class Model:
    name: str  # as users give it, and as the snapshot formats' table knows it
    title: str
    timing: Timing
    waits: tuple[int, ...]  # of a contended cycle, by its place in the ULA's round of 8 T-states
    banks: tuple[int, ...]
    contended_banks: tuple[int, ...]
    roms: tuple[str, ...]  # a file for each 16K; 48 BASIC is the last
    devices: tuple[str, ...]  # files in devices/; of those that answer a read, the first wins
    issues: tuple[int, ...] = (3,)  # of its board

    @property
    def basic_rom(self) -> int:
        return len(self.roms) - 1

    @property
    def has_menu(self) -> bool:
        """Whether it starts in the 128K's menu, with 128 BASIC."""
        return self.basic_rom > 0

    @property
    def is_paged(self) -> bool:
        return len(self.banks) > len(paging.BASIC_BANKS)

    @cached_property
    def bank_places(self) -> dict[int, int]:
        return paging.lay_out(self.banks, self.contended_banks)

    @property
    def used_pages(self) -> int:
        """A bit for each 16K of the memory array that holds a ROM or a bank."""
        places = *map(paging.rom_place, range(len(self.roms))), *self.bank_places.values()
        return sum(1 << place // paging.PAGE for place in places)

    @property
    def circuit(self) -> tuple[Any, ...]:
        """All that is bound at compile time. Models that agree in it share a core."""
        return bytes(self.timing), self.waits, self.devices, self.is_paged

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


class Board(NamedTuple):
    """What was built. A reset leaves it as it is."""

    model: Model
    rom: bytes
    issue: int
    kempston: bool


_SINCLAIR_WAITS = (6, 5, 4, 3, 2, 1, 0, 0)

_RECORDS = (
    Model(
        name="48k",
        title="48K",
        timing=Timing(clock=3_500_000, line=224, frame=224 * 312, interrupt=32, first_pixel=14336),
        waits=_SINCLAIR_WAITS,
        banks=(5, 2, 0),
        contended_banks=(5,),
        roms=("48.rom",),
        devices=("port_fe", "kempston", "floating_bus"),
        issues=(2, 3),
    ),
    Model(
        name="128k",
        title="128K",
        timing=Timing(clock=3_546_900, line=228, frame=228 * 311, interrupt=36, first_pixel=14362),
        waits=_SINCLAIR_WAITS,
        banks=tuple(range(8)),
        contended_banks=(1, 3, 5, 7),
        roms=("128-0.rom", "128-1.rom"),
        devices=("port_fe", "kempston", "paging_128", "ay", "floating_bus"),
    ),
)
MODELS = {model.name: model for model in _RECORDS}
DEFAULT_MODEL = "48k"

# Compiled code checks no bounds, and one structure serves every model, so buffers are sized by these.
LONGEST_FRAME = max(model.timing.frame for model in _RECORDS)
MEMORY_SIZE = max(model.used_pages for model in _RECORDS).bit_length() * paging.PAGE
MOST_ROMS = max(len(model.roms) for model in _RECORDS)


def _named(name: str) -> Model:
    return MODELS[name]
