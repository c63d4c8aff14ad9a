"""The notations for bytes that a text file cannot show.

`resolve` turns a line into ASCII in which each escaped byte is one character above 0xFF. The tokeniser
stores those as they are: they open no string and form no keyword, so any byte can be written anywhere.
"""

import re
from collections.abc import Callable

from rubberkey_media.basic import charset, numbers, timex, tokens
from rubberkey_media.errors import MediaError

DIALECTS = ("plain", "zmakebas", "basin", "bas2tap", timex.DIALECT)  # the last adds keywords, not escapes
BACKSLASH_DIALECTS = ("zmakebas", "basin")  # they do not clash, so each reads the other's escapes too

VERBATIM = 0x100  # added to an escaped byte
OWN_NUMBER = "\u0200"  # the text says for itself what hidden number follows, if any
OWN_FRAME = "\u0201"  # ends a line that has no ENTER, or, with digits after it, one with a false length
STORED_SPACE = "␣"
RESOLVED_SPACE = "\u0220"  # unlike \{32}, it goes before a hidden number, as a typed space does

_CONTROL_CODES = {name: code for code, (name, _) in tokens.CONTROLS.items()}
_BARE_CONTROLS = {"COMMA": b"\x06", "ENTER": b"\r"}
_BASIN_CONTROLS = {"i": "INK", "p": "PAPER", "f": "FLASH", "b": "BRIGHT", "v": "INVERSE", "o": "OVER"}
_BACKSLASH = re.compile(r"\\(\{[^{}]*\}|#[0-9]{3}|[ '.:]{2}|.?)")
_BRACES = re.compile(r"\{([^{}]*)\}")
BRACKETED_UDG = re.compile(r"\[UDG-([A-U])\]")
_RESOLVED_CONTROL = re.compile(
    "[\u0110-\u0115][\u0100-\u01ff]|[\u0116\u0117][\u0100-\u01ff]{2}|[\u0120\u0220]"
)
_SPECIAL = re.compile(r"[^ -~\t]")


def verbatim(data: bytes) -> str:
    return "".join(chr(VERBATIM + code) for code in data)


def as_bytes(resolved: str) -> bytes:
    """The bytes of resolved text in which nothing is to be tokenised. A tab is PRINT's comma."""
    return bytes(6 if sign == "\t" else ord(sign) & 0xFF for sign in resolved if sign != OWN_NUMBER)


def resolve(line: str, dialect: str, warn: Callable[[str], None] | None = None) -> str:
    """Replace a dialect's escapes, and the Unicode signs that every dialect takes."""
    if dialect == "plain":
        return _signs(line)
    pattern, meaning = (_BRACES, _in_braces) if dialect == "bas2tap" else (_BACKSLASH, _after_backslash)
    parts = pattern.split(line)
    for index, part in enumerate(parts):
        if index % 2 == 0:
            parts[index] = _signs(part)
        elif (meant := meaning(part)) is not None:
            parts[index] = meant
        else:
            written = f"{{{part}}}" if dialect == "bas2tap" else f"\\{part}"
            parts[index] = _signs(written)
            if warn:
                warn(f"{written} is no {dialect} escape and stays as written")
    return "".join(parts)


def without_controls(resolved: str) -> str:
    """Resolved text without the colour codes and stored spaces, which the ROM passes over."""
    return resolved if resolved.isascii() else _RESOLVED_CONTROL.sub("", resolved)


def with_udg_signs(line: str) -> str:
    """Replace [UDG-A] and the like, which go with any other notation."""
    return BRACKETED_UDG.sub(lambda found: charset.CHARACTERS[charset.FIRST_UDG + ord(found[1]) - 65], line)


def backslashes(line: str) -> list[tuple[str, bool]]:
    """Each backslash with what follows it, and whether that is an escape."""
    return [(found[0], _after_backslash(found[1]) is not None) for found in _BACKSLASH.finditer(line)]


def braces(line: str) -> list[str]:
    """The bas2tap escapes in a line, leaving out the braces of backslash escapes."""
    rest = _BACKSLASH.sub(lambda found: "\\" if _after_backslash(found[1]) else found[0], line)
    return [found[0] for found in _BRACES.finditer(rest) if _in_braces(found[1]) is not None]


