import subprocess
import sys

import pytest

import rubberkey

HEAVY = {"numba", "llvmlite", "pygame", "skoolkit", "numpy"}


def heavy_modules_after(statement, folder):
    script = f"import atexit, sys; atexit.register(lambda: print('\\n', *sys.modules)); {statement}"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=True
    )
    return HEAVY & {*done.stdout.splitlines()[-1].split()}


def command(words):
    return f"from rubberkey.frontends.cli import main; sys.exit(main({words.split()}))"


def test_importing_prints_and_loads_nothing(tmp_path):
    assert subprocess.run([sys.executable, "-c", "import rubberkey"], capture_output=True).stdout == b""
    assert heavy_modules_after("import rubberkey", tmp_path) == set()


@pytest.mark.parametrize(
    "words", ["--help", "run --help", "info b-jack", "list b-jack", "convert b-jack a.tzx"]
)
def test_commands_that_run_no_machine_load_no_compiler(words, tmp_path):
    assert heavy_modules_after(command(words), tmp_path) <= {"numpy"}


def test_a_headless_run_needs_neither_numba_nor_pygame(tmp_path):
    assert heavy_modules_after(command("run b-jack --png a.png"), tmp_path) == {"llvmlite", "numpy"}


def test_a_run_that_asks_for_no_picture_or_sound_needs_no_numpy(tmp_path):
    assert heavy_modules_after(command("run b-jack --wait D-DEAL"), tmp_path) == {"llvmlite"}


def test_every_public_name_resolves():
    assert [getattr(rubberkey, name).__name__ for name in dir(rubberkey)] == sorted(rubberkey.__all__)
    assert not hasattr(rubberkey, "Machine")
