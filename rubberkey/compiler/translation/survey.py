"""Counts the instructions that a core runs. `note` is compiled, and stands in every unprefixed slot."""

from ctypes import POINTER, Structure, c_int32, c_int64, c_uint16, c_uint32

from rubberkey_z80.cpu import Cpu

MOST_SITES = 0x8000
SLOTS = 256
_LONGEST = 4  # bytes in an instruction


class Tally(Structure):
    """Of one address, with one page there."""

    _fields_ = (
        ("address", c_uint16),
        ("other", c_uint16),  # the number of the tally for the same address in another page, or 0
        ("place", c_int32),
        ("code", c_uint32),  # as first seen
        ("changed", c_uint32),  # the bits that have differed since
        # By how far back the instruction before it was, with any other distance as 0.
        ("arrivals", c_uint32 * (_LONGEST + 1)),
    )


class Survey(Structure):
    _fields_ = (
        ("left", c_int64),  # instructions, after which the table is put back
        ("table", POINTER(c_int64)),
        ("handlers", c_int64 * SLOTS),  # that were in it
        ("previous", c_uint16),
        ("count", c_uint16),
        ("numbers", c_uint16 * 0x10000),  # by address; tallies count from 1
        ("tallies", Tally * (MOST_SITES + 1)),
    )


def note(cpu: Cpu, survey: Survey) -> int:
    """Gives the handler that was to run."""
    pc, place = cpu.pc, cpu.locate(cpu.pc)
    code = cpu.peek(pc) | cpu.peek(pc + 1 & 0xFFFF) << 8
    code |= cpu.peek(pc + 2 & 0xFFFF) << 16 | cpu.peek(pc + 3 & 0xFFFF) << 24
    number = survey.numbers[pc]
    while number and survey.tallies[number].place != place:
        number = survey.tallies[number].other
    if number == 0 and survey.count < MOST_SITES:
        survey.count = number = survey.count + 1
        new = survey.tallies[number]
        new.address, new.place = pc, place
        new.code, new.other = code, survey.numbers[pc]
        survey.numbers[pc] = number
    tally, distance = survey.tallies[number], pc - survey.previous
    tally.changed |= tally.code ^ code
    tally.arrivals[distance if 0 < distance <= _LONGEST else 0] += 1
    survey.previous = pc
    survey.left -= 1
    slot = 0
    while survey.left == 0 and slot < SLOTS:
        survey.table[slot] = survey.handlers[slot]
        slot += 1
    return survey.handlers[code & 0xFF]
