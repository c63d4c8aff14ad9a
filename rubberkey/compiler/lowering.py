"""Lowers a typed function to LLVM IR, without what numba adds for exceptions, references and debuggers.

That would be three quarters of all the instructions, each to be made, printed, parsed and thrown away.
"""

from collections import Counter
from typing import Any

from llvmlite import ir
from numba.core import callconv, lowering
from numba.core import ir as numba_ir

from rubberkey.compiler import structures


class NeverRaising(callconv.CPUCallConv):
    """Where one of numba's own operations would raise, a function of ours gives zero."""

    def return_user_exc(self, builder: ir.IRBuilder, *args: Any, **keywords: Any) -> None:
        if not _gave_zero(builder):
            super().return_user_exc(builder, *args, **keywords)

    def return_status_propagate(self, builder: ir.IRBuilder, status: Any) -> None:
        if not _gave_zero(builder):
            super().return_status_propagate(builder, status)


def _gave_zero(builder: ir.IRBuilder) -> bool:
    if ours := isinstance(builder.function, structures.PlainFunction):
        builder.ret(builder.function.ftype.return_type(None))
    return ours


class Lowering(lowering.Lower):
    """Writes one function, which takes its arguments and gives its result as a C function does."""

    def init(self) -> None:
        assigned = {
            label: [statement.target.name for statement in block.find_insts(numba_ir.Assign)]
            for label, block in self.blocks.items()
        }
        times = Counter(name for names in assigned.values() for name in names)
        # These need no place in memory, since no use can be reached without passing the one assignment.
        self._single = {
            name
            for label, names in assigned.items()
            for name in names
            if times[name] == 1 and (label == self.firstblk or (name[0] == "$" and name[:4] != "$phi"))
        }
        self._values: dict[str, ir.Value] = {}

    def write(self, function: ir.Function) -> None:
        self.function, self.fnargs = function, function.args
        start = function.append_basic_block()
        self.builder = ir.IRBuilder(start)
        self.blkmap = {label: function.append_basic_block() for label in self.blocks}
        self.builder.branch(self.blkmap[self.firstblk])
        for label, block in self.blocks.items():
            self.builder.position_at_end(self.blkmap[label])
            for statement in block.body:
                self.loc = statement.loc
                self.lower_inst(statement)

    def lower_inst(self, statement: Any) -> None:
        if isinstance(statement, numba_ir.Assign):
            name = statement.target.name
            self.storevar(self.lower_assign(self.typeof(name), statement), name)
        elif isinstance(statement, numba_ir.Return):
            self.builder.ret(self._cast_var(statement.value, self.fndesc.restype))
        else:
            super().lower_inst(statement)

    def lower_binop(self, result: Any, expression: Any, operator: Any) -> ir.Value:
        sig = self.fndesc.calltypes[expression]
        values = [*map(self._cast_var, (expression.lhs, expression.rhs), sig.args)]
        typing = self.context.typing_context
        callee = typing.resolve_value_type(operator)
        apply = self.context.get_function(callee, typing.resolve_function_type(callee, sig.args, {}))
        return self.context.cast(self.builder, apply(self.builder, values), sig.return_type, result)

    def lower_call(self, result: Any, expression: Any) -> ir.Value:
        routine, sig = self.typeof(expression.func.name), self.fndesc.calltypes[expression]
        if not isinstance(routine, structures.Routine):
            return super().lower_call(result, expression)
        kinds = [*sig.args]
        values = [self._cast_var(*each) for each in zip(expression.args, kinds, strict=True)]
        if routine.owner:
            kinds, values = [routine.owner, *kinds], [self.loadvar(expression.func.name), *values]
        value = structures.call(self.builder, routine.function, kinds, values)
        return self.context.cast(self.builder, value, sig.return_type, result)

    def getvar(self, name: str) -> ir.Value:
        if name not in self.varmap:
            kind = self.context.get_value_type(self.typeof(name))
            with self.builder.goto_entry_block():
                self.varmap[name] = self.builder.alloca(kind)
                self.builder.store(kind(None), self.varmap[name])
        return self.varmap[name]

    def loadvar(self, name: str) -> ir.Value:
        return self._values[name] if name in self._single else self.builder.load(self.getvar(name))

    def storevar(self, value: ir.Value, name: str) -> None:
        if name in self._single:
            self._values[name] = value
        else:
            self.builder.store(value, self.getvar(name))
