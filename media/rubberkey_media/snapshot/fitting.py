"""Fitting other machines to our two models, and our state to formats that have less room."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.state import BANK_SIZE, MODEL_BANKS, CpuState, Snapshot

_MODELS = {"16K": "48k", "48K": "48k", "128K": "128k", "+2": "128k"}
_INTERRUPT_TSTATES = 32


def model_for(machine: str, warnings: list[str]) -> str:
    if machine not in _MODELS:
        raise MediaError(f"the {machine} is not a supported machine")
    model = _MODELS[machine]
    if machine != model.upper():
        warnings.append(f"a snapshot of a {machine} is opened as a {model.upper()}")
    return model


def banks_for(machine: str, stored: dict[int, bytes]) -> dict[int, bytes]:
    if machine == "16K":
        stored = dict.fromkeys((2, 0), b"\xff" * BANK_SIZE) | stored
    return {bank: stored[bank] for bank in MODEL_BANKS[_MODELS[machine]] if bank in stored}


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
    return cpu, losses
