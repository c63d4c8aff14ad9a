"""The keyword or number that a mistyped word was probably meant to be."""

import re
from difflib import get_close_matches

from rubberkey_media.basic import numbers, tokens
from rubberkey_media.listing.rows import AS_DIGITS

_WORDS = {word.replace(" ", ""): word for word in tokens.CODES if word[0].isalpha()}
_COMMANDS = [short for short, word in _WORDS.items() if tokens.CODES[word] in tokens.COMMANDS]
_AS_LETTERS = [str.maketrans("01l582", letters) for letters in ("OIISBZ", "OLLSBZ")]
_LONGEST = 12


def number_like(word: str) -> str | None:
    """The number that a mistyped word stands for: the 10 of `1O`."""
    digits = word.translate(AS_DIGITS)
    return digits if digits != word and re.fullmatch(numbers.LITERAL, digits) else None


def keywords_like(word: str, *, commands: bool = False) -> list[str]:
    """The keywords within one wrong, missing, extra or swapped letter of a word, likeliest first."""
    choices = _COMMANDS if commands else list(_WORDS)
    upper = word.upper().replace(" ", "")
    if upper in _WORDS or len(upper) > _LONGEST:
        return []
    found = [word.translate(table).upper().replace(" ", "") for table in _AS_LETTERS]
    if len(upper) > 2:
        found += get_close_matches(upper, choices, n=2, cutoff=0.66 if len(upper) == 3 else 0.72)
    return [_WORDS[short] for short in dict.fromkeys(found) if short in choices]


def command_like(text: str) -> str | None:
    """The command that a statement may have been meant to start with."""
    if text.startswith("?"):
        return "PRINT"
    word = re.match(r"(?i)G[O0] ?[TS]\w\w?\b|[A-Z0-9]+", text)
    return next(iter(keywords_like(word[0], commands=True)), None) if word else None


def command_in(text: str) -> str | None:
    """As `command_like`, but only if the text is plainly no title."""
    is_code = re.search(r'[";$]', text) or re.fullmatch(r"[A-Z0-9]+( [A-Z0-9]{2,3})?[ 0-9,]*(:.*)?", text)
    return command_like(text) if is_code else None
