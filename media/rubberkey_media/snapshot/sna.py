""".sna: registers and plain memory, known by its size."""

import struct
from dataclasses import replace

from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.compatibility import cpu_from, simplified
from rubberkey_media.snapshot.snapshot import BANK_SIZE, Snapshot, split_48k

_HEADER = "B9HBBHHBB"
_BEFORE_IFF = ("i", "hl_", "de_", "bc_", "af_", "hl", "de", "bc", "iy", "ix")
_AFTER_IFF = ("r", "af", "sp", "im")
_SIZE_48K = 49179
_SIZES = (_SIZE_48K, 131103, 147487)
_RAM_START = 0x4000


def looks_like(data: bytes) -> bool:
    return len(data) in _SIZES and data[25] <= 2


def read(data: bytes) -> Snapshot:
    if len(data) not in _SIZES:
        raise MediaError(f"a .sna snapshot has 49,179, 131,103 or 147,487 bytes, and this has {len(data):,}")
    cursor = Cursor(data, 0, "the snapshot")
    fields = cursor.fields(_HEADER)
    enabled = bool(fields[10] & 4)
    cpu = cpu_from(_BEFORE_IFF + _AFTER_IFF, fields[:10] + fields[11:15], iff1=enabled, iff2=enabled)
    border = fields[15] & 7
    ram = cursor.take(3 * BANK_SIZE)
    if len(data) == _SIZE_48K:
        if not _holds_word(cpu.sp):
            raise MediaError(f"the stack at 0x{cpu.sp:04X} is in ROM, so the program counter is lost")
        cpu = replace(cpu, pc=Cursor(ram, cpu.sp - _RAM_START).number(2), sp=(cpu.sp + 2) & 0xFFFF)
        return Snapshot("48k", cpu, split_48k(ram), port_fe=border)
    pc, port_7ffd, disk_rom = cursor.fields("HBB")
    five, two, paged = split_48k(ram).values()
    banks = {port_7ffd & 7: paged, 5: five, 2: two}
    banks |= {bank: cursor.take(BANK_SIZE) for bank in range(8) if bank not in banks}
    warnings = ("the snapshot was taken inside TR-DOS, and a .sna holds no disk",) if disk_rom == 1 else ()
    cpu = replace(cpu, pc=pc)
    return Snapshot("128k", cpu, banks, port_fe=border, port_7ffd=port_7ffd, warnings=warnings)


def write(snapshot: Snapshot) -> tuple[bytes, list[str]]:
    cpu, losses = simplified(snapshot)
    memory = bytearray(snapshot.ram)
    if snapshot.port_1ffd & 1 or snapshot.port_f4:
        raise MediaError("a .sna cannot hold this machine's paging; save as .szx or .z80")
    if snapshot.model not in ("48k", "128k"):
        nearest = "128K" if snapshot.is_paged else "48K"
        losses.append(f"that it is a {snapshot.kind.title} is lost, and it will open as a {nearest}")
    if not snapshot.is_paged:
        cpu = replace(cpu, sp=(cpu.sp - 2) & 0xFFFF)
        if not _holds_word(cpu.sp):
            raise MediaError("a 48K .sna keeps PC on the stack, which is in ROM; save as .szx or .z80")
        struct.pack_into("<H", memory, cpu.sp - _RAM_START, cpu.pc)
        if memory != snapshot.ram:
            losses.append(f"the two bytes at 0x{cpu.sp:04X} are lost, as a 48K .sna keeps PC there")
    else:
        memory += struct.pack("<HBx", cpu.pc, snapshot.port_7ffd)
        for bank in sorted({*range(8)} - {5, 2, snapshot.port_7ffd & 7}):
            memory += snapshot.banks[bank]
    for lost, message in (
        (snapshot.frame_tstate, "the position in the frame is lost"),
        (any(snapshot.ay_registers), "the sound chip's registers are lost"),
        (cpu.iff1 != cpu.iff2, "IFF1 is lost, and will be a copy of IFF2"),
        (snapshot.issue == 2, "the issue 2 keyboard setting is lost"),
    ):
        if lost:
            losses.append(message)
    before, after = ([getattr(cpu, name) for name in names] for names in (_BEFORE_IFF, _AFTER_IFF))
    return struct.pack("<" + _HEADER, *before, cpu.iff2 << 2, *after, snapshot.border) + memory, losses


def _holds_word(address: int) -> bool:
    return _RAM_START <= address < 0xFFFF
