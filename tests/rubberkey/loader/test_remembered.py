"""Loads that are asked for again."""

import pytest

from rubberkey import MediaWarning, Spectrum
from rubberkey.files import remembered
from rubberkey.loader import load
from rubberkey_media.tape.tape import Tape
from tests.rig import everything


def loaded(source, model=None, **options):
    zx = Spectrum(model)
    zx.load(source, **options)
    zx.run(frames=20)
    return zx


def test_the_third_load_is_not_run_and_ends_as_the_first(monkeypatch):
    listing = b"10 PRINT RND: REM third"
    first, other = loaded(listing, seed=1), loaded(listing, seed=2)
    other.memory[0x8000] = 1
    monkeypatch.setattr(load, "from_tape", None)
    assert everything(loaded(listing, seed=1)) == everything(first) != everything(loaded(listing, seed=2))


def test_an_edited_file_or_another_option_is_never_stale(tmp_path):
    path = tmp_path / "game.bas"
    for number in 1, 1, 1, 2, 2, 2, 1:
        path.write_text(f"10 PRINT {number}")
        assert loaded(path).screen.text.split()[:3:2] == ["Program:", str(number)]
    assert loaded(path, "128k").model == "128k"
    assert loaded(path, fast=False)._machine.clock > 10 * 50 * 69888 > loaded(path)._machine.clock


def test_a_warning_comes_with_every_load():
    blocks = [block.data for block in loaded(b"10 PRINT 1")._machine.cassette.tape.blocks]
    tape = Tape.of([*blocks, b"\xff\x01\x02"]).stored()
    for _ in range(4):
        with pytest.warns(MediaWarning, match="wrong checksum"):
            loaded(tape)


def test_what_is_kept_stays_within_the_budget():
    kept = remembered.Remembered()
    for key, size in (
        ("a", 4),
        ("b", 4),
        ("a", 4),
        ("b", 4),
        ("c", 4),
        ("c", 4),
        ("d", 11),
        ("d", 11),
        ("e", 1),
    ):
        kept.offer(key, key.upper, size << 20)
    assert [*map(kept.find, "abcde")] == [None, "B", "C", None, None]
