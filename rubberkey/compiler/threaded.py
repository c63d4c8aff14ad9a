"""Builds `Cpu.execute` as threaded code.

Each slot of z80/decode.py becomes a small native function that takes the hot registers as
arguments and ends by jumping to the next one. So those registers never leave the host's, every
opcode has a branch history of its own, and LLVM optimises a thousand small functions in less time
than it would one huge one.

The table of those functions can be written to. A survey or a translation links a copy of the core
for itself and changes some slots, so the plain core pays for neither.
"""

from itertools import islice
from typing import Any

from llvmlite import ir
from numba import types

from rubberkey.compiler.handlers import Body, Handlers, jump, load_hot
from rubberkey.compiler.link_names import HANDLERS, SHARED, SURVEY, SURVEYOR
from rubberkey.compiler.numba_pipeline import NumbaPipeline
from rubberkey.compiler.structures import BYTE_POINTER, INT64, Struct
from rubberkey.compiler.translation import survey
from rubberkey_z80 import decode
from rubberkey_z80.cpu import Cpu
from rubberkey_z80.instructions import bits
from rubberkey_z80.operands import IX, MEMORY

# The handlers are compiled in two parts at once. These pages, the table and the run loop are the first.
_FIRST_PART = (decode.PAGE_MAIN, decode.PAGE_ED)


def define(pipeline: NumbaPipeline, module: ir.Module, machine: type[Cpu], first_part: bool) -> None:
    """Add one part of the handlers to `module`."""
    handlers, slots = Handlers(pipeline, module, machine), [*map(_shared, decode.slots(machine))]
    homes = {steps: slot for slot, steps in reversed([*enumerate(slots)])}  # equal slots share a handler
    functions = {steps: handlers.declare(f"{SHARED}{slot:03x}") for steps, slot in homes.items()}
    entries = ir.Constant.literal_array([functions[steps] for steps in slots])
    table = ir.GlobalVariable(module, entries.type, HANDLERS)
    own = {
        steps: functions[steps]
        for steps, slot in homes.items()
        if (slot & ~0xFF in _FIRST_PART) == first_part
    }
    if first_part:
        table.initializer = entries
        own[decode.ENTRY] = handlers.declare("entry")
        _define_execute(handlers, own[decode.ENTRY])
    elif machine.TRANSLATES:
        _define_surveyor(handlers)
    templates: dict[Any, ir.Function] = {}
    for steps, function in own.items():
        shape = tuple((step, len(constants)) for step, constants in steps)
        if shape not in templates:
            templates[shape] = _template(handlers, shape, table)
        constants = [INT64(constant) for _, constants in steps for constant in constants]
        jump(ir.IRBuilder(function.append_basic_block()), templates[shape], [*function.args[1:], *constants])


def _shared(steps: tuple[decode.Step, ...]) -> tuple[decode.Step, ...]:
    """One handler serves the DDCB and FDCB opcodes that also load a register.

    Hardly any program uses them, and they would be a fifth of all the code.
    """
    family, constants = steps[0]
    if family is bits.alter_memory and constants[0] & 7 != MEMORY:
        return (_alter_and_load, ()), *steps[1:]
    return steps


def _alter_and_load(cpu: Cpu) -> None:
    bits.alter_memory(cpu, cpu.peek(cpu.pc - 1 & 0xFFFF), IX)


def _template(handlers: Handlers, shape: tuple[tuple[Any, int], ...], table: ir.Value) -> ir.Function:
    """Takes those steps, each with so many constants."""
    template = handlers.template(sum(count for _, count in shape))
    given = iter(template.args[len(handlers.type.args) :])
    body = Body(handlers, template)
    body.dispatch(table, body.take([(step, [*islice(given, count)]) for step, count in shape]))
    return template


def _define_execute(handlers: Handlers, entry: ir.Function) -> None:
    kinds = (Struct(handlers.machine),)
    execute = handlers.pipeline.define(Cpu.execute, kinds, types.none, handlers.module)  # type: ignore[arg-type]
    builder = ir.IRBuilder(execute.append_basic_block())
    whole = builder.extract_value(execute.args[0], 0)
    builder.call(entry, [whole, *load_hot(builder, handlers.find_hot(builder, whole))])
    builder.ret(BYTE_POINTER(None))


def _define_surveyor(handlers: Handlers) -> None:
    pointer = ir.GlobalVariable(handlers.module, BYTE_POINTER, SURVEY)
    pointer.initializer = BYTE_POINTER(None)
    body = Body(handlers, handlers.declare(SURVEYOR))
    handler = body.call(survey.note, other=(survey.Survey, body.builder.load(pointer)))
    body.jump(body.builder.inttoptr(handler, handlers.type.as_pointer()))
