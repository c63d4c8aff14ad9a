"""What each release stored. A folder here was written by the release that names it, and stays."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from rubberkey import Spectrum
from rubberkey.player import folders
from rubberkey.player.settings import Settings
from tests import support
from tests.family import need_rom

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/expected.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def entries(name):
    return [
        pytest.param(release, key, value, id=f"{release.name}-{key}")
        for release in RELEASES
        for key, value in json.loads((release / name).read_text()).items()
    ]


def test_every_release_is_held():
    for release in support.shared("released").glob("*/"):
        for path in filter(Path.is_file, release.rglob("*")):
            ours = HERE / path.relative_to(release.parent)
            assert ours.read_bytes() == path.read_bytes()


@pytest.mark.parametrize(("release", "name", "expected"), entries("expected.json"))
def test_a_stored_file_runs_as_it_did(release, name, expected):
    zx, seen = Spectrum(), hashlib.sha256()
    zx.load(release / name)
    for _ in range(200):
        zx.run(frames=1)
        seen.update(zx.screen.pixels.tobytes() + zx.sound.tobytes())
    ram = hashlib.sha256(zx.memory[16384:]).hexdigest()
    assert expected.items() <= {"ram": ram, "pixels_and_sound": seen.hexdigest()}.items()


@pytest.mark.parametrize(
    ("model", "fast", "tstate", "r"),
    [
        ("48k", True, 47046, 18),
        ("48k", False, 34884, 52),
        ("128k", True, 65367, 69),
        ("128k", False, 41467, 82),
    ],
)
def test_a_tape_starts_at_the_same_t_state(model, fast, tstate, r):
    """As printed by release a03f2e7. A golden frame of a moving picture depends on it."""
    zx = Spectrum(model)
    zx.load(HERE / "a03f2e7/saved.tap", fast=fast)
    assert (zx.frame_tstate, zx.registers.r) == (tstate, r)


@each_release
def test_a_snapshot_in_mid_load_goes_on(release):
    zx = Spectrum()
    zx.load(release / "mid-load.szx")
    assert zx.tape.playing
    zx.wait_for("Which level", timeout=10_000)


@each_release
def test_a_golden_frame_still_matches(release, tmp_path):
    steps = "--seed 7 --wait D-DEAL --press d --wait S-STICK --frames 2 --expect".split()  # noqa: SIM905
    done = support.rubberkey("run", "b-jack", *steps, release / "golden.png", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@each_release
def test_a_batch_folder_is_resumed(release, tmp_path):
    def rows(folder):
        return [json.loads(line) for line in (folder / "shelf/results.jsonl").read_text().splitlines()]

    copy = shutil.copytree(release, tmp_path / "copy")
    done = support.rubberkey("batch", "saved.tap", "hand48.z80", "--out", "shelf", cwd=copy)
    assert done.returncode == 0 and "2 already done" in done.stdout
    for before, after in zip(rows(release), rows(copy), strict=True):
        assert before.items() <= after.items()
        assert all((copy / "shelf" / name).exists() for name in before["files"])


@each_release
def test_the_window_keeps_every_setting(release, tmp_path, monkeypatch):
    stored = Path(shutil.copy(next(release.rglob("settings.json")), tmp_path))
    monkeypatch.setattr(folders, "settings_file", lambda: stored)
    choices = json.loads(stored.read_text())
    del choices["version"]
    Settings.read().keep(folder="elsewhere")
    assert {name: getattr(Settings.read(), name) for name in choices} == choices


@each_release
def test_a_profile_keeps_its_keys(release):
    def keys(profile):
        rows = ((name, row) for name, value in profile.items() if isinstance(value, list) for row in value)
        return {*profile} | {(name, key) for name, row in rows if isinstance(row, dict) for key in row}

    now = json.loads(support.rubberkey("profile", "b-jack", "--json").stdout)
    assert keys(json.loads((release / "profile.json").read_text())) <= keys(now)


def test_a_recording_with_a_poke_plays_to_its_end():
    zx = Spectrum()
    zx.load(HERE / "b9eb546/hand.rzx")
    zx.replay.finish()
    assert "YOU HAVE" in zx.screen.text


def test_a_screen_keeps_its_palette(tmp_path):
    Spectrum.open(stored := HERE / "b9eb546/palette.scr").save(tmp_path / "again.scr")
    assert (tmp_path / "again.scr").read_bytes() == stored.read_bytes()


def test_a_written_disk_starts_from_its_file_and_from_a_snapshot(tmp_path):
    need_rom("plus3")
    Spectrum.open(HERE / "b9eb546/plus3/with-disk.szx").disk.save(tmp_path / "taken.dsk")
    for path in HERE / "b9eb546/plus3/written.dsk", tmp_path / "taken.dsk":
        zx = Spectrum.open(path)
        zx.wait_for("from the disk")
        assert zx.model == "plus3"
