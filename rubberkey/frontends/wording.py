"""The debugger's results as text, for the commands and the monitor."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rubberkey.errors import UsageError

if TYPE_CHECKING:
    from rubberkey.debug.backwards import Write
    from rubberkey.debug.calling import Call
    from rubberkey.engine.stop import Hit
    from rubberkey.engine.symbols import Symbols

_WRITERS = {"interrupt": "an interrupt at", "tape": "the tape, loading at", "poke": "a poke, with PC at"}


def typed(text: str) -> str:
    r"""Text as it is given to be typed, where \n is ENTER."""
    return "\\".join(part.replace("\\n", "\n") for part in text.split("\\\\"))


def register_name(text: str) -> str:
    from rubberkey.engine.registers import HIGHEST

    name = text.lower().replace("'", "_")
    if name not in HIGHEST:
        raise UsageError(f"the Z80 has no register {text!r}")
    return name


def assignments(words: Iterable[str]) -> dict[str, str]:
    """Such as hl=5."""
    found = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise UsageError(f"{word!r} is not REGISTER=VALUE")
        found[register_name(name)] = value
    return found


def registers(values: Any) -> str:
    def pairs(*names: str) -> str:
        return " ".join(f"{name.replace('_', chr(39))}=${getattr(values, name):04X}" for name in names)

    flags = "".join(letter if values.f << bit & 0x80 else "-" for bit, letter in enumerate("SZ5H3PNC"))
    return (
        f"{pairs('af', 'bc', 'de', 'hl', 'ix', 'iy', 'sp')} {flags}\n{pairs('af_', 'bc_', 'de_', 'hl_')} "
        f"i=${values.i:02X} r=${values.r:02X} im={values.im} iff1={values.iff1} iff2={values.iff2}"
    )


def call(result: Call) -> str:
    return (
        f"{result.tstates:,} T-states, {result.contended:,} of them ({result.contended_share:.1%}) "
        f"lost to contention\n{registers(result.registers)}"
    )


def hit(seen: Hit, symbols: Symbols) -> str:
    """What a watchpoint saw."""
    who = "the tape" if seen.pc is None else symbols.describe(seen.pc)
    what = {
        "read": f"read ${seen.value:02X} from {symbols.describe(seen.address)}",
        "write": f"wrote ${seen.value:02X} over ${seen.old or 0:02X} at {symbols.describe(seen.address)}",
        "in": f"read ${seen.value:02X} from port ${seen.address:04X}",
        "out": f"wrote ${seen.value:02X} to port ${seen.address:04X}",
    }
    return f"{who} {what[seen.kind]}"


def write(found: Write, symbols: Symbols) -> str:
    who = _WRITERS.get(found.by) or f"{found.instruction} at"
    line = "" if found.line is None or found.pc >= 0x4000 or found.by == "poke" else f", in line {found.line}"
    return (
        f"${found.value:02X} was written over ${found.old:02X} by {who} {symbols.describe(found.pc)}{line}, "
        f"in frame {found.frame}, T-state {found.frame_tstate}"
    )


def dump(address: int, data: bytes) -> str:
    rows = []
    for offset in range(0, len(data), 16):
        row = data[offset : offset + 16]
        text = "".join(chr(byte) if 0x20 <= byte < 0x7F else "." for byte in row)
        rows.append(f"${address + offset & 0xFFFF:04X}  {row.hex(' ').upper():<47}  {text}")
    return "\n".join(rows)
