"""The Beta 128's disk controller, at 1 MHz.

A command is timed, or else instant: then a sector is there as soon as it is asked for, and bytes wait for
the CPU. Either way its outcome may be known early, and shows only from `ready_at`.
"""

from ctypes import Structure, c_int16, c_int64, c_uint8, c_uint16

from rubberkey_ula import drive, rotation
from rubberkey_ula.devices import wd1793_tracks as tracks
from rubberkey_ula.drive import BAD_DATA, BUFFER_SIZE, DELETED, NO_DATA_MARK, Drive, SectorEntry, outlined
from rubberkey_ula.rotation import CRC_BYTES, ID_BYTES, ID_TO_DATA
from rubberkey_ula.state import Ula

DRIVE_BITS, LOWER_SIDE = 0x03, 0x10  # in the interface's system register
# Sources have FM as bit 5 low or as bit 6 high. Asking for both lets a program follow either for MFM.
DENSITY_BITS, SINGLE_DENSITY = 0x60, 0x40

SEEK, STEP, STEP_IN, STEP_OUT, READ, WRITE = 0x10, 0x20, 0x40, 0x60, 0x80, 0xA0
READ_ID, ABORT, READ_TRACK, FORMAT = 0xC0, 0xD0, 0xE0, 0xF0
VERIFY, LOAD_HEAD, FOLLOW = 0x04, 0x08, 0x10  # FOLLOW: a step updates TRACK, and a transfer goes on
SETTLE = AT_INDEX = 0x04  # in a transfer, and in ABORT
BUSY, NOT_FOUND, CRC_ERROR, NOT_READY = 0x01, 0x10, 0x08, 0x80
INDEX, TRACK_0, HEAD_LOADED = 0x02, 0x04, 0x20  # the status after a movement
DATA_REQUEST, LOST_DATA, DELETED_MARK = 0x02, 0x04, 0x20  # and after a transfer

STEP_TIMES, SETTLING = bytes((6, 12, 20, 30)), 30  # milliseconds
SEARCH_PULSES = 5
WRITE_REQUEST, WRITE_GRACE = 2, 8  # bytes from an ID until a write's first is asked for, and until it is due
DELAY, PATIENCE = 600, 20_000  # T-states before an instant command takes effect, and that its bytes wait
TYPE_SECTOR, TYPE_AT, FORTY_TWO_SIDES, FORTY_ONE_SIDE = 9, 0xE3, 0x17, 0x19  # where TR-DOS keeps the shape


class Beta(Structure):
    """The chip, and what the interface round it remembers."""

    _fields_ = (
        ("has_rom", c_uint8),
        ("is_borrowed", c_uint8),  # a program has jumped into the ROM, and not called it
        ("is_in_basic", c_uint8),  # TR-DOS has left by its way of calling the other ROM
        ("system", c_uint8),
        ("command", c_uint8),
        ("track", c_uint8),
        ("sector", c_uint8),
        ("data", c_uint8),
        ("status", c_uint8),  # its lasting bits
        ("finished", c_uint8),
        ("outwards", c_uint8),
        ("index", c_uint8),  # of the sector under way
        ("is_timed", c_uint8),
        ("is_moving", c_uint8),
        ("steps", c_int16),  # still to be made; negative is outwards
        ("crc", c_uint16),
        ("at", c_int64),
        ("size", c_int64),  # of the transfer; 0 if there is none
        ("ready_at", c_int64),  # by the clock: of the next byte or step, or of the command's end
        ("due", c_int64),  # when that byte is lost; or the index pulse that ABORT waits for
    )


def _side(chip: Beta) -> int:
    return 0 if chip.system & LOWER_SIDE else 1


def _is_fm(chip: Beta) -> bool:
    return chip.system & DENSITY_BITS == SINGLE_DENSITY


def _drive(ula: Ula) -> Drive:
    return drive.numbered(ula, ula.beta.system)


def _has_drive(chip: Beta) -> bool:
    """Drives C and D are not there."""
    return chip.system & DRIVE_BITS < 2


