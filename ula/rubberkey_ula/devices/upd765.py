"""The +3's disk controller, at 4 MHz.

A command is timed, or else instant: then a sector is there as soon as it is asked for, and bytes wait for
the CPU. Either way its outcome may be known early, and shows only from `ready_at`.
"""

from ctypes import Structure, c_int64, c_uint8, c_uint16

from rubberkey_ula import drive, rotation
from rubberkey_ula.devices import Device, Port
from rubberkey_ula.devices.gate_array import MOTOR
from rubberkey_ula.drive import (
    BAD_CRC,
    BAD_DATA,
    DELETED,
    FM,
    NO_DATA_MARK,
    NO_MARK,
    Drive,
    SectorEntry,
    outlined,
)
from rubberkey_ula.models import Board
from rubberkey_ula.rotation import CRC_BYTES, ID_BYTES, ID_TO_DATA
from rubberkey_ula.state import Ula

COMMAND, READING, WRITING, RESULT = range(4)
MAIN_STATUS = bytes((0x80, 0xF0, 0xB0, 0xD0))  # by phase: ready, direction, data phase, busy
WAITING_STATUS = bytes((0x80, 0x70, 0x30, 0x30))  # until the disk has come round
BUSY = 0x10

READ_TRACK, SPECIFY, SENSE_DRIVE, WRITE, READ, RECALIBRATE, SENSE_INTERRUPT = range(2, 9)
WRITE_DELETED, READ_ID, READ_DELETED, FORMAT, SEEK = 0x09, 0x0A, 0x0C, 0x0D, 0x0F
SCAN_EQUAL, SCAN_LOW, SCAN_HIGH = 0x11, 0x19, 0x1D
LENGTHS = bytes.fromhex("01010903 02090902 01090201 09060103 01090101 01010101 01090101 01090101")
MULTI_TRACK, MFM, SKIP = 0x80, 0x40, 0x20
UNIT, C, H, R, N, LAST_R, DATA_LENGTH = 1, 2, 3, 4, 5, 6, 8  # places in a command
FORMAT_N, FORMAT_COUNT, FORMAT_FILLER = 2, 3, 5

NOT_READY, SEEK_END, ABNORMAL, INVALID = 0x08, 0x20, 0x40, 0x80  # in status register 0
READY_CHANGED = ABNORMAL | INVALID
NO_SECTOR, OVERRUN, END_OF_CYLINDER = 0x0004, 0x0010, 0x0080  # beside those in drive.py
BAD_CYLINDER, SCAN_FAILED, SCAN_HIT, WRONG_CYLINDER = 0x0200, 0x0400, 0x0800, 0x1000
PATIENCE = 8000  # T-states from one byte of an instant command to the next, before it overruns
GRACE = 26  # microseconds that a timed command's byte waits, in MFM
SEARCH_PULSES = 2
USUAL_TIMES = 0xAF, 0x03  # what +3DOS specifies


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
        ("due", c_int64),  # the clock by which the next byte must move; 0 if there is no hurry
        ("is_timed", c_uint8),
        ("times", c_uint8 * 2),  # as specified: of a step and of unloading the head; of loading it
        ("seeking", c_uint8),  # a bit for each unit whose timed seek has not been sensed
        ("ready_at", c_int64),  # by the clock: of the next byte, or of the results
        ("arrivals", c_int64 * 2),  # when each unit's seek ends
        ("unloads_at", c_int64),  # the head
    )


def power_on(ula: Ula, board: Board) -> None:
    drive.power_on(ula, board)
    ula.upd765.times[:] = USUAL_TIMES  # since other emulators' snapshots do not have them


def _operation(chip: Upd765) -> int:
    return chip.command[0] & 0x1F


def _side(chip: Upd765) -> int:
    return chip.command[UNIT] >> 2 & 1


def _is_fm(chip: Upd765) -> bool:
    return chip.command[0] & MFM == 0


def _writes(chip: Upd765) -> bool:
    return _operation(chip) == WRITE or _operation(chip) == WRITE_DELETED


def _drive(ula: Ula) -> Drive:
    return drive.numbered(ula, ula.upd765.command[UNIT])


@outlined
def _sector(ula: Ula) -> SectorEntry:
    return drive.sector_under(_drive(ula), _side(ula.upd765), ula.upd765.index)


def _is_ready(ula: Ula) -> bool:
    return _drive(ula).size != 0 and ula.gate_array.latch & MOTOR != 0


def _size(n: int) -> int:
    return 128 << (n if n < 8 else 8)


