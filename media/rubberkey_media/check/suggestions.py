"""What a rejected statement was probably meant to be. A guess counts only if the ROM accepts it."""

import re
from collections.abc import Callable, Iterator

from rubberkey_media.listing.spelling import keywords_like, number_like

_STRING = re.compile(r'"[^"]*"')
_WORD = re.compile(r"[A-Za-z0-9.]+\$?")
_NEAREST_WORDS = 4
# What other BASICs and typists write, and what the Spectrum wants.
_SIGNS = {"==": "=", "!=": "<>", "=>": ">=", "=<": "<=", "><": "<>", "**": "^", "[": "(", "]": ")"}
_SEPARATORS = {";": ",", ",": ";", ".": ",", "'": '"'}
_FOREIGN = re.compile(r"(?i)\b(?:ELSE|MOD|(?:LEFT|RIGHT|MID|STRING)\$(?=\s*\())(?![A-Z0-9])")
_LONG_NAME = re.compile(r"(?<![A-Za-z0-9])([A-Za-z])[A-Za-z0-9]+(?=\$|\s*\(|\s*=)")

Guess = tuple[int, int, str, str]  # the start and end of what is replaced, its replacement, and the hint


def hint(text: str, at: int, accepts: Callable[[str], bool]) -> tuple[int, str] | None:
    """Where the mistake is and what to say, for a statement at whose index `at` the ROM gave up."""
    code = _STRING.sub(lambda found: '"' * len(found[0]), text)
    for start, end, new, message in _guesses(code, at):
        if accepts(text[:start] + new + text[end:]):
            return start, message
    if foreign := _FOREIGN.search(code):
        return foreign.start(), f"Sinclair BASIC has no {foreign[0].upper()}"
    if unclosed := code.count("(") - code.count(")"):
        return at, "a bracket is not closed" if unclosed > 0 else "a bracket is closed that was not opened"
    return None


def _guesses(code: str, at: int) -> Iterator[Guess]:
    words = sorted(_WORD.finditer(code), key=lambda word: max(word.start() - at, at - word.end(), 0))
    words = words[:_NEAREST_WORDS]
    for word in words:
        for meant in filter(None, [number_like(word[0]), *keywords_like(word[0])]):
            yield *word.span(), f" {meant} ", f"is {word[0]} meant to be {meant}?"
    for written, meant in _SIGNS.items():
        if written == "[" and (pair := re.search(r"\[([^]]*)]", code)) and '"' not in pair[1]:
            yield *pair.span(), f"({pair[1]})", "brackets are round in Sinclair BASIC"
        elif (start := code.find(written, max(0, at - 2))) >= 0:
            yield start, start + len(written), meant, f"is {written} meant to be {meant}?"
    unclosed, sign = code.count("(") - code.count(")"), code[at : at + 1]
    if unclosed > 0:
        yield at, at, ")" * unclosed, "a bracket is not closed"
    elif unclosed < 0 and sign == ")":
        yield at, at + 1, "", "this bracket was not opened"
    yield at, at, " THEN ", "THEN is missing"
    if re.search(r"(?i)THEN\s*$", code[:at]) and sign.isdigit():
        yield at, at, " GO TO ", "GO TO is missing"
    if sign in _SEPARATORS:
        yield at, at + 1, _SEPARATORS[sign], f"is {sign} meant to be {_SEPARATORS[sign]}?"
    if sign:
        yield at, at, ":", "a colon is missing between two statements"
        yield at, at, ";", "a ; or , is missing"
        yield at, at, "*", "an operator, such as *, is missing"
    for name in _LONG_NAME.finditer(code, max(0, at - 40), at + 40):
        if name.start() <= at <= name.end() + 1 and not _FOREIGN.match(code, name.start()):
            yield *name.span(), name[1], "the name of a string, an array or a loop is one letter"
    if not sign:
        for ending, what in ("a", "a number or variable"), ('""', "a string"), (",1", "a second number"):
            yield at, at, f" {ending}", f"{what} is missing at the end"
    for name in words[:2]:
        if re.fullmatch(r"[A-Za-z]\$", name[0]):
            yield *name.span(), "1", f"a number is needed here, and {name[0]} is a string"
    for string in re.finditer('"+', code[:at]):
        if not code[string.end() : at].strip():
            yield *string.span(), "1", "a number is needed here, and not a string"
    for name in words[:2]:
        if re.fullmatch(r"[A-Za-z]|[0-9.]+", name[0]):
            yield *name.span(), '""', f"a string is needed here, and {name[0]} is a number"
