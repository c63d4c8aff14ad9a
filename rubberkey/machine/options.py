"""`MachineOptions`: the machine that a user has asked for, and the `Board` that is built from that."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import rubberkey_roms as roms
from rubberkey.errors import UsageError, blaming
from rubberkey.machine import szx_parts
from rubberkey.machine.built_in_roms import tr_dos
from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_ula.add_ons import ADD_ONS, AddOn
from rubberkey_ula.models import DEFAULT_MODEL, MODELS, Board, Model


@dataclass(frozen=True)
class MachineOptions:
    """The model, ROM and add-ons that the user has named. None leaves a thing to the file or the chooser."""

    model: str | None = None
    rom: roms.RomChoice = None
    # One for each row of ADD_ONS.
    issue: int | None = None
    kempston: bool | None = None
    late: bool | None = None
    ay: str | Literal[False] | None = None
    ulaplus: bool | None = None
    real_time_disk: bool | None = None
    printer: bool | None = None
    mouse: bool | None = None

    def __post_init__(self) -> None:
        fields = vars(self)
        if isinstance(self.rom, list):
            fields["rom"] = tuple(self.rom)
        for name, value in self.add_ons.items():
            fields[name] = _checked(ADD_ONS[name], value)
        if self.model is not None:
            if not isinstance(self.model, str) or self.model.lower() not in MODELS:
                raise UsageError(f"unknown model {self.model!r}: use {', '.join(MODELS)}")
            fields["model"] = self.model.lower()
            if cause := self.objection_to(MODELS[fields["model"]]):
                raise UsageError(cause)

    @property
    def add_ons(self) -> dict[str, Any]:
        """The values of the add-ons that are named."""
        return {name: value for name in ADD_ONS if (value := getattr(self, name)) is not None}

    def misfits(self, model: Model) -> list[AddOn]:
        """The add-ons that are named, and that this model cannot have."""
        named = ((ADD_ONS[name], value) for name, value in self.add_ons.items())
        return [row for row, value in named if not row.fitting(value).fits(model.name)]

    def objection_to(self, model: Model) -> str | None:
        """Why this model would not be what was asked for."""
        if self.model not in (None, model.name):
            return f"it is for the {model.title}, not the {MODELS[self.model].title}"
        for row in self.misfits(model):
            noun, models, _ = row.fitting(getattr(self, row.name))
            *others, last = (MODELS[name].title for name in models)
            return f"{noun} is for the {', '.join(others)} and {last}, and does not fit the {model.title}"
        return None

    def board(self, model: str | None = None) -> Board:
        """The board of the named model, or of the 48K. A file that needs another model gives its name."""
        usual = MODELS[self.model or DEFAULT_MODEL]
        wanted = MODELS[model] if model else usual
        if cause := self.objection_to(wanted):
            raise MediaError(cause)
        # RUBBERKEY_ROM is for the usual model alone.
        choice = self.rom or (self.rom if wanted.roms == usual.roms else ())
        with blaming("the ROM"):
            return Board(wanted, roms.find(wanted.roms, choice), tr_dos=tr_dos(wanted)).fitted_with(
                **self.add_ons
            )

    def board_for(self, snapshot: Snapshot) -> Board:
        """The snapshot's own machine, but for the ROM and add-ons that are named."""
        options = self if self.rom else replace(self, rom=snapshot.rom or self.rom)
        own = {
            name: value for name, row in ADD_ONS.items() if (value := row.in_snapshot(snapshot)) is not None
        }
        own |= szx_parts.add_ons(snapshot.private)
        board = options.board(snapshot.model).fitted_with(**own | self.add_ons)
        return board._replace(cartridge=snapshot.cartridge, dock=snapshot.dock)


def _checked(row: AddOn, value: Any) -> Any:
    if isinstance(row.default, bool) and {*row.values} == {False, True}:
        return bool(value)
    for allowed in row.values:
        if value == allowed:
            return allowed
    listed = " or ".join(map(repr, sorted(filter(None, row.values))))
    raise UsageError(f"{row.name} must be {listed}, not {value!r}")


def is_available(model: Model) -> bool:
    """Whether a model's ROM is found."""
    try:
        return bool(roms.genuine(model.roms))
    except roms.RomError:
        return False
