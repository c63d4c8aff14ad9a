"""Reads addresses such as "table+2" and conditions such as "a == 5 and peek(hl) > 3"."""

import re
from collections.abc import Mapping
from ctypes import Array, c_int64
from typing import NoReturn

from rubberkey.core import conditions as op
from rubberkey.core.bus import Bus
from rubberkey.core.conditions import BINARY, END, NUMBER, PEEK, VARIABLE, VARIABLES
from rubberkey.core.probe import GUARDED, NOWHERE, STACK_DEPTH, Access, Guard, Term
from rubberkey.core.traps import PPC
from rubberkey.errors import UsageError

Code = list[tuple[int, int]]

_TOKEN = re.compile(r"""\s*([$#]\w+|[\w.@?]+|"[^"]+"|'[^']+'|<<|>>|<=|>=|==|!=|<>|//|[-+*/%&|^~<>=()])""")
# From the loosest to the tightest, as in Python.
_LEVELS = (
    {"or": op.OR},
    {"and": op.AND},
    {"==": op.EQUAL, "=": op.EQUAL, "!=": op.UNEQUAL, "<>": op.UNEQUAL}
    | {"<": op.LESS, "<=": op.AT_MOST, ">": op.MORE, ">=": op.AT_LEAST},
    {"|": op.BIT_OR},
    {"^": op.BIT_XOR},
    {"&": op.BIT_AND},
    {"<<": op.LEFT, ">>": op.RIGHT},
    {"+": op.ADD, "-": op.SUBTRACT},
    {"*": op.MULTIPLY, "/": op.DIVIDE, "//": op.DIVIDE, "%": op.REMAINDER},
)
_COMPARISONS = 2
_PEEKS = {"peek": 1, "dpeek": 2}
_LONGEST = 200  # tokens, which also bounds the parser's recursion
_DEEPEST = 30  # brackets
_MIRRORED = {op.LESS: op.MORE, op.MORE: op.LESS, op.AT_MOST: op.AT_LEAST, op.AT_LEAST: op.AT_MOST}
_FAR = GUARDED // 4  # beyond any sum of two terms
FLAGS = {"carry": 0, "parity": 2, "zero": 6, "sign": 7}  # and their bits in F


def _bits(name: str, shift: int, mask: int) -> Code:
    whole = (VARIABLE, VARIABLES.index(name))
    return [whole, (NUMBER, shift), (BINARY, op.RIGHT), (NUMBER, mask), (BINARY, op.BIT_AND)]


# What the machine's own names stand for.
NAMES: dict[str, Code] = (
    {name: [(VARIABLE, number)] for number, name in enumerate(VARIABLES) if name != "paging"}
    | {pair[half]: _bits(pair, 8 - 8 * half, 0xFF) for pair in ("af", "bc", "de", "hl") for half in (0, 1)}
    | {flag: _bits("af", bit, 1) for flag, bit in FLAGS.items()}
    | {"bank": _bits("paging", 0, 7), "line": [(NUMBER, PPC), (PEEK, 2)]}
)
_OF_AN_ACCESS = ("address", "value", "old")
_OF_THE_MACHINE = {name: code for name, code in NAMES.items() if name not in _OF_AN_ACCESS}


def constant(text: str, labels: Mapping[str, int]) -> int:
    """The value of numbers and labels alone."""
    code = _Parser(text, labels, {}).parse()
    if len(code) > 1:
        raise UsageError(f"{text!r}: an address cannot depend on memory")
    return code[0][1]


def value_now(text: str, labels: Mapping[str, int], core: Bus) -> int:
    """An expression's value in a machine. A label hides a register or flag that is spelt the same."""
    code = _Parser(text, labels, _OF_THE_MACHINE, labels_win=True).parse()
    return op.evaluate(core, _assembled(code), (c_int64 * STACK_DEPTH)(), Access())


def condition(text: str, labels: Mapping[str, int]) -> "tuple[Array[c_int64], Guard]":
    code = _Parser(text, labels, NAMES).parse()
    return _assembled(code), _guard(code) or Guard()


def _operands(code: Code) -> tuple[Code, Code]:
    """The two operands of the operator at the end of `code`."""
    split, wanted = len(code) - 1, 1
    while wanted:
        split -= 1
        wanted += {BINARY: 1, PEEK: 0}.get(code[split][0], -1)
    return code[:split], code[split:-1]


def _guard(code: Code) -> Guard | None:
    """A quick test for a comparison of two terms, their sum or their difference; alone or in an `and`."""
    if code[-1] == (BINARY, op.AND):
        return next(filter(None, map(_guard, _operands(code))), None)
    if code[-1][0] != BINARY or not op.EQUAL <= code[-1][1] <= op.AT_LEAST:
        return _guard([*code, (NUMBER, 0), (BINARY, op.UNEQUAL)])
    (left, right), operator = _operands(code), code[-1][1]
    if left[-1][0] == NUMBER:
        left, right, operator = right, left, _MIRRORED.get(operator, operator)
    if right[-1][0] != NUMBER:
        left, right = [*left, *right, (BINARY, op.SUBTRACT)], [(NUMBER, 0)]
    sign = {(BINARY, op.ADD): 1, (BINARY, op.SUBTRACT): -1}.get(left[-1], 0)
    first, second = map(_term, _operands(left) if sign else (left, left))
    if not (first and second and abs(n := right[0][1]) < _FAR):
        return None
    low, high = {
        op.EQUAL: (n, n),
        op.UNEQUAL: (n + 1, n - 1 + GUARDED),
        op.LESS: (-_FAR, n - 1),
        op.AT_MOST: (-_FAR, n),
        op.MORE: (n + 1, _FAR),
        op.AT_LEAST: (n, _FAR),
    }[operator]
    return Guard(first, sign, second, low, high - low)


