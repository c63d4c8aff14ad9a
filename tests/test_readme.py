"""The README's `sh` blocks, pasted in order into a fresh shell in a clone that has its `.venv`."""

import os
import re
import shutil
import subprocess
import sys
import venv
from contextlib import closing
from pathlib import Path

import pytest

from tests import support
from tests.rubberkey.frontends.window.desktop import Desktop

pytestmark = support.posix_only

BLOCKS = re.findall(r"^```sh\n(.*?)^```", (support.PROJECT / "README.md").read_text("utf-8"), re.M | re.S)
(ZEXDOC,) = (block for block in BLOCKS if "zexdoc" in block)

# The real command, with a user who closes its window.
RUBBERKEY = """
import sys, threading, time
from rubberkey.frontends.cli import main

def close_the_window():
    while True:
        time.sleep(0.2)
        pygame = sys.modules.get("pygame")
        if hasattr(pygame, "event") and hasattr(pygame, "display") and pygame.display.get_init():
            print("closing the window", flush=True)
            pygame.event.post(pygame.event.Event(pygame.QUIT))

threading.Thread(target=close_the_window, daemon=True).start()
sys.exit(main())
"""
PYTEST = "import pytest\nraise SystemExit(pytest.console_main())"


def paste(blocks, clone, **variables):
    """The commands are on the path only once a block has activated `.venv`, which borrows this install."""
    venv.create(clone / ".venv", symlinks=True)
    for name, script in {"rubberkey": RUBBERKEY, "pytest": PYTEST}.items():
        (clone / ".venv/bin" / name).write_text(f"#!{sys.executable}\n{script}")
        (clone / ".venv/bin" / name).chmod(0o755)
    (clone / "test_ours.py").write_text("raise AssertionError('the tests of the clone were collected')")
    (clone / "tmp").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment |= {"PATH": os.defpath, "SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "dummy", **variables}
    environment |= dict.fromkeys(["TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(clone / "tmp"))
    shell = ["sh", "-ec", "".join(blocks)]
    done = subprocess.run(shell, cwd=clone, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_play_a_tape_capture_frames_and_count_cycles(tmp_path):
    with closing(Desktop(tmp_path)) as desktop:
        printed = paste([block for block in BLOCKS if block != ZEXDOC], tmp_path, DISPLAY=desktop.name)
    assert "closing the window" in printed
    assert "To go on from here" not in printed  # as it says where there is no display
    assert "S-STICK" in printed
    assert printed.count("1 passed") == 2
    assert len(list(tmp_path.glob("tmp/*/**/deal.png"))) == 2
    # By Zilog's figures: LD takes 4, DJNZ 13 or at last 8, and RET 10.
    assert f"{4 + 9 * 13 + 8 + 10} T-states" in printed
    assert f"most {4 + 255 * 13 + 8 + 10:,} T-states" in printed


def test_run_zexdoc(tmp_path):
    """Git is told to clone a local repository in place of the README's."""
    if "RUBBERKEY_SUITES" not in os.environ:
        pytest.skip("no package carries zexdoc.com, and RUBBERKEY_SUITES does not name its folder")
    origin = tmp_path / "origin"
    (origin / "testfiles").mkdir(parents=True)
    shutil.copy(Path(os.environ["RUBBERKEY_SUITES"], "zexdoc.com"), origin / "testfiles")
    git = [support.program("git"), "-C", origin, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in "init", "add .", "commit -m zexdoc":
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    printed = paste(
        [BLOCKS[0], ZEXDOC],
        tmp_path,
        GIT_ALLOW_PROTOCOL="file",
        GIT_CONFIG_COUNT="1",
        GIT_CONFIG_KEY_0=f"url.{origin.as_uri()}.insteadOf",
        GIT_CONFIG_VALUE_0=re.search(r"https://\S+", ZEXDOC)[0],
    )
    assert "Tests complete" in printed
