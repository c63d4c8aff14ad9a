"""The player's choices, kept between launches as JSON. Whatever cannot be understood takes its default."""

from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rubberkey.player import folders, json_files, setting_labels

CONTROLS = "keys", "arrows", "joystick", "own_keys"
_OF_PROGRAM = (*CONTROLS, "blending")  # kept with each program; the settings file has their defaults
_ALLOWED: dict[str, Container[Any]] = {name: values for name, (_, values) in setting_labels.SETTINGS.items()}
_ALLOWED["volume"] = range(101)


@dataclass
class Settings:
    """The player's settings. Assigning to a field lasts for this launch; `keep` stores it too."""

    keys: str = "typing"
    joystick: str = "kempston"
    own_keys: dict[str, str] = field(default_factory=dict)  # for the joystick "own"
    arrows: str = "cursor"
    loading: str = "fast"
    recording: str = "gif"
    stereo: str = "mono"
    size: str = "whole"
    border: str = "usual"
    look: str = "sharp"
    blending: str = "off"
    volume: int = 70
    muted: bool = False
    folder: str = ""  # where a file was last picked

    def __post_init__(self) -> None:
        self._program_file: Path | None = None
        self._defaults: dict[str, Any] = {}  # of the fields in which the program differs
        self._given: set[str] = set()

    @classmethod
    def read(cls) -> "Settings":
        return cls(**_understood(folders.settings_file()))

    @property
    def gain(self) -> float:
        return 0 if self.muted else (self.volume / 100) ** 2

    def insist(self, **given: Any) -> None:
        """Set fields as the command line does: for this launch, whatever a program has stored."""
        vars(self).update(given)
        self._given |= given.keys()

    def follow(self, program_file: Path) -> None:
        """Leave the last program's own choices, and take up those of this one."""
        vars(self).update(self._defaults)
        own = _understood(program_file)
        self._defaults = {name: getattr(self, name) for name in own.keys() & {*_OF_PROGRAM} - self._given}
        vars(self).update({name: own[name] for name in self._defaults})
        self._program_file = program_file

    def keep(self, **changes: Any) -> None:
        path = folders.settings_file()
        if self._program_file and changes.keys() <= {*_OF_PROGRAM}:
            path = self._program_file
            self._defaults = {name: getattr(self, name) for name in changes} | self._defaults
        self._given -= changes.keys()
        vars(self).update(changes)
        json_files.update(path, changes)

    def make_controls_default(self) -> None:
        """Store these controls for every program that has none of its own."""
        controls = {name: getattr(self, name) for name in CONTROLS}
        self._defaults |= controls
        json_files.update(folders.settings_file(), controls)


def _understood(path: Path) -> dict[str, Any]:
    defaults = Settings()
    return {
        name: value
        for name, value in json_files.read(path).items()
        if name in Settings.__dataclass_fields__
        and type(value) is type(getattr(defaults, name))
        and value in _ALLOWED.get(name, [value])
    }
