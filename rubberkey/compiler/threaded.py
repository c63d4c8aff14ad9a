"""Builds `Cpu.execute` as threaded code.

Each slot of z80/decode.py becomes a small native function that takes the hot registers as
arguments and ends by jumping to the next one. So those registers never leave the host's, every
opcode has a branch history of its own, and LLVM optimises a thousand small functions in less time
than it would one huge one.
"""

import ctypes
import platform
from typing import Any

from llvmlite import ir
from numba import types

from rubberkey.compiler.frontend import Frontend, Supplied
from rubberkey.compiler.structures import (
    BYTE_POINTER,
    INT64,
    Struct,
    call,
    field_type,
    struct_value,
    typed_address,
)
from rubberkey_z80 import decode
from rubberkey_z80.cpu import Cpu

# Passes twelve or more arguments in registers and saves none.
_CONVENTION = (
    "preserve_nonecc" if platform.machine().lower() in {"x86_64", "amd64", "arm64", "aarch64"} else ""
)


# The handlers are compiled in two parts at once. These pages, the table and the run loop are the first.
_FIRST_PART = (decode.PAGE_MAIN, decode.PAGE_ED)
SHARED = "shared_"  # starts the name of each symbol by which the parts are linked


class _Range(ir.values.ArgumentAttributes):
    """Tells LLVM that an argument's upper bits are zero, so that no handler clears them again."""

    def __init__(self, end: int) -> None:
        super().__init__(["noundef"])
        self._end = end

    def _to_list(self, kind: ir.Type) -> list[str]:
        return ["noundef", f"range(i64 0, {self._end})"]


class ThreadedCode:
    def __init__(self, frontend: Frontend, module: ir.Module, machine: type[Cpu], first_part: bool) -> None:
        self._context, self._module, self._kind = frontend.context, module, Struct(machine)
        self._hot = [(getattr(machine, name).offset, field_type(machine, name)) for name in machine.HOT]
        self._handler_type = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, *[INT64] * len(self._hot)])
        self._leave = self._declare("leave")
        builder = ir.IRBuilder(self._leave.append_basic_block())
        self._store_hot(builder, self._leave.args[0], self._leave.args[1:])
        builder.ret_void()

        slots = decode.slots(machine)
        homes = {steps: slot for slot, steps in reversed([*enumerate(slots)])}  # equal slots share a handler
        handlers = {steps: self._declare(f"{SHARED}{slot:03x}") for steps, slot in homes.items()}
        table = ir.Constant.literal_array([handlers[steps] for steps in slots])
        self._table = ir.GlobalVariable(module, table.type, f"{SHARED}handlers")
        self._table.global_constant = True
        for steps, slot in homes.items():
            if (slot & ~0xFF in _FIRST_PART) == first_part:
                self._define_handler(handlers[steps], steps)
        if first_part:
            self._table.initializer = table
            execute, entry = Supplied("execute", types.none, (self._kind,)), self._declare("entry")
            frontend.define(Cpu.execute, execute)  # type: ignore[arg-type]
            self._define_handler(entry, decode.ENTRY)
            self._define_execute(execute, entry)

    def _declare(self, name: str) -> ir.Function:
        handler = ir.Function(self._module, self._handler_type, name)
        handler.calling_convention = _CONVENTION
        handler.attributes.add("noinline")
        handler.attributes.add("nounwind")
        for argument, (_, ctype) in zip(handler.args[1:], self._hot, strict=True):
            if ctypes.sizeof(ctype) < 8:
                argument.attributes = _Range(1 << 8 * ctypes.sizeof(ctype))
        return handler

    def _define_execute(self, descriptor: Supplied, entry: ir.Function) -> None:
        builder = ir.IRBuilder(self._context.declare_function(self._module, descriptor).append_basic_block())
        whole = builder.extract_value(builder.function.args[-1], 0)
        builder.call(entry, [whole, *self._load_hot(builder, whole)])
        self._context.call_conv.return_native_none(builder)

    def _define_handler(self, handler: ir.Function, steps: tuple[decode.Step, ...]) -> None:
        builder = ir.IRBuilder(handler.append_basic_block())
        whole, *registers = handler.args
        size = max(offset + ctypes.sizeof(ctype) for offset, ctype in self._hot)
        local = builder.bitcast(builder.alloca(ir.ArrayType(INT64, (size + 7) // 8)), BYTE_POINTER)
        self._store_hot(builder, local, registers)
        cpu = struct_value(builder, whole, local)
        leave = handler.append_basic_block("leave")
        for position, (function, constants) in enumerate(steps, 1):
            kinds = [self._kind, *[types.int64] * len(constants)]
            outcome = call(self._context, builder, function, kinds, [cpu, *map(INT64, constants)])  # type: ignore[arg-type]
            if outcome.type == INT64:
                onward = handler.append_basic_block()
                stopping = builder.icmp_signed("==", outcome, INT64(decode.STOP))
                builder.cbranch(stopping, leave, onward).set_weights([1, 1000])
                builder.position_at_end(onward)
            if position == len(steps):
                target = builder.load(builder.gep(self._table, [INT64(0), outcome], inbounds=True))
                self._jump(builder, target, local)
        builder.position_at_end(leave)
        self._jump(builder, self._leave, local)

    def _jump(self, builder: ir.IRBuilder, target: ir.Value, local: ir.Value) -> None:
        arguments = [builder.function.args[0], *self._load_hot(builder, local)]
        builder.call(target, arguments, cconv=_CONVENTION, tail="musttail")
        builder.ret_void()

    def _load_hot(self, builder: ir.IRBuilder, base: ir.Value) -> list[ir.Value]:
        return [
            builder.zext(builder.load(typed_address(builder, base, *field)), INT64) for field in self._hot
        ]

    def _store_hot(self, builder: ir.IRBuilder, base: ir.Value, values: Any) -> None:
        for field, value in zip(self._hot, values, strict=True):
            address = typed_address(builder, base, *field)
            builder.store(builder.trunc(value, address.type.pointee), address)
