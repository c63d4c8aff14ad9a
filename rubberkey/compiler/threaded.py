"""Builds `Cpu.execute` as threaded code.

Each slot of z80/decode.py becomes a small native function that takes the hot registers as
arguments and ends by jumping to the next one. So those registers never leave the host's, every
opcode has a branch history of its own, and LLVM optimises a thousand small functions in less time
than it would one huge one.

The table of those functions can be written to. A survey or a translation links a copy of the core
for itself and changes some slots, so the plain core pays for neither.
"""

from llvmlite import ir
from numba import types

from rubberkey.compiler.handlers import Body, Handlers, load_hot
from rubberkey.compiler.link_names import HANDLERS, SHARED, SURVEY, SURVEYOR
from rubberkey.compiler.numba_pipeline import NumbaPipeline, Supplied
from rubberkey.compiler.structures import BYTE_POINTER, Struct
from rubberkey.compiler.translation import survey
from rubberkey_z80 import decode
from rubberkey_z80.cpu import Cpu

# The handlers are compiled in two parts at once. These pages, the table and the run loop are the first.
_FIRST_PART = (decode.PAGE_MAIN, decode.PAGE_ED)


def define(pipeline: NumbaPipeline, module: ir.Module, machine: type[Cpu], first_part: bool) -> None:
    """Add one part of the handlers to `module`."""
    handlers, slots = Handlers(pipeline, module, machine), decode.slots(machine)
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
        _define_execute(pipeline, handlers, own[decode.ENTRY])
    elif machine.TRANSLATES:
        _define_surveyor(handlers)
    for steps, function in own.items():
        body = Body(handlers, function)
        body.dispatch(table, body.take(steps))


def _define_execute(pipeline: NumbaPipeline, handlers: Handlers, entry: ir.Function) -> None:
    descriptor = Supplied("execute", types.none, (Struct(handlers.machine),))
    pipeline.define(Cpu.execute, descriptor)  # type: ignore[arg-type]
    builder = ir.IRBuilder(
        handlers.context.declare_function(handlers.module, descriptor).append_basic_block()
    )
    whole = builder.extract_value(builder.function.args[-1], 0)
    builder.call(entry, [whole, *load_hot(builder, handlers.find_hot(builder, whole))])
    handlers.context.call_conv.return_native_none(builder)


def _define_surveyor(handlers: Handlers) -> None:
    pointer = ir.GlobalVariable(handlers.module, BYTE_POINTER, SURVEY)
    pointer.initializer = BYTE_POINTER(None)
    body = Body(handlers, handlers.declare(SURVEYOR))
    handler = body.call(survey.note, other=(survey.Survey, body.builder.load(pointer)))
    body.jump(body.builder.inttoptr(handler, handlers.type.as_pointer()))
