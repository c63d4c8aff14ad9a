"""The sessions in sessions.js."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import PROJECT, missing, program

CLIENT = "@vscode/debugadapter-testsupport"


@pytest.fixture(scope="module")
def modules():
    folder = os.environ.get("NODE_PATH") or subprocess.check_output([program("npm"), "root", "-g"], text=True)
    if not Path(folder.strip(), CLIENT).exists():
        missing(f"{CLIENT} is not installed (npm install -g, or NODE_PATH)")
    return folder.strip()


@pytest.mark.parametrize("name", ["assembly", "basic", "mistakes", "another_client"])
def test_a_session(name, modules, tmp_path):
    command = [program("node"), Path(__file__).with_name("sessions.js"), name, sys.executable, PROJECT]
    environment = os.environ | {"NODE_PATH": modules}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
