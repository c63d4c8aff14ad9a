"""Reading, writing and calling addresses that may name a RAM bank, such as 3:0xC000."""

from rubberkey.engine import registers
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import Out, Poke
from rubberkey.errors import UsageError
from rubberkey.machine.machine import Location, Machine
from rubberkey.symbols.table import ANY_PAGING, Address, Paging, Symbols, with_bank
from rubberkey_ula.devices.paging_128 import BANK_BITS, LOCK
from rubberkey_ula.models import Model
from rubberkey_ula.paging import BASIC_BANKS, PAGE

PAGING_PORT = 0x7FFD


def bank_of(model: Model, address: int) -> int | None:
    """The address's bank, or None for whatever is paged in. An unpaged model ignores a label's bank."""
    if not isinstance(address, Address) or address.bank is None:
        return None
    if address.is_explicit and address.bank not in model.banks:
        raise UsageError(f"the {model.title} has no bank {address.bank}")
    return address.bank if (model.is_paged or address.is_explicit) and address.bank in model.banks else None


def locate(machine: Machine, address: int) -> Location:
    bank = bank_of(machine.model, address)
    return machine.locate(address) if bank is None else Location(bank, address % PAGE)


def read(machine: Machine, address: int, length: int) -> bytes:
    """Read from the address's bank, and past its end as the CPU sees memory."""
    if (bank := bank_of(machine.model, address)) is None:
        return machine.read(address, length)
    first = bytes(machine.bank(bank)[address % PAGE :][:length])
    return first + machine.read(address + len(first) & 0xFFFF, length - len(first))


def write(engine: Engine, address: int, data: bytes) -> None:
    size = 0
    if data and (bank := bank_of(engine.machine.model, address)) is not None:
        size = PAGE - address % PAGE
        engine.apply(Poke(Location(bank, address % PAGE), data[:size]))
    engine.write(address + size, data[size:])


def at_place(model: Model, address: int, place: int) -> Address:
    """The address at which a place in the memory array was seen."""
    banks = (bank for bank, start in model.bank_places.items() if start <= place < start + PAGE)
    return Address.of(address, next(banks, None) if model.is_paged else None)


def here(machine: Machine, address: int) -> Address:
    """The address, with the bank that is paged in there now."""
    return at_place(machine.model, address, machine.core.locate(address))


def visible(engine: Engine, address: int = 0) -> Symbols:
    """The symbols of what is paged in, or would be if this address's bank were."""
    machine, paging = engine.machine, ANY_PAGING
    if machine.model.is_paged and (engine.symbols.labels or engine.symbols.lines.all):
        paging = tuple(here(machine, start).bank for start in range(0, 0x10000, PAGE))
        if (bank := bank_of(machine.model, address)) is not None:
            paging = with_bank(paging, address, bank)
    return engine.symbols.under(paging)


def usual_paging(address: Address) -> Paging:
    """The likely paging at a moment of which only this address's bank is known."""
    bank = address.bank
    return ANY_PAGING if bank is None else with_bank((None, *BASIC_BANKS[:2], None), address, bank)


def latch_for(engine: Engine, start: int) -> int | None:
    """The value for port 0x7FFD that pages the routine in. None if it is there already."""
    machine = engine.machine
    if (location := locate(machine, start)) == machine.locate(start):
        return None
    if machine.model.is_paged:
        twin, latch = machine.fork(), machine.ula.paging_128.latch & ~BANK_BITS | location.bank
        Out(PAGING_PORT, latch).apply(twin)
        if twin.locate(start) == location:
            return latch
    cause = "paging is locked" if machine.ula.paging_128.latch & LOCK else "its bank cannot be paged in there"
    raise UsageError(f"{engine.symbols.describe(start)} cannot be called: {cause}")


def jump(engine: Engine, start: int) -> None:
    """Go to a routine as USR does, with its bank paged in. Its return address is on the stack already."""
    if (latch := latch_for(engine, start)) is not None:
        engine.apply(Out(PAGING_PORT, latch))
    registers.write(engine, {"pc": start, "bc": start} if engine.machine.rom_end else {"pc": start})
