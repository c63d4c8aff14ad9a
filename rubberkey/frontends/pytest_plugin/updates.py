"""`--update-cycles` and `--update-sounds`: a plugin of its own, registered only when one is given.

Under pytest-xdist only the controller sees every test. So it writes cycles.json, which many tests share, and
it finds the tests that give one name to different things.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from rubberkey.errors import Error
from rubberkey.frontends.pytest_plugin import cycles
from rubberkey.frontends.pytest_plugin.current_test import UPDATES, Update
from rubberkey_media.messages import printable

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter


class UpdatePlugin:
    def __init__(self) -> None:
        self._asked: dict[tuple[str, str], list[tuple[str, Update]]] = {}  # by file and name, with the test
        self._written: list[str] = []
        self._problems: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for fields in json.loads(getattr(report, UPDATES, "[]")):
            update = Update(*fields)
            self._asked.setdefault((update.path, update.name), []).append((report.nodeid, update))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        baselines: dict[str, dict[str, cycles.Figures]] = {}
        for update in self._agreed():
            if update.kind == "cycles":
                baselines.setdefault(update.path, {})[update.name] = update.value
            else:
                self._written.append(update.path)
        for path, changed in baselines.items():
            try:
                cycles.write(Path(path), changed)
                self._written += [f"{path}: {name}: {cycles.described(new)}" for name, new in changed.items()]
            except Error as error:
                self._problems.append(f"not written: {error}")
        if self._problems:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def _agreed(self) -> Iterator[Update]:
        """The changes on which all tests that use the name agree."""
        for (path, name), asked in sorted(self._asked.items()):
            test, first = asked[0]
            if others := [other for other, update in asked if update.value != first.value]:
                self._problems.append(
                    f"{path}: {test} and {others[0]} differ on {name}; give each its own name"
                )
            elif any(update.is_new for _, update in asked):
                yield first

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        terminalreporter.section(f"baselines written: {len(self._written)}")
        for line in self._written:
            terminalreporter.line(printable(line))
        for line in self._problems:
            terminalreporter.line(printable(line), red=True)
