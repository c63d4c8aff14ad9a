"""The window's JSON files. One that is missing or damaged counts as empty; a damaged one is never lost."""

import json
from pathlib import Path
from typing import Any

from rubberkey.errors import Error, blaming, warn
from rubberkey.files import writing
from rubberkey.player import folders

VERSION = 1


class Damaged(Error):
    """The file is there, but cannot be understood."""


def checked(path: Path) -> dict[str, Any]:
    """What the file holds, or `Damaged`."""
    try:
        stored = json.loads(path.read_bytes().strip() or b"{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except json.JSONDecodeError as error:
        cause = f"not JSON at line {error.lineno}, column {error.colno}"
    except OSError as error:
        cause = str(error.strerror)
    except (ValueError, RecursionError):
        cause = "not JSON"
    else:
        if isinstance(stored, dict):
            return stored
        cause = "not a JSON object"
    raise Damaged(f"{folders.shown(path)}: {cause}")


def read(path: Path) -> dict[str, Any]:
    try:
        return checked(path)
    except Damaged:
        return {}


def table(path: Path, name: str) -> dict[str, Any]:
    """An entry that should be a JSON object."""
    entry = read(path).get(name)
    return entry if isinstance(entry, dict) else {}


def update(path: Path, changes: dict[str, Any]) -> None:
    """Changes some entries. The rest stay, since another window or a later release may have written them.

    Damaged settings wait for the player to mend them. The window's own records are put aside.
    """
    try:
        before = checked(path)
    except Damaged as damage:
        if path == folders.settings_file():
            raise Damaged(f"{damage}. Until that is mended, changes last only for this launch") from None
        aside, before = folders.unused(path.parent, f"{path.stem}-damaged", path.suffix), {}
        with blaming(folders.shown(path)):
            path.rename(aside)
        warn(str(damage), [f"it is kept as {aside.name}"])
    text = json.dumps({"version": VERSION} | before | changes, indent=2) + "\n"
    writing.write_atomically(folders.made_ready(path), text.encode())
