"""Whole jobs: a suite of short tests, and a wait for text."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from bench.measure import alternate, command_seconds, seconds, speed_row, translation_on
from bench.workloads import PROGRAMS
from rubberkey import Spectrum, Timeout

TESTS, FRAMES, ROUNDS = 300, 3000, 7
_EMPTY = f"import pytest\n@pytest.mark.parametrize('seed', range({TESTS}))\ndef test_nothing(seed): pass\n"


def suite(scratch: Path) -> None:
    (scratch / "test_game.py").write_text((PROGRAMS / "suite.py").read_text())
    (scratch / "test_empty.py").write_text(_EMPTY)

    def timed(name: str) -> float:
        environment = os.environ | {"RUBBERKEY_TRANSLATE": "1"}
        return command_seconds(sys.executable, "-m", "pytest", "-q", name, cwd=scratch, env=environment)

    pairs = alternate(lambda: timed("test_game.py"), lambda: timed("test_empty.py"), ROUNDS)
    speed_row(f"{TESTS} hands of B-Jack under pytest", "as many empty tests", pairs, TESTS, "tests/s")


def wait() -> None:
    zx = Spectrum()
    zx.load(PROGRAMS / "scrolling.bas")

    def wait_in_vain() -> None:
        with suppress(Timeout):
            zx.wait_for("GAME OVER", FRAMES)

    pairs = alternate(lambda: seconds(wait_in_vain), lambda: seconds(lambda: zx.run(FRAMES)), 3 * ROUNDS)
    speed_row("wait_for on a screen of scrolling text", "ours, plain run", pairs, FRAMES, "frames/s")


def main(scratch: Path) -> None:
    with translation_on():
        command = [sys.executable, "-m", "rubberkey", "compile", "--model", "48k"]
        subprocess.run(command, check=True, capture_output=True)
        wait()
    suite(scratch)
