"""Teaches numba ctypes structures, their methods, and calls to plain functions.

Every number is an int64 in compiled code, and is cut to size when stored, as ctypes does. Arrays
are bare pointers: nothing checks an index, so whatever comes from outside is validated first.
"""

import ctypes
import functools
import inspect
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing import signature, templates
from numba.extending import lower_builtin, models, register_model, typeof_impl

from rubberkey.compiler.hints import call_native, opaque, rarely, seen, swapped

BYTE_POINTER, INT64 = ir.IntType(8).as_pointer(), ir.IntType(64)
CType = Any
_HINTS = rarely, opaque, call_native, seen, swapped


class Struct(types.Type):
    """Two pointers: to the structure, and to where its HOT fields are for now."""

    def __init__(self, layout: type[ctypes.Structure]) -> None:
        self.layout = layout
        super().__init__(f"{layout.__module__}.{layout.__qualname__}")


class Pointer(types.Type):
    def __init__(self, element: CType) -> None:
        self.element = element
        super().__init__(f"pointer to {element.__name__}")


class PlainFunction(ir.Function):
    """One of ours, which gives its result directly. numba's own give a status."""


class Compiled(NamedTuple):
    name: str
    type: ir.FunctionType
    restype: Any  # as numba knows it


class Routine(types.Callable):
    """A plain function, or a method whose value is its structure. It is compiled when a call is typed."""

    compile: Callable[[FunctionType, tuple[Any, ...]], Compiled]

    def __init__(self, function: FunctionType, owner: Struct | None = None) -> None:
        self.function, self.owner = function, owner
        super().__init__(f"{function.__qualname__} at {id(function)} of {owner}")

    def get_call_type(self, context: Any, args: tuple[Any, ...], kws: Any) -> Any:
        args = tuple(types.unliteral(arg) for arg in args)
        compiled = Routine.compile(self.function, (self.owner, *args) if self.owner else args)
        return signature(compiled.restype, *args, recvr=self.owner)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, sig: Any) -> FunctionType:
        return self.function


class Method(Routine):
    pass


@register_model(Struct)
@register_model(Method)
class _TwoPointers(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.LiteralStructType([BYTE_POINTER, BYTE_POINTER]))


register_model(Pointer)(models.OpaqueModel)
register_model(Routine)(models.OpaqueModel)


def numba_type(ctype: CType) -> Any:
    if issubclass(ctype, ctypes.Structure):
        return Struct(ctype)
    if issubclass(ctype, ctypes.Array | ctypes._Pointer):
        return Pointer(ctype._type_)
    return types.int64


def field_type(layout: type, name: str) -> CType:
    """None if there is no such field."""
    if name in getattr(layout, "NOTES", ()):
        return ctypes.c_int64
    fields = (field for base in layout.__mro__ for field in vars(base).get("_fields_", ()))
    return next((ctype for field_name, ctype in fields if field_name == name), None)


def note_offset(number: int) -> int:
    """A class's NOTES are numbers that only its handlers have, after their copy of the HOT fields."""
    return 64 + 8 * number


def struct_value(builder: ir.IRBuilder, whole: ir.Value, hot: ir.Value) -> ir.Value:
    return cgutils.make_anonymous_struct(builder, [whole, hot])


def typed_address(builder: ir.IRBuilder, base: ir.Value, offset: int, ctype: CType) -> ir.Value:
    address = builder.gep(base, [INT64(offset)], inbounds=True)
    return builder.bitcast(address, ir.IntType(8 * ctypes.sizeof(ctype)).as_pointer())


def call(builder: ir.IRBuilder, function: FunctionType, kinds: Any, values: Any) -> ir.Value:
    compiled, module = Routine.compile(function, tuple(kinds)), builder.module
    callee = module.globals.get(compiled.name) or PlainFunction(module, compiled.type, compiled.name)
    return builder.call(callee, values)


def _apart(access: ir.Instruction, group: str) -> ir.Instruction:
    """Tells LLVM that accesses of different groups never meet: a write to memory changes no register."""
    access.set_metadata("tbaa", _tag(access.module, group))
    return access


