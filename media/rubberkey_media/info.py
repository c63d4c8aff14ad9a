"""What a file holds, as plain data that can be written as JSON."""

from dataclasses import asdict
from typing import Any

from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk
from rubberkey_media.formats import Value
from rubberkey_media.rzx import Recording
from rubberkey_media.screen import HI_RES
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_media.tape.block import Block
from rubberkey_media.tape.signal import CLOCK
from rubberkey_media.tape.tape import Tape

_HEADER_TYPES = ("program", "number array", "character array", "code")


def facts_of(value: Value) -> dict[str, Any]:
    facts: dict[str, Any]
    if isinstance(value, Tape):
        blocks = [_block(number, block) for number, block in enumerate(value.blocks, 1)]
        facts = {"type": "tape", "seconds": round(value.tstates / CLOCK, 3), "blocks": blocks}
    elif isinstance(value, Recording):
        facts = value.facts()
    elif isinstance(value, Disk):
        facts = catalogue.facts(value)
    elif isinstance(value, Snapshot):
        facts = _snapshot(value)
    else:
        facts = {"type": "screen", "flash": value.flashes}
        if value.needs:
            facts |= {"with": value.needs, "width": 512 if value.mode & HI_RES else 256}
    return facts | {"warnings": list(value.warnings)}


def _block(number: int, block: Block) -> dict[str, Any]:
    header = block.header
    # A custom loader has its own checksum or none, so a mismatch there says nothing.
    checked = block.standard or block.kind in ("standard", "recording") or block.checksum_ok
    return {
        "number": number,
        "kind": block.kind,
        "description": block.description,
        "length": None if block.data is None else len(block.data),
        "flag": block.data[0] if block.data else None,
        "checksum_ok": block.checksum_ok if checked else None,
        "standard": block.standard,
        "seconds": round(block.tstates / CLOCK, 3),
        "header": header and header._asdict() | {"type": _HEADER_TYPES[header.type]},
    }


def _snapshot(snapshot: Snapshot) -> dict[str, Any]:
    registers = asdict(snapshot.cpu)
    del registers["after_ei"], registers["flags_set"]
    facts = {
        "type": "snapshot",
        "model": snapshot.model,
        "halted": registers.pop("halted"),
        "registers": registers,
        "border": snapshot.border,
        "issue": snapshot.issue,
        "frame_tstate": snapshot.frame_tstate,
    }
    facts |= {name: getattr(snapshot, name) for name in snapshot.kind.ports}
    if snapshot.has_ay:
        facts |= {"ay_selected": snapshot.ay_selected, "ay_registers": list(snapshot.ay_registers)}
    extras = {
        "late timings": snapshot.late,
        "a Melodik AY": snapshot.melodik,
        "a Kempston mouse": snapshot.mouse,
        "ULAplus": snapshot.palette,
        "a ROM of its own": snapshot.rom,
        "an Interface 2 cartridge": snapshot.cartridge,
        f"a Timex cartridge of {8 * len(snapshot.dock)}K": snapshot.dock,
    }
    if any(extras.values()):
        facts["with"] = [name for name, value in extras.items() if value]
    return facts
