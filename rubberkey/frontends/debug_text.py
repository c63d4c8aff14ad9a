"""The debugger's results as text, for the commands and the monitor."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubberkey.engine.registers import HIGHEST
from rubberkey.engine.stop import Hit
from rubberkey.errors import Error, UsageError
from rubberkey.files import opening, writing
from rubberkey.symbols.expressions import FLAGS
from rubberkey.symbols.table import Address, Symbols
from rubberkey_media.decoding import decoded
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import plural, printable, some

if TYPE_CHECKING:
    from rubberkey.debug.call_cost import Call
    from rubberkey.debug.profiling import Profile
    from rubberkey.debug.reverse import Write

_WRITERS = {"interrupt": "an interrupt at", "tape": "the tape, loading at", "poke": "a poke, with PC at"}


def typed(text: str) -> str:
    r"""Text as it is given to be typed, where \n is ENTER."""
    return "\\".join(part.replace("\\n", "\n") for part in text.split("\\\\"))


def unquoted(text: str) -> str:
    """Strip a pair of quotes from round the whole text. Inside them, a backslash keeps such a quote."""
    found = re.fullmatch(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1""", text)
    if not found:
        return text
    return re.sub(r"\\(.)", lambda pair: pair[1] if pair[1] == found[1] else pair[0], found[2])


def register_name(text: str) -> str:
    name = text.lower().replace("'", "_")
    if name not in HIGHEST:
        raise UsageError(f"the Z80 has no register {text!r}")
    return name


def assignments(words: Iterable[str], with_flags: bool = False) -> dict[str, str]:
    """Parse words such as hl=5 into registers and their values."""
    found = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise UsageError(f"{word!r} is not REGISTER=VALUE")
        found[name.lower() if with_flags and name.lower() in FLAGS else register_name(name)] = value
    return found


def value_or_range(text: str, evaluate: Callable[[str], int]) -> int | range:
    """An expression's value, or the values of FIRST..LAST."""
    if not (found := re.fullmatch(r"(.*?)\.\.(.*)", text)):
        return evaluate(text)
    if not (found[1].strip() and found[2].strip()) or found[2].startswith(".") or ".." in found[2]:
        raise UsageError(f"{text!r} is not a range such as 0..255")
    if not (values := range(evaluate(found[1]), evaluate(found[2]) + 1)):
        raise UsageError(f"the range {text} is empty: put the lower end first")
    return values


def has_range(arguments: Mapping[str, Any]) -> bool:
    """Whether a call's arguments make it a sweep."""
    return any(isinstance(value, range) for value in (*arguments.values(), *arguments["stack"]))


def flags(f: int) -> str:
    return "".join(letter if f << bit & 0x80 else "-" for bit, letter in enumerate("SZ5H3PNC"))


def registers(values: Any) -> str:
    def pairs(*names: str) -> str:
        return " ".join(f"{name.replace('_', chr(39))}=${getattr(values, name):04X}" for name in names)

    return (
        f"{pairs('af', 'bc', 'de', 'hl', 'ix', 'iy', 'sp')} {flags(values.f)}\n"
        f"{pairs('af_', 'bc_', 'de_', 'hl_')} "
        f"i=${values.i:02X} r=${values.r:02X} im={values.im} iff1={values.iff1} iff2={values.iff2}"
    )


def call(result: Call) -> str:
    return (
        f"{result.tstates:,} T-states, {result.contended:,} of them ({result.contended_share:.1%}) "
        f"lost to contention\n{registers(result.registers)}"
    )


def over_budget(profile: Profile, budget: int) -> str | None:
    """Why the profile does not meet a budget, if it does not."""
    if not (work := profile.work):
        return (
            f"the program never halts to wait for a frame in these {plural(len(profile.busy), 'frame')}, "
            "so --budget has no work from HALT to HALT to measure"
        )
    worst, over = max(work, key=lambda piece: piece.tstates), sum(piece.tstates > budget for piece in work)
    if not over:
        return None
    return (
        f"the work from HALT to HALT went over the budget of {budget:,} T-states {plural(over, 'time')} "
        f"in {len(work):,}; that from frame {worst.first_frame} took {worst.tstates:,}"
    )


def missed_rows(lines: Mapping[int, int]) -> str:
    """The first few stretches of rows whose count is 0, such as "3, 7-12"."""
    stretches = [list(rows) for ran, rows in groupby(lines, lambda row: bool(lines[row])) if not ran]
    return some([f"{rows[0]}-{rows[-1]}" if rows[1:] else rows[0] for rows in stretches])


def refuse_listing(path: str, sources: Iterable[str]) -> None:
    """Refuse to write coverage over one of the files that it counts."""
    if any(writing.is_same_file(path, Path(source)) for source in sources):
        raise UsageError(f"{path}: that is the listing itself, so it is not overwritten")


def hit(seen: Hit, symbols: Symbols) -> str:
    """What a watchpoint saw."""
    who = "the tape" if seen.pc is None else symbols.describe(seen.pc)
    if seen.value is None:
        went = "went" if seen.kind == "leave" else "was interrupted, and went"
        return f"{who} {went} to {symbols.describe(seen.address)}"
    what = {
        "read": f"read ${seen.value:02X} from {symbols.describe(seen.address)}",
        "write": f"wrote ${seen.value:02X} over ${seen.old or 0:02X} at {symbols.describe(seen.address)}",
        "in": f"read ${seen.value:02X} from port ${seen.address:04X}",
        "out": f"wrote ${seen.value:02X} to port ${seen.address:04X}",
    }
    return f"{who} {what[seen.kind]}"


def write(found: Write, symbols: Symbols) -> str:
    at = symbols.describe(Address.of(found.pc, found.bank))
    who = _WRITERS.get(found.by) or f"{found.instruction} at"
    line = (
        ""
        if found.line is None or found.pc >= symbols.rom_end or found.by == "poke"
        else f", in line {found.line}"
    )
    return (
        f"${found.value:02X} was written over ${found.old:02X} by {who} {at}{line}, "
        f"in frame {found.frame}, T-state {found.frame_tstate}"
    )


def short_path(file: str) -> str:
    path = Path(file)
    return printable(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def source_rows(file: str) -> list[str]:
    """The lines of a source file, or none if it cannot be read."""
    with suppress(Error, MediaError):
        if Path(file).is_file():
            rows = decoded(opening.read_bytes(file)).split("\n")
            return [printable(row.rstrip().expandtabs()) for row in rows]
    return []


def chart(kind: str, path: str, budget: int | None = None) -> Callable[[Profile], str]:
    """What makes the text of a "flame" or a "plot" for this file."""
    match kind, Path(path).suffix.lower():
        case "flame", ".svg":
            return lambda profile: profile.flame_graph()
        case "flame", ".json":
            return lambda profile: profile.speedscope()
        case "plot", ".svg":
            return lambda profile: profile.plot(budget)
    how = "a plot is saved as .svg" if kind == "plot" else "a flame graph is .svg, or .json for speedscope"
    raise UsageError(f"{path}: {how}")


def dump(address: int, data: bytes) -> str:
    rows = []
    for offset in range(0, len(data), 16):
        row = data[offset : offset + 16]
        text = "".join(chr(byte) if 0x20 <= byte < 0x7F else "." for byte in row)
        rows.append(f"${address + offset & 0xFFFF:04X}  {row.hex(' ').upper():<47}  {text}")
    return "\n".join(rows)
