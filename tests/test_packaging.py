"""The wheel, as a user gets it."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from contextlib import chdir
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests import support

PACKAGES = {
    "rubberkey": ".",
    "rubberkey_media": "media",
    "rubberkey_roms": "roms",
    "rubberkey_ula": "ula",
    "rubberkey_z80": "z80",
}
PLAY = f"""
import sys
from rubberkey import Spectrum

zx = Spectrum()
zx.load(b"10 PRINT 6*7")
zx.run(frames=20)
assert "42" in zx.screen.text
assert all(sys.modules[name].__file__.startswith(sys.prefix) for name in {list(PACKAGES)})
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    support.module("hatchling")
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=support.PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        yield archive


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """An environment that holds the wheel, and borrows its dependencies from this one."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    wheel.extractall(paths["purelib"])
    borrowed = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(borrowed))
    return Path(paths["scripts"], "python")


def run(python, folder, script):
    (folder / "script.py").write_text(script)
    done = subprocess.run([python, "-E", "script.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_takes_only_names_of_our_own(wheel):
    assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name} == set(PACKAGES)


def test_a_plain_wheel_holds_no_compiled_code_and_needs_no_compiler(wheel):
    assert wheel.filename.endswith("-py3-none-any.whl")
    assert [name for name in wheel.namelist() if name.endswith(".bin")] == []
    assert build_requirements() == []


def test_a_prebuilt_wheel_is_compiled_with_the_numba_that_users_get(monkeypatch):
    monkeypatch.setenv("RUBBERKEY_PREBUILD", "1")
    project = tomllib.loads((support.PROJECT / "pyproject.toml").read_text())["project"]
    (ours,) = (each for each in project["dependencies"] if each.startswith("numba"))
    assert Requirement(ours) in map(Requirement, build_requirements())


def build_requirements():
    support.module("hatchling")
    from hatchling import build

    with chdir(support.PROJECT):
        return build.get_requires_for_build_wheel()


@pytest.mark.parametrize("package", PACKAGES)
def test_it_holds_the_types_and_data(wheel, package):
    root = support.PROJECT / PACKAGES[package]
    wanted = [path for kind in ("py", "bas", "html") for path in (root / package).rglob(f"*.{kind}")]
    names = {f"{package}/py.typed", *(path.relative_to(root).as_posix() for path in wanted)}
    assert names - set(wheel.namelist()) == set()


def test_a_users_own_modules_do_no_harm(python, tmp_path):
    for name in "z80", "ula", "media", "roms":
        (tmp_path / f"{name}.py").write_text(f"print('my {name}')")
    printed = run(python, tmp_path, PLAY + "print('played')\nimport z80, ula, media, roms")
    assert printed.splitlines() == ["played", "my z80", "my ula", "my media", "my roms"]


def test_pypis_z80_works_beside_it(python, tmp_path):
    # Not support.module: in a clone, our own z80/ folder would import as a namespace package.
    if not any(metadata.distributions(name="z80")):
        support.missing("the Python package z80 is not installed")
    script = "import z80\ncpu = z80.Z80Machine()\ncpu.hl = 1982\n" + PLAY + "print(cpu.hl)"
    assert run(python, tmp_path, script) == "1982\n"


def test_mypy_knows_our_types_in_a_users_script(python, tmp_path):
    support.module("mypy")
    (tmp_path / "script.py").write_text(
        "from rubberkey import Spectrum\n"
        "zx = Spectrum()\n"
        "zx.registers.hl = 3\n"
        "zx.registers.hll = 3\n"
        "reveal_type(zx.basic.report)\n"
    )
    command = [sys.executable, "-m", "mypy", "--python-executable", python, "script.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"script\.py:(\d+): error: .*\[(.+)\]", printed) == [("4", "attr-defined")], printed
    assert re.search(r'script\.py:5: note: Revealed type is ".*Report\b', printed), printed
