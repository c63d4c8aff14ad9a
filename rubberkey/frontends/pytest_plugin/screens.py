"""`assert_screen` and `--update-screens`."""

from pathlib import Path

import pytest

from rubberkey.api.spectrum import Spectrum
from rubberkey.errors import Error, UsageError
from rubberkey.frontends import golden
from rubberkey.frontends.pytest_plugin.current_test import RunningTest

# For the run: the golden frames that --update-screens has dealt with, and for which test.
_UPDATED: pytest.StashKey[dict[Path, str]] = pytest.StashKey()


def check(test: RunningTest, zx: Spectrum, name: str) -> None:
    __tracebackhide__ = True
    if not isinstance(zx, Spectrum) or not isinstance(name, str):
        raise UsageError('assert_screen takes a machine and a name, as in assert_screen(spectrum, "title")')
    item = test.item
    path = test.golden_path("frame", "screens", name, ".png")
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
                golden.write_png(path, difference.actual if difference else zx.screen.pixels)  # same size
                test.written.append(str(path))
            return
    if problem:
        test.machines[path.name] = zx, difference
        raise AssertionError(f"{problem}\n{advice}")
