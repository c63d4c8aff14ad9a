"""The pytest plugin. Every pytest run loads this module, so the emulator is imported only on use."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from rubberkey.golden import Difference
    from rubberkey.spectrum import Spectrum

# For a test: the machines that it is known to use, by name, and how each differed from a golden frame.
_MACHINES: pytest.StashKey[dict[str, tuple[Spectrum, Difference | None]]] = pytest.StashKey()
# For the run: the golden frames that --update-screens has dealt with, and for which test.
_UPDATED: pytest.StashKey[dict[Path, str]] = pytest.StashKey()
_running: list[pytest.Item] = []  # more than one only when a test runs pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("rubberkey", "ZX Spectrum").addoption
    add("--update-screens", action="store_true", help="write the golden frames that are missing or differ")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "spectrum(model='48k', rom=None, issue=3, kempston=True): the machine of the `spectrum` fixture",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    _running.append(item)
    try:
        return (yield)
    finally:
        _running.pop()
        if _MACHINES in item.stash:
            del item.stash[_MACHINES]  # pytest keeps every item to the end


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if "rubberkey.spectrum" in sys.modules and call.when != "teardown":
        from rubberkey.pytest_plugin import failures

        if report.failed:
            failures.explain(item, call, report, item.stash.get(_MACHINES, {}))
        elif call.when == "call":
            failures.clear(item)
    return report


@pytest.fixture
def spectrum(request: pytest.FixtureRequest) -> Spectrum:
    """A ZX Spectrum, freshly booted. `@pytest.mark.spectrum(model="128k")` chooses another."""
    from rubberkey.spectrum import Spectrum

    marker = request.node.get_closest_marker("spectrum")
    args, kwargs = (marker.args, dict(marker.kwargs)) if marker else ((), {})
    if hasattr(request, "param"):  # parametrised with indirect=True
        args = (request.param, *args[1:])
        kwargs.pop("model", None)
    zx = Spectrum(*args, **kwargs)
    request.node.stash.setdefault(_MACHINES, {})["spectrum"] = zx, None
    return zx


@pytest.fixture(name="assert_screen", scope="session")
def _assert_screen_fixture() -> Callable[[Spectrum, str], None]:
    """assert_screen(spectrum, "name") compares the picture with screens/name.png beside the test."""
    return assert_screen


def assert_screen(zx: Spectrum, name: str) -> None:
    """Fail unless the last completed frame is screens/NAME.png beside the test, in either phase of FLASH."""
    __tracebackhide__ = True
    from rubberkey import golden
    from rubberkey.errors import Error, UsageError

    if not _running:
        raise UsageError("assert_screen works only in a test that pytest runs with the rubberkey plugin")
    item = _running[-1]
    path = _golden_path(item, name)
    problem = difference = None
    try:
        if not path.exists():
            problem = f"{path}: there is no such golden frame"
        elif difference := golden.compare(zx, path):
            problem = f"{path}: {difference}"
    except Error as error:
        problem = str(error)

    advice = "If the picture is right, run pytest --update-screens"
    if item.config.getoption("update_screens"):
        updated = item.config.stash.setdefault(_UPDATED, {})
        if path in updated:
            advice = f"{updated[path]} has another picture by this name"
        else:
            updated[path] = item.nodeid
            if problem:
                path.parent.mkdir(parents=True, exist_ok=True)
                zx.screen.save(path)
            return
    if problem:
        item.stash.setdefault(_MACHINES, {})[path.name] = zx, difference
        raise AssertionError(f"{problem}\n{advice}")


def _golden_path(item: pytest.Item, name: str) -> Path:
    from rubberkey.errors import UsageError

    relative = PurePath(name)
    if not relative.name or relative.anchor or ".." in relative.parts:
        raise UsageError(f"{name!r} is no name for a golden frame: give one such as 'title' or 'level/1'")
    return item.path.parent / "screens" / f"{str(relative).removesuffix('.png')}.png"
