"""Measuring"""

from pathlib import Path
from typing import Any

from rubberkey import files
from rubberkey.debug import wording
from rubberkey.debug.monitor.session import Session, command
from rubberkey.errors import UsageError

PROFILE_WORDS = ("on", "off", "label", "line", "address", "json")
_CALL_OPTIONS = ("frame_tstate", "interrupts")


@command("call", "ADDRESS [REGISTER=VALUE...]")
def call(session: Session, address: str, *words: str) -> None:
    """Count the T-states of a routine.

    Memory keeps what it did, and the registers go back. Beside registers, it takes frame_tstate=N,
    for when to start, and interrupts=1.
    """
    options = [word for word in words if word.partition("=")[0] in _CALL_OPTIONS]
    given = {word.partition("=")[0]: word.partition("=")[2] or "1" for word in options}
    given |= wording.assignments(word for word in words if word not in options)
    values: dict[str, Any] = {name: session.value(text) for name, text in given.items()}
    print(wording.call(session.zx.call(session.address(address), timeout=session.timeout, **values)))


@command("profile", "[on|off|label|line|address|json] [ROWS]")
def profile(session: Session, word: str = "", rows: str = "20") -> None:
    """Start a profile, end it, or show it."""
    if word not in ("", *PROFILE_WORDS):
        raise UsageError(f"profile takes one of {', '.join(PROFILE_WORDS)}, not {word!r}")
    if word in ("on", "off"):
        session.profiling.close()
        if word == "on":
            session.profile = session.profiling.enter_context(session.zx.profile())
    elif session.profile is None:
        raise UsageError("there is no profile: start one with `profile on`")
    else:
        print(session.profile.json() if word == "json" else session.profile.table(word, session.value(rows)))


@command("coverage", "[FILE]")
def coverage(session: Session, path: str = "") -> None:
    """Show the lines of a .bas file that have not run, or write LCOV."""
    counts = session.coverage.counts
    if not counts:
        raise UsageError("no .bas file or bundled game has been loaded")
    if any(files.is_same_file(path, Path(source)) for source in counts):
        raise UsageError(f"{path}: that is the listing itself, so it is not overwritten")
    if path:
        files.write_atomically(path, session.coverage.lcov().encode())
    for source, lines in counts.items():
        missed = [str(line) for line, count in lines.items() if not count]
        rest = f"; not yet those at {', '.join(missed)} in the file" if missed else ""
        print(f"{source}: {len(lines) - len(missed)} of {len(lines)} lines have run{rest}")
