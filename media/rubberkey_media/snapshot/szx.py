""".szx: chunks, and the only format that holds every bit of the machine's state."""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor, CutShort, chunk, counted
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import spectrum_name
from rubberkey_media.snapshot import szx_hardware
from rubberkey_media.snapshot.compatibility import cpu_from, model_for, settings_for, swap_af
from rubberkey_media.snapshot.snapshot import (
    BANK_SIZE,
    DOCK_SLOT_SIZE,
    KINDS,
    PALETTE_SIZE,
    CpuState,
    Snapshot,
)

SIGNATURE = b"ZXST"
_OLD_PRIVATE = b"RBKY"  # Fuse stops at a chunk that it does not know
_CREATOR = b"Rubberkey"
_CREATOR_HEAD = struct.Struct("<32s5x")  # a name, a version, and empty text for other readers
_MACHINES = (
    *("16K", "48K", "128K", "+2", "+2A", "+3", "+3e", "Pentagon", "Timex TC2048", "Timex TC2068", "Scorpion"),
    *("Spectrum SE", "Timex TS2068", "Pentagon 512", "Pentagon 1024", "NTSC 48K", "128Ke"),
)
_REGISTERS = ("af", "bc", "de", "hl", "af_", "bc_", "de_", "hl_", "ix", "iy", "sp", "pc", "i", "r")
_Z80R = "12H2B3BIBBH"
_AFTER_EI, _HALTED, _FLAGS_SET = 1, 2, 4
_KEMPSTON, _NO_JOYSTICK = 0, 8
_FULLER, _MELODIK = 1, 2  # in the AY chunk
_KEMPSTON_MOUSE = b"\2"
_PACKED, _DOCK_RAM, _IN_DOCK = 1, 2, 4
_BETA_FITTED, _BETA_OWN_ROM, _BETA_PAGED_IN = 1, 2, 4
_MAY_BE_LATE = ("16k", "48k", "128k", "plus2")
_MOST_CHUNKS = 1000
_HALT = 0x76


@dataclass
class Contents:
    """What a file's chunks say, whether or not that adds up to a machine."""

    cpu: CpuState | None = None
    banks: dict[int, bytes] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # other fields of a Snapshot
    dock: dict[int, tuple[bool, bytes]] = field(default_factory=dict)
    creator: bytes = b""
    warnings: list[str] = field(default_factory=list)


def read(data: bytes) -> Snapshot:
    major, _, number, flags = Cursor(data, len(SIGNATURE), "the snapshot").fields("4B")
    if major != 1:
        raise MediaError(f"SZX version {major} is not known")
    machine = _MACHINES[number] if number < len(_MACHINES) else f"machine numbered {number}"
    warnings: list[str] = []
    model = model_for(machine, warnings)
    contents = read_chunks(data)
    if contents.cpu is None:
        raise MediaError("the snapshot holds no registers")
    settings = settings_for(model, contents.settings)
    settings["late"] = bool(flags & 1) and model in _MAY_BE_LATE
    settings["frame_tstate"] %= KINDS[model].frame  # the last instruction may have run into the next frame
    if contents.dock and "port_f4" in KINDS[model].ports:
        settings["dock"] = tuple((slot, *chunk) for slot, chunk in sorted(contents.dock.items()))
    elif contents.dock:
        warnings.append("the snapshot's Timex cartridge does not fit its machine, and is left out")
    if model != "pentagon" and settings.pop("beta", b""):
        del settings["in_tr_dos"]
        warnings.append("the snapshot's Beta 128 disk interface is emulated only on the Pentagon")
    if len(settings.get("rom", b"")) not in (0, KINDS[model].rom_size):
        del settings["rom"]
        warnings.append("the snapshot's own ROM does not fit its machine, and is not used")
    banks = {bank: data for bank, data in contents.banks.items() if bank in KINDS[model].banks}
    snapshot = Snapshot(model, contents.cpu, banks, warnings=(*warnings, *contents.warnings), **settings)
    return _past_halt(snapshot, contents.creator.startswith(_CREATOR))


def read_chunks(data: bytes) -> Contents:
    contents = Contents()
    for name, body in Cursor(data, 8, "the snapshot").chunks(_MOST_CHUNKS):
        try:
            _read_chunk(contents, name, Cursor(body), has_memptr=data[5] >= 4)
        except CutShort:
            raise MediaError(f"the {spectrum_name(name.rstrip(bytes(1)))} chunk is too short") from None
    return contents


