"""Between a machine and a `Snapshot`."""

from dataclasses import fields

from rubberkey.machine import private_chunk
from rubberkey.machine.machine import Board, Machine
from rubberkey_media.snapshot.state import CpuState, Snapshot
from rubberkey_ula import generators, ports
from rubberkey_ula.paging import BANK_PAGES, BANKS, PAGE

# A snapshot's yes or no, and the field that holds `fetches` when it is yes.
_JUST_HAPPENED = {"after_ei": "interrupts_deferred_at", "flags_set": "flags_computed_at"}
_PLAIN = [field.name for field in fields(CpuState) if field.name not in _JUST_HAPPENED]


def take(machine: Machine, *, private: bool) -> Snapshot:
    core, ula = machine.core, machine.ula
    cpu = {name: getattr(core, name) for name in _PLAIN}
    cpu |= {name: bool(cpu[name]) for name in ("iff1", "iff2", "halted")}
    cpu |= {name: getattr(core, field) == core.fetches for name, field in _JUST_HAPPENED.items()}
    return Snapshot(
        model=machine.model,
        cpu=CpuState(**cpu),
        banks={
            bank: bytes(machine.memory[BANK_PAGES[bank] * PAGE :][:PAGE]) for bank in BANKS[machine.model]
        },
        frame_tstate=core.t,
        port_fe=ula.port_fe,
        port_7ffd=ula.port_7ffd,
        ay_selected=ula.ay_selected,
        ay_registers=bytes(ula.ay_registers),
        issue=machine.board.issue,
        kempston=machine.board.kempston,
        private=private_chunk.write(machine) if private else b"",
    )


def revive(snapshot: Snapshot, board: Board) -> tuple[Machine, list[str]]:
    """A new machine, so that a bad file harms no old one, and any warnings."""
    machine = Machine(board)
    core, ula = machine.core, machine.ula
    for bank in BANKS[snapshot.model]:
        machine.memory[BANK_PAGES[bank] * PAGE :][:PAGE] = snapshot.banks[bank]
    for name in _PLAIN:
        setattr(core, name, getattr(snapshot.cpu, name))
    for name, field in _JUST_HAPPENED.items():
        setattr(core, field, core.fetches if getattr(snapshot.cpu, name) else 0)
    core.t = snapshot.frame_tstate

    ula.port_fe = snapshot.port_fe
    if ula.has_128k_ports:
        ports.page(ula, 0, snapshot.port_7ffd)
        ula.change_counts[0] = 0  # that is how things stand, and no change
        ula.ay_selected = snapshot.ay_selected & 15
        ula.ay_registers[:] = [
            a & b for a, b in zip(snapshot.ay_registers, generators.REGISTER_MASKS, strict=True)
        ]
    for sources in ula.sound_starts:
        sources.registers[:] = [*ula.ay_registers, ports.beeper_bits(ula)]

    machine.start_counting()
    return machine, private_chunk.read(machine, snapshot.private) if snapshot.private else []
