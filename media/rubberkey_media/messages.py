"""Wording for messages: printable text, names from tape headers, plurals and short lists."""

from collections.abc import Sequence

_SPECTRUM_SIGNS = str.maketrans({0x60: "£", 0x7F: "©", 0xFFFD: "?"})


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else "?" for char in text)


def spectrum_name(name: bytes) -> str:
    """A name from a tape header. Control codes, graphics and keywords become question marks."""
    return printable(name.decode("ascii", "replace").translate(_SPECTRUM_SIGNS)).rstrip()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[object], most: int = 10) -> str:
    listed = ", ".join(map(str, items[:most]))
    return listed if len(items) <= most else f"{listed} and {len(items) - most:,} more"
