"""A user's project, whose tests find the plugin by its entry point."""

import os
import subprocess
import sys
from textwrap import dedent


def write(folder, contents):
    for name, text in {"pytest.ini": "[pytest]", **contents}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip(), "utf-8")


def run_pytest(folder, *words):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PYTHONIOENCODING"] = "utf-8"
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "--strict-markers", *words]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=300, check=False
    )
