"""A machine's RAM as bytes: all of it, with BASIC's banks first, or just the BASIC program."""

from rubberkey.machine.machine import Machine
from rubberkey_media.basic.memory import PROG, VARS
from rubberkey_ula.paging import BASIC_BANKS, PAGE


def banks_in_order(machine: Machine) -> tuple[int, ...]:
    banks = machine.model.banks
    return tuple(bank for bank in dict.fromkeys((*BASIC_BANKS, *sorted(banks))) if bank in banks)


def all_ram(machine: Machine) -> bytes:
    return b"".join(map(machine.bank, banks_in_order(machine)))


def basic_lines(machine: Machine) -> bytes:
    return machine.read(machine.word(PROG), machine.word(VARS) - machine.word(PROG))


def bank_and_address(banks: tuple[int, ...], position: int) -> tuple[int, int]:
    """The bank of a byte of `all_ram`, and where the CPU sees it when that is paged in."""
    index, offset = divmod(position, PAGE)
    return banks[index], PAGE * min(index + 1, len(BASIC_BANKS)) + offset
