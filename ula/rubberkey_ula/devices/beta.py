"""The Beta 128: TR-DOS's ROM, which a fetch pages in, and a WD1793 that answers only while it is."""

from ctypes import Structure, c_int64, c_uint8, c_uint16
from typing import Any

from rubberkey_ula import drive, slots
from rubberkey_ula.devices import UNANSWERED, Device, Port
from rubberkey_ula.drive import BAD_DATA, BUFFER_SIZE, DELETED, GAP_BYTE, TRACK_BYTES
from rubberkey_ula.paging import PAGE, rom_place
from rubberkey_ula.state import Ula

ROM, ENTRY_POINTS = 2, 0x3D00  # its number among the ROMs, and the 256 addresses that page it in
STATUS, TRACK, SECTOR, DATA = range(4)  # ports, by address bits 5 and 6
DRIVE_BITS, NOT_RESET, LOWER_SIDE = 0x03, 0x04, 0x10  # in the system register
WANTS_DATA, FINISHED = 0x40, 0x80  # read there

SEEK, STEP, STEP_IN, STEP_OUT, READ, WRITE = 0x10, 0x20, 0x40, 0x60, 0x80, 0xA0
READ_ID, ABORT, READ_TRACK, FORMAT = 0xC0, 0xD0, 0xE0, 0xF0
VERIFY, LOAD_HEAD, FOLLOW = 0x04, 0x08, 0x10  # FOLLOW: a step updates TRACK, and a transfer goes on
BUSY, NOT_FOUND, CRC_ERROR, NOT_READY = 0x01, 0x10, 0x08, 0x80
INDEX, TRACK_0, HEAD_LOADED = 0x02, 0x04, 0x20  # the status after a movement
DATA_REQUEST, LOST_DATA, DELETED_MARK = 0x02, 0x04, 0x20  # and after a transfer
ID_MARK, DATA_MARK, DELETED_DATA_MARK, SYNC, WRITE_SYNC = 0xFE, 0xFB, 0xF8, 0xA1, 0xF5

DELAY, PATIENCE = 600, 20_000  # T-states before a command takes effect, and that a byte waits for the CPU
TURNS_A_SECOND = 5
TYPE_SECTOR, TYPE_AT, FORTY_TWO_SIDES, FORTY_ONE_SIDE = 9, 0xE3, 0x17, 0x19  # where TR-DOS keeps the shape
_STORED = "system", "track", "sector", "data", "status"


class Beta(Structure):
    _fields_ = (
        ("has_rom", c_uint8),
        ("system", c_uint8),
        ("command", c_uint8),
        ("track", c_uint8),
        ("sector", c_uint8),
        ("data", c_uint8),
        ("status", c_uint8),  # its lasting bits
        ("finished", c_uint8),
        ("outwards", c_uint8),
        ("index", c_uint8),  # of the sector under way
        ("crc", c_uint16),
        ("at", c_int64),
        ("size", c_int64),  # of the transfer; 0 if there is none
        ("ready_at", c_int64),  # by the clock
    )


def fit_rom(ula: Ula, image: bytes) -> None:
    """Until this, the interface might as well not be there."""
    slots.fit(ula, rom_place(ROM), image)
    if not ula.beta.has_rom:
        ula.beta.has_rom = 1
        page(ula, False)


def page(ula: Ula, paged_in: bool) -> None:
    ula.beta.has_rom |= 1 if paged_in else 0  # a built-in one is left out of snapshots until it is used
    slots.overlay_rom(ula, ROM if paged_in else 0)
    slots.watch_fetches(ula, PAGE if paged_in else ENTRY_POINTS, 3 * PAGE if paged_in else 0x100)


def fetching(ula: Ula, address: int) -> None:
    if ula.overlay or ula.own_rom == 1:  # only 48 BASIC lets it in
        page(ula, not ula.overlay)


def _side(chip: Beta) -> int:
    return 0 if chip.system & LOWER_SIDE else 1


def _has_disk(ula: Ula) -> bool:
    """Only drive A is there."""
    return ula.drive.size != 0 and ula.beta.system & DRIVE_BITS == 0


def _is_movement(chip: Beta) -> bool:
    return chip.command < READ or chip.command & 0xF0 == ABORT