def _has_disk(ula: Ula) -> bool:
    return _has_drive(ula.beta) and _drive(ula).size != 0


@outlined
def _id_count(ula: Ula) -> int:
    return drive.legible_count(_drive(ula), _side(ula.beta), _is_fm(ula.beta)) if _has_disk(ula) else 0


@outlined
def _sector(ula: Ula) -> SectorEntry:
    return drive.sector_under(_drive(ula), _side(ula.beta), ula.beta.index)


def _writes(chip: Beta) -> bool:
    return chip.command & 0xE0 == WRITE or chip.command >= FORMAT


def _bytes(ula: Ula, count: int) -> int:
    """How long so many take the command."""
    return count * rotation.byte_time(ula, _is_fm(ula.beta)) if ula.beta.is_timed else 0


def _settle(ula: Ula) -> None:
    ula.beta.ready_at += rotation.milliseconds(ula, SETTLING) if ula.beta.is_timed else 0


# The registers


@outlined
def catch_up(ula: Ula, now: int) -> None:
    """Do whatever the chip would have done by now."""
    chip = ula.beta
    if not chip.is_timed:
        if chip.size and now > chip.ready_at + PATIENCE:
            _end(chip, LOST_DATA)
        return
    while chip.is_moving and now >= chip.ready_at:
        _step(ula)
    while chip.size and now >= chip.due:
        chip.status |= LOST_DATA
        if _writes(chip) and chip.at == 0:
            _end(chip, 0)
        else:
            _move_byte(ula, now, 0)
    if chip.command & (0xF0 | AT_INDEX) == ABORT | AT_INDEX and now >= chip.due and _has_disk(ula):
        chip.finished, chip.due = 1, rotation.index_pulse(ula, now, 1)


def wants_data(chip: Beta, now: int) -> bool:
    return chip.size != 0 and now >= chip.ready_at


def read_status(ula: Ula, now: int) -> int:
    chip = ula.beta
    status = chip.status | (0 if _has_disk(ula) else NOT_READY)
    if now >= chip.ready_at:
        chip.finished = 0
    if chip.size or now < chip.ready_at:
        status = status & ~(NOT_FOUND if chip.is_timed else 0) | BUSY
    if chip.command >= READ and chip.command & 0xF0 != ABORT:
        return status | (DATA_REQUEST if wants_data(chip, now) else 0)
    at_hole = _has_disk(ula) and rotation.is_at_index(ula, now)
    return status | (INDEX if at_hole else 0) | (0 if _drive(ula).cylinder else TRACK_0)


def read_data(ula: Ula, now: int) -> int:
    if wants_data(ula.beta, now) and not _writes(ula.beta):
        _move_byte(ula, now, 0)
    return ula.beta.data


def write_data(ula: Ula, now: int, value: int) -> None:
    chip = ula.beta
    chip.data = value
    if chip.size and _writes(chip) and (now >= chip.ready_at or not chip.is_timed):
        _move_byte(ula, now, value)


def write_command(ula: Ula, now: int, command: int, is_timed: bool) -> None:
    is_busy = ula.beta.size != 0 or (is_timed and ula.beta.is_timed != 0 and now < ula.beta.ready_at)
    if command & 0xF0 == ABORT or not is_busy:
        obey(ula, now, command, is_timed)


# Commands


