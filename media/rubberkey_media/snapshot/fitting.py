"""Fitting other machines to our models, and our state to formats that have less room."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.state import KINDS, CpuState, Snapshot

_MODELS = {kind.title: name for name, kind in KINDS.items()}
_NEAREST = {"NTSC 48K": "48K", "128Ke": "+2A", "+3e": "+3"}
_OPTIONAL = {name for kind in KINDS.values() for name in kind.ports}
_INTERRUPT_TSTATES = 32


def model_for(machine: str, warnings: list[str]) -> str:
    if machine in _NEAREST:
        warnings.append(f"a snapshot of the {machine} is opened as a {_NEAREST[machine]}")
        machine = _NEAREST[machine]
    if machine not in _MODELS:
        raise MediaError(f"the {machine} is not a supported machine")
    return _MODELS[machine]


def banks_for(model: str, stored: dict[int, bytes]) -> dict[int, bytes]:
    return {bank: stored[bank] for bank in KINDS[model].banks if bank in stored}


def settings_for(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Without the fields that mean nothing on this model, which files fill with anything."""
    has = set(KINDS[model].ports)
    melodik = bool(settings.get("melodik")) and model in ("16k", "48k", "tc2048")
    has |= {"ay_selected", "ay_registers"} if melodik else set()
    return {name: value for name, value in settings.items() if name not in _OPTIONAL - has} | {
        "melodik": melodik
    }


def cpu_from(names: Sequence[str], values: Sequence[Any], **others: Any) -> CpuState:
    return CpuState(**dict(zip(names, values, strict=True)) | others)


def swap_bytes(pair: int) -> int:
    return pair >> 8 | (pair & 0xFF) << 8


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
        (snapshot.rom, "the ROM, which is not the model's usual one,"),
        (snapshot.cartridge or snapshot.dock, "the cartridge"),
        (snapshot.beta, "the disk interface"),
    ):
        if has:
            losses.append(f"{what} is lost; .szx keeps it")
    return cpu, losses
