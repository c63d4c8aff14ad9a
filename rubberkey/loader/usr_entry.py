"""Puts machine code into a machine without a loader, in the state in which USR would find it."""

from pathlib import Path

from rubberkey.engine import banks, boot, waits
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import InsertTape, NoteRawCode, Out, Poke
from rubberkey.errors import Error
from rubberkey.files import opening
from rubberkey.loader import Choice, LoadOptions, machine_code, start, tape_hints
from rubberkey.loader.load import Procedure
from rubberkey.loader.machine_code import Code
from rubberkey.machine.machine import Location
from rubberkey.symbols.table import Symbols
from rubberkey_media.tape.block import CODE
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.devices.paging_128 import BANK_BITS
from rubberkey_ula.paging import PAGE

_LOWEST_CLEAR, _USUAL_CLEAR = 24000, 65367
_LANDING = 0x3FFE  # where nothing else goes
_PATIENCE = 20  # frames


def refuse_raw_code(path: str) -> None:
    if Path(path).suffix.lower() == ".bin" and Path(path).is_file():
        raise Error(f"{path}: raw machine code needs --address, to say where it belongs")


def code_holding(opened: opening.Opened, address: int) -> list[Code]:
    """A tape's CODE blocks, if their headers put one of them over this address."""
    files = tape_hints.files_of(opened.value, CODE) if isinstance(opened.value, Tape) else ()
    found = [(header.param1, data[1:-1]) for header, data in files if len(data) == header.length + 2]
    return found if any(start <= address < start + len(data) for start, data in found) else []


def install(engine: Engine, blocks: list[Code]) -> None:
    """Put code in, above a stack that has the return to BASIC. Only PC is left to set."""
    below = (start - 1 for start, _ in blocks if _LOWEST_CLEAR < start <= _USUAL_CLEAR)
    top = min(below, default=_USUAL_CLEAR)
    listing = f"10 CLEAR {top}: RANDOMIZE USR {_LANDING}".encode()
    machine, options = engine.machine, LoadOptions(timeout=engine.load_timeout)
    start(listing, engine.options, options, engine, Choice(machine.board, Procedure("basic")))
    with waits.stopping_at_statement(engine):
        engine.run_frames(_PATIENCE)
    deadline = machine.clock + _PATIENCE * machine.frame_length
    while machine.core.pc != _LANDING:
        if machine.clock > deadline:
            raise Error("this ROM did not come to USR, so the code cannot be started")
        engine.run_until(machine.clock + 1)
    engine.apply(InsertTape(None))
    machine_code.install(engine, blocks)


def as_just_booted(engine: Engine) -> None:
    """Undo all of `install` but the code, since the ROM's routines take other times after CLEAR and USR."""
    machine = engine.machine
    if spans := machine.raw_code:
        places, code = machine.model.bank_places, []
        for first, end in spans:
            bank = next(bank for bank, start in places.items() if start <= first < start + PAGE)
            code.append(Poke(Location(bank, first % PAGE), bytes(machine.memory[first:end])))
        boot.reset(engine)
        for poke in code:
            engine.apply(poke)
        engine.apply(NoteRawCode(spans))
        if machine.model.has_menu:  # which has bank 7 paged in, where programs have bank 0
            engine.apply(Out(banks.PAGING_PORT, machine.ula.paging_128.latch & ~BANK_BITS))


def usual_entry(blocks: list[Code], labels: Symbols) -> int:
    """Where to enter: the first byte, or `_main` of C with no start-up code, where any function may lead."""
    first = blocks[0][0]
    is_bare_c = "_main" in labels.values and labels.names.get(first, "").startswith("_")
    return labels.address("_main") if is_bare_c else first
