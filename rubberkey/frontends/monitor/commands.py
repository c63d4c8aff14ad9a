"""Parses and runs one line of the monitor's language, from a terminal, a pipe or an editor."""

import inspect
import re
from importlib import import_module

from rubberkey.errors import UsageError
from rubberkey.frontends.monitor import help
from rubberkey.frontends.monitor.session import TOPICS, Monitor

for _topic in TOPICS:
    import_module(f"rubberkey.frontends.monitor.{_topic}")

_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')


def run_command(monitor: Monitor, line: str) -> str | None:
    """Run a line, and give the full name of its command."""
    name, rest = [*line.split(None, 1), "", ""][:2]
    if not name or name.startswith(("#", ";")):
        return None
    found, rest = help.find(name), rest.strip()
    options = {}
    if "CONDITION" in found.usage and (clause := re.search(r"(?<!\S)if\b(.*)", rest)):
        rest, options["condition"] = rest[: clause.start()], clause[1].strip()
    takes_numbers = not re.search("FILE|KEY|PATH", found.usage)  # then "A" is a character
    words = [f'"{a}"' if len(a) == 1 and takes_numbers else a or b for a, b in _WORD.findall(rest)]
    words = [rest] if found.whole_line and rest else words
    try:
        inspect.signature(found.function).bind(monitor, *words, **options)
    except TypeError:
        raise UsageError(f"usage: {found.names[0]} {found.usage}".strip()) from None
    found.function(monitor, *words, **options)
    return found.names[0]