@functools.cache
def _tag(module: ir.Module, group: str) -> ir.MDValue:
    kind = module.add_metadata([group, module.add_metadata(["rubberkey"]), INT64(0)])
    return module.add_metadata([kind, kind, INT64(0)])


def _load(builder: ir.IRBuilder, address: ir.Value, ctype: CType, group: str) -> ir.Value:
    if issubclass(ctype, ctypes.Structure):
        return struct_value(builder, address, address)
    if issubclass(ctype, ctypes.Array):
        return address
    if issubclass(ctype, ctypes._Pointer):
        return _apart(builder.load(builder.bitcast(address, BYTE_POINTER.as_pointer())), group)
    value = _apart(builder.load(typed_address(builder, address, 0, ctype), align=1), group)
    return builder.sext(value, INT64) if ctype(-1).value < 0 else builder.zext(value, INT64)


def _store(builder: ir.IRBuilder, address: ir.Value, ctype: CType, value: ir.Value, group: str) -> None:
    narrow = builder.trunc(value, ir.IntType(8 * ctypes.sizeof(ctype)))
    _apart(builder.store(narrow, typed_address(builder, address, 0, ctype), align=1), group)


def _field_address(builder: ir.IRBuilder, kind: Struct, value: ir.Value, name: str) -> ir.Value:
    if name in (notes := getattr(kind.layout, "NOTES", ())):
        return builder.gep(builder.extract_value(value, 1), [INT64(note_offset(notes.index(name)))])
    base = builder.extract_value(value, int(name in getattr(kind.layout, "HOT", ())))
    return builder.gep(base, [INT64(getattr(kind.layout, name).offset)], inbounds=True)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = Struct

    def generic_resolve(self, kind: Struct, name: str) -> Any:
        if ctype := field_type(kind.layout, name):
            return numba_type(ctype)
        member = inspect.getattr_static(kind.layout, name)
        if isinstance(member, property):
            return types.int64
        if isinstance(member, FunctionType):
            return Method(member, kind)
        return self.context.resolve_value_type(getattr(kind.layout, name))  # a class constant


@imputils.lower_getattr_generic(Struct)
def _get_attribute(context: Any, builder: ir.IRBuilder, kind: Struct, value: ir.Value, name: str) -> ir.Value:
    if ctype := field_type(kind.layout, name):
        return _load(builder, _field_address(builder, kind, value, name), ctype, name)
    member = inspect.getattr_static(kind.layout, name)
    if isinstance(member, property):
        assert isinstance(member.fget, FunctionType)
        return call(builder, member.fget, [kind], [value])
    if isinstance(member, FunctionType):
        return value
    constant = getattr(kind.layout, name)
    return context.get_constant_generic(
        builder, context.typing_context.resolve_value_type(constant), constant
    )


@imputils.lower_setattr_generic(Struct)
def _set_attribute(context: Any, builder: ir.IRBuilder, sig: Any, args: Any, name: str) -> None:
    kind, value = sig.args[0], context.cast(builder, args[1], sig.args[1], types.int64)
    if ctype := field_type(kind.layout, name):
        _store(builder, _field_address(builder, kind, args[0], name), ctype, value, name)
    else:
        call(builder, getattr(kind.layout, name).fset, [kind, types.int64], [args[0], value])


@templates.infer_global(rarely)
class _Rarely(templates.ConcreteTemplate):
    cases = (signature(types.boolean, types.boolean),)


