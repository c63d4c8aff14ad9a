"""What the plugin knows about the test that is running."""

from __future__ import annotations

from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from rubberkey.errors import UsageError

if TYPE_CHECKING:
    import pytest

    from rubberkey.api.spectrum import Spectrum
    from rubberkey.frontends.golden import Difference
    from rubberkey.frontends.pytest_plugin.sound_difference import Samples

UPDATES = "rubberkey_updates"  # an attribute of reports, which pytest-xdist carries to its controller


class Update(NamedTuple):
    """What a test wants a baseline to be."""

    kind: str  # "cycles" or "sound"
    path: str
    name: str
    value: Any  # the figures, or a sound's digest
    is_new: bool


class RunningTest:
    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        # The machines that it is known to use, by name, and how each differed from a golden frame.
        self.machines: dict[str, tuple[Spectrum, Difference | None]] = {}
        self.written: list[str] = []  # golden frames
        self.evidence: set[str] = set()  # the names under which its failures have left files
        self.updates: list[Update] = []
        self.sounds: list[tuple[str, Samples | None, Samples]] = []  # that failed: name, golden and actual

    def golden_path(self, kind: str, folder: str, name: str, extension: str) -> Path:
        """The file with this name, in a folder beside the test."""
        relative = PurePath(name)
        if not relative.name or relative.anchor or ".." in relative.parts:
            raise UsageError(
                f"{name!r} is no name for a golden {kind}: give one such as 'title' or 'level/1'"
            )
        return self.item.path.parent / folder / (str(relative).removesuffix(extension) + extension)
