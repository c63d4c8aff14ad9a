"""What the plugin knows about the test that is running."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

    from rubberkey.api.spectrum import Spectrum
    from rubberkey.frontends.golden import Difference


class RunningTest:
    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        # The machines that it is known to use, by name, and how each differed from a golden frame.
        self.machines: dict[str, tuple[Spectrum, Difference | None]] = {}
        self.written: list[str] = []  # golden frames
        self.evidence: set[str] = set()  # the names under which its failures have left files