def _term(code: Code) -> Term | None:
    """A guard's term for a variable, some of its bits, or the memory at a number or a variable."""
    kinds, numbers = zip(*code, strict=True)
    if kinds == (VARIABLE,):
        return Term(numbers[0], NOWHERE, 0, -1)
    if kinds in ((VARIABLE, PEEK), (NUMBER, PEEK)):
        source = (numbers[0], 0) if kinds[0] == VARIABLE else (NOWHERE, numbers[0] & 0xFFFF)
        return Term(*source, 0, 0xFFFF if numbers[1] == 2 else 0xFF)
    return Term(numbers[0], NOWHERE, numbers[1], numbers[3]) if code in NAMES.values() else None


def _assembled(code: Code) -> "Array[c_int64]":
    return (c_int64 * (2 * len(code) + 1))(*(number for pair in code for number in pair), END)


class _Parser:
    def __init__(
        self, text: str, labels: Mapping[str, int], names: Mapping[str, Code], labels_win: bool = False
    ) -> None:
        self._text, self._labels, self._names, self._labels_win = text, labels, names, labels_win
        self._tokens: list[str] = []
        at = 0
        while text[at:].strip():
            found = _TOKEN.match(text, at) or self._fail(f"cannot read {text[at:].strip()!r}")
            self._tokens.insert(0, found[1])
            at = found.end()
        if len(self._tokens) > _LONGEST or self._tokens.count("(") > _DEEPEST:
            self._fail("too long")

    def parse(self) -> Code:
        code, depth = self._level(0), 0
        if self._tokens:
            self._fail(f"{self._tokens[-1]!r} is out of place")
        for operation, _ in code:
            depth += {BINARY: -1, PEEK: 0}.get(operation, 1)
            if depth > STACK_DEPTH:
                self._fail("too deeply nested")
        return code

    def _fail(self, problem: str) -> NoReturn:
        raise UsageError(f"{self._text!r}: {problem}")

    def _next_is(self, *tokens: str) -> bool:
        return bool(self._tokens) and self._tokens[-1].lower() in tokens

    def _level(self, level: int) -> Code:
        if level == len(_LEVELS):
            return self._operand()
        if level == _COMPARISONS and self._next_is("not"):
            self._tokens.pop()
            return self._join(self._level(level), op.EQUAL, [(NUMBER, 0)])
        code, left = self._level(level + 1), None
        while self._next_is(*_LEVELS[level]):
            operator, right = _LEVELS[level][self._tokens.pop().lower()], self._level(level + 1)
            if left:  # 1 < a < 5
                code = self._join(code, op.AND, self._join(left, operator, right))
            else:
                code = self._join(code, operator, right)
            left = right if level == _COMPARISONS else None
        return code

    def _join(self, left: Code, operator: int, right: Code) -> Code:
        known = [side[0][1] for side in (left, right) if len(side) == 1 and side[0][0] == NUMBER]
        if operator >= op.DIVIDE and len(right) == 1 and right[0][0] == NUMBER and right[0][1] <= 0:
            self._fail(f"cannot divide by {right[0][1]}")
        if len(known) == 2:
            return [(NUMBER, op.combine(operator, *known))]
        return [*left, *right, (BINARY, operator)]

    def _operand(self) -> Code:
        token = self._tokens.pop() if self._tokens else self._fail("a number or a name is missing")
        if token in "-~":
            return self._join([(NUMBER, 0 if token == "-" else -1)], op.SUBTRACT, self._operand())
        if token == "(":
            code = self._level(0)
            if not self._next_is(")"):
                self._fail("a ) is missing")
            self._tokens.pop()
            return code
        if token.lower() in _PEEKS and self._next_is("("):
            return [*self._operand(), (PEEK, _PEEKS[token.lower()])]
        if token[0] in "$#0123456789":
            return [(NUMBER, self._number(token.lower()))]
        if len(token) == 3 and token[0] == '"' and token[1] not in self._labels:
            return [(NUMBER, ord(token[1]))]
        if not re.search(r"\w", token):
            self._fail(f"{token!r} is out of place")
        return self._name(token)

    def _number(self, digits: str) -> int:
        try:
            if digits[0] in "$#" or digits.endswith("h"):
                return int(digits.lstrip("$#").removesuffix("h"), 16)
            return int(digits, 10 if digits.isdigit() else 0)
        except ValueError:
            self._fail(f"{digits} is not a number; hexadecimal starts with $, # or 0x")

    def _name(self, token: str) -> Code:
        label, own = token.strip("\"'"), self._names.get(token.lower().removeprefix("@"))
        if label in self._labels:
            if own and not self._labels_win:
                self._fail(f"write '{token}' for the label, or @{token} for the machine's {token}")
            return [(NUMBER, self._labels[label])]
        if own:
            return own
        from difflib import get_close_matches

        close = get_close_matches(label, [*self._labels, *self._names], 1)
        hint = f"; is it {close[0]}?" if close else "" if self._labels else ", and no labels are loaded"
        raise UsageError(f"there is no label {label!r}{hint}")
