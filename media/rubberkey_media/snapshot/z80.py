""".z80: reads versions 1 to 3 and writes version 3."""

import re
import struct
from dataclasses import replace

from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import plural
from rubberkey_media.snapshot.compatibility import cpu_from, model_for, settings_for, simplified, swap_af
from rubberkey_media.snapshot.snapshot import BANK_SIZE, KINDS, CpuState, Snapshot, split_48k

_HEADER = "5HBBB7HBBB"
_HEADER_SIZE = 30
_BEFORE_BYTE_12 = ("af", "bc", "hl", "pc", "sp", "i", "r")
_AFTER_BYTE_12 = ("de", "bc_", "de_", "hl_", "af_", "iy", "ix")
_VERSIONS = {23: 2, 54: 3, 55: 3}  # by the size of the extra header
_RAM_48K = 3 * BANK_SIZE
_END_MARKER = b"\x00\xed\xed\x00"
_RAW_PAGE = 0xFFFF
_KEMPSTON = 1
_PAGES_48K, _PAGES_128K = {8: 5, 4: 2, 5: 0}, {bank + 3: bank for bank in range(8)}
_AY, _FULLER, _VARIANT = 0x04, 0x40, 0x80  # in byte 37
_NUMBERS = {"128k": 4, "plus3": 7, "pentagon": 9, "plus2": 12, "plus2a": 13, "tc2048": 14, "ts2068": 128}

# Hardware numbers: the machine, and what is plugged into it.
_V2_HARDWARE = {0: "48K", 1: "48K/Interface 1", 2: "48K/SamRam", 3: "128K", 4: "128K/Interface 1"}
_V3_HARDWARE = _V2_HARDWARE | {
    3: "48K/disk interface",
    4: "128K",
    5: "128K/Interface 1",
    6: "128K/disk interface",
}
_LATER_HARDWARE = {
    7: "+3",
    8: "+3",
    9: "Pentagon",
    10: "Scorpion",
    11: "Didaktik",
    12: "+2",
    13: "+2A",
    14: "Timex TC2048",
    15: "Timex TC2068",
    128: "Timex TS2068",
}

_RUN = re.compile(rb"\xed\xed(..)", re.DOTALL)
# A lone ED takes the next byte with it, so that no run starts there.
_PACKABLE = re.compile(rb"(\xed{2,255}|([^\xed])\2{4,254})|\xed.", re.DOTALL)


def looks_like(data: bytes) -> bool:
    if len(data) < _HEADER_SIZE + 2 or data[29] & 3 == 3:
        return False
    if data[6:8] == b"\0\0":
        return int.from_bytes(data[30:32], "little") in _VERSIONS
    if data[12] & 0x20 and data[12] != 255:
        return data.endswith(_END_MARKER)
    return len(data) == _HEADER_SIZE + _RAM_48K


def read(data: bytes) -> Snapshot:
    cursor = Cursor(data, 0, "the snapshot")
    fields = cursor.fields(_HEADER)
    byte_12 = 1 if fields[7] == 255 else fields[7]
    iff1, iff2, settings = fields[15:]
    cpu = cpu_from(_BEFORE_BYTE_12 + _AFTER_BYTE_12, fields[:7] + fields[8:15], im=settings & 3)
    cpu = replace(swap_af(cpu), r=cpu.r & 0x7F | (byte_12 & 1) << 7, iff1=bool(iff1), iff2=bool(iff2))
    warnings: list[str] = []
    if cpu.pc:
        snapshot = Snapshot("48k", cpu, _version_1_ram(cursor, bool(byte_12 & 0x20), warnings))
    else:
        snapshot = _later_version(cursor, cpu, warnings)
    return replace(
        snapshot,
        port_fe=byte_12 >> 1 & 7,
        issue=2 if settings & 4 else 3,
        kempston=True if settings >> 6 == _KEMPSTON else None,
        warnings=tuple(warnings),
    )


def _version_1_ram(cursor: Cursor, compressed: bool, warnings: list[str]) -> dict[int, bytes]:
    ram = cursor.up_to(cursor.left)
    if compressed:
        if not ram.endswith(_END_MARKER):
            warnings.append("the snapshot does not end with its end marker")
        # Packing can at worst turn two bytes into four.
        ram = _unpack(ram[: 3 * _RAM_48K].removesuffix(_END_MARKER))
    if len(ram) < _RAM_48K:
        held = f"{len(ram):,} of its {_RAM_48K:,} bytes of memory"
        raise MediaError(f"the snapshot is cut short: it has {held}")
    if len(ram) > _RAM_48K + 1024:  # more than the padding to a disk sector
        raise MediaError("not a .z80 snapshot: it holds too much memory")
    return split_48k(ram)


