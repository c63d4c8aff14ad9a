"""The registers and stack for a call to raw code, which has no program round it to provide them."""

import re

from rubberkey.engine import registers
from rubberkey.errors import UsageError
from rubberkey.machine.bare import BareMachine
from rubberkey.machine.machine import Machine
from rubberkey_ula.paging import PAGE, is_contended

_ZEROED = ("af", "bc", "de", "hl", "af_", "bc_", "de_", "hl_", "ix", "memptr", "r")
_STKEND, _RAMTOP = 0x5C65, 0x5CB2
_VARIABLES = 0x5C3A  # where the ROM keeps IY
_USUAL_TOP = 0xFF40  # just under the stack of a 48K that waits for a command
_SP_AT_POWER_ON = 0xFFFF
_ROM_STACK = 0x100  # the most that is spared above SP
_AMPLE, _ENOUGH = 1024, 64  # bytes of stack
_NO_ROOM = "the code leaves no room for a stack: give sp"
_CALCULATOR_ROOM = 80  # above STKEND, as the ROM's TEST-ROOM leaves


def applies(machine: Machine) -> bool:
    """Whether raw code has been loaded, and no program is running."""
    core = machine.core
    if isinstance(machine, BareMachine):  # no program has set up a stack
        return core.sp == _SP_AT_POWER_ON or ("sp", core.sp) in machine.set_by_hand
    runs_basic = core.statements and not machine.report
    is_idle = core.pc in machine.firmware.key_waits[machine.ula.rom] and not runs_basic
    return bool(machine.raw_code) and is_idle


def starting_registers(machine: Machine) -> dict[str, int]:
    """The registers for a call: zero, but for IY and those that the user has set."""
    chosen = {name: value for name, value in machine.set_by_hand if registers.read(machine, name) == value}
    for name in "pc", "iff1", "iff2":
        chosen.pop(name, None)
    fixed = dict.fromkeys(_ZEROED, 0) | {"iy": _VARIABLES if machine.rom_end else 0}
    return {name: value for name, value in fixed.items() if name not in chosen} | chosen


def stack_top(machine: Machine, top_bank: int | None, pushed: int) -> int:
    """A value for SP with free RAM below it. `top_bank` is paged in for the call, if it is not None."""
    if isinstance(machine, BareMachine):
        return _bare_stack_top(machine, pushed)
    places = {start: machine.core.locate(start) for start in range(PAGE, 0x10000, PAGE)}
    if top_bank is not None:
        places[3 * PAGE] = machine.model.bank_places[top_bank]
    free = _free_bytes(machine, places)

    def rank(gap: tuple[int, int]) -> tuple[bool, bool, bool, int, int]:
        start, end = gap
        room, page = end - start - pushed, start - start % PAGE
        stays = not (machine.model.is_paged and page == 3 * PAGE)  # the routine may page another bank in
        return room >= _ENOUGH, not is_contended(places[page]), stays, min(room, _AMPLE), end

    gaps = [
        found.span()
        for page in places
        for found in re.compile(b"\1+").finditer(free, page, page + PAGE)
        if len(found[0]) >= pushed
    ]
    if not gaps:
        raise UsageError(_NO_ROOM)
    start, end = max(gaps, key=rank)
    return _USUAL_TOP if start + pushed + _AMPLE <= _USUAL_TOP < end else end & 0xFFFF


def _bare_stack_top(machine: BareMachine, pushed: int) -> int:
    """The top of the highest ample stretch that is not filled, ROM or a device's."""
    taken = machine.filled
    for span in *machine.protected, *(each.span for each in machine.devices if each.is_memory):
        taken |= (1 << len(span)) - 1 << span.start
    gaps, end = list[tuple[int, int]](), 0x10000
    while end > 0 and not (gaps and gaps[-1][0] >= pushed + _AMPLE):
        start = (taken & (1 << end) - 1).bit_length()
        gaps.append((end - start, end))
        end = (~taken & (1 << start) - 1).bit_length()
    room, end = max(gaps)
    if room < pushed:
        raise UsageError(_NO_ROOM)
    return end & 0xFFFF


def _free_bytes(machine: Machine, places: dict[int, int]) -> bytearray:
    """1 at each address of RAM that was not loaded, and that neither the screen nor BASIC is using."""
    free, sp = bytearray(b"\1") * 0x10000, machine.core.sp

    def take(start: int, end: int) -> None:
        free[start:end] = bytes(len(free[start:end]))

    take(0, _VARIABLES + 0x100)
    for page, place in places.items():
        if machine.locate(page).in_rom:
            take(page, page + PAGE)
        for first, end in machine.raw_code:
            if place <= first < place + PAGE:
                take(page + first - place, page + end - place)
    if not _is_loaded(machine, _STKEND):
        take(0, machine.word(_STKEND) + _CALCULATOR_ROOM)
    take(sp, min(sp + _ROM_STACK, max(machine.word(_RAMTOP) + 1, sp)))
    return free


def _is_loaded(machine: Machine, address: int) -> bool:
    return any(first <= machine.core.locate(address) < end for first, end in machine.raw_code)
