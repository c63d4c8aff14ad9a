"""The expressions in DeZog's comments. DeZog hands them to JavaScript, so they follow its rules, not ours."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import NoReturn

from rubberkey.errors import UsageError

Term = Callable[[], float]

_TOKEN = re.compile(
    r"""\s*('[^']'|"[^"]"|[bw]@(?=\s*\()|\$?[\w.@?]+'?|>>>|[=!]==?|<<|>>|<=|>=|&&|\|\||[-+*/%&|^~!<>()])"""
)
_NUMBERS = (
    (r"(?:0x|\$)([0-9a-f]{1,16})", 16),
    (r"([0-9]{1,20})", 10),
    (r"([01]{1,64})b", 2),
    (r"0b([01]{1,64})", 2),
    (r"([0-9a-f]{1,16})h", 16),
)
_WORDS = {"true": 1, "false": 0}
_LONGEST, _DEEPEST = 200, 30  # tokens and brackets, which bound the recursion


def is_true(value: float) -> bool:
    return bool(value) and not math.isnan(value)


def int32(value: float) -> int:
    """A number as JavaScript's bitwise operators take it."""
    return (int(value) + 2**31) % 2**32 - 2**31 if math.isfinite(value) else 0


def shown(value: float) -> str:
    return str(int(value)) if abs(value) < 2**53 and value == int(value) else str(value)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


_UNARY: dict[str, Callable[[float], float]] = {
    "!": lambda a: not is_true(a),
    "~": lambda a: ~int32(a),
    "-": operator.neg,
    "+": operator.pos,
}
# From the loosest to the tightest.
_LEVELS: tuple[dict[str, Callable[[float, float], float]], ...] = (
    {"||": lambda a, b: a if is_true(a) else b},
    {"&&": lambda a, b: b if is_true(a) else a},
    {"|": lambda a, b: int32(a) | int32(b)},
    {"^": lambda a, b: int32(a) ^ int32(b)},
    {"&": lambda a, b: int32(a) & int32(b)},
    {"==": operator.eq, "===": operator.eq, "!=": operator.ne, "!==": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {
        "<<": lambda a, b: int32(int32(a) << int32(b) % 32),
        ">>": lambda a, b: int32(a) >> int32(b) % 32,
        ">>>": lambda a, b: int32(a) % 2**32 >> int32(b) % 32,
    },
    {"+": operator.add, "-": operator.sub},
    {
        "*": operator.mul,
        "/": _divide,
        "%": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    },
)


class Expression:
    """A parsed expression. Making one raises `UsageError` if the text cannot be worked out.

    `names` has what the machine gives, by lower-case name, and wins over `labels`. With `peek`, which reads
    a byte, `b@(address)` and `w@(address)` read memory.
    """

    def __init__(
        self,
        text: str,
        labels: Mapping[str, int],
        names: Mapping[str, Term],
        peek: Callable[[int], int] | None = None,
    ) -> None:
        self.text, self._labels, self._names, self._peek = text.strip(), labels, names, peek
        self._tokens: list[re.Match[str]] = []
        self._named: list[tuple[re.Match[str], Term]] = []
        at = 0
        while at < len(self.text):
            found = _TOKEN.match(self.text, at) or self._fail(f"cannot read {self.text[at:].strip()!r}")
            self._tokens.insert(0, found)
            at = found.end()
        if len(self._tokens) > _LONGEST or self.text.count("(") > _DEEPEST:
            self._fail("it is too long")
        self.value = self._level(0)
        if self._tokens:
            self._fail(f"{self._next!r} is out of place")

    def holds(self) -> bool:
        return is_true(self.value())

    def filled_in(self) -> str:
        """The text with each register's and label's value in its place."""
        text = self.text
        for token, term in reversed(self._named):
            text = text[: token.start(1)] + shown(term()) + text[token.end() :]
        return text

    def _fail(self, problem: str) -> NoReturn:
        raise UsageError(f"{self.text!r} cannot be worked out: {problem}")

    @property
    def _next(self) -> str:
        return self._tokens[-1][1] if self._tokens else ""

    def _level(self, level: int) -> Term:
        if level == len(_LEVELS):
            return self._operand()
        term = self._level(level + 1)
        while self._next in _LEVELS[level]:
            term = _applied(_LEVELS[level][self._tokens.pop()[1]], term, self._level(level + 1))
        return term

    def _operand(self) -> Term:
        found = self._tokens.pop() if self._tokens else self._fail("a number or a name is missing")
        token = found[1]
        if token in _UNARY:
            return _applied(_UNARY[token], self._operand())
        if token == "(":
            term = self._level(0)
            if self._next != ")":
                self._fail("a ) is missing")
            self._tokens.pop()
            return term
        if token in ("b@", "w@"):
            peek = self._peek or self._fail("only a LOGPOINT can read memory; load a register first")
            places = range(1 if token == "b@" else 2)
            return _applied(
                lambda at: sum(peek(int32(at) + n & 0xFFFF) << 8 * n for n in places), self._operand()
            )
        name = token.removeprefix("@")
        if token.lower() in self._names or name in self._labels:
            term = self._names.get(token.lower()) or _constant(self._labels[name] & 0xFFFF)
            self._named.append((found, term))
            return term
        return _constant(self._literal(token))

    def _literal(self, token: str) -> int:
        if token[0] in "'\"":
            return ord(token[1])
        if token in _WORDS:
            return _WORDS[token]
        for pattern, base in _NUMBERS:
            if found := re.fullmatch(pattern, token, re.I):
                return int(found[1], base)
        is_name = re.match(r"[\w.@?$]", token)
        self._fail(f"there is no label {token!r}" if is_name else f"{token!r} is out of place")


def _constant(value: int) -> Term:
    return lambda: value


def _applied(function: Callable[..., float], *operands: Term) -> Term:
    return lambda: function(*(float(operand()) for operand in operands))
