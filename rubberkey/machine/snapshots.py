"""Takes a snapshot of a machine, and makes a machine from one."""

from dataclasses import fields
from typing import Any

import rubberkey_roms as roms
from rubberkey.machine import disks, szx_chunk
from rubberkey.machine.machine import Machine
from rubberkey_media.snapshot.compatibility import settings_for
from rubberkey_media.snapshot.snapshot import CpuState, Snapshot
from rubberkey_ula import hardware
from rubberkey_ula.add_ons import ADD_ONS
from rubberkey_ula.models import Board
from rubberkey_ula.paging import PAGE

# A snapshot's yes or no, and the field that holds `fetches` when it is yes.
_JUST_HAPPENED = {"after_ei": "interrupts_deferred_at", "flags_set": "flags_computed_at"}
_PLAIN = [field.name for field in fields(CpuState) if field.name not in _JUST_HAPPENED]


def take(machine: Machine, *, private: bool) -> Snapshot:
    core, ula, board = machine.core, machine.ula, machine.board
    cpu = {name: getattr(core, name) for name in _PLAIN}
    cpu |= {name: bool(cpu[name]) for name in ("iff1", "iff2", "halted")}
    cpu |= {name: getattr(core, field) == core.fetches for name, field in _JUST_HAPPENED.items()}
    hardware_fields: dict[str, Any] = {}
    for name, row in ADD_ONS.items():
        hardware_fields |= row.to_snapshot(board.setting(name))
    for device in hardware.devices(board):
        hardware_fields |= device.save(ula)
    return Snapshot(
        model=machine.model.name,
        cpu=CpuState(**cpu),
        banks={bank: bytes(machine.bank(bank)) for bank in machine.model.banks},
        frame_tstate=core.t,
        rom=_unusual_rom(board),
        cartridge=board.cartridge,
        dock=tuple(
            (slot, is_ram, bytes(machine.memory[ula.scld.dock_places[slot] :][: len(data)]))
            for slot, is_ram, data in board.dock
        ),
        private=szx_chunk.write(machine) if private else b"",
        **settings_for(machine.model.name, hardware_fields),
    )


def _unusual_rom(board: Board) -> bytes:
    """The ROM, if a snapshot must carry it."""
    pages = [roms.identify(board.rom[at : at + PAGE]) for at in range(0, len(board.rom), PAGE)]
    return b"" if pages == [(name, 0) for name in board.model.roms] else board.rom


def revive(snapshot: Snapshot, board: Board) -> tuple[Machine, list[str]]:
    """The snapshot as a new machine, so that a bad file harms no old one, and any warnings."""
    machine = Machine(board)
    core, ula = machine.core, machine.ula
    for bank in board.model.banks:
        machine.bank(bank)[:] = snapshot.banks[bank]
    for name in _PLAIN:
        setattr(core, name, getattr(snapshot.cpu, name))
    for name, field in _JUST_HAPPENED.items():
        setattr(core, field, core.fetches if getattr(snapshot.cpu, name) else 0)
    core.t = snapshot.frame_tstate
    for device in hardware.devices(board):
        device.load(ula, snapshot)
    machine.start_counting()
    warnings = disks.fit_tr_dos(machine, snapshot.in_tr_dos) if snapshot.beta else []
    warnings += szx_chunk.read(machine, snapshot.private) if snapshot.private else []
    return machine, warnings
