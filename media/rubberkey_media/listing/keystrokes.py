"""What a person would key in for a line of BASIC."""

import re

from rubberkey_media.basic import charset, tokens
from rubberkey_media.listing import escapes
from rubberkey_media.listing.keywords import Names
from rubberkey_media.listing.tokeniser import Tokeniser

_LINE_NUMBER = re.compile(r" *([0-9]+) *(?=[A-Za-z])")


def keystrokes(text: str, *, statement_start: bool = True, is_timex: bool = False) -> bytes:
    """The character or token of each key press on a 48K, for spelt-out text.

    A numbered line loses its spare spaces, as in a listing. Other text, which may be the answer to an
    INPUT, loses only those that the ROM prints round keywords.
    """
    text = escapes.resolve(charset.without_typography(text), "plain")
    numbered = _LINE_NUMBER.match(text) if statement_start else None
    number, text = (numbered[1], text[numbered.end() :]) if numbered else ("", text)
    names = Names([text], is_timex=is_timex)
    line = Tokeniser(text, names, statement_start=statement_start, keep_spaces=not numbered)
    return number.encode() + bytes(line.keys)


def spelt_out(keys: bytes) -> bytes:
    """The keys for the 128K's editor, which spells keywords out. Those in a string or REM stay tokens."""
    words, letters = tokens.KEYWORDS | tokens.KEYWORDS_128, bytearray()
    code = tokens.masked(keys)
    for key, masked in zip(keys, code, strict=False):
        if masked not in words or masked in tokens.COMPARISONS:
            letters += words[key].encode() if masked in words else bytes([key])
        else:
            letters += b" " * letters[-1:].isalnum() + words[key].encode() + b" "
    return bytes(letters) + keys[len(code) :]
