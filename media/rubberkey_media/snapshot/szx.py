""".szx: chunks, and the only format that holds every bit of the machine's state."""

import re
import struct
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor, CutShort, chunk
from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot import szx_hardware
from rubberkey_media.snapshot.fitting import banks_for, cpu_from, model_for, swap_bytes
from rubberkey_media.snapshot.state import BANK_SIZE, FRAME_TSTATES, MODEL_BANKS, CpuState, Snapshot
from rubberkey_media.wording import one_line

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
_INTERRUPT_TSTATES = {"48k": 32, "128k": 36}
_MOST_CHUNKS = 1000
_HALT = 0x76


@dataclass
class Contents:
    """What a file's chunks say, whether or not that adds up to a machine."""

    cpu: CpuState | None = None
    banks: dict[int, bytes] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # other fields of a Snapshot
    creator: bytes = b""
    warnings: list[str] = field(default_factory=list)


def read(data: bytes) -> Snapshot:
    major, _, number, flags = Cursor(data, len(SIGNATURE), "the snapshot").fields("4B")
    if major != 1:
        raise MediaError(f"SZX version {major} is not known")
    machine = _MACHINES[number] if number < len(_MACHINES) else f"machine numbered {number}"
    warnings = ["the snapshot's late timing is not emulated"] if flags & 1 else []
    model = model_for(machine, warnings)
    contents = read_chunks(data)
    if contents.cpu is None:
        raise MediaError("the snapshot holds no registers")
    settings = contents.settings
    settings["frame_tstate"] %= FRAME_TSTATES[model]  # the last instruction may have run into the next frame
    if model == "48k":
        settings = {name: value for name, value in settings.items() if not name.startswith(("ay", "port_7"))}
    banks = banks_for(machine, contents.banks)
    snapshot = Snapshot(model, contents.cpu, banks, warnings=(*warnings, *contents.warnings), **settings)
    return _past_halt(snapshot, contents.creator.startswith(_CREATOR))


def read_chunks(data: bytes) -> Contents:
    contents = Contents()
    for name, body in Cursor(data, 8, "the snapshot").chunks(_MOST_CHUNKS):
        try:
            _read_chunk(contents, name, Cursor(body), has_memptr=data[5] >= 4)
        except CutShort:
            raise MediaError(f"the {one_line(name.rstrip(bytes(1)))} chunk is too short") from None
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
        memory = body.up_to(body.left)
        contents.banks[bank] = limits.inflate(memory, BANK_SIZE, f"bank {bank}") if flags & 1 else memory
    elif name == b"SPCR":
        border, settings["port_7ffd"], _, port_fe = body.fields("4B")
        settings["port_fe"] = port_fe & 0xF8 | border & 7
    elif name == b"AY\0\0":
        flags, selected = body.fields("BB")
        contents.warnings += ["the snapshot's Fuller Box is not emulated"] * (flags & 1)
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
    elif name == b"ROM\0":
        contents.warnings.append("the snapshot's own ROM is not used")
    else:
        said = szx_hardware.warnings_for(name, body.data)
        contents.warnings += [warning for warning in said if warning not in contents.warnings]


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
        cpu = replace(cpu, af=swap_bytes(cpu.af), af_=swap_bytes(cpu.af_))
    return cpu, tstate


def _past_halt(snapshot: Snapshot, ours: bool) -> Snapshot:
    """Fuse and we store a halted PC on the HALT. Where there is none, the writer had already moved on."""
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
        max(0, _INTERRUPT_TSTATES[snapshot.model] - snapshot.frame_tstate),
        cpu.after_ei * _AFTER_EI | cpu.halted * _HALTED | cpu.flags_set * _FLAGS_SET,
        cpu.memptr,
    )
    pieces = [
        SIGNATURE + bytes([1, 5, _MACHINES.index(snapshot.model.upper()), 0]),
        chunk(b"CRTR", _CREATOR_HEAD.pack(_CREATOR) + snapshot.private),
        chunk(b"Z80R", registers),
        chunk(b"SPCR", struct.pack("<BBxB4x", snapshot.border, snapshot.port_7ffd, snapshot.port_fe)),
        chunk(b"KEYB", struct.pack("<IB", snapshot.issue == 2, _NO_JOYSTICK)),
    ]
    if snapshot.kempston is not None:
        joystick = _KEMPSTON if snapshot.kempston else _NO_JOYSTICK
        pieces.append(chunk(b"JOY\0", struct.pack("<4xBB", joystick, _NO_JOYSTICK)))
    if snapshot.model == "128k":
        pieces.append(chunk(b"AY\0\0", bytes([0, snapshot.ay_selected & 15]) + snapshot.ay_registers))
    for bank in MODEL_BANKS[snapshot.model]:
        pieces.append(chunk(b"RAMP", struct.pack("<HB", 1, bank) + zlib.compress(snapshot.banks[bank])))
    return b"".join(pieces), []