def _read_chunk(contents: Contents, name: bytes, body: Cursor, has_memptr: bool) -> None:
    settings = contents.settings
    if name == b"CRTR":
        contents.creator = body.data
        if body.data.startswith(_CREATOR) and (private := body.data[_CREATOR_HEAD.size :]):
            contents.creator, settings["private"] = _CREATOR, private
    elif name == b"Z80R":
        contents.cpu, settings["frame_tstate"] = _registers(body, contents.creator, has_memptr)
    elif name == b"RAMP":
        flags, bank = body.fields("HB")
        contents.banks[bank] = _rest(body, flags, BANK_SIZE, f"bank {bank}")
    elif name == b"SPCR":
        border, settings["port_7ffd"], settings["port_1ffd"], port_fe = body.fields("4B")
        settings["port_fe"] = port_fe & 0xF8 | border & 7
    elif name == b"AY\0\0":
        flags, selected = body.fields("BB")
        contents.warnings += ["the snapshot's Fuller Box is not emulated"] * (flags & _FULLER)
        settings["melodik"] = bool(flags & _MELODIK)
        settings["ay_selected"] = selected & 15
        settings["ay_registers"] = body.take(16)
    elif name == b"KEYB":
        settings["issue"] = 2 if body.number(4) & 1 else 3
    elif name == b"JOY\0":
        # Other emulators list the joysticks that were being played, not the interfaces that were fitted.
        kempston = _KEMPSTON in body.fields("4xBB")
        if kempston or contents.creator.startswith(_CREATOR):
            settings["kempston"] = kempston
    elif name == _OLD_PRIVATE:
        settings["private"] = body.data
    else:
        _read_add_on(contents, name, body)


def _read_add_on(contents: Contents, name: bytes, body: Cursor) -> None:
    settings = contents.settings
    if name == b"ROM\0":
        settings["rom"] = _rest(body, body.fields("H4x")[0], 4 * BANK_SIZE, "its ROM")
    elif name == b"IF2R":
        settings["cartridge"] = limits.inflate(body.counted(4), BANK_SIZE, "its cartridge")
    elif name == b"SCLD":
        settings["port_f4"], settings["port_ff"] = body.fields("BB")
    elif name == b"PLTT":
        settings["palette_mode"], settings["palette_selected"] = body.fields("BB")
        settings["palette"] = body.take(PALETTE_SIZE)
    elif name == b"ZXPR":
        settings["printer"] = bool(body.number(2) & 1)
    elif name == b"AMXM" and body.data[:1] == _KEMPSTON_MOUSE:
        settings["mouse"] = True
    elif name == b"B128":
        if (flags := body.number(4)) & _BETA_FITTED:
            settings["beta"], settings["in_tr_dos"] = body.take(6)[1:], bool(flags & _BETA_PAGED_IN)
            contents.warnings += ["the snapshot's own TR-DOS ROM is not used"] * bool(flags & _BETA_OWN_ROM)
    elif name == b"DOCK" and (head := body.fields("HB"))[0] & _IN_DOCK:
        flags, slot = head
        contents.dock[slot] = bool(flags & _DOCK_RAM), _rest(body, flags, DOCK_SLOT_SIZE, "its cartridge")
    else:
        said = szx_hardware.warnings_for(name, body.data)
        contents.warnings += [warning for warning in said if warning not in contents.warnings]


def _rest(body: Cursor, flags: int, most: int, what: str) -> bytes:
    data = body.up_to(body.left)
    return limits.inflate(data, most, what) if flags & _PACKED else data


def _registers(body: Cursor, creator: bytes, has_memptr: bool) -> tuple[CpuState, int]:
    *values, iff1, iff2, im, tstate, _, flags, memptr = body.fields(_Z80R)
    cpu = cpu_from(
        _REGISTERS,
        values,
        iff1=bool(iff1),
        iff2=bool(iff2),
        im=im,
        memptr=memptr if has_memptr else 0,
        halted=bool(flags & _HALTED),
        after_ei=bool(flags & _AFTER_EI),
        flags_set=bool(flags & _FLAGS_SET),
    )
    library = re.search(rb"libspectrum: (\d{1,4})\.(\d{1,4})\.(\d{1,4})", creator)
    if library and tuple(map(int, library.groups())) <= (0, 5, 0):
        cpu = swap_af(cpu)
    return cpu, tstate


