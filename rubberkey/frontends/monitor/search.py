"""The monitor's `search`, which finds where a game keeps a number."""

from rubberkey.debug.ram_search import KINDS
from rubberkey.errors import UsageError
from rubberkey.frontends.monitor.session import Monitor, command

_USAGE = "new [KIND] | equal N | changed | unchanged | up [N] | down [N] | list [COUNT]"


@command("search", _USAGE)
def search(monitor: Monitor, verb: str, argument: str = "") -> None:
    """Narrow down where a score or the lives are kept.

    `search new` takes a first look at RAM, for a byte, word, bcd or digits, or for them all.
    Each later search keeps the places that fit. `search equal` can also come first.
    """
    verb = verb.lower()
    if verb == "new" or (verb == "equal" and argument and monitor.search is None):
        monitor.search = monitor.zx.search(argument.lower() or None if verb == "new" else None)
    elif monitor.search is None:
        raise UsageError(f"begin with `search equal N`, or `search new` and any one of {', '.join(KINDS)}")
    found = monitor.search
    if verb == "list":
        shown = found[: monitor.number("the count", argument or "100", lowest=1)]
        print("\n".join(map(repr, shown)) or found)
    elif verb == "new":
        print(found)
    elif verb in ("equal", "up", "down") and argument:
        print(getattr(found, verb)(monitor.value(argument)))
    elif verb in ("changed", "unchanged", "up", "down") and not argument:
        print(getattr(found, verb)())
    else:
        raise UsageError(f"usage: search {_USAGE}")
