"""The player's choices, kept between launches as JSON. Whatever cannot be understood takes its default."""

import json
from collections.abc import Container
from dataclasses import dataclass, fields
from typing import Any

from rubberkey import files
from rubberkey.player import choices, folders

VERSION = 1
_ALLOWED: dict[str, Container[Any]] = {name: values for name, (_, values) in choices.SETTINGS.items()}
_ALLOWED["volume"] = range(101)


@dataclass
class Settings:
    """Assigning to a field lasts for this launch; `keep` stores it too."""

    keys: str = "typing"
    joystick: str = "kempston"
    arrows: str = "cursor"
    loading: str = "fast"
    recording: str = "gif"
    volume: int = 70
    muted: bool = False
    folder: str = ""  # where a file was last picked

    @classmethod
    def read(cls) -> "Settings":
        settings, stored = cls(), _stored()
        for field in fields(cls):
            value = stored.get(field.name)
            if type(value) is type(field.default) and value in _ALLOWED.get(field.name, [value]):
                setattr(settings, field.name, value)
        return settings

    def keep(self, **changes: Any) -> None:
        """The rest of the file stays, since another window or a later release may have written it."""
        vars(self).update(changes)
        text = json.dumps({"version": VERSION} | _stored() | changes, indent=2) + "\n"
        files.write_atomically(folders.made_ready(folders.settings_file()), text.encode())


def _stored() -> dict[str, Any]:
    try:
        stored = json.loads(folders.settings_file().read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return stored if isinstance(stored, dict) else {}