def _past_halt(snapshot: Snapshot, ours: bool) -> Snapshot:
    """Move a halted PC past its HALT, where Fuse and we store it. With no HALT there, it has moved."""
    cpu = snapshot.cpu
    if not cpu.halted or not (ours or cpu.pc < BANK_SIZE or snapshot.ram[cpu.pc - BANK_SIZE] == _HALT):
        return snapshot
    if not (ours or cpu.iff1):
        # No interrupt can come, so running the HALT again is the same, and PC reads as it did in the writer.
        return replace(snapshot, cpu=replace(cpu, halted=False))
    return replace(snapshot, cpu=replace(cpu, pc=(cpu.pc + 1) & 0xFFFF))


def write(snapshot: Snapshot) -> tuple[bytes, list[str]]:
    cpu = replace(snapshot.cpu, pc=(snapshot.cpu.pc - snapshot.cpu.halted) & 0xFFFF)
    registers = struct.pack(
        "<" + _Z80R,
        *(getattr(cpu, name) for name in (*_REGISTERS, "iff1", "iff2", "im")),
        snapshot.frame_tstate,
        max(0, snapshot.kind.interrupt - snapshot.frame_tstate),
        cpu.after_ei * _AFTER_EI | cpu.halted * _HALTED | cpu.flags_set * _FLAGS_SET,
        cpu.memptr,
    )
    ports = bytes([snapshot.border, snapshot.port_7ffd, snapshot.port_1ffd, snapshot.port_fe])
    pieces = [
        SIGNATURE + bytes([1, 5, _MACHINES.index(snapshot.kind.title), snapshot.late]),
        chunk(b"CRTR", _CREATOR_HEAD.pack(_CREATOR) + snapshot.private),
        chunk(b"Z80R", registers),
        chunk(b"SPCR", ports + bytes(4)),
        chunk(b"KEYB", struct.pack("<IB", snapshot.issue == 2, _NO_JOYSTICK)),
    ]
    if snapshot.kempston is not None:
        joystick = _KEMPSTON if snapshot.kempston else _NO_JOYSTICK
        pieces.append(chunk(b"JOY\0", struct.pack("<4xBB", joystick, _NO_JOYSTICK)))
    pieces += _add_ons(snapshot)
    for bank in snapshot.kind.banks:
        pieces.append(chunk(b"RAMP", struct.pack("<HB", 1, bank) + zlib.compress(snapshot.banks[bank])))
    return b"".join(pieces), []


def _add_ons(snapshot: Snapshot) -> Iterator[bytes]:
    if snapshot.has_ay:
        head = bytes([_MELODIK * snapshot.melodik, snapshot.ay_selected & 15])
        yield chunk(b"AY\0\0", head + snapshot.ay_registers)
    if "port_ff" in snapshot.kind.ports:
        yield chunk(b"SCLD", bytes([snapshot.port_f4, snapshot.port_ff]))
    if snapshot.palette:
        yield chunk(b"PLTT", bytes([snapshot.palette_mode, snapshot.palette_selected]) + snapshot.palette)
    yield chunk(b"ZXPR", struct.pack("<H", snapshot.printer))
    if snapshot.mouse:
        yield chunk(b"AMXM", _KEMPSTON_MOUSE + bytes(6))
    if snapshot.rom:
        yield chunk(b"ROM\0", struct.pack("<HI", _PACKED, len(snapshot.rom)) + zlib.compress(snapshot.rom))
    if snapshot.beta:
        flags = _BETA_FITTED | _BETA_PAGED_IN * snapshot.in_tr_dos
        yield chunk(b"B128", struct.pack("<IB", flags, 1) + snapshot.beta)
    if snapshot.cartridge:
        yield chunk(b"IF2R", counted(4, zlib.compress(snapshot.cartridge)))
    for slot, is_ram, data in snapshot.dock:
        head = struct.pack("<HB", _PACKED | _IN_DOCK | _DOCK_RAM * is_ram, slot)
        yield chunk(b"DOCK", head + zlib.compress(data))
