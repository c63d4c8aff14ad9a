"""The +3's disk controller. A sector is there as soon as it is asked for, and bytes wait for the CPU."""

from ctypes import Structure, c_int64, c_uint8, c_uint16

from rubberkey_ula import drive
from rubberkey_ula.devices import Device, Port
from rubberkey_ula.devices.gate_array import MOTOR
from rubberkey_ula.drive import BAD_CRC, BAD_DATA, DELETED, NO_DATA_MARK, NO_MARK
from rubberkey_ula.state import Ula

COMMAND, READING, WRITING, RESULT = range(4)
MAIN_STATUS = bytes((0x80, 0xF0, 0xB0, 0xD0))  # by phase: ready, direction, data phase, busy
BUSY = 0x10

READ_TRACK, SPECIFY, SENSE_DRIVE, WRITE, READ, RECALIBRATE, SENSE_INTERRUPT = range(2, 9)
WRITE_DELETED, READ_ID, READ_DELETED, FORMAT, SEEK = 0x09, 0x0A, 0x0C, 0x0D, 0x0F
SCAN_EQUAL, SCAN_LOW, SCAN_HIGH = 0x11, 0x19, 0x1D
LENGTHS = bytes.fromhex("01010903 02090902 01090201 09060103 01090101 01010101 01090101 01090101")
MULTI_TRACK, SKIP = 0x80, 0x20
UNIT, C, H, R, N, LAST_R, DATA_LENGTH = 1, 2, 3, 4, 5, 6, 8  # places in a command
FORMAT_N, FORMAT_COUNT, FORMAT_FILLER = 2, 3, 5

NOT_READY, SEEK_END, ABNORMAL, INVALID = 0x08, 0x20, 0x40, 0x80  # in status register 0
READY_CHANGED = ABNORMAL | INVALID
NO_SECTOR, OVERRUN, END_OF_CYLINDER = 0x0004, 0x0010, 0x0080  # beside those in drive.py
BAD_CYLINDER, SCAN_FAILED, SCAN_HIT, WRONG_CYLINDER = 0x0200, 0x0400, 0x0800, 0x1000
PATIENCE = 8000  # T-states from one byte to the next, after which the CPU has given up on the sector


class Upd765(Structure):
    _fields_ = (
        ("phase", c_uint8),
        ("count", c_uint8),  # of the command's bytes so far, or of the results'
        ("command", c_uint8 * 16),
        ("results", c_uint8 * 8),
        ("result_count", c_uint8),
        ("seek_ends", c_uint8 * 2),  # for each unit, the status that waits to be sensed
        ("cylinders", c_uint8 * 2),  # where it believes each head to be
        ("faults", c_uint16),
        ("index", c_uint8),  # of the sector under way
        ("sectors_done", c_uint8),
        ("rereads", c_uint8),  # of weak sectors
        ("at", c_int64),
        ("size", c_int64),
        ("identity", c_int64),  # of a sector that is being formatted
        ("due", c_int64),  # the clock by which the next byte must move; 0 before the first
    )


def _operation(chip: Upd765) -> int:
    return chip.command[0] & 0x1F


def _side(chip: Upd765) -> int:
    return chip.command[UNIT] >> 2 & 1


def _is_ready(ula: Ula) -> bool:
    """Only drive A is there."""
    return ula.upd765.command[UNIT] & 1 == 0 and ula.drive.size != 0 and ula.gate_array.latch & MOTOR != 0


def _size(n: int) -> int:
    return 128 << (n if n < 8 else 8)


def read_status(ula: Ula, t: int, port: int) -> int:
    chip = ula.upd765
    if READING <= chip.phase <= WRITING and 0 < chip.due < drive.clock(ula, t):
        _end(chip, ABNORMAL, OVERRUN)
    return MAIN_STATUS[chip.phase & 3] | (BUSY if chip.count else 0)


def read_data(ula: Ula, t: int, port: int) -> int:
    chip = ula.upd765
    if chip.phase == RESULT:
        value = chip.results[chip.count & 7]
        chip.count += 1
        if chip.count >= chip.result_count:
            chip.phase, chip.count = COMMAND, 0
        return value
    if chip.phase != READING:
        return 0xFF
    value = _reading(ula)
    _next_byte(ula, t)
    return value


def write_data(ula: Ula, t: int, port: int, value: int) -> None:
    chip = ula.upd765
    if chip.phase == COMMAND:
        chip.command[chip.count & 15] = value
        chip.count += 1
        if chip.count >= LENGTHS[_operation(chip)]:
            chip.count = 0
            _obey(ula)
    elif chip.phase == WRITING:
        sector = drive.sector_under(ula.drive, _side(chip), chip.index)
        if _operation(chip) == FORMAT:
            chip.identity = (chip.identity << 8 | value) & 0xFFFFFFFF
        elif _operation(chip) < SCAN_EQUAL:
            drive.store(ula.drive, sector, chip.at, value)
        else:
            _compare(chip, drive.byte_of(ula.drive, sector, chip.at), value)
        _next_byte(ula, t)


