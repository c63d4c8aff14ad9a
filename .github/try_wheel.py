"""Run by the Python that a prebuilt wheel is installed in: no usual job may compile anything."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TEST = """
import pytest
from rubberkey import Spectrum

@pytest.mark.parametrize("model", ["16k", "48k", "128k", "pentagon"])
def test_basic(model):
    zx = Spectrum(model)
    zx.load(b"10 PRINT 6*7: BEEP 1,0")
    zx.wait_for("42")
    zx.run(frames=10)
    assert zx.screen.pixels.min() < zx.screen.pixels.max()
    assert zx.sound.min() < zx.sound.max()
"""

with TemporaryDirectory() as folder:
    cache = Path(folder, "cache")
    Path(folder, "test_wheel.py").write_text(TEST)
    for words in "rubberkey run b-jack --wait D-DEAL --png first.png", "pytest -q test_wheel.py":
        environment = os.environ | {"RUBBERKEY_CACHE": str(cache)}
        subprocess.run([sys.executable, "-I", "-m", *words.split()], cwd=folder, env=environment, check=True)
    if compiled := [path.name for path in cache.glob("*.bin")]:
        sys.exit(f"the wheel's code did not serve for {', '.join(compiled)}")
