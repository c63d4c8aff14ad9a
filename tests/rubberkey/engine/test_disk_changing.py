"""A program's further disks go in when it asks for them."""

import pickle

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from rubberkey.machine.disk_box import DiskBox
from rubberkey.ocr.disk_requests import request_in
from tests import family

GAME = """10 PRINT "{ask}": PAUSE 0: CLS
20 LOAD "n"CODE 40000: PRINT "GOT ";PEEK 40000: POKE 40000,77: SAVE "m"CODE 40000,1
30 PRINT "{back}": PAUSE 0: CLS
40 LOAD "n"CODE 40000: PRINT "BACK ";PEEK 40000
50 PRINT "{ask}": PAUSE 0: CLS
60 LOAD "m"CODE 40000: PRINT "KEPT ";PEEK 40000
"""


def make(path, number, program=""):
    zx = family.booted("plus3")
    zx.disk.insert_blank(formatted=True)
    zx.type(f'{program}SAVE "DISK" LINE 10: ' if program else "")
    zx.type(f'POKE 40000,{number}: SAVE "n"CODE 40000,1: PRINT "DO";"NE"\n')
    zx.wait_for("DONE")
    zx.disk.save(path)
    return path


@pytest.fixture(
    scope="module",
    params=[
        ("Insert side B", "Insert side A", 2),
        ("Flip the disk", "Flip the disk", 2),
        ("Put in disk 3", "Now put in disk one", 3),
    ],
    ids=lambda each: each[0],
)
def game(request, tmp_path_factory):
    """The first disk, the two requests, and the number on the disk that is asked for."""
    (ask, back, number), folder = request.param, tmp_path_factory.mktemp("disks")
    for further in range(2, number + 1):
        make(folder / f"Game (Disk {further} of {number}).dsk", further)
    return (
        make(folder / f"Game (Disk 1 of {number}).dsk", 1, GAME.format(ask=ask, back=back)),
        ask,
        back,
        number,
    )


def test_run_changes_the_disk_and_each_keeps_its_writes(game, capsys):
    first, ask, back, number = game
    steps = [ask, f"GOT {number}", back, "BACK 1", ask, "KEPT 77"]
    words = [
        word
        for asked, answer in zip(steps[::2], steps[1::2], strict=True)
        for word in ("--wait", asked, "--press", "x", "--wait", answer)
    ]
    assert main(["run", str(first), *words, "--text"]) == 0
    assert "KEPT 77" in capsys.readouterr().out


def test_the_change_needs_no_key_and_is_the_same_however_the_run_is_cut(game, tmp_path):
    whole = Spectrum.open(game[0])
    cut = pickle.loads(pickle.dumps(whole))
    whole.run(frames=700)
    for _ in range(100):
        cut.run(frames=7)
    for zx in whole, cut:
        zx.disk.save(tmp_path / "in.dsk")
        assert (tmp_path / "in.dsk").read_bytes() == sorted(game[0].parent.iterdir())[-1].read_bytes()
    assert (whole.tstates, whole.memory[0x4000:]) == (cut.tstates, cut.memory[0x4000:])


def test_a_user_who_changes_the_disk_is_not_overruled(game):
    zx = Spectrum.open(game[0])
    zx.disk.insert(game[0])
    zx.wait_for(game[1])
    zx.press("x")
    zx.wait_for("GOT 1")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PLEASE INSERT\nDISC 2, SIDE A AND PRESS A KEY WHEN READY", (2, 1)),
        ("Turn the disk to side two", (None, 2)),
        ("Turn your disc over", (None, None)),
        ("Insert disk 2\nLoading\nInsert disk 1", (1, None)),
        ("Insert disk 2 when prompted", None),
        ("Disk 2 of 3", None),
        ("Put the sword beside a tree", None),
        ("Insert a disk and press ENTER", None),
    ],
)
def test_which_words_are_a_request(text, expected):
    assert request_in(text) == expected


@pytest.mark.parametrize(
    ("disk", "side", "expected"), [(None, 1, 2), (1, None, 0), (1, 2, 1), (3, None, None), (None, 3, None)]
)
def test_a_side_is_of_the_disk_in_the_drive(disk, side, expected):
    assert DiskBox((None,) * 4, ((1, 1), (1, 2), (2, 1), (2, 2)), 3).find(disk, side) == expected
