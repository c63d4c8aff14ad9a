"""Fitting other machines to our models, and our state to formats that have less room."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.snapshot import BANK_SIZE, KINDS, CpuState, Snapshot

_MODELS = {kind.title: name for name, kind in KINDS.items()}
_NEAREST = {"NTSC 48K": "48K", "128Ke": "+2A", "+3e": "+3"}
_OPTIONAL = {name for kind in KINDS.values() for name in kind.ports}
_INTERRUPT_TSTATES = 32
_BASIC_48, _LOCKED, _HIGH_ROM = 0x10, 0x20, 0x04  # in ports 0x7FFD, 0x7FFD and 0x1FFD
_FIRST_PROGRAM_BYTE = 0x5CCB


def model_for(machine: str, warnings: list[str]) -> str:
    if machine in _NEAREST:
        warnings.append(f"a snapshot of the {machine} is opened as a {_NEAREST[machine]}")
        machine = _NEAREST[machine]
    if machine not in _MODELS:
        raise MediaError(f"the {machine} is not a supported machine")
    return _MODELS[machine]


def settings_for(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings without those that mean nothing on this model, which files fill with anything."""
    has = set(KINDS[model].ports)
    melodik = bool(settings.get("melodik")) and model in ("16k", "48k", "tc2048")
    has |= {"ay_selected", "ay_registers"} if melodik else set()
    kept = {name: value for name, value in settings.items() if name not in _OPTIONAL - has}
    return kept | {"melodik": melodik}


def moved_to(snapshot: Snapshot, model: str) -> Snapshot:
    """The same program on another model. Raises if it could not go on there."""
    if model == snapshot.model:
        return snapshot
    old, new, changes = snapshot.kind, KINDS[model], dict[str, Any]()
    if not {*old.banks} <= {*new.banks}:
        cause = "has less memory"
    elif snapshot.dock or snapshot.beta or snapshot.port_ff or snapshot.port_1ffd & 1:
        cause = "lacks hardware that the program is using"
    elif "ts2068" in (snapshot.model, model) or (snapshot.rom and old.rom_size != new.rom_size):
        cause = "has another ROM"
    elif snapshot.is_paged and not _same_editor(snapshot.model, model) and _is_in_editor_rom(snapshot):
        cause = "has another ROM than the one that is running"
    else:
        cause = ""
    if cause:
        raise MediaError(f"this is a snapshot of a {old.title}, and the {new.title} {cause}")
    if "port_7ffd" in new.ports and not snapshot.is_paged:
        changes["port_7ffd"] = _BASIC_48 | _LOCKED
    if ("port_1ffd" in old.ports) != ("port_1ffd" in new.ports):
        changes["port_1ffd"] = _HIGH_ROM * ("port_1ffd" in new.ports)
    lost = ["its tape, its disk, its SAVEs and its FLASH and sound phases are left out on another model"]
    return replace(
        snapshot,
        model=model,
        banks=dict.fromkeys(new.banks, bytes(BANK_SIZE)) | snapshot.banks,
        frame_tstate=snapshot.frame_tstate % new.frame,
        private=b"",
        warnings=tuple(lost if snapshot.private else ()),
        **changes,
    )


def _same_editor(*models: str) -> bool:
    return {*models} in ({"128k", "pentagon"}, {"plus2a", "plus3"})


def _is_in_editor_rom(snapshot: Snapshot) -> bool:
    """Whether 128 BASIC is at work, whose addresses differ between models."""
    is_open = not snapshot.port_7ffd & _LOCKED
    return not snapshot.port_7ffd & _BASIC_48 or (is_open and snapshot.cpu.pc < _FIRST_PROGRAM_BYTE)


def cpu_from(names: Sequence[str], values: Sequence[Any], **others: Any) -> CpuState:
    return CpuState(**dict(zip(names, values, strict=True)) | others)


def swap_af(cpu: CpuState) -> CpuState:
    """With A and F changed round in both sets, as some files have them."""
    af, af_ = (pair >> 8 | (pair & 0xFF) << 8 for pair in (cpu.af, cpu.af_))
    return replace(cpu, af=af, af_=af_)


def simplified(snapshot: Snapshot) -> tuple[CpuState, list[str]]:
    """The CPU as .z80 and .sna can hold it, and what both of them lose."""
    cpu = snapshot.cpu
    # A halted CPU goes back to its HALT, unless the interrupt that ends the wait is already there.
    if cpu.halted and not (cpu.iff1 and snapshot.frame_tstate < _INTERRUPT_TSTATES):
        cpu = replace(cpu, pc=(cpu.pc - 1) & 0xFFFF)
    losses = []
    if snapshot.private:
        losses.append("any tape in the deck and the FLASH and sound phases are lost; .szx keeps them")
    if cpu.after_ei:
        losses.append("the delay after an EI is lost; .szx keeps it")
    for has, what in (
        (snapshot.late, "late timing"),
        (snapshot.palette, "ULAplus"),
        (snapshot.mouse, "the mouse"),
        (snapshot.rom, "the ROM, which is not the model's usual one,"),
        (snapshot.cartridge or snapshot.dock, "the cartridge"),
        (snapshot.beta, "the disk interface"),
    ):
        if has:
            losses.append(f"{what} is lost; .szx keeps it")
    return cpu, losses
