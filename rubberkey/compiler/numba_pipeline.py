"""Runs numba over each function as far as LLVM IR.

numba would also optimise and assemble every small function on its own, which costs more than all
the rest together. Here they are only collected, to be optimised once as a whole.
"""

from collections.abc import Callable
from contextlib import nullcontext
from types import FunctionType, SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import bytecode, callconv, codegen, compiler, funcdesc, interpreter, typeinfer, types
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

from rubberkey.compiler import structures
from rubberkey.compiler.lowering import Lowering, NeverRaising
from rubberkey.compiler.structures import Compiled, PlainFunction

_NO_WARNINGS = SimpleNamespace(catch_warnings=lambda **_: nullcontext())


class _Reader(interpreter.Interpreter):
    def post_process(self, peepholes: Any, code: Any) -> Any:
        return code  # they are for `with`, `try`, lists and dictionaries


def _remember(owner: Any, name: str, key: Callable[..., Any]) -> None:
    """numba searches all that it knows each time that it meets an operator, an attribute or a constant."""
    search, known = getattr(owner, name), {}

    def answer(*args: Any, **keywords: Any) -> Any:
        if keywords:
            return search(*args, **keywords)
        if (question := key(*args)) not in known:
            known[question] = search(*args), args  # so that no other object gets the same id
        return known[question][0]

    setattr(owner, name, answer)


class NumbaPipeline:
    """Compiles functions to LLVM IR, and gathers them into one module."""

    def __init__(self) -> None:
        typing = cpu_target.typing_context
        typing.refresh()
        cpu_target.target_context.refresh()
        self.context = cpu_target.target_context.subtarget(enable_nrt=False)
        self.context.error_model = callconv.create_error_model("numpy", self.context)
        type(self.context).call_conv = NeverRaising(self.context)
        self._flags = compiler.Flags()
        self._flags.nrt, self._flags.error_model = False, "numpy"
        self._module = self.context.create_module("rubberkey")
        self._library = codegen.JITCodeLibrary(self.context.codegen(), "rubberkey")
        self._library.create_ir_module = lambda name: self._module
        self._compiled: dict[tuple[FunctionType, tuple[Any, ...]], Compiled] = {}
        structures.Routine.compile = self.compile
        types.Literal.ctor_map.pop(int)  # a constant is an int64 like any other, and LLVM folds it
        _remember(typing, "resolve_value_type", id)
        _remember(typing, "resolve_value_type_prefer_literal", id)
        _remember(typing, "resolve_getattr", lambda *question: question)
        _remember(
            typing, "resolve_function_type", lambda callee, args, kws: (callee, *args, *dict(kws).items())
        )
        _remember(self.context, "get_function", lambda *question: question)
        _remember(self.context, "get_getattr", lambda *question: question)

    def compile(self, function: FunctionType, kinds: tuple[Any, ...]) -> Compiled:
        """What calls to `function` with these argument types need to know."""
        if (function, kinds) not in self._compiled:
            try:
                with ConfigStack().enter(self._flags), self.context.push_code_library(self._library):
                    self._compile(function, kinds)
            except Exception as error:
                error.add_note(f"in {function.__module__}.{function.__qualname__}{kinds}")
                raise
        return self._compiled[function, kinds]

    def _compile(self, function: FunctionType, kinds: tuple[Any, ...]) -> None:
        identity = bytecode.FunctionIdentity.from_function(function)
        code = _Reader(identity).interpret(bytecode.ByteCode(identity))
        inference = typeinfer.TypeInferer(cpu_target.typing_context, code, _NO_WARNINGS)
        for number, (name, kind) in enumerate(zip(code.arg_names, kinds, strict=True)):
            inference.seed_argument(name, number, kind)
        inference.build_constraint()
        inference.propagate()
        variables, result, calls = inference.unify()
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            code, variables, result, calls, lambda name, *_, **__: name, False, False, ()
        )
        written = self.define(function, kinds, result, self._module)
        if not getattr(function, "outlined", False):
            written.attributes.add("alwaysinline")
        Lowering(self.context, self._library, descriptor, code).write(written)

    def define(
        self, function: FunctionType, kinds: tuple[Any, ...], result: Any, module: ir.Module
    ) -> PlainFunction:
        """The function that calls to `function` will reach. The caller writes its body."""
        kind = ir.FunctionType(
            self.context.get_value_type(result), [*map(self.context.get_value_type, kinds)]
        )
        compiled = Compiled(f"{function.__name__}.{len(self._compiled)}", kind, result)
        self._compiled[function, kinds] = compiled
        return PlainFunction(module, kind, compiled.name)

    def module(self) -> llvm.ModuleRef:
        """Everything compiled so far, with what it needs from numba's own library."""
        module = llvm.parse_assembly(str(self._module))
        for library in dict.fromkeys(self._library._linking_libraries):
            module.link_in(library._get_module_for_linking(), preserve=True)
        return module
