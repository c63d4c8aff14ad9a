"""Tells keywords from variables, which a Spectrum never has to do: its keywords are keys."""

import re
from collections.abc import Iterable, Sequence

from rubberkey_media.basic import numbers, timex, tokens
from rubberkey_media.listing.escapes import without_controls

WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")

_SPELLINGS = {word.replace(" ", ""): code for word, code in tokens.CODES.items() if word[0].isalpha()}
_SPELLINGS["RANDOMISE"] = tokens.CODES["RANDOMIZE"]
_BEGINNINGS = {word[:2] for word in _SPELLINGS}
_LONGEST = max(map(len, _SPELLINGS))
_TWO_PARTS = re.compile(r"GO\s+(?:TO|SUB)|DEF\s+FN|(?:OPEN|CLOSE)\s+#", re.IGNORECASE)
_NUMBER = re.compile(numbers.LITERAL)
_STRING_OR_REM = re.compile(r'"[^"]*"|(?:^|:|THEN)\s*REM.*', re.IGNORECASE)
_ASSIGNMENT = re.compile(
    r"(?:^|:|THEN)\s*(?:(?:LET|FOR)\s*([A-Z][A-Z0-9 ]*)=|(READ|INPUT)([^:]*)|DEF\s*FN[^(:]*\(([^):]*))",
    re.IGNORECASE,
)
_MOST_RUN_TOGETHER = 12
_BEFORE_MINUS = {
    *range(tokens.CODES["SIN"], tokens.CODES["USR"] + 1),
    tokens.CODES["NOT"],
}  # they take numbers


def keywords_at(text: str, start: int) -> list[tuple[int, int]]:
    """The code and the end of each keyword that the text begins with here, longest first."""
    if parts := _TWO_PARTS.match(text, start):
        return [(_SPELLINGS["".join(parts[0].upper().split())], parts.end())]
    ahead = text[start : start + _LONGEST].upper()
    if ahead[:2] not in _BEGINNINGS:
        return []
    words = (ahead[:length] for length in range(len(ahead), 1, -1))
    return [(_SPELLINGS[word], start + len(word)) for word in words if word in _SPELLINGS]


def ends_word(text: str, end: int) -> bool:
    """Whether a keyword that ends here is not just the start of a longer word."""
    return text[end - 1] in "$#" or not WORD.match(text, end)


class Names:
    """The numeric variables that a program sets: what settles whether `ink` or `cost` is one."""

    def __init__(self, lines: Sequence[str], saved: Iterable[str] = (), is_timex: bool = False) -> None:
        lines = [without_controls(line) for line in lines]
        self.is_timex = is_timex or timex.is_spelt_in(lines)
        self.spelt: set[str] = set()
        for line in lines:
            for single, command, items, parameters in _ASSIGNMENT.findall(_STRING_OR_REM.sub("", line)):
                listed = (item.strip() for item in re.split("[,;']", items + parameters))
                listed = (item for item in listed if not _is_printed(item, command))
                self.spelt.update([single.strip()] if single else filter(WORD.fullmatch, listed))
        self._known = {name.replace(" ", "").lower() for name in (*self.spelt, *saved)}
        self._spaced = sorted((name for name in self.spelt if " " in name), key=len, reverse=True)

    def end_of_variable(self, text: str, word: re.Match[str]) -> int | None:
        """Where the variable that starts with this word ends, if the program sets one."""
        for name in self._spaced:
            written = text[word.start() : word.start() + len(name)]
            is_same = written == name or (
                written.lower() == name.lower() and not _has_capital_keyword(written)
            )
            if is_same and not _alphanumeric(text, word.start() + len(name)):
                return word.start() + len(name)
        if text.startswith("$", word.end()):
            return None
        if word[0].upper() not in _SPELLINGS:
            return word.end() if word[0].lower() in self._known else None
        if _operand_follows(text, word.end()):
            return None
        is_set = word[0] in self.spelt or (word[0].lower() in self._known and _is_no_keyword(text, word))
        return word.end() if is_set else None

    def timex_keyword(self, text: str, start: int, *, is_statement: bool) -> tuple[int, int] | None:
        """The code and the end of one of the 2068's own keywords, unless it is a variable named free."""
        found = timex.keyword_at(text, start, is_statement=is_statement) if self.is_timex else None
        if found and found[0] == timex.FREE:
            word = text[start : found[1]]
            if word in self.spelt or (not word.isupper() and word.lower() in self._known):
                return None
        return found

    def first_part(self, text: str, start: int, depth: int = 0) -> tuple[int | None, int] | None:
        """Split a word such as INTRND or aTOb that is all keywords, numbers and variables that are set.

        Gives the first part's keyword code, or None for an operand, and its end.
        """
        if depth > _MOST_RUN_TOGETHER:
            return None
        for code, end in keywords_at(text, start):
            if code in tokens.CONSTANTS and self._may_follow_operand(text, end, depth):
                return code, end
            if code in tokens.PREFIXES and self._may_be_operand(text, end, depth):
                return code, end
        if number := _NUMBER.match(text, start):
            return (None, number.end()) if self._may_follow_operand(text, number.end(), depth) else None
        if text.startswith(("$", "("), start + 1):  # strings, arrays and functions have one letter
            return None, start + 1
        word = WORD.match(text, start)
        for end in range(word.end() if word else start, start, -1):
            if text[start:end].lower() in self._known and self._may_follow_operand(text, end, depth):
                return None, end
        return None

    def _may_be_operand(self, text: str, start: int, depth: int) -> bool:
        if text[start - 1] == "$" or not _alphanumeric(text, start):
            return True
        return self.first_part(text, start, depth + 1) is not None

    def _may_follow_operand(self, text: str, start: int, depth: int) -> bool:
        return not _alphanumeric(text, start) or any(
            code == tokens.CODES["THEN"]
            or (code in tokens.INFIXES and self._may_be_operand(text, end, depth))
            for code, end in keywords_at(text, start)
        )


def _is_printed(item: str, command: str) -> bool:
    """Whether INPUT's item is PI or RND, unless its case marks it out from the keywords as a name."""
    is_keyword = item.isupper() or not command.isupper()
    return command.upper() == "INPUT" and is_keyword and _SPELLINGS.get(item.upper()) in tokens.CONSTANTS


def _has_capital_keyword(name: str) -> bool:
    return any(part in _SPELLINGS for part in name.split())


def _is_no_keyword(text: str, word: re.Match[str]) -> bool:
    """Whether a keyword would be nonsense here, given that no plain operand follows."""
    code, sign = _SPELLINGS[word[0].upper()], text[word.end() :].lstrip()[:1]
    return code not in tokens.CONSTANTS and sign.isascii() and not (sign == "-" and code in _BEFORE_MINUS)


def _alphanumeric(text: str, index: int) -> bool:
    return text[index : index + 1].isalnum() and text[index].isascii()


def _operand_follows(text: str, index: int) -> bool:
    rest = text[index:].lstrip()
    if any(code in tokens.INFIXES and ends_word(rest, end) for code, end in keywords_at(rest, 0)):
        return False
    return _alphanumeric(rest, 0) or rest.startswith(('"', "(", "."))
