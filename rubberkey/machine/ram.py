"""All of a machine's RAM as one string of bytes: BASIC's banks as the CPU sees them, and then the others."""

from rubberkey.machine.machine import Machine
from rubberkey_ula.paging import BASIC_BANKS, PAGE


def banks_in_order(machine: Machine) -> tuple[int, ...]:
    banks = machine.model.banks
    return tuple(bank for bank in dict.fromkeys((*BASIC_BANKS, *sorted(banks))) if bank in banks)


def all_ram(machine: Machine) -> bytes:
    return b"".join(map(machine.bank, banks_in_order(machine)))


def bank_and_address(banks: tuple[int, ...], position: int) -> tuple[int, int]:
    """The address is where the CPU sees that byte when its bank is paged in."""
    index, offset = divmod(position, PAGE)
    return banks[index], PAGE * min(index + 1, len(BASIC_BANKS)) + offset
