"""Compiles blocks of Z80 code, from the same steps and the same bus as the interpreter's handlers.

A block starts only if its page is in place and its longest way ends before the deadline. Code in RAM
compares its own bytes before it runs them, and again after each write, so that writes need no hook.
Wherever a test fails, the interpreter goes on from the same instruction, and looks for a block again
at its next jump.
"""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock

from rubberkey.compiler import build
from rubberkey.compiler.handlers import Body, Handlers, jump
from rubberkey.compiler.host import target_machine
from rubberkey.compiler.link_names import INSTALL, SHARED
from rubberkey.compiler.numba_pipeline import NumbaPipeline
from rubberkey.compiler.structures import BYTE_POINTER, INT64, typed_address
from rubberkey.compiler.translation import known_code
from rubberkey.compiler.translation.blocks import Instruction, plan
from rubberkey.compiler.translation.sites import Site
from rubberkey_z80 import decode, effects

Registers = list[ir.Value]
_WIDTHS = {8: ctypes.c_uint64, 4: ctypes.c_uint32, 2: ctypes.c_uint16, 1: ctypes.c_uint8}
_SHORT_COPY = 8  # bytes; the interpreter does a longer LDIR as one copy
_NEXT: tuple[decode.Step, ...] = ((decode.next_opcode, ()),)


@global_compiler_lock
def object_code(module: str, name: str, sites: list[Any], fixed: list[tuple[int, int]]) -> bytes:
    """The translation of `sites`, for the core of that name. `fixed` are the bounds of each ROM."""
    machine = build.layout_named(module, name)
    roots = plan(machine, [Site(*site) for site in sites], [range(*bounds) for bounds in fixed])
    pipeline = NumbaPipeline()
    pieces = _Pieces(
        Handlers(pipeline, pipeline.context.create_module("pieces"), known_code.knowing(machine))
    )
    blocks = _Blocks(Handlers(pipeline, pipeline.context.create_module("blocks"), machine), pieces, roots)

    # Each piece is simplified once, before its many copies are made.
    code = build.joined(pipeline, pieces.handlers.module, ())
    build.fold(code)
    code.link_in(llvm.parse_assembly(str(blocks.handlers.module)))
    for symbol in (*code.functions, *code.global_variables):
        if not (symbol.is_declaration or symbol.name == INSTALL):
            symbol.linkage = "internal"
    build.optimise(code, vectorise=False)
    return bytes(target_machine(self_contained=True).emit_object(code))


def _variable(module: ir.Module, name: str, kind: ir.Type) -> ir.GlobalVariable:
    return module.globals.get(SHARED + name) or ir.GlobalVariable(module, kind, SHARED + name)


def _block_table(handlers: Handlers) -> ir.GlobalVariable:
    """The block for each address, or null."""
    return _variable(handlers.module, "blocks", ir.ArrayType(handlers.type.as_pointer(), 0x10000))


def _core_table(handlers: Handlers) -> ir.GlobalVariable:
    """Points to the interpreter's table."""
    return _variable(handlers.module, "core", BYTE_POINTER)


def _enter_any_block(handlers: Handlers, builder: ir.IRBuilder, registers: Registers) -> None:
    """Goes on only if none starts at PC."""
    pc = registers[handlers.machine.HOT.index("pc")]
    block = builder.load(builder.gep(_block_table(handlers), [INT64(0), pc], inbounds=True))
    with builder.if_then(builder.icmp_unsigned("!=", block, block.type(None)), likely=True):
        jump(builder, block, registers)


