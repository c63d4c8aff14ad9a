"""Finds the lines, such as `Program: name`, that the ROM prints as it loads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rubberkey.machine.cassette import Cassette

_LABELS = ("Program: ", "Number array: ", "Character array: ", "Bytes: ")  # by a header's type
_NAME_LENGTH = 10


def spans(text: str, cassette: Cassette | None, wanted: str | re.Pattern[str]) -> Iterator[range]:
    """Where the ROM's loading messages lie in a screen's text, but for those that `wanted` names."""
    for kind, label in enumerate(_LABELS):
        if _has_words(wanted, label):
            continue
        headers = (block.header for block in cassette.tape.blocks) if cassette else ()
        names = {header.name for header in headers if header and header.type == kind}
        start = 0
        for line in text.split("\n"):
            if ":" in line:
                for name in names:
                    yield _span(line, label, name, start)
            # With no tape to ask, as in a snapshot: the ROM's message begins with a new line.
            if not cassette and start and line.startswith(label) and len(line) <= len(label) + _NAME_LENGTH:
                yield range(start, start + len(line))
            start += len(line) + 1


def _has_words(wanted: str | re.Pattern[str], label: str) -> bool:
    source, flags = (wanted, 0) if isinstance(wanted, str) else (wanted.pattern, wanted.flags & re.IGNORECASE)
    return all(re.search(word, source, flags) for word in label.rstrip(": ").split())


def _span(line: str, label: str, name: str, start: int) -> range:
    """What is there of one header's message, in the line that begins at `start`."""
    message = (label + name).rstrip()
    if line.startswith(label.rstrip()):
        is_being_printed = message.startswith(line.removesuffix("\ufffd").rstrip())
        if is_being_printed or "?" in name:  # keywords and control codes print as something else
            return range(start, start + len(line))
    # The program may have printed over its beginning.
    differing = (at + 1 for at, sign in enumerate(message) if line[at : at + 1] != sign)
    first = max(differing, default=0)
    is_there = first <= label.index(":") if name else first == 0
    return range(start + first, start + len(message)) if is_there else range(0)