def read(ula: Ula, t: int, port: int) -> int:
    if not ula.overlay:
        return UNANSWERED
    chip, now = ula.beta, drive.clock(ula, t)
    if chip.size and now > chip.ready_at + PATIENCE:
        _end(chip, LOST_DATA)
    has_begun = now >= chip.ready_at
    wants_data = has_begun and chip.size != 0
    if port & 0x80:
        return (FINISHED if chip.finished and has_begun else 0) | (WANTS_DATA if wants_data else 0) | 0x3F
    register = port >> 5 & 3
    if register == DATA and wants_data and chip.command & 0xE0 != WRITE and chip.command < FORMAT:
        sector = drive.sector_under(ula.drive, _side(chip), chip.index)
        from_sector = chip.command < WRITE
        chip.data = drive.byte_of(ula.drive, sector, chip.at) if from_sector else _buffered(ula, chip.at)
        _next_byte(ula, now)
    if register != STATUS:
        return chip.track if register == TRACK else chip.sector if register == SECTOR else chip.data
    status = chip.status | (BUSY if chip.size or not has_begun else 0) | (0 if _has_disk(ula) else NOT_READY)
    chip.finished = 0 if has_begun else chip.finished
    if not _is_movement(chip):
        return status | (DATA_REQUEST if wants_data else 0)
    period = ula.timing.clock // TURNS_A_SECOND
    at_hole = _has_disk(ula) and now % period < period // 50
    return status | (INDEX if at_hole else 0) | (0 if ula.drive.cylinder else TRACK_0)


def write(ula: Ula, t: int, port: int, value: int) -> None:
    if not ula.overlay:
        return
    chip, now, register = ula.beta, drive.clock(ula, t), port >> 5 & 3
    if port & 0x80:
        chip.system = value
        if not value & NOT_RESET:
            chip.size = 0
            chip.sector = 1
            _obey(ula, now, 0x03)  # as the chip does when it is let go
    elif register == STATUS:
        if value & 0xF0 == ABORT or not chip.size:
            _obey(ula, now, value)
    elif register == TRACK:
        chip.track = value
    elif register == SECTOR:
        chip.sector = value
    else:
        chip.data = value
        if chip.size and chip.command >= FORMAT:
            ula.drive.buffer[chip.at & BUFFER_SIZE - 1] = value
            _next_byte(ula, now)
        elif chip.size and chip.command & 0xE0 == WRITE:
            drive.store(ula.drive, drive.sector_under(ula.drive, _side(chip), chip.index), chip.at, value)
            _next_byte(ula, now)


def _obey(ula: Ula, now: int, command: int) -> None:
    chip, kind = ula.beta, command & 0xF0
    chip.command, chip.ready_at = command, now + DELAY
    chip.status = chip.finished = chip.size = chip.at = 0
    is_twice_as_far = command >= READ and chip.track != 0 and ula.drive.cylinder == 2 * chip.track
    ula.drive.double_stepped = 1 if is_twice_as_far and _has_forty_cylinders(ula) else 0
    if kind == ABORT:
        chip.status, chip.ready_at = HEAD_LOADED, now
        chip.finished = 1 if command & 0x0F else 0
    elif command < READ:
        _move(ula)
    elif not _has_disk(ula):
        _end(chip, NOT_FOUND)
    elif command < READ_ID:
        _seek_sector(ula)
    elif kind == FORMAT:
        chip.size = TRACK_BYTES
    elif kind == READ_TRACK:
        _spell_track(ula)
    elif drive.sector_count(ula.drive, _side(chip)):
        sector = drive.sector_under(ula.drive, _side(chip), drive.turn(ula.drive, _side(chip)))
        _spell_id(ula, drive.identity_of(sector))
        chip.sector, chip.at = sector.c, chip.size - 6  # from just after the mark
    else:
        _end(chip, NOT_FOUND)


def _has_forty_cylinders(ula: Ula) -> bool:
    """TR-DOS steps twice for each cylinder of such a disk, since the drive has 80."""
    track = ula.drive.tracks[0]
    for index in range(track.count if ula.drive.size else 0):
        sector = track.sectors[index & drive.MOST_SECTORS - 1]
        if sector.r == TYPE_SECTOR:
            kind = drive.byte_of(ula.drive, sector, TYPE_AT)
            return kind == FORTY_TWO_SIDES or kind == FORTY_ONE_SIDE
    return False


def _move(ula: Ula) -> None:
    chip, command = ula.beta, ula.beta.command
    if command < SEEK:
        steps, chip.track = -drive.CYLINDERS, 0
    elif command < STEP:
        steps, chip.track = chip.data - chip.track, chip.data
    else:
        steps = -1 if command >= STEP_OUT or (command < STEP_IN and chip.outwards) else 1
        chip.track += steps if command & FOLLOW else 0
    chip.outwards = 1 if steps < 0 else 0 if steps else chip.outwards
    drive.step(ula.drive, steps if chip.system & DRIVE_BITS == 0 else 0)
    is_there = _has_disk(ula) and drive.sector_count(ula.drive, _side(chip)) != 0
    is_there = is_there and drive.sector_under(ula.drive, _side(chip), 0).c == chip.track
    lost = NOT_FOUND if command & VERIFY and not is_there else 0
    _end(chip, lost | (HEAD_LOADED if command & (LOAD_HEAD | VERIFY) else 0))


def _seek_sector(ula: Ula) -> None:
    chip, disk = ula.beta, ula.drive
    for _ in range(drive.sector_count(disk, _side(chip))):
        chip.index = drive.turn(disk, _side(chip))
        sector = drive.sector_under(disk, _side(chip), chip.index)
        if sector.c == chip.track and sector.r == chip.sector:
            chip.at, chip.size = 0, 128 << (sector.n & 3)
            return
    _end(chip, NOT_FOUND)


