"""The window's JSON files. One that is missing or damaged counts as empty."""

import json
from pathlib import Path
from typing import Any

from rubberkey import files
from rubberkey.player import folders

VERSION = 1


def read(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return stored if isinstance(stored, dict) else {}


def update(path: Path, changes: dict[str, Any]) -> None:
    """The rest of the file stays, since another window or a later release may have written it."""
    text = json.dumps({"version": VERSION} | read(path) | changes, indent=2) + "\n"
    files.write_atomically(folders.made_ready(path), text.encode())
