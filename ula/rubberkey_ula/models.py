"""Each model as a record. Its core, the size of every buffer and the commands' choices follow from these."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from rubberkey_ula import paging
from rubberkey_ula.add_ons import ADD_ONS
from rubberkey_ula.timing import Contention, Timing

DOCK_BANKS = (8, 9, 10, 11)  # RAM that a Timex cartridge may bring


@dataclass(frozen=True, eq=False)
class Model:
    name: str  # as users give it, and as the snapshot formats' table knows it
    title: str
    timing: Timing
    contention: Contention
    banks: tuple[int, ...]
    contended_banks: tuple[int, ...]
    roms: tuple[str, ...]  # a file for each 16K
    devices: tuple[str, ...]  # files in devices/; of those that answer a read, the first wins
    circuit: str = "family"  # models that agree in this share a compiled core
    basic_rom: int = 0  # which holds 48 BASIC
    has_snow: bool = False  # the CPU's refresh can spoil the picture's fetches
    has_fine_border: bool = False  # it can change at every T-state, and not only at each cell

    @cached_property
    def optional_devices(self) -> tuple[str, ...]:
        """Those that an add-on can plug in."""
        fittings = (row.fitting(value) for row in ADD_ONS.values() for value in row.values)
        names = (name for each in fittings if each.fits(self.name) for name in each.devices)
        return tuple(name for name in dict.fromkeys(names) if name not in self.devices)

    @property
    def has_menu(self) -> bool:
        """Whether it starts in the 128K's menu, with 128 BASIC."""
        return self.basic_rom > 0

    @property
    def is_paged(self) -> bool:
        return len(self.banks) > len(paging.BASIC_BANKS)

    @property
    def is_timex(self) -> bool:
        return "scld" in self.devices

    @cached_property
    def bank_places(self) -> dict[int, int]:
        """What the 16K lacks lies in a page that, like ROM, takes no writes."""
        absent = dict.fromkeys(paging.BASIC_BANKS, paging.rom_place(len(self.roms)))
        return absent | paging.lay_out(self.banks + DOCK_BANKS * self.is_timex, self.contended_banks)

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


class Board(NamedTuple):
    """A machine as it was built: its model, ROM and add-ons. A reset leaves it as it is."""

    model: Model
    rom: bytes
    add_ons: tuple[tuple[str, Any], ...] = ()  # names and values, where they are not a plain machine's
    cartridge: bytes = b""  # the 16K of an Interface 2's, which hides every ROM
    dock: tuple[tuple[int, bool, bytes], ...] = ()  # a Timex's: each 8K's slot, whether it is RAM, and bytes
    tr_dos: bytes = b""  # the ROM of a Beta 128 that is built in

    def setting(self, add_on: str) -> Any:
        return dict(self.add_ons).get(add_on, ADD_ONS[add_on].default)

    def fitted_with(self, **values: Any) -> Board:
        """A board with these values for its add-ons. What the model cannot have is passed over."""
        values = dict(self.add_ons) | values
        rows = (row for row in ADD_ONS.values() if values.get(row.name, row.default) != row.default)
        unusual = (row.name for row in rows if row.fitting(values[row.name]).fits(self.model.name))
        return self._replace(add_ons=tuple((name, values[name]) for name in unusual))

    @property
    def devices(self) -> tuple[str, ...]:
        added = (name for row in ADD_ONS.values() for name in row.fitting(self.setting(row.name)).devices)
        return tuple(dict.fromkeys((*added, *self.model.devices)))

    @property
    def firmware(self) -> bytes:
        """The ROMs as the CPU finds them."""
        return self.cartridge * len(self.model.roms) if self.cartridge else self.rom


_SINCLAIR = Contention(bytes((6, 5, 4, 3, 2, 1, 0, 0)) * 16, lead=1)
_AMSTRAD = Contention(bytes((1, 0, 7, 6, 5, 4, 3, 2)) * 16 + b"\1", lead=4, only_memory=True)

_48K = Model(
    name="48k",
    title="48K",
    timing=Timing(clock=3_500_000, line=224, frame=224 * 312, interrupt=32, first_pixel=14336),
    contention=_SINCLAIR,
    banks=(5, 2, 0),
    contended_banks=(5,),
    roms=("48.rom",),
    devices=("port_fe", "kempston", "floating_bus"),
    circuit="48k",
    has_snow=True,
)
_128K = Model(
    name="128k",
    title="128K",
    timing=Timing(clock=3_546_900, line=228, frame=228 * 311, interrupt=36, first_pixel=14362),
    contention=_SINCLAIR,
    banks=tuple(range(8)),
    contended_banks=(1, 3, 5, 7),
    roms=("128-0.rom", "128-1.rom"),
    devices=("port_fe", "kempston", "paging_128", "ay", "floating_bus"),
    circuit="128k",
    basic_rom=1,
    has_snow=True,
)
_PLUS_2A = Model(
    name="plus2a",
    title="+2A",
    timing=Timing(clock=3_546_900, line=228, frame=228 * 311, interrupt=32, first_pixel=14365),
    contention=_AMSTRAD,
    banks=tuple(range(8)),
    contended_banks=(4, 5, 6, 7),
    roms=("plus3-0.rom", "plus3-1.rom", "plus3-2.rom", "plus3-3.rom"),
    devices=("port_fe", "kempston", "ay", "gate_array"),
    basic_rom=3,
)
_PENTAGON = Model(
    name="pentagon",
    title="Pentagon",
    timing=Timing(clock=3_500_000, line=224, frame=224 * 320, interrupt=36, first_pixel=17986),
    contention=Contention(b"", lead=0),
    banks=tuple(range(8)),
    contended_banks=(),
    roms=_128K.roms,
    devices=("beta", "port_fe", "kempston", "paging_pentagon", "ay"),
    basic_rom=1,
    has_fine_border=True,
)
_TC2048 = Model(
    name="tc2048",
    title="TC2048",
    timing=Timing(clock=3_500_000, line=224, frame=224 * 312, interrupt=32, first_pixel=14321),
    contention=_SINCLAIR,
    banks=(5, 2, 0),
    contended_banks=(5,),
    roms=("tc2048.rom",),
    devices=("scld", "kempston_tc2048"),
)
_RECORDS = (
    replace(_48K, name="16k", title="16K", banks=(5,), circuit="family"),
    _48K,
    _128K,
    replace(_128K, name="plus2", title="+2", roms=("plus2-0.rom", "plus2-1.rom")),
    _PLUS_2A,
    replace(
        _PLUS_2A, name="plus3", title="+3", devices=("port_fe", "kempston", "ay", "upd765", "gate_array")
    ),
    _PENTAGON,
    _TC2048,
    replace(
        _TC2048,
        name="ts2068",
        title="TS2068",
        timing=Timing(clock=3_528_000, line=224, frame=224 * 262, interrupt=32, first_pixel=9169),
        roms=("tc2068-0.rom", "tc2068-1.rom"),
        devices=("scld", "kempston", "ay_2068"),
    ),
)
MODELS = {model.name: model for model in _RECORDS}
DEFAULT_MODEL = "48k"

# Compiled code checks no bounds, and one structure serves every model, so buffers are sized by this.
LONGEST_FRAME = max(model.timing.frame for model in _RECORDS)


def _named(name: str) -> Model:
    return MODELS[name]
