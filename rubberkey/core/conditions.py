"""Works out a breakpoint's condition without a return to Python. symbols/expressions.py writes it.

A condition is pairs of an operation and its argument, in postfix order, up to END.
"""

from typing import Any

from rubberkey.compiler.hints import rarely
from rubberkey.core.bus import Bus
from rubberkey.core.probe import GUARDED, NOWHERE, Access, Guard, Term

END, NUMBER, VARIABLE, PEEK, BINARY = range(5)
OR, AND, EQUAL, UNEQUAL, LESS, AT_MOST, MORE, AT_LEAST = range(8)
BIT_OR, BIT_XOR, BIT_AND, LEFT, RIGHT, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER = range(8, 18)
# In the order in which `variable` tests for them.
VARIABLES = (
    *("af", "bc", "de", "hl", "ix", "iy", "sp", "pc", "af_", "bc_", "de_", "hl_", "memptr", "i", "r", "im"),
    *("iff1", "iff2", "frame_tstate", "paging", "rom", "address", "value", "old"),
)


def allows(core: Bus, guard: Guard, access: Access) -> bool:
    total = _term(core, guard.first, access) - guard.low
    if rarely(guard.sign != 0):
        total += guard.sign * _term(core, guard.second, access)
    return total & GUARDED - 1 <= guard.span


def _term(core: Bus, term: Term, access: Access) -> int:
    source = 0 if rarely(term.variable == NOWHERE) else variable(core, access, term.variable)
    if rarely(term.offset != NOWHERE):
        source += term.offset
        source = core.peek(source & 0xFFFF) | core.peek(source + 1 & 0xFFFF) << 8
    return source >> (term.shift & 63) & term.mask


def evaluate(core: Bus, code: Any, stack: Any, access: Access) -> int:
    at = depth = 0
    while code[at] != END:
        operation, argument = code[at], code[at + 1]
        at += 2
        if operation == BINARY:
            depth -= 1
            stack[depth - 1] = combine(argument, stack[depth - 1], stack[depth])
        elif operation == PEEK:
            address = stack[depth - 1]
            high = core.peek(address + 1 & 0xFFFF) if argument == 2 else 0
            stack[depth - 1] = core.peek(address & 0xFFFF) | high << 8
        else:
            stack[depth] = argument if operation == NUMBER else variable(core, access, argument)
            depth += 1
    return stack[0]


def combine(operator: int, a: int, b: int) -> int:
    if operator < BIT_OR:
        return 1 if _holds(operator, a, b) else 0
    if operator <= BIT_AND:
        return a | b if operator == BIT_OR else a ^ b if operator == BIT_XOR else a & b
    if operator <= RIGHT:
        return a << (b & 63) if operator == LEFT else a >> (b & 63)
    if operator <= MULTIPLY:
        return a + b if operator == ADD else a - b if operator == SUBTRACT else a * b
    if b <= 0:  # nothing can raise here
        return 0
    return a // b if operator == DIVIDE else a % b


def _holds(operator: int, a: int, b: int) -> bool:
    if operator <= AND:
        return (a != 0 or b != 0) if operator == OR else (a != 0 and b != 0)
    if operator <= UNEQUAL:
        return (a == b) == (operator == EQUAL)
    if operator <= AT_MOST:
        return a < b if operator == LESS else a <= b
    return a > b if operator == MORE else a >= b


def variable(core: Bus, access: Access, n: int) -> int:
    if not rarely(n >= 4):
        return (core.af | core.bc << 16 | core.de << 32 | core.hl << 48) >> (16 * n & 63) & 0xFFFF
    if n < 8:
        return core.ix if n == 4 else core.iy if n == 5 else core.sp if n == 6 else core.pc
    if n < 12:
        return core.af_ if n == 8 else core.bc_ if n == 9 else core.de_ if n == 10 else core.hl_
    if n < 16:
        return core.memptr if n == 12 else core.i if n == 13 else core.r if n == 14 else core.im
    if n < 19:
        return core.iff1 if n == 16 else core.iff2 if n == 17 else core.t % core.ula.timing.frame
    if n < 22:
        return core.ula.paging_128.latch if n == 19 else core.ula.rom if n == 20 else access.address
    return access.value if n == 22 else access.old