def _pass_bytes(ula: Ula, count: int) -> None:
    chip = ula.upd765
    chip.ready_at += count * rotation.byte_time(ula, _is_fm(chip)) if chip.is_timed else 0


def _await_index(ula: Ula, pulses: int) -> None:
    if ula.upd765.is_timed:
        ula.upd765.ready_at = rotation.index_pulse(ula, ula.upd765.ready_at, pulses)


def _await_id(ula: Ula, index: int, count: int) -> None:
    if ula.upd765.is_timed:
        ula.upd765.ready_at = rotation.id_begins(ula, ula.upd765.ready_at, index, count)


def _set_due(ula: Ula) -> None:
    chip = ula.upd765
    if chip.is_timed:
        chip.due = chip.ready_at + rotation.microseconds(ula, 2 * GRACE if _is_fm(chip) else GRACE)


def _is_waiting(chip: Upd765, now: int) -> bool:
    return chip.is_timed != 0 and chip.phase != COMMAND and now < chip.ready_at


@outlined
def _check_overrun(ula: Ula, now: int) -> None:
    chip = ula.upd765
    if READING <= chip.phase <= WRITING and 0 < chip.due < now:
        if chip.is_timed and _writes(chip):
            drive.spoil(_drive(ula), _sector(ula))
        _end(chip, ABNORMAL, OVERRUN)


@outlined
def read_status(ula: Ula, t: int, port: int) -> int:
    chip, now = ula.upd765, rotation.clock(ula, t)
    _check_overrun(ula, now)
    status = WAITING_STATUS[chip.phase & 3] if _is_waiting(chip, now) else MAIN_STATUS[chip.phase & 3]
    return status | (BUSY if chip.count else 0) | chip.seeking & 3


@outlined
def read_data(ula: Ula, t: int, port: int) -> int:
    chip, now = ula.upd765, rotation.clock(ula, t)
    if chip.is_timed:
        _check_overrun(ula, now)
    if _is_waiting(chip, now):
        return 0xFF
    if chip.phase == RESULT:
        value = chip.results[chip.count & 7]
        chip.count += 1
        if chip.count >= chip.result_count:
            chip.phase, chip.count = COMMAND, 0
        return value
    if chip.phase != READING:
        return 0xFF
    value = _reading(ula)
    _next_byte(ula, now)
    return value


@outlined
def write_data(ula: Ula, t: int, port: int, value: int) -> None:
    chip, now = ula.upd765, rotation.clock(ula, t)
    if chip.is_timed:
        _check_overrun(ula, now)
    if chip.phase == COMMAND:
        chip.command[chip.count & 15] = value
        chip.count += 1
        if chip.count >= LENGTHS[_operation(chip)]:
            chip.count = 0
            _obey(ula, now)
    elif chip.phase == WRITING and not _is_waiting(chip, now):
        if _operation(chip) == FORMAT:
            chip.identity = (chip.identity << 8 | value) & 0xFFFFFFFF
        elif _operation(chip) < SCAN_EQUAL:
            drive.store(_drive(ula), _sector(ula), chip.at, value)
        else:
            _compare(chip, drive.byte_of(_drive(ula), _sector(ula), chip.at), value)
        _next_byte(ula, now)


def _compare(chip: Upd765, found: int, wanted: int) -> None:
    if found != wanted and found != 0xFF and wanted != 0xFF:  # which matches anything
        chip.faults &= ~SCAN_HIT
        if _operation(chip) != (SCAN_LOW if found < wanted else SCAN_HIGH):
            chip.faults |= SCAN_FAILED


