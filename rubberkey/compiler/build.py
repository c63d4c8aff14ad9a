"""Compiles a structure's ENTRIES to an object file: python -m rubberkey.compiler.build MODULE CLASS PART."""

import ctypes
import gc
import sys
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock

from rubberkey.compiler import structures
from rubberkey.compiler.frontend import Frontend
from rubberkey.compiler.host import target_machine
from rubberkey.compiler.structures import BYTE_POINTER, INT64
from rubberkey.compiler.threaded import SHARED, ThreadedCode
from rubberkey_z80.cpu import Cpu


@global_compiler_lock
def optimised_module(layout: Any, first_part: bool) -> llvm.ModuleRef:
    frontend = Frontend()
    glue = frontend.context.create_module("glue")
    if issubclass(layout, Cpu):
        ThreadedCode(frontend, glue, layout, first_part)
    for name in layout.ENTRIES if first_part else ():
        _export(frontend, glue, layout, name)

    # Simplify each function first, so that its hundreds of inlined copies start small.
    module = frontend.module()
    _optimise(module, vectorise=False)
    module.link_in(llvm.parse_assembly(str(glue)))
    module.link_in(_tables())
    for symbol in (*module.functions, *module.global_variables):
        if not (symbol.is_declaration or symbol.name in layout.ENTRIES or symbol.name.startswith(SHARED)):
            symbol.linkage = "internal"
    _optimise(module, vectorise=not issubclass(layout, Cpu))
    return module


def _export(frontend: Frontend, module: ir.Module, layout: type[ctypes.Structure], name: str) -> None:
    """A C function `int64 name(structure *)` that calls the method."""
    builder = ir.IRBuilder(
        ir.Function(module, ir.FunctionType(INT64, [BYTE_POINTER]), name).append_basic_block()
    )
    address = builder.function.args[0]
    value = structures.struct_value(builder, address, address)
    result = structures.call(
        frontend.context, builder, getattr(layout, name), [structures.Struct(layout)], [value]
    )
    builder.ret(result if result.type == INT64 else INT64(0))


def _tables() -> llvm.ModuleRef:
    def definition(name: str, data: bytes) -> str:
        escaped = "\\" + data.hex("\\")
        return f'@{name} = constant [{len(data)} x i8] c"{escaped}", align 64'

    return llvm.parse_assembly("\n".join(definition(*table) for table in structures.TABLES.items()))


def _optimise(module: llvm.ModuleRef, *, vectorise: bool) -> None:
    options = llvm.PipelineTuningOptions(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = vectorise
    passes = llvm.create_pass_builder(target_machine(), options)
    passes.getModulePassManager().run(module, passes)


if __name__ == "__main__":
    gc.disable()  # the process is short-lived, and numba makes millions of objects
    compiled = optimised_module(getattr(import_module(sys.argv[1]), sys.argv[2]), sys.argv[3] == "0")
    sys.stdout.buffer.write(target_machine().emit_object(compiled))
