"""Runs numba over each function as far as LLVM IR.

numba would also optimise and assemble every small function on its own, which costs more than all
the rest together. Here they are only collected, to be optimised once as a whole.
"""

from types import FunctionType
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import codegen, compiler, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

from rubberkey.compiler import structures

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    typed_passes.NopythonTypeInference,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class Supplied(NamedTuple):
    """A function whose body does not come from Python, described as numba describes its own."""

    mangled_name: str
    restype: Any
    argtypes: tuple[Any, ...]
    args: tuple[str, ...] = ("cpu",)
    noalias: bool = False
    inline: bool = False


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        manager = PassManager("rubberkey")
        for step in _PASSES:
            manager.add_pass(step)
        manager.finalize()
        return [manager]


class _Collector(codegen.JITCodeLibrary):
    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        pass


def _remember_operators() -> None:
    """numba tries every overload each time that it meets an operator, which is a third of all its work."""
    resolve, known = types.Function.get_call_type, {}

    def get_call_type(function: Any, context: Any, args: Any, kws: Any) -> Any:
        if kws or not all(arg in (types.int64, types.boolean) for arg in args):
            return resolve(function, context, args, kws)
        if (question := (id(function), *args)) not in known:
            known[question] = function, resolve(function, context, args, kws)
        return known[question][1]

    types.Function.get_call_type = get_call_type  # type: ignore[method-assign, assignment]


class NumbaPipeline:
    """Compiles functions to LLVM IR, and gathers them into one module."""

    def __init__(self) -> None:
        self.context = cpu_target.target_context
        self._library = _Collector(self.context.codegen(), "rubberkey")
        self._compiled: dict[tuple[FunctionType, tuple[Any, ...]], Any] = {}
        structures.Routine.compile = self.compile
        types.Literal.ctor_map.pop(int)  # a constant is an int64 like any other, and LLVM folds it
        _remember_operators()
        cpu_target.typing_context.refresh()
        self.context.refresh()

    def compile(self, function: FunctionType, kinds: tuple[Any, ...]) -> Any:
        """numba's descriptor of `function` for these argument types."""
        if (function, kinds) not in self._compiled:
            flags = compiler.Flags()
            flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
            flags.nrt, flags.error_model = False, "numpy"
            flags.forceinline = not getattr(function, "outlined", False)
            pipeline = _Pipeline(
                cpu_target.typing_context, self.context, self._library, kinds, None, flags, {}
            )
            self.define(function, pipeline.compile_extra(function).fndesc)
        return self._compiled[function, kinds]

    def define(self, function: FunctionType, descriptor: Any) -> None:
        kinds = tuple(descriptor.argtypes)
        self._compiled[function, kinds] = descriptor

        def emit(context: Any, builder: ir.IRBuilder, sig: Any, values: Any) -> ir.Value:
            return structures.call(context, builder, function, kinds, values)

        self.context.insert_func_defn([(emit, function, kinds)])

    def module(self) -> llvm.ModuleRef:
        """Everything compiled so far, with what it needs from numba's own library."""
        module = self._library._final_module
        for library in set(self._library._linking_libraries):
            module.link_in(library._get_module_for_linking(), preserve=True)
        return module