def _later_version(cursor: Cursor, cpu: CpuState, warnings: list[str]) -> Snapshot:
    extra = Cursor(cursor.counted(2))
    if extra.left not in _VERSIONS:
        raise MediaError("not a .z80 snapshot of any known version")
    version = _VERSIONS[extra.left]
    pc, hardware, port_7ffd, port_ff, flags, ay_selected = extra.fields("H5B")
    ay_registers = extra.take(16)
    known = (_V2_HARDWARE if version == 2 else _V3_HARDWARE) | _LATER_HARDWARE
    machine, _, add_on = known.get(hardware, f"hardware numbered {hardware}").partition("/")
    if flags & _VARIANT:
        machine = {"48K": "16K", "128K": "+2", "+3": "+2A"}.get(machine, machine)
    model = model_for(machine, warnings)
    if add_on:
        warnings.append(f"the snapshot's {add_on} is not emulated")

    if flags & _AY and flags & _FULLER:
        warnings.append("the snapshot's Fuller Box is not emulated")

    frame_tstate = port_1ffd = 0
    if version == 3:
        low, high, multiface = extra.fields("HB2xB25x")
        port_1ffd = extra.number(extra.left)
        warnings += ["the snapshot's Multiface is not emulated"] * (multiface == 0xFF)
        quarter = KINDS[model].frame // 4
        if low < quarter:
            frame_tstate = ((high + 1) % 4 + 1) * quarter - low - 1
    banks = _pages(cursor, _page_banks(model), warnings)
    settings = {
        "port_7ffd": port_7ffd,
        "port_1ffd": port_1ffd,
        "port_f4": port_7ffd,
        "port_ff": port_ff,
        "ay_selected": ay_selected & 15,
        "ay_registers": ay_registers,
        "melodik": flags & (_AY | _FULLER) == _AY,
    }
    return Snapshot(model, replace(cpu, pc=pc), banks, frame_tstate, **settings_for(model, settings))


def _page_banks(model: str) -> dict[int, int]:
    return _PAGES_128K if "port_7ffd" in KINDS[model].ports else _PAGES_48K


def _pages(cursor: Cursor, page_banks: dict[int, int], warnings: list[str]) -> dict[int, bytes]:
    banks: dict[int, bytes] = {}
    for _ in range(256):  # there are no more page numbers
        if not cursor.left or len(banks) == len(page_banks):
            break
        length, page = cursor.fields("HB")
        if not length:
            break
        body = cursor.take(BANK_SIZE if length == _RAW_PAGE else length)
        if page in page_banks:
            if page_banks[page] in banks:
                raise MediaError(f"page {page} is stored twice")
            banks[page_banks[page]] = body if length == _RAW_PAGE else _unpack(body)
    if cursor.left:
        warnings.append(f"ignored {plural(cursor.left, 'byte')} after the memory")
    return banks


def _unpack(packed: bytes) -> bytes:
    return _RUN.sub(lambda run: run[1][1:] * run[1][0], packed)


def _pack(data: bytes) -> bytes:
    return _PACKABLE.sub(
        lambda run: b"\xed\xed" + bytes([len(run[1]), run[1][0]]) if run[1] else run[0], data
    )


def write(snapshot: Snapshot) -> tuple[bytes, list[str]]:
    cpu, losses = simplified(snapshot)
    stored = replace(swap_af(cpu), pc=0, r=cpu.r & 0x7F)
    header = struct.pack(
        "<" + _HEADER,
        *(getattr(stored, name) for name in _BEFORE_BYTE_12),
        cpu.r >> 7 | snapshot.border << 1,
        *(getattr(stored, name) for name in _AFTER_BYTE_12),
        cpu.iff1,
        cpu.iff2,
        cpu.im | (snapshot.issue == 2) << 2 | (_KEMPSTON << 6 if snapshot.kempston else 0),
    )
    quarter = snapshot.kind.frame // 4
    quarters, into = divmod(snapshot.frame_tstate, quarter)
    last = bytes([snapshot.port_1ffd] * ("port_1ffd" in snapshot.kind.ports))
    paging = snapshot.port_7ffd if snapshot.is_paged else snapshot.port_f4
    flags = _AY * snapshot.melodik | _VARIANT * (snapshot.model == "16k")
    pieces = [
        header,
        struct.pack("<HHBB", 54 + len(last), cpu.pc, _NUMBERS.get(snapshot.model, 0), paging),
        struct.pack("<BBB16s", snapshot.port_ff, flags, snapshot.ay_selected & 15, snapshot.ay_registers),
        # The two 0xFF bytes say that the lowest 16K is ROM.
        struct.pack("<HB3xBB23x", quarter - 1 - into, (quarters + 3) % 4, 0xFF, 0xFF),
        last,
    ]
    for page, bank in sorted(_page_banks(snapshot.model).items()):
        packed = _pack(snapshot.banks[bank])
        if len(packed) < BANK_SIZE:
            pieces += struct.pack("<HB", len(packed), page), packed
        else:
            pieces += struct.pack("<HB", _RAW_PAGE, page), snapshot.banks[bank]
    return b"".join(pieces), losses