@outlined
def obey(ula: Ula, now: int, command: int, is_timed: bool) -> None:
    chip, disk, kind = ula.beta, _drive(ula), command & 0xF0
    if chip.is_timed and chip.size and chip.at and chip.command & 0xE0 == WRITE:
        drive.spoil(disk, _sector(ula))
    chip.command, chip.is_timed = command, 1 if is_timed else 0
    chip.ready_at = now + (rotation.byte_time(ula, False) if is_timed else DELAY)
    chip.status = chip.finished = chip.size = chip.at = chip.is_moving = 0
    is_twice_as_far = command >= READ and chip.track != 0 and disk.cylinder == 2 * chip.track
    disk.double_stepped = 1 if is_twice_as_far and _has_forty_cylinders(disk) else 0
    if kind == ABORT:
        chip.status, chip.ready_at, chip.due = HEAD_LOADED, now, rotation.index_pulse(ula, now, 1)
        chip.finished = 1 if command & (0x08 if is_timed else 0x0F) else 0
    elif command < READ:
        _begin_moving(ula)
    elif not _has_disk(ula):
        _end(chip, NOT_FOUND)
    else:
        if command & SETTLE:
            _settle(ula)
        if command < READ_ID:
            _seek_sector(ula)
        elif kind == READ_ID:
            _read_id(ula)
        else:
            _begin_track(ula)


def _has_forty_cylinders(disk: Drive) -> bool:
    """TR-DOS steps twice for each cylinder of such a disk, since the drive has 80."""
    track = disk.tracks[0]
    for index in range(track.count if disk.size else 0):
        sector = track.sectors[index & drive.MOST_SECTORS - 1]
        if sector.r == TYPE_SECTOR:
            kind = drive.byte_of(disk, sector, TYPE_AT)
            return kind == FORTY_TWO_SIDES or kind == FORTY_ONE_SIDE
    return False


def _begin_moving(ula: Ula) -> None:
    chip, command = ula.beta, ula.beta.command
    if command < SEEK:
        chip.steps, chip.track = -_drive(ula).cylinder, 0
    elif command < STEP:
        chip.steps = chip.data - chip.track
    else:
        chip.steps = -1 if command >= STEP_OUT or (command < STEP_IN and chip.outwards) else 1
    chip.outwards = 1 if chip.steps < 0 or command < SEEK else 0 if chip.steps else chip.outwards
    chip.is_moving, chip.status = 1, HEAD_LOADED if command & (LOAD_HEAD | VERIFY) else 0
    while chip.is_moving and not chip.is_timed:
        _step(ula)


@outlined
def _step(ula: Ula) -> None:
    """Or, after the last, end the command."""
    chip = ula.beta
    if chip.steps:
        direction = -1 if chip.steps < 0 else 1
        chip.steps -= direction
        chip.track += direction if chip.command & FOLLOW else 0  # which SEEK has too
        drive.step(_drive(ula), direction if _has_drive(chip) else 0)
        chip.ready_at += rotation.milliseconds(ula, STEP_TIMES[chip.command & 3]) if chip.is_timed else 0
        return
    chip.is_moving = 0
    if chip.command & VERIFY:
        _settle(ula)
        next_sector = _drive(ula).next_sector
        _find(ula)
        _drive(ula).next_sector = next_sector  # an instant command takes the disk no further round
    _end(chip, 0)


@outlined
def _find(ula: Ula) -> bool:
    """Wait for the end of the ID that the command is after, or else end it."""
    chip, disk, count = ula.beta, _drive(ula), _id_count(ula)
    if chip.is_timed:
        rotation.turn_to(ula, disk, _side(chip), chip.ready_at)
    for _ in range(count):
        chip.index = drive.turn(disk, _side(chip))
        if _is_wanted(chip, _sector(ula)):
            if chip.is_timed:
                chip.ready_at = rotation.id_begins(ula, chip.ready_at, chip.index, count)
            chip.ready_at += _bytes(ula, ID_BYTES)
            return True
    if chip.is_timed:
        chip.ready_at = rotation.index_pulse(ula, chip.ready_at, SEARCH_PULSES)
    _end(chip, NOT_FOUND)
    return False


def _is_wanted(chip: Beta, sector: SectorEntry) -> bool:
    """Notes a bad CRC in an ID that would have done."""
    fits = sector.c == chip.track and (chip.command < READ or sector.r == chip.sector)
    if not fits and chip.command < READ_ID:
        return False
    chip.status = chip.status & ~CRC_ERROR | (CRC_ERROR if drive.has_bad_id(sector) else 0)
    lacks_data = READ <= chip.command < WRITE and sector.faults & NO_DATA_MARK != 0
    return chip.command >= READ_ID or not (drive.has_bad_id(sector) or lacks_data)


