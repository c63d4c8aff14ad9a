"""Outside data and programs that some tests need, and a way to run the command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
SHARED = PROJECT / os.environ.get("RUBBERKEY_SHARED", "../shared")
FIELD_FILES = PROJECT / "tests/field_files"  # awkward inputs of our own making
PYTHONPATH = os.pathsep.join(str(PROJECT / part) for part in (".", "media", "roms", "ula", "z80"))

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes or links")


def link(path, target):
    """Windows allows symbolic links only to some users."""
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("symbolic links cannot be made here")
    if not path.is_symlink():
        pytest.skip("symbolic links do not work here")


def missing(reason):
    if os.environ.get("RUBBERKEY_REQUIRE_ALL") == "1":
        pytest.fail(f"{reason}, and RUBBERKEY_REQUIRE_ALL is set")
    pytest.skip(reason)


def shared(name):
    """The path of a file in the shared data folder. A plain clone has no such folder, and skips."""
    if not SHARED.exists() and "RUBBERKEY_SHARED" not in os.environ:
        pytest.skip("there is no shared data folder beside this clone (RUBBERKEY_SHARED)")
    if not (SHARED / name).exists():
        missing(f"{name} is not in the shared data folder (RUBBERKEY_SHARED)")
    return SHARED / name


def program(name):
    """The path of an installed program."""
    beside_python = shutil.which(name, path=os.path.dirname(sys.executable))
    return beside_python or shutil.which(name) or missing(f"{name} is not installed")


def module(name):
    """An optional Python package."""
    try:
        return __import__(name)
    except ImportError:
        missing(f"the Python package {name} is not installed")


def rubberkey(*words, **options):
    """Run the command in a process of its own."""
    command = [sys.executable, "-m", "rubberkey", *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)
    done.stderr = re.sub(r".*later starts come from the cache\n", "", done.stderr)  # for whoever comes first
    return done


def complaints(capsys):
    return capsys.readouterr().err.splitlines()