class _Pieces:
    """All that comes from Python: each kind of instruction, and jumps that look for a block."""

    def __init__(self, handlers: Handlers) -> None:
        self.handlers = handlers
        self._made: dict[Any, ir.Function] = {}
        for table in _block_table(handlers), _core_table(handlers):
            table.initializer = table.value_type(None)
        self.interpret = handlers.declare(SHARED + "interpret")
        self._go_on(Body(handlers, self.interpret))

        slots = decode.slots(handlers.machine)
        self.jumps: dict[int, ir.Function] = {}
        for slot, code in effects.each_slot().items():
            if (found := effects.examine(code, 0x8000)) and found.jumps:
                self.jumps[slot] = self._jump_handler(slots[slot])

    def _go_on(self, body: Body) -> None:
        body.dispatch(body.builder.load(_core_table(self.handlers)), body.take(_NEXT))

    def _jump_handler(self, steps: tuple[decode.Step, ...]) -> ir.Function:
        if steps not in self._made:
            self._made[steps] = self.handlers.declare(f"{SHARED}jump{len(self._made)}")
            body = Body(self.handlers, self._made[steps])
            body.take(steps[:-1])
            _enter_any_block(self.handlers, body.builder, body.registers())
            self._go_on(body)
        return self._made[steps]

    def _piece(self, key: Any, result: ir.Type, numbers: int, write: Callable[..., None]) -> ir.Function:
        if key not in self._made:
            kind = ir.FunctionType(result, [*self.handlers.type.args, *[INT64] * numbers])
            self._made[key] = piece = ir.Function(self.handlers.module, kind, f"{SHARED}{len(self._made)}")
            piece.attributes.add("alwaysinline")
            self.handlers.bound_registers(piece)
            write(Body(self.handlers, piece), *piece.args[len(self.handlers.type.args) :])
        return self._made[key]

    def question(self, function: Callable[..., Any], result: ir.Type, numbers: int = 0) -> ir.Function:
        """Gives what `function` does."""
        return self._piece(
            function, result, numbers, lambda body, *given: body.builder.ret(body.call(function, *given))
        )

    def instruction(self, found: effects.Effects) -> ir.Function:
        """Takes what `known.begin` does, and gives the registers and whether a trap came first."""
        result = ir.LiteralStructType([INT64] * (len(self.handlers.hot) + 1))

        def write(body: Body, *given: ir.Value) -> None:
            def give(stopped: int) -> None:
                value = result(ir.Undefined)
                for number, part in enumerate([*body.registers(), INT64(stopped)]):
                    value = body.builder.insert_value(value, part, number)
                body.builder.ret(value)

            if not found.ports_read:  # which the machine may answer by skipping a loop
                body.call(known_code.begin, *given)
            for step in found.steps:
                if step[0] is decode.check_trap:
                    body.take([step], stop=lambda: give(1))
                else:
                    body.call(step[0], *step[1])
            give(0)

        return self._piece(("whole", found.steps), result, 2, write)


