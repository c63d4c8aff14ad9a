"""`--basic-coverage` and `--source-coverage`: a plugin of its own, registered only when one is given."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rubberkey.api.debugging import every_labels_hooks
from rubberkey.debug.coverage import LineCounts, note_uncounted
from rubberkey.debug.debugger import debugger_of
from rubberkey.debug.listings import listing_of, why_uncounted
from rubberkey.engine.engine import Engine
from rubberkey.errors import Error, blaming
from rubberkey.files import writing
from rubberkey.frontends.debug_text import missed_rows
from rubberkey_media.messages import printable

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

_MOST_REASONS = 5


class CoveragePlugin:
    def __init__(self, config: pytest.Config, path: str, with_code: bool = False) -> None:
        self._config, self._path = config, config.invocation_params.dir / path
        self._coverage = LineCounts()
        self._coverage.counts_code = with_code
        self._option = "--source-coverage" if with_code else "--basic-coverage"  # a worker's output key too
        self._summary: list[str] = []
        try:
            _prepare(self._path)
        except Error as error:
            raise pytest.UsageError(f"{self._option} {error}") from None
        # Tests and wider fixtures make machines of their own, so the `spectrum` fixture is not enough.
        for hooks in Engine.every_load_hooks, every_labels_hooks:
            hooks.append(self._watch)
            config.add_cleanup(partial(hooks.remove, self._watch))

    def _watch(self, engine: Engine) -> None:
        if listing_of(engine) or (self._coverage.counts_code and engine.symbols.lines.all):
            debugger_of(engine).cover(self._coverage)
        else:
            note_uncounted(self._coverage, why_uncounted(engine))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        counts, reasons = json.loads(getattr(node, "workeroutput", {}).pop(self._option, "[{}, []]"))
        self._coverage.merge(counts)
        for reason in reasons:
            note_uncounted(self._coverage, reason)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        counts, reasons = self._coverage.counts, self._coverage.uncounted
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput[self._option] = json.dumps([counts, reasons])
            return
        portable = LineCounts()
        portable.merge({self._from_root(Path(path)): lines for path, lines in counts.items()})
        nothing = "no .bas file was loaded" + ", and no source lines" * self._coverage.counts_code
        self._summary = [_describe(*each) for each in portable.counts.items()]
        self._summary += reasons[:_MOST_REASONS] or [nothing] * (not counts)
        if reasons[_MOST_REASONS:]:
            self._summary.append(f"and {len(reasons) - _MOST_REASONS:,} more were not counted")
        try:
            writing.write_atomically(self._path, portable.lcov().encode() if counts else b"")
            self._summary.append(f"written to {self._path}")
        except Error as error:
            self._summary.append(f"not written: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        terminalreporter.section("source coverage" if self._coverage.counts_code else "BASIC coverage")
        for line in self._summary:
            terminalreporter.line(printable(line))

    def _from_root(self, path: Path) -> str:
        root = self._config.rootpath.resolve()
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def _prepare(path: Path) -> None:
    """Make the folder, and refuse a file that is not LCOV: if PATH is forgotten, it is a test file."""
    with blaming(path):
        if path.exists() and not (path.is_file() and path.read_bytes()[:3] in (b"", b"TN:", b"SF:")):
            raise Error(f"{path}: is not an LCOV file, so it is not overwritten")
        path.parent.mkdir(parents=True, exist_ok=True)


def _describe(path: str, lines: dict[int, int]) -> str:
    missed = missed_rows(lines)
    told = f"{path}: {sum(map(bool, lines.values()))} of {len(lines)} lines ran"
    return f"{told}; rows of the file that did not: {missed}" if missed else told
