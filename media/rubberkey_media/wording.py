"""Small helpers for messages."""

from collections.abc import Sequence

_SPECTRUM_SIGNS = str.maketrans({0x60: "£", 0x7F: "©"})


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else "?" for char in text)


def spectrum_name(name: bytes) -> str:
    """A name from a tape header. Control codes, graphics and keywords become question marks."""
    return (
        printable(name.decode("ascii", "replace").translate(_SPECTRUM_SIGNS)).replace("\ufffd", "?").rstrip()
    )


def one_line(text: bytes) -> str:
    """A note from a tape file. Old tools wrote Windows-1252 and newer ones write UTF-8."""
    try:
        decoded = text.decode()
    except UnicodeDecodeError:
        decoded = text.decode("cp1252", "replace")
    return printable(" ".join(decoded.split()))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[object], most: int = 10) -> str:
    listed = ", ".join(map(str, items[:most]))
    return listed if len(items) <= most else f"{listed} and {len(items) - most:,} more"
