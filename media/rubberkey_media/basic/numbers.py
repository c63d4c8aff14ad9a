"""Five-byte numbers: their values, their exact spelling, and the ROM's inexact reading of digits."""

import math
import re
from typing import NamedTuple

from rubberkey_media.errors import MediaError

SIZE = 5
LITERAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOP = 1 << 31
_TOO_BIG = "a number is too big for the Spectrum"


def value_of(form: bytes) -> int | float:
    """An int for the ROM's short form of whole numbers, else a float, which holds every value exactly."""
    if form[0] == 0:
        return int.from_bytes(form[2:4], "little") - (0x10000 if form[1] else 0)
    mantissa = int.from_bytes(form[1:], "big")
    return math.ldexp(mantissa | _TOP, form[0] - 160) * (-1 if mantissa & _TOP else 1)


def spell(form: bytes) -> str:
    """The shortest text that `parse` turns back into these five bytes."""
    value = value_of(form)
    if isinstance(value, int):
        return str(value) if abs(value) <= 0xFFFF and parse(str(value)) == form else f"0x{form.hex().upper()}"
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return repr(next(near for near in rounded if _nearest(near) == form))


def parse(text: str) -> bytes:
    """The five bytes nearest to a decimal number, or those that 0x and ten hex digits give."""
    if re.fullmatch(r"0x[0-9A-Fa-f]{10}", text):
        return bytes.fromhex(text[2:])
    if not re.fullmatch(f"[-+]?{LITERAL}", text):
        raise MediaError(f"{text!r} is not a number")
    if re.fullmatch(r"[-+]?[0-9]{1,5}", text) and abs(int(text)) <= 0xFFFF:
        return whole(int(text))
    form = _nearest(float(text))
    if form is None:
        raise MediaError(_TOO_BIG)
    return form


def whole(number: int) -> bytes:
    """The short form, which holds -65535 to 65535."""
    if abs(number) > 0xFFFF:
        raise MediaError(_TOO_BIG)
    return bytes([0, 0xFF if number < 0 else 0, number & 0xFF, number >> 8 & 0xFF, 0])


def _nearest(value: float) -> bytes | None:
    if math.isinf(value):
        return None
    fraction, exponent = math.frexp(abs(value))
    mantissa = round(math.ldexp(fraction, 32))
    if mantissa >> 32:
        mantissa, exponent = _TOP, exponent + 1
    if mantissa == 0 or exponent < -127:
        return bytes(SIZE)
    return None if exponent > 127 else _pack(_Real(mantissa, exponent + 128), negative=value < 0)


class _Real(NamedTuple):
    mantissa: int  # 32 bits with the top one set, or 0 for zero
    exponent: int  # as stored, with 128 added


# The calculator keeps whole numbers in the short form for as long as they fit.
_Number = int | _Real


def from_digits(literal: str) -> bytes:
    """What the ROM's DEC-TO-FP (0x2C9B) makes of a literal: the same sums, with the same rounding."""
    digits, _, power = literal.lower().partition("e")
    integer, _, fraction = digits.partition(".")
    total: _Number = 0
    for digit in integer:
        total = _add(int(digit), _multiply(total, 10))
    place: _Number = 1
    for digit in fraction:
        place = _divide(place, 10)
        total = _add(total, _multiply(int(digit), place))
    count = int(power.lstrip("+-0")[:4] or 0)
    if count > 127:
        raise MediaError(_TOO_BIG)
    scale: _Number = 10
    while count:
        if count & 1:
            total = _divide(total, scale) if power.startswith("-") else _multiply(total, scale)
        count >>= 1
        if count:
            scale = _multiply(scale, scale)
    return whole(total) if isinstance(total, int) else _pack(total)


def _pack(real: _Real, negative: bool = False) -> bytes:
    return bytes([real.exponent]) + (real.mantissa - (0 if negative else _TOP)).to_bytes(4, "big")


def _real(number: _Number) -> _Real:
    if not isinstance(number, int):
        return number
    bits = number.bit_length()
    return _Real(number << (32 - bits), 128 + bits if number else 0)


def _add(left: _Number, right: _Number) -> _Number:
    if isinstance(left, int) and isinstance(right, int) and left + right <= 0xFFFF:
        return left + right
    low, high = sorted((_real(left), _real(right)), key=lambda real: real.exponent)
    mantissa = high.mantissa + _shifted(low.mantissa, high.exponent - low.exponent)
    if mantissa >> 32:
        return _result(_shifted(mantissa, 1), high.exponent + 1)
    return _Real(mantissa, high.exponent)


def _multiply(left: _Number, right: _Number) -> _Number:
    if isinstance(left, int) and isinstance(right, int) and left * right <= 0xFFFF:
        return left * right
    a, b = _real(left), _real(right)
    product = a.mantissa * b.mantissa
    if product == 0:
        return 0
    extra = product.bit_length() - 32
    return _result(_shifted(product, extra), a.exponent + b.exponent - 160 + extra)


def _divide(left: _Number, right: _Number) -> _Number:
    a, b = _real(left), _real(right)
    if a.mantissa == 0:
        return 0
    quotient = (a.mantissa << 32) // b.mantissa
    exponent = a.exponent - b.exponent + 128
    # The ROM's 34th bit is always 0, so a quotient of 32 bits is cut off where it should be rounded.
    return _result(_shifted(quotient, 1), exponent + 1) if quotient >> 32 else _result(quotient, exponent)


def _shifted(mantissa: int, places: int) -> int:
    """Shift right and add back the last bit that fell off."""
    return (mantissa * 2 + (1 << places)) >> (places + 1)


def _result(mantissa: int, exponent: int) -> _Number:
    if mantissa >> 32:
        mantissa, exponent = _TOP, exponent + 1
    if exponent > 255:
        raise MediaError(_TOO_BIG)
    if exponent <= 0:  # just under the smallest number rounds up to it
        return _Real(_TOP, 1) if exponent == 0 else 0
    return _Real(mantissa, exponent)