class _Blocks:
    def __init__(self, handlers: Handlers, pieces: _Pieces, roots: Sequence[Instruction]) -> None:
        self.handlers, self._pieces = handlers, pieces
        self._pc = handlers.machine.HOT.index("pc")
        self._interpret = handlers.declare(pieces.interpret.name)
        self._functions = {
            root: handlers.declare(f"z80_{root.site.address:04x}_{root.site.place:x}") for root in roots
        }
        self._by_key = {(root.site.address, root.site.place): root for root in roots}
        self._at: dict[int, list[Instruction]] = defaultdict(list)  # one for each page that has been there
        for root in roots:
            self._at[root.site.address].append(root)
        for rivals in self._at.values():
            others = [*(self._functions[root] for root in rivals[1:]), self._interpret]
            for root, other in zip(rivals, others, strict=True):
                self._define(root, other)
        self._define_install()

    def _define_install(self) -> None:
        handlers = self.handlers
        install = ir.Function(handlers.module, ir.FunctionType(INT64, [BYTE_POINTER]), INSTALL)
        builder = ir.IRBuilder(install.append_basic_block())
        builder.store(install.args[0], _core_table(handlers))
        table = builder.bitcast(install.args[0], handlers.type.as_pointer().as_pointer())
        for slot, handler in self._pieces.jumps.items():
            declared = handlers.module.globals.get(handler.name) or handlers.declare(handler.name)
            builder.store(declared, builder.gep(table, [INT64(slot)]))
        for address, rivals in self._at.items():
            entry = builder.gep(_block_table(handlers), [INT64(0), INT64(address)])
            builder.store_atomic(self._functions[rivals[0]], entry, "monotonic", 8)  # which LLVM leaves alone
        builder.ret(INT64(0))

    def _use(self, piece: ir.Function, registers: Registers, *numbers: Any) -> ir.Value:
        module, builder = self.handlers.module, self._builder
        declared = module.globals.get(piece.name) or ir.Function(module, piece.ftype, piece.name)
        values = [INT64(number) if isinstance(number, int) else number for number in numbers]
        return builder.call(declared, [builder.function.args[0], *registers, *values])

    def _require(self, condition: ir.Value, otherwise: ir.Function, registers: Registers) -> None:
        builder = self._builder
        onward, failed = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(condition, onward, failed).set_weights([2000, 1])
        builder.position_at_end(failed)
        jump(builder, otherwise, registers)
        builder.position_at_end(onward)

    def _at_address(self, registers: Registers, address: int) -> Registers:
        return [INT64(address) if number == self._pc else value for number, value in enumerate(registers)]

    def _define(self, root: Instruction, in_other_page: ir.Function) -> None:
        function, site = self._functions[root], root.site
        self._builder = builder = ir.IRBuilder(function.append_basic_block())
        registers = self._at_address(function.args[1:], site.address)
        self._memory = self._use(self._pieces.question(known_code.memory, BYTE_POINTER), registers)
        place = self._use(self._pieces.question(known_code.place, INT64), registers)
        self._require(builder.icmp_signed("==", place, INT64(site.place)), in_other_page, registers)
        fits = self._use(self._pieces.question(known_code.fits, INT64, 2), registers, *root.longest())
        self._require(builder.icmp_signed("!=", fits, INT64(0)), self._interpret, registers)
        self._emit(root, registers, checked=False)

    def _emit(self, each: Instruction, registers: Registers, checked: bool) -> None:
        builder, site = self._builder, each.site
        if not (checked or each.fixed):
            self._check([*each.straight_on()], registers)
        if each.is_copy and self.handlers.machine.SHORTCUTS:
            rounds = builder.sub(registers[self.handlers.machine.HOT.index("bc")], INT64(1))
            self._require(builder.icmp_unsigned("<", rounds, INT64(_SHORT_COPY)), self._interpret, registers)
        operands = INT64(sum((each.byte(at) or 0) << 8 * n for n, at in enumerate(each.effects.operands)))
        for number, offset in enumerate(each.effects.operands):
            if each.byte(offset) is None:
                byte = builder.zext(self._load(site.place + offset, 1), INT64)
                operands = builder.or_(operands, builder.shl(byte, INT64(8 * number)))
        after = self._use(
            self._pieces.instruction(each.effects), registers, site.place - site.address, operands
        )
        registers = [builder.extract_value(after, number) for number in range(len(registers))]
        if any(step[0] is decode.check_trap for step in each.effects.steps):
            stopped = builder.extract_value(after, len(registers))
            self._require(builder.icmp_signed("==", stopped, INT64(0)), self.handlers.leave, registers)

        # With no other way to go, the last exit needs no test.
        certain = not each.effects.jumps or each.effects.target in each.exits
        left, exits = site.hits, each.exits
        if each.returns_to is not None and each.returns_to in self._at:
            exits = {each.returns_to: max(left - sum(exits.values()), 0)} | exits
        for number, (address, count) in enumerate(exits.items(), 1):
            if certain and number == len(exits):
                return self._follow(each, address, registers)
            taken, other = builder.append_basic_block(), builder.append_basic_block()
            goes = builder.icmp_signed("==", registers[self._pc], INT64(address))
            left -= count
            builder.cbranch(goes, taken, other).set_weights([count + 1, max(left, 0) + 1])
            builder.position_at_end(taken)
            self._follow(each, address, registers)
            builder.position_at_end(other)
        _enter_any_block(self.handlers, builder, registers)
        jump(builder, self._interpret, registers)

    def _follow(self, each: Instruction, address: int, registers: Registers) -> None:
        registers = self._at_address(registers, address)
        if follower := each.followers.get(address):
            self._emit(follower, registers, checked=address == each.onward and not each.effects.writes)
            return
        # After a port cycle, any page may be there.
        same_page = None if each.effects.writes_port else self._by_key.get(each.key_of(address))
        root = same_page or next(iter(self._at.get(address, ())), None)
        jump(self._builder, self._functions[root] if root else self._interpret, registers)

    def _load(self, place: int, width: int) -> ir.Value:
        return self._builder.load(typed_address(self._builder, self._memory, place, _WIDTHS[width]), align=1)

    def _check(self, run: list[Instruction], registers: Registers) -> None:
        builder, start = self._builder, run[0].site.place
        code = [each.byte(offset) for each in run for offset in range(each.effects.length)]
        differences = INT64(0)
        for offset, width in _comparisons(code):
            found = self._load(start + offset, width)
            wanted = int.from_bytes(bytes(code[offset : offset + width]), "little")  # type: ignore[arg-type]
            differences = builder.or_(
                differences, builder.zext(builder.xor(found, found.type(wanted)), INT64)
            )
        self._require(builder.icmp_signed("==", differences, INT64(0)), self._interpret, registers)


def _comparisons(code: list[int | None]) -> Iterator[tuple[int, int]]:
    """Offsets and widths that cover every known byte and no other, which may only just have been written."""
    start = 0
    for end in [*(offset for offset, byte in enumerate(code) if byte is None), len(code)]:
        if end > start:
            width = next(width for width in _WIDTHS if width <= end - start)
            yield from ((min(offset, end - width), width) for offset in range(start, end, width))
        start = end + 1
