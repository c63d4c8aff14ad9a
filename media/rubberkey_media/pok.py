""".pok files: named cheats, each a list of pokes.

A line that starts with N names a cheat. M is a poke with more to follow and Z is its last:
bank, address, value, and the byte that was there. Y ends the file.
"""

import re
from typing import NamedTuple

from rubberkey_media.decoding import decoded, split_rows
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable

_ANY_BANK, _ASK = 8, 256
_FIRST_RAM = 0x4000
_NUMBER = r"((?:0x|[$#])[0-9a-f]{1,8}|[0-9]{1,9})"
_TYPED = re.compile(rf"(?:poke)?\s*{_NUMBER}(?:\s*,\s*|\s+){_NUMBER}")


class Poke(NamedTuple):
    bank: int | None  # None is whichever is paged in
    address: int
    value: int | None  # None is the player's choice, such as a number of lives
    original: int | None  # None where the file does not know


class Cheat(NamedTuple):
    name: str
    pokes: tuple[Poke, ...]

    @property
    def asks(self) -> bool:
        return any(poke.value is None for poke in self.pokes)


def read(data: bytes) -> list[Cheat]:
    found: list[tuple[str, list[Poke]]] = []
    # DOS editors end a file with Ctrl-Z.
    lines = split_rows(decoded(data.partition(b"\x1a")[0]))
    for number, line in enumerate(map(str.strip, lines), 1):
        kind, rest = line[:1].upper(), line[1:]
        if kind == "N":
            found.append((printable(" ".join(rest.split())) or f"Cheat {len(found) + 1}", []))
        elif kind in ("M", "Z") and found:
            found[-1][1].append(_poke(rest.split(), number))
        elif kind == "Y" and not rest:
            break
        elif line:
            raise MediaError(f"line {number} is neither a cheat's name nor one of its pokes")
    cheats = [Cheat(name, tuple(pokes)) for name, pokes in found if pokes]
    if not cheats:
        raise MediaError("the file holds no cheats")
    return cheats


def typed(text: str) -> Cheat:
    """A cheat as magazines print it: `POKE 35899,0`, or several between colons. POKE may be left out."""
    pokes = []
    for part in filter(None, map(str.strip, re.split("[:;]", text.lower()))):
        if not (match := _TYPED.fullmatch(part)):
            raise MediaError("a POKE is an address and a value, as in 35899,0")
        address, value = (int(re.sub("[$#]", "0x", n), 10 if n.isdigit() else 16) for n in match.groups())
        if not _FIRST_RAM <= address <= 0xFFFF:
            raise MediaError(f"address {address} is not in RAM, which runs from 16384 to 65535")
        if value > 0xFF:
            raise MediaError(f"{value} does not fit in a byte")
        pokes.append(Poke(None, address, value, None))
    if not pokes:
        raise MediaError("there is no POKE in it")
    return Cheat(": ".join(f"POKE {poke.address},{poke.value}" for poke in pokes), tuple(pokes))


def _poke(words: list[str], line: int) -> Poke:
    if len(words) not in (3, 4) or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise MediaError(f"line {line}: a poke is four numbers: bank, address, value and original value")
    bank, address, value, original = [*map(int, words), 0][:4]
    if bank > 15:
        raise MediaError(f"line {line}: there is no bank {bank}")
    # With a bank, only the place within it counts, and some files give just that.
    if address > 0xFFFF or (bank & _ANY_BANK and address < _FIRST_RAM):
        raise MediaError(f"line {line}: address {address} is not in RAM")
    if value > _ASK or original > 0xFF:
        raise MediaError(f"line {line}: {value if value > _ASK else original} does not fit in a byte")
    chosen = None if value == _ASK else value
    return Poke(None if bank & _ANY_BANK else bank, address, chosen, original or None)
