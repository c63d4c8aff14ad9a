"""zexdoc and zexall, where RUBBERKEY_SUITES names their folder."""

import os
from pathlib import Path

import pytest

from tests.support import rubberkey


@pytest.mark.parametrize("name", ["zexdoc.com", "zexall.com"])
def test_every_group_passes(name):
    if "RUBBERKEY_SUITES" not in os.environ:
        pytest.skip("RUBBERKEY_SUITES does not name the folder of zexdoc.com and zexall.com")
    done = rubberkey("cpm", Path(os.environ["RUBBERKEY_SUITES"], name))
    assert (done.returncode, done.stdout.count("  OK\n")) == (0, 67)
    assert "46,734,97" in done.stdout.splitlines()[-1]
