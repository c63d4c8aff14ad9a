"""The lines of a listing that are not BASIC: name, autostart and variables, in our form and BASin's."""

import math
import re
import struct
from dataclasses import dataclass, field

from rubberkey_media.basic import numbers, variables
from rubberkey_media.basic.program import NAME_LENGTH, NO_AUTOSTART
from rubberkey_media.basic.variables import Variable
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import escapes

OURS = re.compile(
    r'#(name(?= +")|autostart\b|var(?= +\w+\$?:)|(?:bytes|var-bytes)(?= +[0-9A-F]{2})|verbatim$'
    r"|dialect(?= +ts2068$))(.*)"
)
BASIN = re.compile(r"(Check(?= +[0-9A-Fa-f]{1,8}$)|Auto(?= +[0-9]+$)|Var(?= +[\w ]+\$?:))(.*)")
KINDS = {
    "Num": variables.NUMBER,
    "NumFOR": variables.LOOP,
    "NumArray": variables.NUMBER_ARRAY,
    "Str": variables.STRING,
    "StrArray": variables.STRING_ARRAY,
}
_VARIABLE = re.compile(r"([a-zA-Z][a-zA-Z0-9 ]*\$?): *(\w+) *(?:\(([0-9, ]+)\))? *= *(.*)")
_BASIN_NO_AUTOSTART = "8224"  # two spaces, left in a header that never had a line number


@dataclass
class Headers:
    name: bytes | None = None
    starts_itself: bool = True
    autostart: int | None = None  # None for the first line
    verbatim: bool = False  # lines are stored in the order written, whatever their numbers
    timex: bool = False  # it has the 2068's keywords, even if nothing else shows that
    tail: bytearray = field(default_factory=bytearray)  # what follows the last line
    variables: bytearray = field(default_factory=bytearray)

    def take(self, key: str, value: str) -> None:
        if key == "name":
            self.name = _quoted(value).ljust(NAME_LENGTH)
            if len(self.name) > NAME_LENGTH:
                raise MediaError(f"a name has at most {NAME_LENGTH} characters")
        elif key == "autostart" or (key == "Auto" and value != _BASIN_NO_AUTOSTART):
            if not re.fullmatch(r"none|[0-9]{0,5}", value):
                raise MediaError(f"#autostart takes a line number or none, not {value!r}")
            self.autostart = int(value) if value.isdigit() else None
            self.starts_itself = value != "none" and (self.autostart or 0) < NO_AUTOSTART
        elif key == "verbatim":
            self.verbatim = True
        elif key == "dialect":
            self.timex = True
        elif key in ("var", "Var"):
            self.variables += _variable(value).stored()
        elif key.endswith("bytes"):
            try:
                (self.tail if key == "bytes" else self.variables).extend(bytes.fromhex(value))
            except ValueError:
                raise MediaError(f"#{key} takes pairs of hex digits") from None


def _quoted(text: str) -> bytes:
    if len(text) < 2 or text[0] != '"' or text[-1] != '"':
        raise MediaError("the text needs a quote at each end")
    return escapes.as_bytes(escapes.resolve(text[1:-1], "basin"))


def _variable(text: str) -> Variable:
    found = _VARIABLE.fullmatch(text)
    if not found or found[2] not in KINDS:
        raise MediaError(f"a variable is written as NAME: KIND = VALUE, with a KIND of {', '.join(KINDS)}")
    name, kind = found[1].replace(" ", "").lower(), KINDS[found[2]]
    is_string = kind in (variables.STRING, variables.STRING_ARRAY)
    if name.endswith("$") != is_string or (kind != variables.NUMBER and len(name.rstrip("$")) > 1):
        raise MediaError(f"{name} cannot be the name of a {found[2]}")
    shape = tuple(_word(size) for size in found[3].split(",")) if found[3] else ()
    if bool(shape) != found[2].endswith("Array") or len(shape) > 0xFF:
        raise MediaError(f"{name} has the wrong dimensions for a {found[2]}")
    if is_string:
        data = _quoted(found[4])
        if shape and len(data) != math.prod(shape):
            raise MediaError(f"{name} needs {math.prod(shape)} characters, not {len(data)}")
        return Variable(kind, name, data, shape)
    values = [value.strip() for value in found[4].split(",")]
    needed = 5 if kind == variables.LOOP else math.prod(shape)
    if len(values) != needed:
        raise MediaError(f"{name} needs {needed} numbers, not {len(values)}")
    place = b""
    if kind == variables.LOOP:
        values, place = values[:3], struct.pack("<HB", _word(values[3]), _word(values[4], 0xFF))
    return Variable(kind, name, b"".join(map(numbers.parse, values)) + place, shape)


def _word(text: str, most: int = 0xFFFF) -> int:
    if not re.fullmatch(r" *[0-9]{1,5} *", text) or int(text) > most:
        raise MediaError(f"{text.strip()!r} is not a whole number from 0 to {most}")
    return int(text)
