"""The folders and files where the window keeps settings, saves, screenshots and recordings."""

import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import platformdirs

from rubberkey.errors import blaming


def settings_file() -> Path:
    return platformdirs.user_config_path("rubberkey", appauthor=False) / "settings.json"


def _data() -> Path:
    return platformdirs.user_data_path("rubberkey", appauthor=False)


def tapes() -> Path:
    return _data() / "tapes"


def disks() -> Path:
    return _data() / "disks"


def downloads() -> Path:
    return platformdirs.user_downloads_path()


def screenshots() -> Path:
    return platformdirs.user_pictures_path() / "Rubberkey"


def recordings() -> Path:
    return platformdirs.user_videos_path() / "Rubberkey"


def documents() -> Path:
    return platformdirs.user_documents_path()


def recent_file() -> Path:
    return _data() / "recent.json"


def programs() -> Path:
    return _data() / "programs"


def watched_file() -> Path:
    return _data() / "watched.json"


def unclaimed() -> Path:
    return _data() / "unclaimed"


def kept_by_title(slot: str) -> Path:
    """Where the first release put its quick saves or its snapshots for resuming."""
    return _data() / slot


def made_ready(path: Path) -> Path:
    with blaming(shown(path.parent)):
        path.parent.mkdir(parents=True, exist_ok=True)
    return path


def unused(folder: Path, title: str, extension: str, *others: str) -> Path:
    """A name for a new file, which spoils no earlier one. It is free with the `others` as extension too."""
    names = (f"{file_name(title)}{f'-{n}' if n > 1 else ''}" for n in count(1))
    with blaming(shown(folder)):
        free = (
            name
            for name in names
            if not any((folder / (name + end)).exists() for end in (extension, *others))
        )
        return made_ready(folder / (next(free) + extension))


def shown(path: Path) -> str:
    with suppress(ValueError, RuntimeError):
        return str("~" / path.relative_to(Path.home()))
    return str(path)


def file_name(title: str) -> str:
    """A safe file name for a title, as names on tapes can hold anything."""
    name = re.sub(r"[^\w ()+,.!&'-]", "_", title[:60]).strip(" .") or "untitled"
    is_device = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name)  # on Windows
    return f"_{name}" if is_device else name
