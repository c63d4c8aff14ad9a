"""The six keywords that the Timex 2068 adds, and how a program that has them is recognised.

They take the codes of DELETE, {, |, }, ~ and ©, which mean nothing outside a string on a Spectrum.
"""

import re
from collections.abc import Iterator, Sequence

from rubberkey_media.basic.program import LINE_LIMIT
from rubberkey_media.basic.tokens import masked

DIALECT = "ts2068"
DELETE, ON_ERR, STICK, SOUND, FREE, RESET = 0x0C, 0x7B, 0x7C, 0x7D, 0x7E, 0x7F
COMMANDS = {DELETE: "DELETE", ON_ERR: "ON ERR", SOUND: "SOUND", RESET: "RESET"}
FUNCTIONS = {STICK: "STICK", FREE: "FREE"}
KEYWORDS = COMMANDS | FUNCTIONS

# Few programs need these patterns, so they are compiled at their first use.
_CODES = {word.replace(" ", ""): code for code, word in KEYWORDS.items()}
_COMMAND = r"(?i)(ON\s*ERR|SOUND|DELETE|RESET)(?![A-Z0-9$]*\s*=)"
_FUNCTION = r"(?i)(STICK(?=\s*\()|FREE(?![A-Z0-9$]))"
# FREE is no sign, as it may be a variable.
_STATEMENT = r"ON\s*ERR\s*(?:GO\s*TO|CONT|RESET)|SOUND[\s0-9(][^:=,]*,|DELETE[\s0-9]*,|RESET\s*(?:$|[:#*])"
_SPELT = rf"(?i)(?:^|:|THEN)\s*(?:{_STATEMENT})|(?<![A-Z0-9])STICK\s*\([^:]*,"
_AS_SIGN = r"(?i)\{\s*(?:GO\s*TO|CONT|RESET)|\}[^:,]+,"
_STRING_OR_REM = r'(?i)"[^"]*"|(?:^|:|THEN)\s*REM.*'
_STORED = (
    rb"(?:^|[:\xcb])(?:(\x7b)[\xec\xe8\x7f]|(\x7d)[^:,]+,|(\x0c)\w*,|(\x7f)(?:$|[:#*]))"
    rb"|[-(=,;+*/<>'\xa5-\xff](?:(\|)\(|(~)(?!\w))"
)
_NO_MACHINE_CODE = rb"[\x0c\x7b\x7d\x7f\xce-\xff][\x0c -\x7f\xa5-\xff]*"


def keyword_at(text: str, start: int, *, is_statement: bool) -> tuple[int, int] | None:
    """The code and the end of the command, or else the function, that is spelt here."""
    found = re.compile(_COMMAND if is_statement else _FUNCTION).match(text, start)
    return (_CODES["".join(found[1].upper().split())], found.end()) if found else None


def starts_statement(text: str) -> bool:
    """Whether text starts with a 2068 command, and is not a title such as `Sound effects, by Ann`."""
    is_prose = re.fullmatch(r"(?i)SOUND\s+[A-Z]{4}[A-Z ,.'!?-]*", text.strip())
    return not is_prose and bool(re.match(_STATEMENT, text, re.IGNORECASE))


def is_sign_at(text: str, start: int) -> bool:
    """Whether a statement here is ON ERR or SOUND as a Spectrum lists it, which is `{` or `}`."""
    return bool(re.compile(_AS_SIGN).match(text, start))


def is_spelt_in(lines: Sequence[str]) -> bool:
    """Whether any of these lines can only be the 2068's."""
    outside_strings = "".join("".join(line.split('"')[::2]) for line in lines).upper().replace(" ", "")
    is_likely = any(word in outside_strings for word in _CODES if word != "FREE")
    return is_likely and any(re.search(_SPELT, re.sub(_STRING_OR_REM, "", line)) for line in lines)


def keyword_in(body: bytes) -> str | None:
    """The first of the six in a tokenised line."""
    code = masked(body).replace(b" ", b"")
    found = re.search(_STORED, code) if re.fullmatch(_NO_MACHINE_CODE, code) else None
    return KEYWORDS[b"".join(filter(None, found.groups()))[0]] if found else None


def uses(stored: bytes) -> Iterator[tuple[int, str]]:
    """The number and first such keyword of each line in a program that has one."""
    at = 0
    while at + 4 < len(stored) and (number := int.from_bytes(stored[at : at + 2])) < LINE_LIMIT:
        end = at + 4 + int.from_bytes(stored[at + 2 : at + 4], "little")
        if keyword := keyword_in(stored[at + 4 : end - 1]):
            yield number, keyword
        at = end


def needed_for(keyword: str) -> str:
    """The message for a 2068 keyword on a Spectrum."""
    return f"the program needs the Timex 2068: a Spectrum has no {keyword}"
