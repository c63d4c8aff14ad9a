"""The pytest plugin. Every pytest run loads this module, so the emulator is imported only on use."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

import pytest

from rubberkey.engine.history import History
from rubberkey.frontends.pytest_plugin.current_test import RunningTest

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from rubberkey.api.spectrum import Spectrum

_WRITTEN = "rubberkey_written"  # an attribute of reports, which pytest-xdist carries to its controller
_running: list[RunningTest] = []  # more than one only when a test runs pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("rubberkey", "ZX Spectrum").addoption
    add("--update-screens", action="store_true", help="write the golden frames that are missing or differ")
    add("--source-coverage", metavar="PATH", help="write LCOV for the BASIC, assembly and C that they run")
    add("--basic-coverage", metavar="PATH", help="write LCOV for the .bas files that the tests load")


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
    """Fail unless the last completed frame is screens/NAME.png beside the test, in either phase of FLASH."""
    __tracebackhide__ = True
    from rubberkey.errors import UsageError
    from rubberkey.frontends.pytest_plugin import screens

    if not _running:
        raise UsageError("assert_screen works only in a test that pytest runs with the rubberkey plugin")
    screens.check(_running[-1], zx, name)