def _reading(ula: Ula) -> int:
    """A sector with a bad CRC reads differently each time, and Speedlock insists that it does."""
    chip, disk, sector = ula.upd765, _drive(ula), _sector(ula)
    size = _size(sector.n)
    if sector.length > size and sector.length % size == 0:
        return drive.byte_of(disk, sector, chip.rereads % (sector.length // size) * size + chip.at)
    value = drive.byte_of(disk, sector, chip.at)
    if not sector.faults & BAD_DATA or sector.c != 0 or size != 512:
        return value
    # With one reading only, make up the others. A first half that is all filler is sound.
    is_sound = chip.at < 256 and drive.byte_of(disk, sector, 0) == drive.byte_of(disk, sector, 255)
    return value if is_sound else (value + chip.rereads * (chip.at | 1)) & 0xFF


def _obey(ula: Ula, now: int) -> None:
    chip, operation = ula.upd765, _operation(ula.upd765)
    if chip.is_timed and chip.unloads_at < 0:  # the last command used the head
        chip.unloads_at = chip.ready_at + rotation.milliseconds(ula, 32 * ((chip.times[0] - 1 & 15) + 1))
    chip.faults = chip.sectors_done = chip.due = 0
    chip.is_timed, chip.ready_at = 1 if ula.cable.real_time or not ula.cable.by_rom else 0, now
    if operation == SPECIFY:
        chip.times[0], chip.times[1] = chip.command[1], chip.command[2]
    elif LENGTHS[operation] == 1:
        _sense_interrupt(chip, now)
    elif operation == SENSE_DRIVE:
        _sense_drive(ula, now)
    elif operation == RECALIBRATE or operation == SEEK:
        _seek(ula, now)
    elif not _is_ready(ula):
        _end(chip, ABNORMAL | NOT_READY, 0)
    else:
        if chip.is_timed:
            _load_head(ula)
        _begin_on_track(ula)


def _sense_interrupt(chip: Upd765, now: int) -> None:
    """With no seek that has ended, it is as invalid as any other command of one byte."""
    for unit in range(2 if _operation(chip) == SENSE_INTERRUPT else 0):
        if chip.seek_ends[unit] and not _is_on_its_way(chip, unit, now):
            chip.results[0], chip.results[1] = chip.seek_ends[unit], chip.cylinders[unit]
            chip.seek_ends[unit] = 0
            chip.seeking &= ~(1 << unit)
            _offer(chip, 2)
            return
    chip.results[0] = INVALID
    _offer(chip, 1)


def _is_on_its_way(chip: Upd765, unit: int, now: int) -> bool:
    return chip.seeking >> unit & 1 != 0 and now < chip.arrivals[unit]


def _sense_drive(ula: Ula, now: int) -> None:
    chip, disk, unit = ula.upd765, _drive(ula), ula.upd765.command[UNIT] & 1
    chip.results[0] = chip.command[UNIT] & 7
    if unit == 0 or ula.cable.has_b:
        at_start = 0x10 if disk.cylinder == 0 and not _is_on_its_way(chip, unit, now) else 0
        protected = 0 if disk.size else 0x40  # as an empty drive's sensor says
        chip.results[0] |= at_start | protected | (0x20 if _is_ready(ula) else 0)
    _offer(chip, 1)


def _seek(ula: Ula, now: int) -> None:
    chip, disk, unit = ula.upd765, _drive(ula), ula.upd765.command[UNIT] & 1
    start, steps = chip.arrivals[unit] if _is_on_its_way(chip, unit, now) else now, 0
    chip.seek_ends[unit] = chip.command[UNIT] & 3 | SEEK_END | (0 if _is_ready(ula) else ABNORMAL | NOT_READY)
    if _is_ready(ula):
        to = chip.command[C] if _operation(chip) == SEEK else 0
        steps = to - (chip.cylinders[unit] if _operation(chip) == SEEK else disk.cylinder)
        drive.step(disk, steps)
        chip.cylinders[unit] = to
    step_time = rotation.milliseconds(ula, 2 * (16 - (chip.times[0] >> 4)))
    chip.arrivals[unit] = start + (-steps if steps < 0 else steps) * step_time
    chip.seeking = chip.seeking & ~(1 << unit) | chip.is_timed << unit


def _load_head(ula: Ula) -> None:
    chip, unit = ula.upd765, ula.upd765.command[UNIT] & 1
    if _is_on_its_way(chip, unit, chip.ready_at):
        chip.ready_at = chip.arrivals[unit]
    if chip.ready_at >= chip.unloads_at:
        chip.ready_at += rotation.milliseconds(ula, 4 * (((chip.times[1] >> 1) - 1 & 127) + 1))
    chip.unloads_at = -1


def _begin_on_track(ula: Ula) -> None:
    chip, operation = ula.upd765, _operation(ula.upd765)
    if operation == FORMAT:
        drive.erase(_drive(ula), _side(chip))
        _await_index(ula, 1)
        _await_id(ula, 0, 1)
        _begin(ula, WRITING, 4)
    elif not _id_count(ula):
        _await_index(ula, SEARCH_PULSES)
        _end(chip, ABNORMAL, NO_MARK)
    elif operation == READ_ID:
        _read_id(ula)
    else:
        _seek_sector(ula)


@outlined
def _id_count(ula: Ula) -> int:
    return drive.legible_count(_drive(ula), _side(ula.upd765), _is_fm(ula.upd765))


def _read_id(ula: Ula) -> None:
    """One with a bad CRC is passed over, as a real NEC D765AC-2 was seen to do."""
    chip, disk, count = ula.upd765, _drive(ula), _id_count(ula)
    if chip.is_timed:
        rotation.turn_to(ula, disk, _side(chip), chip.ready_at)
    for _ in range(count):
        chip.index = drive.turn(disk, _side(chip))
        sector = _sector(ula)
        if not drive.has_bad_id(sector):
            chip.command[C], chip.command[H] = sector.c, sector.h
            chip.command[R], chip.command[N] = sector.r, sector.n
            _await_id(ula, chip.index, count)
            _pass_bytes(ula, ID_BYTES)
            _end(chip, 0, 0)
            return
    _await_index(ula, SEARCH_PULSES)
    _end(chip, ABNORMAL, NO_MARK | NO_SECTOR)


def _wanted(chip: Upd765) -> int:
    return chip.command[C] << 24 | chip.command[H] << 16 | chip.command[R] << 8 | chip.command[N]


def _find(ula: Ula) -> bool:
    """By its ID, within one turn. A whole track is read from the index hole, whatever its IDs."""
    chip, disk, count = ula.upd765, _drive(ula), _id_count(ula)
    side, wrong, is_whole = _side(chip), 0, _operation(chip) == READ_TRACK
    if is_whole and not chip.sectors_done:
        _await_index(ula, 1)
        disk.next_sector = 0
    elif chip.is_timed and not is_whole:
        rotation.turn_to(ula, disk, side, chip.ready_at)
    for _ in range(count):
        chip.index = drive.turn(disk, side)
        sector = _sector(ula)
        if is_whole or drive.identity_of(sector) == _wanted(chip):
            chip.faults |= 0 if drive.identity_of(sector) == _wanted(chip) else NO_SECTOR
            _await_id(ula, chip.index, count)
            _pass_bytes(ula, ID_BYTES)
            return True
        if sector.c != chip.command[C]:
            wrong = BAD_CYLINDER if sector.c == 0xFF else WRONG_CYLINDER
    _await_index(ula, SEARCH_PULSES)
    _end(chip, ABNORMAL, NO_SECTOR | wrong)
    return False


def _has_other_mark(ula: Ula) -> bool:
    chip = ula.upd765
    deleted = _sector(ula).faults & DELETED != 0
    return _operation(chip) != READ_TRACK and deleted != (_operation(chip) == READ_DELETED)


@outlined
def _seek_sector(ula: Ula) -> None:
    chip, operation = ula.upd765, _operation(ula.upd765)
    writes = _writes(chip)
    while _find(ula):
        faults = _sector(ula).faults
        if drive.has_bad_id(_sector(ula)) and operation != READ_TRACK:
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
            _pass_bytes(ula, ID_TO_DATA if writes else ID_TO_DATA + 1)
            _begin(ula, WRITING if writes or operation >= SCAN_EQUAL else READING, size)
        return


def _begin(ula: Ula, phase: int, size: int) -> None:
    chip = ula.upd765
    chip.phase, chip.size = phase, size
    chip.at = chip.due = 0
    _set_due(ula)


@outlined
def _next_byte(ula: Ula, now: int) -> None:
    chip = ula.upd765
    chip.at += 1
    chip.due = now + PATIENCE
    _pass_bytes(ula, 1 if chip.at < chip.size else CRC_BYTES)
    if chip.at >= chip.size:
        chip.sectors_done += 1
        _drive(ula).transfers += 1
        if _operation(chip) == FORMAT:
            _format_sector(ula)
        elif _finish_sector(ula) and _advance(chip):
            _seek_sector(ula)
    _set_due(ula)


def _format_sector(ula: Ula) -> None:
    chip = ula.upd765
    size, filler = _size(chip.command[FORMAT_N]), chip.command[FORMAT_FILLER]
    drive.add_sector(_drive(ula), _side(chip), chip.identity, size, filler, FM if _is_fm(chip) else 0)
    chip.at = 0
    if chip.sectors_done < chip.command[FORMAT_COUNT]:
        _await_id(ula, chip.sectors_done, chip.command[FORMAT_COUNT])
    else:
        _await_index(ula, 1)
        _end(chip, 0, 0)


def _finish_sector(ula: Ula) -> bool:
    """Whether the command goes on to another."""
    chip, operation, sector = ula.upd765, _operation(ula.upd765), _sector(ula)
    if _writes(chip):
        drive.finish_writing(_drive(ula), sector, chip.size, operation == WRITE_DELETED)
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


@outlined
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


_PORTS = Port(0xF002, 0x2000, read_status), Port(0xF002, 0x3000, read_data, write_data)
DEVICE = Device(Upd765, _PORTS, power_on)
