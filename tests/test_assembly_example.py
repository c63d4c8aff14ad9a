"""examples/bounce, copied out and run as its own repository would be."""

import re
import shutil

from tests.rubberkey.frontends.pytest_plugin.project import run_pytest
from tests.support import PROJECT


def test_its_tests_pass_and_reach_every_line(tmp_path):
    example = shutil.copytree(PROJECT / "examples/bounce", tmp_path / "bounce")
    done = run_pytest(example, "--source-coverage", "bounce.lcov")
    assert done.returncode == 0, done.stdout
    assert re.search(r"bounce\.asm: (\d+) of \1 lines ran", done.stdout)
    assert "SF:bounce.asm\nDA:13," in (example / "bounce.lcov").read_text()
