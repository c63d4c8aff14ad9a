"""The Spectrum's characters as Unicode, and Unicode as the Spectrum's characters."""

import unicodedata

from rubberkey_media.errors import MediaError

FIRST_BLOCK = 0x80
FIRST_UDG = 0x90
UDG_COUNT = 21

CHARACTERS: dict[int, str] = (
    {code: chr(code) for code in range(0x20, 0x7F)}
    | {0x5E: "↑", 0x60: "£", 0x7F: "©"}
    | dict(enumerate(" ▝▘▀▗▐▚▜▖▞▌▛▄▟▙█", FIRST_BLOCK))
    | {FIRST_UDG + n: chr(ord("Ⓐ") + n) for n in range(UDG_COUNT)}
)
CODES: dict[str, int] = {sign: code for code, sign in CHARACTERS.items() if sign != " "} | {
    chr(code): code for code in range(0x20, 0x7F)
}

CURLY_QUOTES = "“”„‟″"
# What word processors and web pages make of plain characters.
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
    | dict.fromkeys("‘’‚‛′´", "'")
    | dict.fromkeys("‐‑‒–—−", "-")
    | {"…": "...", "≤": "<=", "≥": ">=", "≠": "<>", "×": "*", "÷": "/"}
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)


def without_typography(line: str) -> str:
    """One line with its curly quotes, non-breaking spaces, dashes and the like made plain."""
    if line.isascii():
        return line
    parts = line.translate(_TYPOGRAPHY).split('"')
    counts = [sum(map(part.count, CURLY_QUOTES)) for part in parts]
    # Pairs of curly quotes inside straight ones are part of the string, where BASIC doubles a quote.
    quoted = len(parts) % 2 == 1 and not any(counts[::2]) and not any(count % 2 for count in counts)
    return '"'.join(parts).translate(dict.fromkeys(map(ord, CURLY_QUOTES), '""' if quoted else '"'))


def code_of(sign: str) -> int:
    if sign not in CODES:
        raise MediaError(lack_of(sign))
    return CODES[sign]


def lack_of(sign: str) -> str:
    shown = f"{sign} " if sign.isprintable() else ""
    return f"the Spectrum has no character {shown}(U+{ord(sign):04X})"


def stand_in(sign: str) -> str:
    """One character for one that the Spectrum lacks: the letter without its accent, or a question mark."""
    plain = unicodedata.normalize("NFD", sign)[0]
    return plain if plain.isascii() and plain.isalpha() else "?"


def as_text(data: bytes) -> str:
    """A string's bytes as one character each. Control codes and keywords keep their number."""
    return "".join(chr(code) if code == FIRST_BLOCK else CHARACTERS.get(code, chr(code)) for code in data)
