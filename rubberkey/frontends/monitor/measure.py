"""The monitor's `call`, `profile` and `coverage`."""

from functools import partial
from typing import Any

from rubberkey.debug.profiling import TABLES
from rubberkey.errors import UsageError
from rubberkey.files import writing
from rubberkey.frontends import debug_text
from rubberkey.frontends.monitor.session import Monitor, command
from rubberkey_media.messages import printable

PROFILE_WORDS = ("on", "off", *TABLES, "json", "flame", "plot")
_CALL_OPTIONS = ("frame_tstate", "interrupts")


@command("call", "ADDRESS [REGISTER=VALUE...]")
def call(monitor: Monitor, address: str, *words: str) -> None:
    """Count the T-states of a routine.

    Memory keeps what it did, and the registers go back. Beside registers and flags, it takes
    frame_tstate=N, for when to start, interrupts=1, and stack=1,2 for arguments on the stack.
    With a range such as h=0..255 it is a sweep, which changes nothing.
    """
    stack = [text for word in words if word.startswith("stack=") for text in word[6:].split(",")]
    words = tuple(word for word in words if not word.startswith("stack="))
    options = [word for word in words if word.partition("=")[0] in _CALL_OPTIONS]
    given = {word.partition("=")[0]: word.partition("=")[2] or "1" for word in options}
    given |= debug_text.assignments((word for word in words if word not in options), with_flags=True)
    read = partial(debug_text.value_or_range, evaluate=monitor.value)
    values: dict[str, Any] = {name: read(text) for name, text in given.items()}
    values["stack"] = [*map(read, stack)]
    if debug_text.has_range(values):
        print(monitor.cpu.sweep(monitor.address(address), timeout=monitor.timeout, **values))
    else:
        print(debug_text.call(monitor.cpu.call(monitor.address(address), timeout=monitor.timeout, **values)))


@command("profile", "[on|off|label|line|address|function|source|json] [ROWS] | flame PATH | plot PATH")
def profile(monitor: Monitor, word: str = "", rows: str = "20") -> None:
    """Start a profile, end it, or show it.

    `profile flame x.svg` draws a flame graph, `profile flame x.json` writes it for speedscope, and
    `profile plot x.svg` draws how busy each frame was.
    """
    if word not in ("", *PROFILE_WORDS):
        raise UsageError(f"profile takes one of {', '.join(PROFILE_WORDS)}, not {word!r}")
    if word in ("on", "off"):
        monitor.profiling.close()
        if word == "on":
            monitor.profile = monitor.profiling.enter_context(monitor.cpu.profile())
    elif monitor.profile is None:
        raise UsageError("there is no profile: start one with `profile on`")
    elif word in ("flame", "plot"):
        writing.write_atomically(rows, debug_text.chart(word, rows)(monitor.profile).encode())
    else:
        print(monitor.profile.json() if word == "json" else monitor.profile.table(word, monitor.value(rows)))


@command("coverage", "[FILE]")
def coverage(monitor: Monitor, path: str = "") -> None:
    """Show the lines of source that have not run, or write LCOV."""
    counts = monitor.coverage.counts
    if not counts:
        nothing = "no .bas file or bundled game has been loaded, and no source lines"
        raise UsageError("; ".join(monitor.coverage.uncounted) or nothing)
    debug_text.refuse_listing(path, counts)
    if path:
        writing.write_atomically(path, monitor.coverage.lcov().encode())
    for source, lines in counts.items():
        missed = debug_text.missed_rows(lines)
        rest = f"; not yet those at {missed} in the file" if missed else ""
        print(f"{printable(source)}: {sum(map(bool, lines.values()))} of {len(lines)} lines have run{rest}")
