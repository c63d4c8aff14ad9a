"""What a person would key in on a 48K Spectrum for a line of spelt-out BASIC."""

import re

from rubberkey_media.basic import charset, escapes
from rubberkey_media.basic.tokeniser import Tokeniser
from rubberkey_media.basic.words import Names

_LINE_NUMBER = re.compile(r" *([0-9]+) *(?=[A-Za-z])")


def keystrokes(text: str, *, statement_start: bool = True) -> bytes:
    """The character or token of each key press.

    A numbered line loses its spare spaces, as in a listing. Other text, which may be the answer to an
    INPUT, loses only those that the ROM prints round keywords.
    """
    text = escapes.resolve(charset.without_typography(text), "plain")
    numbered = _LINE_NUMBER.match(text) if statement_start else None
    number, text = (numbered[1], text[numbered.end() :]) if numbered else ("", text)
    line = Tokeniser(text, Names([text]), statement_start=statement_start, keep_spaces=not numbered)
    return number.encode() + bytes(line.keys)
