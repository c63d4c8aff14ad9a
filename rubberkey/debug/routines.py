"""Disassembles a machine's memory, and names the routine that an address is in."""

from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.symbols.table import Address
from rubberkey_ula.paging import PAGE
from rubberkey_z80.disassembler import LONGEST, Instruction, disassemble

_JP = 0xC3
_LONGEST_ROUTINE = 0x400


def instruction_at(engine: Engine, address: int) -> Instruction:
    code = banks.read(engine.machine, address, LONGEST)
    return disassemble(code, int(address), banks.visible(engine, address).names)


def instructions_from(engine: Engine, address: int, count: int) -> list[Instruction]:
    found, bank = [], banks.bank_of(engine.machine.model, address)
    for _ in range(count):
        found.append(instruction_at(engine, address))
        after = address + len(found[-1].code) & 0xFFFF
        address = Address.of(after, bank := bank if after // PAGE == address // PAGE else None)
    return found


def _followed(engine: Engine, entry: Address) -> Address:
    """The label that an unlabelled JP goes to, as in a jump table or an IM 2 vector; or else `entry`."""
    names, code = banks.visible(engine, entry).names, banks.read(engine.machine, entry, 3)
    target = code[1] | code[2] << 8
    if entry in names or code[0] != _JP or target not in names:
        return entry
    return Address.of(target, entry.bank if target // PAGE == entry // PAGE else None)


def called_name(engine: Engine, entry: Address) -> str:
    symbols, entry = banks.visible(engine, entry), _followed(engine, entry)
    return symbols.near(entry) or entry.text


def routine_name(engine: Engine, pc: Address, entry: Address | None = None) -> str:
    """The routine that PC is in: the one that was called, unless that has jumped far away."""
    symbols = banks.visible(engine, pc)
    start = symbols.before(pc, routine=True)
    if start is not None and start < symbols.rom_end and pc != start:  # a small value is likely a constant
        start = None
    if entry is not None:
        target = _followed(engine, entry)
        is_near = 0 <= pc - target < _LONGEST_ROUTINE and (target in symbols.names or (start or 0) < target)
        if is_near or start is None or pc == entry:
            return called_name(engine, entry)
    return symbols.names[start] if start is not None else "(ROM)" if pc < symbols.rom_end else "(no label)"
