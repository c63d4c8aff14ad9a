"""Follows the tutorial: saves each titled block, applies each diff, and runs each command."""

import os
import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from tests import support

PAGE = support.PROJECT / "docs/tutorial.md"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


def apply(diff, path):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    text = path.read_text()
    assert text.count(old) == 1, old
    path.write_text(text.replace(old, new))


def run(command, shown, folder):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    story = f"$ {command}\n{done.stdout}{done.stderr}"
    assert done.returncode == (1 if "failed" in shown else 0), story
    for line in shown.splitlines():
        assert line in done.stdout, story


@support.posix_only
def test_the_tutorial_goes_as_it_says(tmp_path):
    support.program("pasmo")
    for language, name, text in BLOCK.findall(PAGE.read_text("utf-8")):
        if language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
                run(command, shown, tmp_path)
        elif language == "diff":
            apply(text, tmp_path / name)
        else:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    assert f"- run: {command}\n" in (tmp_path / ".github/workflows/test.yml").read_text()
    made, shown = (
        Image.open(at) for at in (tmp_path / "screens/title.png", PAGE.parent / "pictures/catch.png")
    )
    assert made.convert("RGB").tobytes() == shown.convert("RGB").tobytes()
