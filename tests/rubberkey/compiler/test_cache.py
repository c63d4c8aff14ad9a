import errno
import os
import shutil
import subprocess
import sys

import pytest

from rubberkey import Spectrum
from rubberkey.compiler import cache
from rubberkey.frontends.cli import main
from tests.support import PROJECT

# The smallest thing that can be compiled, so that these tests can afford real first starts.
ADDER = """
import ctypes

class Adder(ctypes.Structure):
    TITLE, ENTRIES = "an adder", ("add",)
    _fields_ = (("number", ctypes.c_int64),)

    def add(self):
        return self.number + step()
"""
PROGRAM = """
import ctypes, sys
from adder import Adder
from rubberkey.compiler.native import native
adder = Adder(40)
print(native(Adder).add(ctypes.addressof(adder)), "numba" in sys.modules)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RUBBERKEY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def unwanted():
    pytest.fail("compiled again")


def test_two_first_starts_at_once_a_warm_start_and_an_upgrade(folder, tmp_path):
    for package in "rubberkey", "ula/rubberkey_ula", "z80/rubberkey_z80":
        shutil.copytree(PROJECT / package, tmp_path / package.split("/")[-1])
    (tmp_path / "adder.py").write_text("from rubberkey_ula.step import step\n" + ADDER)

    def install(step):
        (tmp_path / "rubberkey_ula" / "step.py").write_text(f"def step():\n    return {step}\n")

    def start():
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [sys.executable, "-Bc", PROGRAM], cwd=tmp_path, stdout=pipe, stderr=pipe, text=True
        )

    install(2)
    first, second = (process.communicate() for process in (start(), start()))
    assert first[0] == second[0] == "42 False\n"
    assert (first[1] + second[1]).count("compiling an adder") == 1
    assert start().communicate() == ("42 False\n", "")
    install("1 + 2")  # of another length, or Python would take its own bytecode for current
    assert start().communicate()[0] == "43 False\n"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"])
def test_a_damaged_file_is_made_again(damage, folder):
    cache.fetch("Core", "key", lambda: b"some code")
    (path,) = folder.glob("*.bin")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.fetch("Core", "key", lambda: b"new code") == b"new code"
    assert cache.fetch("Core", "key", unwanted) == b"new code"


def test_an_edit_to_any_compiled_file_changes_the_key(tmp_path):
    for package in "rubberkey", "ula/rubberkey_ula", "z80/rubberkey_z80":
        shutil.copytree(PROJECT / package, tmp_path / package.split("/")[-1])
    script = """
from pathlib import Path
from rubberkey.compiler import native
from rubberkey.core.cores import Core_48k
folders = "rubberkey_ula", "rubberkey_z80", "rubberkey/core", "rubberkey/compiler"
paths = [path for folder in folders for path in Path(folder).rglob("*.py")]
keys = {native.key(Core_48k)}
for path in paths:
    path.write_bytes(path.read_bytes() + b"#")
    native.key.cache_clear(), native._digest_of_sources.cache_clear()
    keys.add(native.key(Core_48k))
assert Path("rubberkey_ula/devices/ay_2068.py") in paths and len(keys) == len(paths) + 1
"""
    assert subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path).returncode == 0


def test_compile_fails_if_its_work_is_not_kept(tmp_path, monkeypatch, capsys):
    Spectrum()  # from the usual cache
    monkeypatch.setenv("RUBBERKEY_CACHE", str(tmp_path))

    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache, "write_atomically", full)
    monkeypatch.setattr(Spectrum, "translate", lambda *_: cache.fetch("Core", "key", lambda: b"code"))
    monkeypatch.setattr("rubberkey.compiler.native.native", lambda _: None)
    assert main(["compile", "--model", "48k"]) == 2
    assert "No space left" in capsys.readouterr().err


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("a file is in the way")
    assert cache.fetch("Core", "key", lambda: b"code") == b"code"


def test_files_that_other_versions_no_longer_use_are_cleared_away(folder):
    for key in "old", "recent":
        cache.fetch("Core", key, lambda: b"code")
    os.utime(folder / "Core-old.bin", (0, 0))
    cache.fetch("Core", "new", lambda: b"code")
    assert sorted(path.name for path in folder.glob("*.bin")) == ["Core-new.bin", "Core-recent.bin"]