def _compare(chip: Upd765, found: int, wanted: int) -> None:
    if found != wanted and found != 0xFF and wanted != 0xFF:  # which matches anything
        chip.faults &= ~SCAN_HIT
        if _operation(chip) != (SCAN_LOW if found < wanted else SCAN_HIGH):
            chip.faults |= SCAN_FAILED


def _reading(ula: Ula) -> int:
    """A sector with a bad CRC reads differently each time, and Speedlock insists that it does."""
    chip, disk = ula.upd765, ula.drive
    sector = drive.sector_under(disk, _side(chip), chip.index)
    size = _size(sector.n)
    if sector.length > size and sector.length % size == 0:
        return drive.byte_of(disk, sector, chip.rereads % (sector.length // size) * size + chip.at)
    value = drive.byte_of(disk, sector, chip.at)
    if not sector.faults & BAD_DATA or sector.c != 0 or size != 512:
        return value
    # With one reading only, make up the others. A first half that is all filler is sound.
    is_sound = chip.at < 256 and drive.byte_of(disk, sector, 0) == drive.byte_of(disk, sector, 255)
    return value if is_sound else (value + chip.rereads * (chip.at | 1)) & 0xFF


def _obey(ula: Ula) -> None:
    chip, operation = ula.upd765, _operation(ula.upd765)
    unit = chip.command[UNIT] & 1
    chip.faults = chip.sectors_done = chip.due = 0
    if operation == SPECIFY:
        return
    if operation == SENSE_INTERRUPT and (chip.seek_ends[0] or chip.seek_ends[1]):
        unit = 0 if chip.seek_ends[0] else 1
        chip.results[0], chip.results[1] = chip.seek_ends[unit], chip.cylinders[unit]
        chip.seek_ends[unit] = 0
        _offer(chip, 2)
    elif LENGTHS[operation] == 1:
        chip.results[0] = INVALID
        _offer(chip, 1)
    elif operation == SENSE_DRIVE:
        at_start = 0x10 if unit == 0 and ula.drive.cylinder == 0 else 0
        protected = 0x40 if unit == 0 and not ula.drive.size else 0  # as an empty drive's sensor says
        chip.results[0] = chip.command[UNIT] & 7 | at_start | protected | (0x20 if _is_ready(ula) else 0)
        _offer(chip, 1)
    elif operation == RECALIBRATE or operation == SEEK:
        chip.seek_ends[unit] = (
            chip.command[UNIT] & 3 | SEEK_END | (0 if _is_ready(ula) else ABNORMAL | NOT_READY)
        )
        if _is_ready(ula):
            to = chip.command[C] if operation == SEEK else 0
            drive.step(ula.drive, to - chip.cylinders[0] if operation == SEEK else -drive.CYLINDERS)
            chip.cylinders[0] = to
    elif not _is_ready(ula):
        _end(chip, ABNORMAL | NOT_READY, 0)
    elif operation == FORMAT:
        drive.erase(ula.drive, _side(chip))
        _begin(chip, WRITING, 4)
    elif not drive.sector_count(ula.drive, _side(chip)):
        _end(chip, ABNORMAL, NO_MARK)
    elif operation == READ_ID:
        sector = drive.sector_under(ula.drive, _side(chip), drive.turn(ula.drive, _side(chip)))
        chip.command[C], chip.command[H] = sector.c, sector.h
        chip.command[R], chip.command[N] = sector.r, sector.n
        _end(chip, 0, 0)
    else:
        _seek_sector(ula)


def _wanted(chip: Upd765) -> int:
    return chip.command[C] << 24 | chip.command[H] << 16 | chip.command[R] << 8 | chip.command[N]


def _find(ula: Ula) -> bool:
    """By its ID, within one turn. A whole track is read from the index hole, whatever its IDs."""
    chip, disk = ula.upd765, ula.drive
    side, wrong = _side(chip), 0
    if _operation(chip) == READ_TRACK and not chip.sectors_done:
        disk.next_sector = 0
    for _ in range(drive.sector_count(disk, side)):
        chip.index = drive.turn(disk, side)
        sector = drive.sector_under(disk, side, chip.index)
        if drive.identity_of(sector) == _wanted(chip):
            return True
        if _operation(chip) == READ_TRACK:
            chip.faults |= NO_SECTOR
            return True
        if sector.c != chip.command[C]:
            wrong = BAD_CYLINDER if sector.c == 0xFF else WRONG_CYLINDER
    _end(chip, ABNORMAL, NO_SECTOR | wrong)
    return False


def _has_other_mark(ula: Ula) -> bool:
    chip = ula.upd765
    deleted = drive.sector_under(ula.drive, _side(chip), chip.index).faults & DELETED != 0
    return _operation(chip) != READ_TRACK and deleted != (_operation(chip) == READ_DELETED)


def _seek_sector(ula: Ula) -> None:
    chip, operation = ula.upd765, _operation(ula.upd765)
    writes = operation == WRITE or operation == WRITE_DELETED
    while _find(ula):
        faults = drive.sector_under(ula.drive, _side(chip), chip.index).faults
        if faults & (BAD_CRC | BAD_DATA) == BAD_CRC and operation != READ_TRACK:  # in the ID
            _end(chip, ABNORMAL, BAD_CRC)
        elif faults & NO_DATA_MARK and not writes:
            _end(chip, ABNORMAL, NO_MARK | NO_DATA_MARK)
        elif not writes and chip.command[0] & SKIP and _has_other_mark(ula):
            chip.faults |= DELETED
            if _advance(chip):
                continue
        else:
            if operation >= SCAN_EQUAL:
                chip.faults = chip.faults & ~SCAN_FAILED | SCAN_HIT
            short = chip.command[N] == 0 and 0 < chip.command[DATA_LENGTH] < 128 and operation < SCAN_EQUAL
            size = chip.command[DATA_LENGTH] if short else _size(chip.command[N])
            _begin(chip, WRITING if writes or operation >= SCAN_EQUAL else READING, size)
        return


def _begin(chip: Upd765, phase: int, size: int) -> None:
    chip.phase, chip.size = phase, size
    chip.at = chip.due = 0


def _next_byte(ula: Ula, t: int) -> None:
    chip = ula.upd765
    chip.at += 1
    chip.due = drive.clock(ula, t) + PATIENCE
    if chip.at >= chip.size:
        chip.sectors_done += 1
        ula.drive.transfers += 1
        if _finish_sector(ula) and _advance(chip):
            _seek_sector(ula)


def _finish_sector(ula: Ula) -> bool:
    """Whether the command goes on to another."""
    chip, operation = ula.upd765, _operation(ula.upd765)
    sector = drive.sector_under(ula.drive, _side(chip), chip.index)
    if operation == FORMAT:
        size = _size(chip.command[FORMAT_N])
        drive.add_sector(ula.drive, _side(chip), chip.identity, size, chip.command[FORMAT_FILLER])
        chip.at = 0
        if chip.sectors_done >= chip.command[FORMAT_COUNT]:
            _end(chip, 0, 0)
        return False
    if operation == WRITE or operation == WRITE_DELETED:
        drive.finish_writing(ula.drive, sector, chip.size, operation == WRITE_DELETED)
        return True
    other_mark = DELETED if _has_other_mark(ula) else 0
    if sector.faults & BAD_DATA or chip.size > _size(sector.n):
        chip.rereads += 1
        chip.faults |= BAD_CRC | BAD_DATA
        if operation != READ_TRACK:
            _end(chip, ABNORMAL, other_mark)
    elif other_mark:
        _end(chip, ABNORMAL, other_mark | (END_OF_CYLINDER if chip.command[R] == chip.command[LAST_R] else 0))
    elif operation >= SCAN_EQUAL and not chip.faults & SCAN_FAILED:
        _end(chip, 0, 0)
    return chip.phase != RESULT


def _advance(chip: Upd765) -> bool:
    """The +3 never signals a terminal count, so even a good transfer runs off the end."""
    done = chip.sectors_done if _operation(chip) == READ_TRACK else chip.command[R]
    if done != chip.command[LAST_R]:
        chip.command[R] += 1
    elif chip.command[0] & MULTI_TRACK and not _side(chip):
        chip.command[UNIT] |= 4
        chip.command[H] ^= 1
        chip.command[R] = 1
    else:
        is_scan = _operation(chip) >= SCAN_EQUAL
        _end(chip, 0 if is_scan else ABNORMAL, 0 if is_scan else END_OF_CYLINDER)
        return False
    return True


def _end(chip: Upd765, status: int, faults: int) -> None:
    faults |= chip.faults
    chip.results[0], chip.results[1], chip.results[2] = status | chip.command[UNIT] & 7, faults, faults >> 8
    for offset in range(4):
        chip.results[3 + offset] = chip.command[C + offset]
    _offer(chip, 7)


def lose_disk(chip: Upd765) -> None:
    """A transfer ends when the drive's ready signal changes."""
    if READING <= chip.phase <= WRITING:
        _end(chip, READY_CHANGED | NOT_READY, 0)


def _offer(chip: Upd765, count: int) -> None:
    chip.phase, chip.count, chip.result_count = RESULT, 0, count


DEVICE = Device(Upd765, (Port(0xF002, 0x2000, read_status), Port(0xF002, 0x3000, read_data, write_data)))