@lower_builtin(rarely, types.boolean)
def _rarely(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    bit = ir.IntType(1)
    expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
    return builder.call(expect, [args[0], bit(0)])


@templates.infer_global(opaque)
class _Opaque(templates.ConcreteTemplate):
    cases = (signature(types.int64, types.int64),)


@lower_builtin(opaque, types.int64)
def _opaque(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    same = builder.asm(ir.FunctionType(INT64, [INT64]), "", "=r,0", args, False)
    same.attributes.add("readnone")
    same.attributes.add("nounwind")
    return same


@templates.infer_global(call_native)
class _CallNative(templates.ConcreteTemplate):
    cases = tuple(signature(types.int64, *[types.int64] * count) for count in range(1, 6))


@lower_builtin(call_native, types.VarArg(types.int64))
def _call_native(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    kind = ir.FunctionType(INT64, [INT64] * (len(args) - 1))
    return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])


@templates.infer_global(seen)
class _Seen(templates.ConcreteTemplate):
    cases = (signature(types.int64, Pointer(ctypes.c_int64)),)


@lower_builtin(seen, Pointer)
def _seen(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    return builder.load_atomic(builder.bitcast(args[0], INT64.as_pointer()), "acquire", 8)


@templates.infer_global(swapped)
class _Swapped(templates.ConcreteTemplate):
    cases = (signature(types.boolean, Pointer(ctypes.c_int64), types.int64, types.int64),)


@lower_builtin(swapped, Pointer, types.int64, types.int64)
def _swapped(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    word = builder.bitcast(args[0], INT64.as_pointer())
    return builder.extract_value(builder.cmpxchg(word, args[1], args[2], "seq_cst"), 1)


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        if isinstance(args[0], Pointer):
            return signature(numba_type(args[0].element), args[0], types.int64)


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        if isinstance(args[0], Pointer):
            return signature(types.none, args[0], types.int64, types.int64)


def _element_address(builder: ir.IRBuilder, kind: Pointer, args: Any) -> ir.Value:
    elements = builder.bitcast(args[0], ir.ArrayType(ir.IntType(8), ctypes.sizeof(kind.element)).as_pointer())
    return builder.bitcast(builder.gep(elements, [args[1]], inbounds=True), BYTE_POINTER)


@lower_builtin(operator.getitem, Pointer, types.int64)
def _get_item(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    kind = sig.args[0]
    return _load(builder, _element_address(builder, kind, args), kind.element, kind.name)


@lower_builtin(operator.setitem, Pointer, types.int64, types.int64)
def _set_item(context: Any, builder: ir.IRBuilder, sig: Any, args: Any) -> ir.Value:
    kind = sig.args[0]
    _store(builder, _element_address(builder, kind, args), kind.element, args[2], kind.name)
    return context.get_dummy_value()


@typeof_impl.register(FunctionType)
def _type_of_function(function: FunctionType, context: Any) -> Routine | None:
    known_to_numba = function in _HINTS or function.__module__.startswith(("numba", "numpy"))
    return None if known_to_numba else Routine(function)


@typeof_impl.register(type(functools.cache(len)))
def _type_of_table_maker(maker: Callable[[], Any], context: Any) -> Routine:
    """A cached function is called now, so a table that is slow to build costs nothing at start-up."""
    return _giving(maker)


@functools.cache
def _giving(maker: Callable[[], Any]) -> Routine:
    table = maker()
    return Routine(lambda: table)  # type: ignore[arg-type]


@typeof_impl.register(bytes)
@typeof_impl.register(ctypes.Array)
def _type_of_table(table: Any, context: Any) -> Pointer:
    return Pointer(getattr(table, "_type_", ctypes.c_uint8))


# Look-up tables by symbol name. Functions only declare them, and the linker defines each once.
TABLES: dict[str, bytes] = {}


@imputils.lower_constant(Pointer)
def _table(context: Any, builder: ir.IRBuilder, kind: Pointer, table: Any) -> ir.Value:
    data = bytes(table)
    name = next((name for name, known in TABLES.items() if known == data), f"table{len(TABLES)}")
    TABLES[name] = data
    if name not in builder.module.globals:
        ir.GlobalVariable(builder.module, ir.IntType(8), name).global_constant = True
    return builder.module.globals[name]


@imputils.lower_constant(Routine)
def _routine(context: Any, builder: ir.IRBuilder, kind: Routine, function: FunctionType) -> ir.Value:
    return context.get_dummy_value()
