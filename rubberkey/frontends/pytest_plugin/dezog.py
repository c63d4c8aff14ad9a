"""Collects DeZog's unit tests from a symbol file, as one item for each case."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.debug import dezog_rules
from rubberkey.engine.engine import State
from rubberkey.errors import Error, Failure
from rubberkey.frontends.unit_tests import TIMEOUT, Outcome, Runner
from rubberkey.symbols.table import Symbols

if TYPE_CHECKING:
    from _pytest._code.code import TerminalRepr

_SNAPSHOTS = tuple(f"{kind}{packed}" for packed in ("", ".gz") for kind in (".sna", ".szx", ".z80"))


class UnitTestFile(pytest.File):
    """A symbol file with the harness's labels, and the snapshot that lies beside it."""

    def collect(self) -> Iterator[UnitTest]:
        frames = str(self.config.getini("dezog_timeout") or TIMEOUT)
        if not frames.isdecimal() or not int(frames):
            raise self.CollectError(f"dezog_timeout is a number of frames, not {frames!r}")
        self._timeout, self._program = int(frames), self._snapshot()
        try:
            self._symbols = Symbols().plus(self.path)
            self._cases = dezog_rules.cases(self._symbols, self.path)
        except Error as error:
            raise self.CollectError(str(error)) from None
        self._states: list[State] = []  # before each case, as far as they are known
        for index, case in enumerate(self._cases):
            yield UnitTest.from_parent(self, name=case, index=index)

    def _snapshot(self) -> Path:
        """The one with this file's name, or else the only one in its folder."""
        folder, stem = self.path.parent, self.path.name.removesuffix(".txt").rpartition(".")[0]
        named = [path for suffix in _SNAPSHOTS if (path := folder / (stem + suffix)).is_file()]
        found = named[:1] or [path for path in folder.iterdir() if path.name.lower().endswith(_SNAPSHOTS)]
        if len(found) == 1:
            return found[0]
        problem = f"{self.path}: there is no snapshot {stem}.sna beside it"
        if found or self.session.isinitpath(self.path):
            raise self.CollectError(problem)
        pytest.skip(problem)  # it may be for another machine, such as the Next

    @cached_property
    def runner(self) -> Runner:
        zx = Spectrum()
        zx.load(self._program)
        zx.load_labels(self.path)
        self._states = [zx.checkpoint()]
        return Runner(zx, self._program, self._timeout)

    def run(self, index: int) -> Outcome:
        """Run a case from where all those before it leave the machine, so that no order changes a verdict."""
        runner = self.runner
        if len(self._states) <= index:
            self._catch_up(index)
        runner.zx.restore(self._states[index])
        outcome = runner.run(self._cases[index])
        self._states[index + 1 : index + 2] = [runner.zx.checkpoint()]
        return outcome

    def _catch_up(self, index: int) -> None:
        """Run the earlier cases that were left out or went to another worker. Their lines do not count."""
        zx = Spectrum()
        zx.restore(self._states[-1])
        engine_of(zx).symbols = self._symbols  # coverage would see `load_labels`
        runner = Runner(zx, self._program, self._timeout)
        for case in self._cases[len(self._states) - 1 : index]:
            runner.run(case)
            self._states.append(zx.checkpoint())


class UnitTest(pytest.Item):
    """One UT_ case."""

    parent: UnitTestFile

    def __init__(self, *, index: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._index = index
        self.funcargs: dict[str, Spectrum] = {}  # where a failure's report looks for machines

    def runtest(self) -> None:
        outcome = self.parent.run(self._index)
        self.funcargs["spectrum"] = self.parent.runner.zx
        self.add_report_section("call", "LOGPOINT", "\n".join(outcome.log))
        if outcome.failure:
            raise Failure(outcome.failure)

    def repr_failure(
        self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None
    ) -> str | TerminalRepr:
        return (
            str(excinfo.value) if isinstance(excinfo.value, Error) else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"case {self.name}"  # pytest would show the dots of a bare name as ::
