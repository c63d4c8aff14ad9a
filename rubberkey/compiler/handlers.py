"""Native functions that take the CPU's hot registers as arguments, and end by jumping to another."""

import ctypes
import platform
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types

from rubberkey.compiler.numba_pipeline import NumbaPipeline
from rubberkey.compiler.structures import (
    BYTE_POINTER,
    INT64,
    Struct,
    call,
    field_type,
    note_offset,
    struct_value,
    typed_address,
)
from rubberkey_z80 import decode
from rubberkey_z80.cpu import Cpu

# Passes twelve or more arguments in registers and saves none.
_CONVENTION = (
    "preserve_nonecc" if platform.machine().lower() in {"x86_64", "amd64", "arm64", "aarch64"} else ""
)


class _Range(ir.values.ArgumentAttributes):
    """Tells LLVM that an argument's upper bits are zero, so that no handler clears them again."""

    def __init__(self, end: int) -> None:
        super().__init__(["noundef"])
        self._end = end

    def _to_list(self, kind: ir.Type) -> list[str]:
        return ["noundef", f"range(i64 0, {self._end})"]


class Handlers:
    """Declares the handlers of one LLVM module."""

    def __init__(self, pipeline: NumbaPipeline, module: ir.Module, machine: type[Cpu]) -> None:
        self.pipeline, self.module, self.machine = pipeline, module, machine
        self.hot = [(getattr(machine, name).offset, field_type(machine, name)) for name in machine.HOT]
        assert all(offset < note_offset(0) for offset, _ in self.hot)
        self.type = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, *[INT64] * len(self.hot)])
        self.leave = self.declare("leave")
        builder = ir.IRBuilder(self.leave.append_basic_block())
        store_hot(builder, self.find_hot(builder, self.leave.args[0]), self.leave.args[1:])
        builder.ret_void()

    def declare(self, name: str) -> ir.Function:
        handler = ir.Function(self.module, self.type, name)
        handler.calling_convention = _CONVENTION
        handler.attributes.add("noinline")
        handler.attributes.add("nounwind")
        self.bound_registers(handler)
        return handler

    def template(self, constants: int) -> ir.Function:
        """A handler with further arguments, to be inlined into each that differs from it only in those."""
        kind = ir.FunctionType(ir.VoidType(), [*self.type.args, *[INT64] * constants])
        template = ir.Function(self.module, kind, self.module.get_unique_name("template"))
        template.calling_convention = _CONVENTION
        template.attributes.add("alwaysinline")
        template.attributes.add("nounwind")
        self.bound_registers(template)
        return template

    def bound_registers(self, function: ir.Function) -> None:
        for argument, (_, ctype) in zip(function.args[1:], self.hot, strict=False):
            if ctypes.sizeof(ctype) < 8:
                argument.attributes = _Range(1 << 8 * ctypes.sizeof(ctype))

    def find_hot(self, builder: ir.IRBuilder, base: ir.Value) -> list[ir.Value]:
        return [typed_address(builder, base, *field) for field in self.hot]


def load_hot(builder: ir.IRBuilder, addresses: Sequence[ir.Value]) -> list[ir.Value]:
    return [builder.zext(builder.load(address), INT64) for address in addresses]


def store_hot(builder: ir.IRBuilder, addresses: Sequence[ir.Value], values: Sequence[ir.Value]) -> None:
    for address, value in zip(addresses, values, strict=True):
        builder.store(builder.trunc(value, address.type.pointee), address)


def jump(builder: ir.IRBuilder, target: ir.Value, registers: Sequence[ir.Value]) -> None:
    builder.call(target, [builder.function.args[0], *registers], cconv=_CONVENTION, tail="musttail")
    builder.ret_void()


class Body:
    """A function being written, with a copy of the hot registers that Python's functions can work on."""

    def __init__(self, handlers: Handlers, function: ir.Function) -> None:
        self.builder = builder = ir.IRBuilder(function.append_basic_block())
        self._handlers, notes = handlers, len(getattr(handlers.machine, "NOTES", ()))
        space = ir.ArrayType(INT64, note_offset(notes) // 8)
        self._local = builder.bitcast(builder.alloca(space), BYTE_POINTER)
        self._hot = handlers.find_hot(builder, self._local)
        store_hot(builder, self._hot, function.args[1 : 1 + len(handlers.hot)])
        for number in range(notes):
            builder.store(INT64(0), typed_address(builder, self._local, note_offset(number), ctypes.c_int64))
        self._cpu = struct_value(builder, function.args[0], self._local)

    def call(self, function: Callable[..., Any], *numbers: Any, other: Any = None) -> ir.Value:
        """With the CPU, any `other` structure as its class and address, and numbers."""
        kinds, values = [Struct(self._handlers.machine)], [self._cpu]
        if other:
            kinds.append(Struct(other[0]))
            values.append(struct_value(self.builder, other[1], other[1]))
        kinds += [types.int64] * len(numbers)
        values += [INT64(number) if isinstance(number, int) else number for number in numbers]
        return call(self.builder, function, kinds, values)  # type: ignore[arg-type]

    def registers(self) -> list[ir.Value]:
        return load_hot(self.builder, self._hot)

    def jump(self, target: ir.Value) -> None:
        jump(self.builder, target, self.registers())

    def take(self, steps: Sequence[tuple[Any, Any]], stop: Callable[[], None] | None = None) -> ir.Value:
        """Gives the last step's outcome. One that says STOP leaves, or does `stop`."""
        builder, outcome = self.builder, None
        for function, constants in steps:
            outcome = self.call(function, *constants)
            if outcome.type == INT64:
                stopping, onward = builder.append_basic_block(), builder.append_basic_block()
                stops = builder.icmp_signed("==", outcome, INT64(decode.STOP))
                builder.cbranch(stops, stopping, onward).set_weights([1, 1000])
                builder.position_at_end(stopping)
                stop() if stop else self.jump(self._handlers.leave)
                builder.position_at_end(onward)
        return outcome

    def dispatch(self, table: ir.Value, slot: ir.Value) -> None:
        entries = self.builder.bitcast(table, self._handlers.type.as_pointer().as_pointer())
        self.jump(self.builder.load(self.builder.gep(entries, [slot], inbounds=True)))
