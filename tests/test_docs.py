"""Runs each page's `python` blocks, and the `rubberkey` lines of its `sh` blocks, in an empty folder."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.support import PROJECT, rubberkey

PAGES = [*sorted(PROJECT.glob("*.md")), *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.M | re.S)


def examples(page):
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield "test" if re.search("^def test_", text, re.M) else "python", text
        else:
            lines = text.replace("\\\n", " ").splitlines()
            yield from (("command", line) for line in lines if line.startswith("rubberkey "))


# The README and the tutorial have tests of their own, and the reference's blocks are signatures.
WITH_EXAMPLES = [p for p in PAGES if p.stem not in ("README", "tutorial", "reference") and any(examples(p))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for kind, text in examples(page):
        if kind == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif kind == "command":
            done = rubberkey(*shlex.split(text, comments=True)[1:])
            assert done.returncode == 0, f"{text}\n{done.stderr}"
        else:
            (tmp_path / "test_page.py").write_text(text, encoding="utf-8")
            for options in ["--update-screens"], []:
                command = [sys.executable, "-m", "pytest", "test_page.py", *options]
                done = subprocess.run(command, capture_output=True, text=True)
                assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
