"""From what a user or a snapshot asks for to a `Board`."""

import rubberkey_roms as roms
from rubberkey.arguments import whole_number
from rubberkey.errors import UsageError, blaming
from rubberkey_media.disk.disk import Disk
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_ula.models import DEFAULT_MODEL, MODELS, Board, Model
from rubberkey_ula.paging import PAGE

AY_ADD_ONS = ("melodik",)
# What most programs in a snapshot cannot tell from a missing ROM.
_STAND_INS = {
    MODELS["plus3"].roms: ("128-0.rom", "128-1.rom") * 2,
    MODELS["tc2048"].roms: ("48.rom",),
}


def model_named(name: object) -> Model:
    if not isinstance(name, str) or name.lower() not in MODELS:
        raise UsageError(f"unknown model {name!r}: use {', '.join(MODELS)}")
    return MODELS[name.lower()]


def build(
    name: str,
    rom: roms.RomChoice = None,
    issue: int = 3,
    kempston: bool = True,
    late: bool = False,
    ay: str | None = None,
    ulaplus: bool = False,
) -> Board:
    model = model_named(name)
    if late and not model.may_be_late:
        raise UsageError(f"the {model.title} has no late timings; the 16K, 48K, 128K and +2 do")
    if ay is not None and ay not in AY_ADD_ONS:
        raise UsageError(f"unknown AY add-on {ay!r}: use {' or '.join(AY_ADD_ONS)}")
    if ay and "ay" not in model.add_ons:
        raise UsageError(f"a Melodik is for the 16K, 48K and TC2048, and does not fit the {model.title}")
    with blaming("the ROM"):
        image = roms.find(model.roms, rom)
    issue = whole_number("the issue", issue, 3, lowest=2)
    return Board(model, image, issue, bool(kempston), bool(late), ay, bool(ulaplus))


def is_available(model: Model) -> bool:
    """Whether its ROM is found."""
    try:
        return bool(roms.genuine(model.roms))
    except roms.RomError:
        return False


def host_for(name: str) -> str:
    """The model to switch on before a file for this one is loaded, which may bring or not need the ROM."""
    return name if is_available(MODELS[name]) else DEFAULT_MODEL


def for_snapshot(snapshot: Snapshot, chosen: Board) -> Board:
    model = MODELS[snapshot.model]
    # Many writers store "no joystick", "issue 3" and "early" for want of knowing better. Our own files know.
    knows = bool(snapshot.private)
    return Board(
        model,
        snapshot.rom
        or (chosen.rom if model.roms == chosen.model.roms else _stand_in(model) or roms.genuine(model.roms)),
        snapshot.issue if knows else min(snapshot.issue, chosen.issue),
        bool(snapshot.kempston) if knows else chosen.kempston,
        snapshot.late or (chosen.late and not knows),
        "melodik" if snapshot.melodik else chosen.ay,
        bool(snapshot.palette) or chosen.ulaplus,
        snapshot.cartridge,
        snapshot.dock,
    )


def for_disk(disk: Disk, chosen: Board) -> Board:
    """A disk brings its model, as a snapshot does."""
    model = MODELS[disk.model]
    rom = chosen.rom if model.roms == chosen.model.roms else roms.genuine(model.roms)
    return Board(model, rom, chosen.issue, chosen.kempston, ulaplus=chosen.ulaplus)


def rom_warnings(board: Board) -> list[str]:
    if board.rom != _stand_in(board.model):
        return []
    return [f"the {board.model.title}'s ROM was not found, so Sinclair's stands in; see `rubberkey roms`"]


def unusual_rom(board: Board) -> bytes:
    """The ROM, if a snapshot must carry it."""
    pages = [roms.identify(board.rom[at : at + PAGE]) for at in range(0, len(board.rom), PAGE)]
    is_usual = pages == [(name, 0) for name in board.model.roms]
    return b"" if is_usual or board.rom == _stand_in(board.model) else board.rom


def _stand_in(model: Model) -> bytes:
    """Empty unless one is needed."""
    return (
        roms.genuine(_STAND_INS[model.roms]) if model.roms in _STAND_INS and not is_available(model) else b""
    )
