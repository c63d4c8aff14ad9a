"""Whole tracks and IDs as the WD1793 reads and writes them, byte by byte, in the drive's buffer."""

from typing import Any

from rubberkey_ula import drive
from rubberkey_ula.drive import (
    BAD_CRC,
    BAD_DATA,
    BUFFER_SIZE,
    DELETED,
    FM,
    GAP_BYTE,
    NO_DATA_MARK,
    TRACK_BYTES,
    Drive,
    SectorEntry,
    outlined,
)

ID_MARK, DATA_MARK, DELETED_DATA_MARK, SYNC = 0xFE, 0xFB, 0xF8, 0xA1
WRITE_SYNC, WRITE_CRC = 0xF5, 0xF7  # what stands for those when a track is written


def length(is_fm: bool) -> int:
    return TRACK_BYTES // 2 if is_fm else TRACK_BYTES


def buffered(disk: Drive, at: int) -> int:
    return disk.buffer[at & BUFFER_SIZE - 1]


@outlined
def _spell(chip: Any, disk: Drive, value: int, count: int) -> None:
    for _ in range(count):
        disk.buffer[chip.size & BUFFER_SIZE - 1] = value
        chip.size += 1
        chip.crc ^= (value & 0xFF) << 8
        for _bit in range(8):
            chip.crc = chip.crc << 1 ^ (0x1021 if chip.crc & 0x8000 else 0)


def _spell_mark(chip: Any, disk: Drive, sector: SectorEntry, mark: int) -> None:
    _spell(chip, disk, 0, 6 if sector.faults & FM else 12)
    chip.crc = 0xFFFF
    _spell(chip, disk, SYNC, 0 if sector.faults & FM else 3)
    _spell(chip, disk, mark, 1)


def _spell_number(chip: Any, disk: Drive, number: int, size: int) -> None:
    for place in range(size):
        _spell(chip, disk, number >> 8 * (size - 1 - place), 1)


@outlined
def spell_id(chip: Any, disk: Drive, sector: SectorEntry) -> None:
    _spell_mark(chip, disk, sector, ID_MARK)
    _spell_number(chip, disk, drive.identity_of(sector), 4)
    _spell_number(chip, disk, chip.crc ^ (0xFFFF if drive.has_bad_id(sector) else 0), 2)


def spell_track(chip: Any, disk: Drive, side: int, is_fm: bool) -> None:
    """As TR-DOS would have laid it out, since an image keeps no gaps."""
    gap = 0xFF if is_fm else GAP_BYTE
    halved = 1 if is_fm else 0
    for index in range(drive.legible_count(disk, side, is_fm)):
        sector = drive.sector_under(disk, side, index)
        _spell(chip, disk, gap, 60 >> halved if index else 10)
        spell_id(chip, disk, sector)
        _spell(chip, disk, gap, 22 >> halved)
        if not sector.faults & NO_DATA_MARK:
            _spell_mark(chip, disk, sector, DELETED_DATA_MARK if sector.faults & DELETED else DATA_MARK)
            for at in range(128 << (sector.n & 3)):
                _spell(chip, disk, drive.byte_of(disk, sector, at), 1)
            _spell_number(chip, disk, chip.crc ^ (0xFFFF if sector.faults & BAD_DATA else 0), 2)
    _spell(chip, disk, gap, length(is_fm) - chip.size)


def format_track(disk: Drive, side: int, written: int, is_fm: bool) -> None:
    """Find the sectors in what was written. A field that is not followed by its CRC has a bad one."""
    drive.erase(disk, side)
    at = identity = faults = 0
    while at < written:
        mark = buffered(disk, at + 1) if buffered(disk, at) == (0 if is_fm else WRITE_SYNC) else 0
        at += 1
        if mark == ID_MARK:
            for place in range(4):
                identity = identity << 8 & 0xFFFFFFFF | buffered(disk, at + 1 + place)
            faults = 0 if buffered(disk, at + 5) == WRITE_CRC else BAD_CRC
            at += 4
        elif mark == DATA_MARK or mark == DELETED_DATA_MARK:
            index, size = drive.sector_count(disk, side), 128 << (identity & 3)
            if not faults and buffered(disk, at + 1 + size) != WRITE_CRC:
                faults = BAD_CRC | BAD_DATA
            marks = (DELETED if mark == DELETED_DATA_MARK else 0) | (FM if is_fm else 0)
            drive.add_sector(disk, side, identity, size, 0, faults | marks)
            sector = drive.sector_under(disk, side, index)
            for offset in range(size if drive.sector_count(disk, side) > index else 0):
                drive.store(disk, sector, offset, buffered(disk, at + 1 + offset))
            at += size