@outlined
def _seek_sector(ula: Ula) -> None:
    chip = ula.beta
    if _find(ula):
        chip.at, chip.size = 0, 128 << (_sector(ula).n & 3)
        chip.ready_at += _bytes(ula, WRITE_REQUEST if _writes(chip) else ID_TO_DATA + 1)
        chip.due = chip.ready_at + _bytes(ula, WRITE_GRACE if _writes(chip) else 1)


def _read_id(ula: Ula) -> None:
    chip = ula.beta
    if _find(ula):
        tracks.spell_id(chip, _drive(ula), _sector(ula))
        chip.sector, chip.at = _sector(ula).c, chip.size - 6  # from just after the mark
        chip.ready_at -= _bytes(ula, 5)
        chip.due = chip.ready_at + _bytes(ula, 1)


def _begin_track(ula: Ula) -> None:
    """From one index pulse to the next. The first byte to be written is asked for at once."""
    chip = ula.beta
    chip.due = rotation.index_pulse(ula, chip.ready_at, 1)
    if chip.command >= FORMAT:
        chip.size = tracks.length(_is_fm(chip))
        return
    tracks.spell_track(chip, _drive(ula), _side(chip), _is_fm(chip))
    if chip.is_timed:
        chip.ready_at = chip.due + _bytes(ula, 1)
        chip.due += _bytes(ula, 2)


@outlined
def _move_byte(ula: Ula, now: int, value: int) -> None:
    """From the disk to the data register, or `value` to the disk."""
    chip, disk, passing = ula.beta, _drive(ula), 1
    if chip.command >= FORMAT:
        disk.buffer[chip.at & BUFFER_SIZE - 1] = value
        if chip.is_timed and value == tracks.WRITE_CRC:
            passing = CRC_BYTES
            chip.size -= 1 if chip.size > 1 else 0
        if chip.at == 0:
            chip.ready_at, passing = chip.due, 0
    elif _writes(chip):
        drive.store(disk, _sector(ula), chip.at, value)
        passing = 1 if chip.at else ID_TO_DATA - WRITE_REQUEST
    elif chip.command < WRITE:
        chip.data = drive.byte_of(disk, _sector(ula), chip.at)
    else:
        chip.data = tracks.buffered(disk, chip.at)
    chip.at += 1
    chip.ready_at = chip.ready_at + _bytes(ula, passing) if chip.is_timed else now
    chip.due = chip.ready_at + _bytes(ula, 1)
    if chip.at >= chip.size:
        _finish_transfer(ula)


def _finish_transfer(ula: Ula) -> None:
    chip, disk, sector = ula.beta, _drive(ula), _sector(ula)
    disk.transfers += 1
    if chip.command >= FORMAT:
        tracks.format_track(disk, _side(chip), chip.size, _is_fm(chip))
    elif _writes(chip):
        drive.finish_writing(disk, sector, chip.size, chip.command & 1 != 0)
    elif chip.command < WRITE:
        chip.status |= DELETED_MARK if sector.faults & DELETED else 0
        chip.status |= CRC_ERROR if sector.faults & BAD_DATA else 0
    chip.ready_at += _bytes(ula, CRC_BYTES - 1 if chip.command < READ_ID else 0)
    if chip.command < READ_ID and chip.command & FOLLOW and not chip.status & CRC_ERROR:
        chip.sector += 1
        chip.ready_at += 0 if chip.is_timed else DELAY
        _seek_sector(ula)
    else:
        _end(chip, 0)


def _end(chip: Beta, status: int) -> None:
    chip.status |= status
    chip.size = 0
    chip.finished = 1


def lose_disk(chip: Beta) -> None:
    """A transfer cannot go on once its disk has left the drive, or another drive is chosen."""
    if chip.size:
        _end(chip, LOST_DATA)