def _next_byte(ula: Ula, now: int) -> None:
    chip = ula.beta
    chip.at += 1
    chip.ready_at = now
    if chip.at < chip.size:
        return
    ula.drive.transfers += 1
    sector = drive.sector_under(ula.drive, _side(chip), chip.index)
    if chip.command >= FORMAT:
        _format(ula)
    elif chip.command & 0xE0 == WRITE:
        drive.finish_writing(ula.drive, sector, chip.size, chip.command & 1 != 0)
    elif chip.command < WRITE:
        chip.status |= (DELETED_MARK if sector.faults & DELETED else 0) | (
            CRC_ERROR if sector.faults & BAD_DATA else 0
        )
    if chip.command < READ_ID and chip.command & FOLLOW and not chip.status & CRC_ERROR:
        chip.sector += 1
        chip.ready_at = now + DELAY
        _seek_sector(ula)
    else:
        _end(chip, 0)


def _end(chip: Beta, status: int) -> None:
    chip.status |= status
    chip.size = 0
    chip.finished = 1


def lose_disk(chip: Beta) -> None:
    """A transfer cannot go on once its disk has left the drive."""
    if chip.size:
        _end(chip, LOST_DATA)


# Whole tracks


def _buffered(ula: Ula, at: int) -> int:
    return ula.drive.buffer[at & BUFFER_SIZE - 1]


def _spell(ula: Ula, value: int, count: int) -> None:
    chip = ula.beta
    for _ in range(count):
        ula.drive.buffer[chip.size & BUFFER_SIZE - 1] = value
        chip.size += 1
        chip.crc ^= (value & 0xFF) << 8
        for _bit in range(8):
            chip.crc = chip.crc << 1 ^ (0x1021 if chip.crc & 0x8000 else 0)


def _spell_mark(ula: Ula, mark: int) -> None:
    _spell(ula, 0, 12)
    ula.beta.crc = 0xFFFF
    _spell(ula, SYNC, 3)
    _spell(ula, mark, 1)


def _spell_number(ula: Ula, number: int, size: int) -> None:
    for place in range(size):
        _spell(ula, number >> 8 * (size - 1 - place), 1)


def _spell_id(ula: Ula, identity: int) -> None:
    _spell_mark(ula, ID_MARK)
    _spell_number(ula, identity, 4)
    _spell_number(ula, ula.beta.crc, 2)


def _spell_track(ula: Ula) -> None:
    """As TR-DOS would have laid it out, since an image keeps no gaps."""
    chip = ula.beta
    for index in range(drive.sector_count(ula.drive, _side(chip))):
        sector = drive.sector_under(ula.drive, _side(chip), index)
        _spell(ula, GAP_BYTE, 60 if index else 10)
        _spell_id(ula, drive.identity_of(sector))
        _spell(ula, GAP_BYTE, 22)
        _spell_mark(ula, DELETED_DATA_MARK if sector.faults & DELETED else DATA_MARK)
        for at in range(128 << (sector.n & 3)):
            _spell(ula, drive.byte_of(ula.drive, sector, at), 1)
        _spell_number(ula, chip.crc, 2)
    _spell(ula, GAP_BYTE, TRACK_BYTES - chip.size)


def _format(ula: Ula) -> None:
    """Find the sectors in what was written."""
    disk, side = ula.drive, _side(ula.beta)
    drive.erase(disk, side)
    at = identity = 0
    while at < TRACK_BYTES:
        mark = _buffered(ula, at + 1) if _buffered(ula, at) == WRITE_SYNC else 0
        at += 1
        if mark == ID_MARK:
            for place in range(4):
                identity = identity << 8 & 0xFFFFFFFF | _buffered(ula, at + 1 + place)
        elif mark == DATA_MARK or mark == DELETED_DATA_MARK:
            index, size = drive.sector_count(disk, side), 128 << (identity & 3)
            drive.add_sector(disk, side, identity, size, 0)
            for offset in range(size if drive.sector_count(disk, side) > index else 0):
                drive.store(
                    disk, drive.sector_under(disk, side, index), offset, _buffered(ula, at + 1 + offset)
                )
            at += size


def save(ula: Ula) -> dict[str, Any]:
    registers = bytes(getattr(ula.beta, name) for name in _STORED)
    return {"beta": registers, "in_tr_dos": bool(ula.overlay)} if ula.beta.has_rom else {}


def load(ula: Ula, snapshot: Any) -> None:
    """The machine finds its ROM."""
    for name, value in zip(_STORED, snapshot.beta, strict=False):
        setattr(ula.beta, name, value)


DEVICE = Device(Beta, (Port(0x1F, 0x1F, read, write),), save=save, load=load, fetching=fetching)
