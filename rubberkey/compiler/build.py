"""Compiles a structure's ENTRIES to an object file. This runs only in a child process."""

import ctypes
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock

from rubberkey.compiler import structures, threaded
from rubberkey.compiler.host import target_machine
from rubberkey.compiler.link_names import SHARED
from rubberkey.compiler.numba_pipeline import NumbaPipeline
from rubberkey.compiler.structures import BYTE_POINTER, INT64
from rubberkey_z80.cpu import Cpu


def layout_named(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


@global_compiler_lock
def object_code(module: str, name: str, part: int) -> bytes:
    """A CPU has two parts, and anything else one."""
    layout, pipeline = layout_named(module, name), NumbaPipeline()
    glue = pipeline.context.create_module("glue")
    if issubclass(layout, Cpu):
        threaded.define(pipeline, glue, layout, part == 0)
    for entry in layout.ENTRIES if part == 0 else ():
        _export(glue, layout, entry)
    if issubclass(layout, Cpu):
        code = joined(pipeline, glue, layout.ENTRIES)
        fold(code)
    else:
        code = _linked(pipeline.module(), glue, layout.ENTRIES)
        optimise(code, vectorise=True)
    code.verify()
    return bytes(target_machine().emit_object(code))


def joined(pipeline: NumbaPipeline, glue: ir.Module, entries: Sequence[str]) -> llvm.ModuleRef:
    """`glue` and all that it calls, as one module."""
    # Simplify each function that it calls first, so that its hundreds of inlined copies start small.
    module = pipeline.module()
    _hide(module, lambda name: name not in glue.globals)
    optimise(module, vectorise=False)
    return _linked(module, glue, entries)


def _linked(module: llvm.ModuleRef, glue: ir.Module, entries: Sequence[str]) -> llvm.ModuleRef:
    module.link_in(llvm.parse_assembly(str(glue)))
    module.link_in(_tables())
    _hide(module, lambda name: not (name in entries or name.startswith(SHARED)))
    return module


def _hide(module: llvm.ModuleRef, is_private: Callable[[str], bool]) -> None:
    """LLVM then spends no time on a function once it has been inlined everywhere."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and is_private(symbol.name):
            symbol.linkage = "internal"


def _export(module: ir.Module, layout: type[ctypes.Structure], name: str) -> None:
    """A C function `int64 name(structure *)` that calls the method."""
    builder = ir.IRBuilder(
        ir.Function(module, ir.FunctionType(INT64, [BYTE_POINTER]), name).append_basic_block()
    )
    address = builder.function.args[0]
    value = structures.struct_value(builder, address, address)
    result = structures.call(builder, getattr(layout, name), [structures.Struct(layout)], [value])
    builder.ret(result if result.type == INT64 else INT64(0))


def _tables() -> llvm.ModuleRef:
    def definition(name: str, data: bytes) -> str:
        escaped = "\\" + data.hex("\\")
        return f'@{name} = constant [{len(data)} x i8] c"{escaped}", align 64'

    return llvm.parse_assembly("\n".join(definition(*table) for table in structures.TABLES.items()))


def fold(module: llvm.ModuleRef) -> None:
    """Inline optimised functions and fold their constant arguments, in a third of the time of `optimise`."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_strip_non_debug_symbols_pass()  # or each copy of a value would be given a name
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_sccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()  # which SROA needs, to see that the hot registers stay local
    passes.add_sroa_pass()
    passes.add_jump_threading_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_dead_store_elimination_pass()
    passes.add_instruction_combine_pass()
    passes.run(module, llvm.create_pass_builder(target_machine(), llvm.PipelineTuningOptions()))


def optimise(module: llvm.ModuleRef, *, vectorise: bool) -> None:
    options = llvm.PipelineTuningOptions(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = vectorise
    passes = llvm.create_pass_builder(target_machine(), options)
    passes.getModulePassManager().run(module, passes)
