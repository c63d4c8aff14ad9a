"""`zx.backtrace`, and the Python side of the compiled call stack."""

from __future__ import annotations

import ctypes
from typing import NamedTuple

from rubberkey.core import call_stack
from rubberkey.core.call_stack import BY_CALL, BY_INTERRUPT, BY_USR, OUTERMOST, Activation, CallStack
from rubberkey.core.probe import USR_RETURN
from rubberkey.debug.routines import routine_name
from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.machine.machine import Machine
from rubberkey.symbols.table import Address
from rubberkey_media.messages import printable
from rubberkey_ula.paging import PAGE

ROM_END = 0x5C00  # with the routines in RAM by which a 128K changes ROMs
_CALL = 0xCD
_LONGEST_GAP, _MOST_GUESSED = 16, 64  # words with no return address among them; calls
_NEAR = 0x400


class StackFrame(NamedTuple):
    """A routine that is under way."""

    name: str  # its label, or else its address
    pc: int  # where it is; in a caller, the CALL
    file: str | None  # the source file of `pc`, if the labels know it
    line: int | None  # the line in that file
    bank: int | None  # the bank that `pc` is in, on a machine that pages
    interrupted: bool  # the frame before this one is an interrupt's

    def __str__(self) -> str:
        source = f" at {self.file}:{self.line}" if self.file else ""
        return (
            printable(f"{Address.of(self.pc, self.bank).text} in {self.name}{source}")
            + ", interrupted" * self.interrupted
        )


def backtrace(engine: Engine, stack: CallStack) -> list[StackFrame]:
    """The call stack, back to where USR or `call` entered the code. BASIC's own routines say nothing."""
    model, pc, interrupted, frames = engine.machine.model, engine.machine.core.pc, False, []
    at = banks.here(engine.machine, pc - engine.machine.core.halted & 0xFFFF)
    for depth in range(stack.depth, -1, -1):
        call = stack.active[depth]
        entry = banks.at_place(model, call.entry, call.entry_place) if depth else None
        line = banks.visible(engine, at).line_at(at)
        file, number = line[:2] if line else (None, None)
        frames.append(
            StackFrame(routine_name(engine, at, entry), int(at), file, number, at.bank, interrupted)
        )
        if depth and call.kind == BY_USR:
            break
        at, interrupted = banks.at_place(model, call.site, call.site_place), call.kind == BY_INTERRUPT
    return frames


def saved(stack: CallStack) -> bytes:
    return ctypes.string_at(ctypes.addressof(stack.active[1]), stack.depth * ctypes.sizeof(Activation))


def restore(stack: CallStack, data: bytes) -> None:
    ctypes.memmove(ctypes.addressof(stack.active[1]), data, len(data))
    stack.depth = len(data) // ctypes.sizeof(Activation)
    if stack.timing:
        find_nodes(stack)


def find_nodes(stack: CallStack) -> None:
    stack.active[0].node = OUTERMOST
    for depth in range(1, stack.depth + 1):
        stack.active[depth].node = call_stack.find_node(stack, depth)


def begin_routine(stack: CallStack, machine: Machine) -> None:
    """Note a call that was made by setting PC and pushing a return address."""
    core = machine.core
    entered = _activation(machine, core.sp, core.pc, core.pc)
    entered.kind, entered.interrupts = BY_USR, stack.active[stack.depth].interrupts
    stack.depth = min(stack.depth + 1, call_stack.DEEPEST)
    stack.active[stack.depth] = entered
    if stack.timing:
        call_stack.count_call(stack)


def guessed(machine: Machine) -> bytes:
    """Guess the calls that the probe did not see, from the words on the stack that follow a CALL."""
    found: list[Activation] = []
    inner, gap = machine.core.pc, 0
    for sp in range(machine.core.sp, 0xFFFF, 2):
        back, gap = machine.word(sp), gap + 1
        if back == USR_RETURN or gap > _LONGEST_GAP or len(found) == _MOST_GUESSED:
            break
        opcode = machine.core.peek(back - 3 & 0xFFFF)
        entry, last = machine.word(back - 2), machine.word(back - 1)
        if opcode == _CALL and entry < machine.rom_end and inner >= ROM_END:
            break  # the ROM did not go there, so PC was put there, and this is an earlier program's stack
        if opcode == _CALL or (opcode & 0xC7 == 0xC4 and 0 <= inner - entry < _NEAR):
            inner = back - 3 & 0xFFFF
        elif last & 0xC7 == 0xC7 and last & 0x38 not in (0, 0x38) and inner < PAGE:  # RST
            inner, entry = back - 1 & 0xFFFF, last & 0x38
        else:
            continue
        found.append(_activation(machine, sp, inner, entry))
        gap = 0
    return b"".join(map(bytes, reversed(found)))


def _activation(machine: Machine, sp: int, site: int, entry: int) -> Activation:
    locate = machine.core.locate
    return Activation(sp, machine.word(sp), site, locate(site), entry, locate(entry), BY_CALL)
