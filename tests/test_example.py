"""examples/crates, copied out and run as its own repository would be."""

import re
import shutil

import pytest

from tests.rubberkey.frontends.pytest_plugin.project import run_pytest
from tests.support import PROJECT


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(PROJECT / "examples/crates", tmp_path / "crates")


def test_its_tests_pass_and_reach_every_line(example):
    done = run_pytest(example, "--basic-coverage", "basic.lcov")
    assert done.returncode == 0, done.stdout
    assert re.search(r"crates\.bas: (\d+) of \1 lines ran", done.stdout)


def test_its_golden_frames_catch_a_change_of_colour(example):
    game = example / "crates.bas"
    game.write_text(game.read_text().replace("PRINT INK 2;", "PRINT INK 3;"))
    assert "room.png: 924 pixels differ" in run_pytest(example, "-k", "test_room").stdout


def test_its_workflow_installs_from_git(example):
    """The name is not ours on PyPI."""
    installs = re.findall(r"pip install (.+)", (example / ".github/workflows/test.yml").read_text())
    assert installs
    assert all(words.startswith('"rubberkey @ git+') for words in installs)
