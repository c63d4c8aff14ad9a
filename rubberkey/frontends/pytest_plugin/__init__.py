"""The pytest plugin. Every pytest run loads this module, so the emulator is imported only on use."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rubberkey.engine.history import History
from rubberkey.errors import UsageError
from rubberkey.frontends.pytest_plugin.current_test import UPDATES, RunningTest
from rubberkey.frontends.pytest_plugin.root_folder import start_again_if_misled

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from rubberkey.api.spectrum import Spectrum

_WRITTEN = "rubberkey_written"  # an attribute of reports, which pytest-xdist carries to its controller
_running: list[RunningTest] = []  # more than one only when a test runs pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("rubberkey", "ZX Spectrum").addoption
    add("--update-screens", action="store_true", help="write the golden frames that are missing or differ")
    add("--update-sounds", action="store_true", help="write the golden sounds that are missing or differ")
    add("--update-cycles", action="store_true", help="write the T-states that the tests take to cycles.json")
    add("--source-coverage", metavar="PATH", help="write LCOV for the BASIC, assembly and C that they run")
    add("--basic-coverage", metavar="PATH", help="write LCOV for the .bas files that the tests load")
    parser.addini("dezog_timeout", "the frames that one of DeZog's unit tests may take (default 50)")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    return start_again_if_misled(config)


def pytest_configure(config: pytest.Config) -> None:
    History.records_tests = True
    config.addinivalue_line(
        "markers",
        "spectrum(model=None, ...): the arguments of rubberkey.Spectrum for the `spectrum` fixture",
    )
    for option, with_code in ("basic_coverage", False), ("source_coverage", True):
        if (path := config.getoption(option)) is not None:
            from rubberkey.frontends.pytest_plugin.coverage import CoveragePlugin

            config.pluginmanager.register(CoveragePlugin(config, path, with_code))
    is_updating = config.getoption("update_cycles") or config.getoption("update_sounds")
    if is_updating and not hasattr(config, "workerinput"):
        from rubberkey.frontends.pytest_plugin.updates import UpdatePlugin

        config.pluginmanager.register(UpdatePlugin())


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Take an .sld that has DeZog's unit tests. A listing must be named, since it often lies beside one."""
    is_listing = file_path.suffix == ".lst" and parent.session.isinitpath(file_path)
    with suppress(OSError):
        if (is_listing or file_path.name.endswith((".sld", ".sld.txt"))) and _has_unit_tests(file_path):
            from rubberkey.frontends.pytest_plugin.dezog import UnitTestFile

            return UnitTestFile.from_parent(parent, path=file_path)
    return None


def _has_unit_tests(path: Path) -> bool:
    data = path.read_bytes()
    return b"UNITTEST_" in data and re.search(rb"\bUT_", data) is not None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    _running.append(RunningTest(item))
    try:
        return (yield)
    finally:
        _running.pop()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    call: pytest.CallInfo[None],
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if "rubberkey.api.spectrum" in sys.modules and _running:
        from rubberkey.frontends.pytest_plugin import failures

        test = _running[-1]
        if report.failed:
            failures.explain(test, call, report)
        elif call.when == "call":
            failures.clear_old(test)
        if call.when == "teardown" and test.written:
            setattr(report, _WRITTEN, test.written)
    if call.when == "teardown" and _running and _running[-1].updates:
        setattr(report, UPDATES, json.dumps(_running[-1].updates))
    return report


def pytest_terminal_summary(terminalreporter: TerminalReporter, config: pytest.Config) -> None:
    if config.getoption("update_screens"):
        reports = (report for group in terminalreporter.stats.values() for report in group)
        paths = {path for report in reports for path in getattr(report, _WRITTEN, ())}
        terminalreporter.section(f"golden frames written: {len(paths)}")
        for path in sorted(paths):
            terminalreporter.line(path)


@pytest.fixture
def spectrum(request: pytest.FixtureRequest) -> Spectrum:
    """A ZX Spectrum, freshly booted. `@pytest.mark.spectrum(model="128k")` chooses another."""
    from rubberkey.api.spectrum import Spectrum

    marker = request.node.get_closest_marker("spectrum")
    args, kwargs = (marker.args, dict(marker.kwargs)) if marker else ((), {})
    if hasattr(request, "param"):  # parametrised with indirect=True
        args = (request.param, *args[1:])
        kwargs.pop("model", None)
    zx = Spectrum(*args, **kwargs)
    if _running:  # another plugin may run tests in its own way
        _running[-1].machines["spectrum"] = zx, None
    return zx


@pytest.fixture(name="assert_screen", scope="session")
def _assert_screen_fixture() -> Callable[[Spectrum, str], None]:
    """assert_screen(spectrum, "name") compares the picture with screens/name.png beside the test."""
    return assert_screen


def assert_screen(zx: Spectrum, name: str) -> None:
    """Fail unless the picture is screens/NAME.png beside the test, in either phase of FLASH.

    `pytest --update-screens` writes the file instead.

    Args:
        zx: The machine.
        name: The file's name without its extension. It may hold folders, as in "level/1".

    Raises:
        AssertionError: A pixel differs, or the file is missing.
        Error: The name is not valid, or pytest is not running a test.
    """
    __tracebackhide__ = True
    from rubberkey.frontends.pytest_plugin import screens

    screens.check(_current_test("assert_screen"), zx, name)


@pytest.fixture(name="assert_sound", scope="session")
def _assert_sound_fixture() -> Callable[..., None]:
    """assert_sound(spectrum, "name", frames=100) runs on, against sounds/name.wav beside the test."""
    return assert_sound


def assert_sound(zx: Spectrum, name: str, frames: int = 100) -> None:
    """Run the machine, and fail unless its sound is sounds/NAME.wav beside the test.

    `pytest --update-sounds` writes the file instead.

    Args:
        zx: The machine.
        name: The file's name without its extension. It may hold folders, as in "level/1".
        frames: How many frames to run and listen for.

    Raises:
        AssertionError: The sound differs, or the file is missing. The report then has both sounds and a
            picture of their difference.
        Error: The name is not valid, or pytest is not running a test.
    """
    __tracebackhide__ = True
    from rubberkey.frontends.pytest_plugin import sounds

    sounds.check(_current_test("assert_sound"), zx, name, frames)


@pytest.fixture(name="assert_cycles", scope="session")
def _assert_cycles_fixture() -> Callable[[Any, str], None]:
    """assert_cycles(result, "name") compares a call or a sweep with cycles.json beside the test."""
    return assert_cycles


def assert_cycles(result: Any, name: str) -> None:
    """Fail if a routine takes more T-states than its baseline in cycles.json beside the test.

    `pytest --update-cycles` writes the figures instead.

    Args:
        result: What `call` or `sweep` gave.
        name: The baseline's name in the file.

    Raises:
        AssertionError: It is dearer, or has no baseline. The message has the old and new figures.
        Error: The file is damaged, or pytest is not running a test.
    """
    __tracebackhide__ = True
    from rubberkey.frontends.pytest_plugin import cycles

    cycles.check(_current_test("assert_cycles"), result, name)


def _current_test(caller: str) -> RunningTest:
    if not _running:
        raise UsageError(f"{caller} works only in a test that pytest runs with the rubberkey plugin")
    return _running[-1]
