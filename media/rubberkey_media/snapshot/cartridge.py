"""Cartridges: Interface 2's .rom and the Timex's .dck. Each reads as its machine, just switched on."""

from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.snapshot import BANK_SIZE, DOCK_SLOT_SIZE, CpuState, Snapshot, split_48k

EXTENSIONS = (".rom", ".dck")
_WRITABLE, _STORED = 1, 2
_DOCK = 0
_OTHER_BANKS = {254: "EXROM", 255: "home"}
_POWER_ON = CpuState(af=0xFFFF, sp=0xFFFF)


def read_rom(data: bytes) -> Snapshot:
    if len(data) not in (BANK_SIZE // 2, BANK_SIZE):
        raise MediaError(f"an Interface 2 cartridge has 8,192 or 16,384 bytes, and this has {len(data):,}")
    image = data * (BANK_SIZE // len(data))
    return Snapshot("48k", _POWER_ON, split_48k(bytes(3 * BANK_SIZE)), cartridge=image)


def looks_like_dck(data: bytes) -> bool:
    stored = sum(bool(kind & _STORED) for kind in data[1:9])
    size = 9 + stored * DOCK_SLOT_SIZE
    return stored > 0 and data[0] == _DOCK and max(data[1:9]) <= 3 and len(data) == size


def read_dck(data: bytes) -> Snapshot:
    cursor, slots = Cursor(data, 0, "the cartridge"), {}
    for _ in range(1 + len(_OTHER_BANKS)):
        bank, *kinds = cursor.fields("9B")
        if max(kinds) > 3 or (bank != _DOCK and bank not in _OTHER_BANKS):
            raise MediaError("not a Timex cartridge")
        if bank != _DOCK and any(kinds):
            raise MediaError(f"a cartridge that replaces the {_OTHER_BANKS[bank]} bank is not supported")
        for slot, kind in enumerate(kinds):
            if kind:
                content = cursor.take(DOCK_SLOT_SIZE) if kind & _STORED else bytes(DOCK_SLOT_SIZE)
                slots[slot] = slot, bool(kind & _WRITABLE), content
        if not cursor.left:
            break
    if not slots:
        raise MediaError("the cartridge is empty")
    return Snapshot("ts2068", _POWER_ON, split_48k(bytes(3 * BANK_SIZE)), dock=tuple(sorted(slots.values())))