def lacking(line: str) -> set[str]:
    """The characters in a line that the Spectrum does not have."""
    return {sign for sign in _SPECIAL.findall(line) if sign not in charset.CODES and sign != STORED_SPACE}


def _signs(text: str) -> str:
    def resolved(found: re.Match[str]) -> str:
        return RESOLVED_SPACE if found[0] == STORED_SPACE else chr(VERBATIM + charset.code_of(found[0]))

    return _SPECIAL.sub(resolved, text)


def _after_backslash(text: str) -> str | None:
    if text.startswith("{="):
        return _hidden_number(text[2:-1])
    if number := re.fullmatch(r"(?i)\{ *NUMBER +(\S+) *\}", text):
        return _hidden_number(number[1].lower())
    if frame := re.fullmatch(r"\{(?:no enter|length=([0-9]{1,5}))\}", text):
        return OWN_FRAME + (frame[1] or "")
    data: bytes | None = None
    if len(text) == 1:
        code = {"\\": 0x5C, "@": 0x40, "`": 0x60, "*": 0x7F}.get(text)
        data = bytes([code]) if code else _udg(text)
    elif text.startswith("{"):
        inner = text[1:-1].strip()
        data = (
            _c_number(inner) or _named(inner) or _BARE_CONTROLS.get(inner.upper()) or _basin_controls(inner)
        )
    elif text.startswith("#"):
        data = _byte(int(text[1:]))
    elif text:
        left, right = (" '.:".index(column) for column in text)
        halves = (0, 1, 4, 5)  # of the right column: none, top, bottom, both
        data = bytes([charset.FIRST_BLOCK + 2 * halves[left] + halves[right]])
    return None if data is None else verbatim(data)


def _in_braces(text: str) -> str | None:
    data: bytes | None
    if len(text) == 1:
        data = _udg(text)
    elif re.fullmatch(r"[-+][1-8]", text):
        quarters = int(text[1]) % 8
        data = bytes([charset.FIRST_BLOCK + (quarters if text[0] == "-" else 15 - quarters)])
    elif re.fullmatch(r"[0-9A-Fa-f]{2}", text):
        data = bytes.fromhex(text)
    else:
        data = b"\x7f" if text.upper() == "(C)" else _named(text)
    return None if data is None else verbatim(data)


def _hidden_number(text: str) -> str | None:
    try:
        return OWN_NUMBER + (verbatim(bytes([tokens.NUMBER]) + numbers.parse(text)) if text else "")
    except MediaError:
        return None


def _udg(letter: str) -> bytes | None:
    index = "abcdefghijklmnopqrstu".find(letter.lower())
    return None if index < 0 else bytes([charset.FIRST_UDG + index])


def _byte(number: int) -> bytes | None:
    return bytes([number]) if number <= 0xFF else None


def _c_number(text: str) -> bytes | None:
    for pattern, base in (r"0[xX][0-9A-Fa-f]{1,4}", 16), (r"0[0-7]{0,3}", 8), (r"[1-9][0-9]{0,2}", 10):
        if re.fullmatch(pattern, text):
            return _byte(int(text, base))
    return None


def _named(text: str) -> bytes | None:
    """A keyword such as PI, or a control code with its operands such as AT 1,10."""
    if text in tokens.CODES:
        return bytes([tokens.CODES[text]])
    found = re.fullmatch(r"([A-Z]+) *([0-9]{1,5})(?: *, *([0-9]{1,3}))?", text.upper())
    if not found or found[1] not in _CONTROL_CODES or (found[1] == "AT") != bool(found[3]):
        return None
    operands = [int(number) for number in found.groups()[1:] if number]
    if found[1] == "TAB":
        operands = [operands[0] & 0xFF, operands[0] >> 8]
    return bytes([_CONTROL_CODES[found[1]], *operands]) if max(operands) <= 0xFF else None


def _basin_controls(text: str) -> bytes | None:
    text = text.lower().replace("vi", "v1").replace("vn", "v0")
    if not re.fullmatch(r"(?:[ipfbvo][0-9])+", text):
        return None
    pairs = zip(text[::2], text[1::2], strict=True)
    return b"".join(bytes([_CONTROL_CODES[_BASIN_CONTROLS[kind]], int(digit)]) for kind, digit in pairs)
