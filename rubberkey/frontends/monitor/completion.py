"""Tab completion for the monitor."""

import glob
import os
from collections.abc import Iterable

from rubberkey.frontends.monitor.breakpoints import DIRECTIONS
from rubberkey.frontends.monitor.measure import PROFILE_WORDS
from rubberkey.frontends.monitor.session import COMMANDS, Monitor
from rubberkey.symbols.expressions import NAMES
from rubberkey_ula.keyboard import JOYSTICK_BITS, KEY_BITS

# Signs such as + and / also end a word, but only in an expression.
DELIMITERS = " \t"
_IN_A_WORD = "_.@?"


def choices(monitor: Monitor, before: str, word: str) -> list[str]:
    """The ways to complete a word. `before` is the line up to it."""
    words, full_names = before.split(), [found.names[0] for found in COMMANDS.values()]
    if not words:
        return _starting(word, full_names)
    if words[0] not in COMMANDS:
        return []
    found = COMMANDS[words[0]]
    name, is_first = found.names[0], len(words) == 1
    if "FILE" in found.usage and is_first:
        return sorted(path + os.sep * os.path.isdir(path) for path in glob.glob(f"{glob.escape(word)}*"))
    if name == "help":
        return _starting(word, [*full_names, "expressions"])
    if name == "profile":
        return _starting(word, PROFILE_WORDS)
    if "KEY" in found.usage:
        done, plus, key = word.rpartition("+")
        return [done + plus + choice for choice in _starting(key, [*KEY_BITS, *JOYSTICK_BITS])]
    if not found.usage or "TEXT" in found.usage:
        return []
    start = len(word)
    while start and (word[start - 1].isalnum() or word[start - 1] in _IN_A_WORD):
        start -= 1
    extra = DIRECTIONS if name in ("watch", "port") and is_first and not start else ()
    return [
        word[:start] + choice for choice in _starting(word[start:], [*monitor.cpu.labels, *NAMES, *extra])
    ]


def _starting(word: str, candidates: Iterable[str]) -> list[str]:
    return sorted({candidate for candidate in candidates if candidate.startswith(word)})
