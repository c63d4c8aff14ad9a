import io
import os
import zipfile
from contextlib import closing

import pygame
import pytest
from PIL import Image

from rubberkey.compiler import cache
from rubberkey.errors import Error
from rubberkey.frontends.cli.thumbnail import make_thumbnail
from rubberkey.player import thumbnails
from rubberkey.player.thumbnails import Thumbnails
from tests.media import samples
from tests.rubberkey.frontends.window.desktop import until


def names(player):
    return [item.name for item in player.view.items]


def coloured(colour):
    return f"10 PAPER {colour}: CLS: PRINT 1: PAUSE 0"


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """For the pictures alone, as compiled code is costly."""
    monkeypatch.setattr(thumbnails, "cache", type("cache", (), {"folder": lambda: tmp_path / ".cache"}))
    assert cache.folder() != tmp_path / ".cache"
    return tmp_path / ".cache/pictures"


def test_pictures_are_made_in_the_background_and_kept(player, own_cache):
    del player.thumbnails.work_on
    (player.home / "games").mkdir()
    (player.home / "games/bad.tap").write_bytes(b"\1")
    (player.home / "games/red.bas").write_text(coloured(2))
    player.tap("f2", *"games", "return", "right")

    def shows(colour):
        return player.wait(1) or player.pixels[75, 157].tolist() == pytest.approx(colour, abs=6)

    until(lambda: shows([215, 0, 0]))
    assert player.view.hint.startswith("bad.tap: ")
    assert Thumbnails(None).find(str((player.home / "games/red.bas").resolve())).startswith(b"\x89PNG")
    (player.home / "games/red.bas").write_text(coloured("1 "))
    player.tap("escape", "f2", *"games", "return")
    until(lambda: shows([0, 0, 215]))
    for picture in own_cache.iterdir():
        picture.write_bytes(b"damaged")
    player.tap("escape", "f2", *"games", "return")
    until(lambda: shows([0, 0, 215]))


def test_a_worker_that_dies_costs_one_picture(own_cache):
    with closing(Thumbnails(os._exit)) as pictures:  # which fails, given a string
        until(lambda: pictures.work_on(["a", "b"]) or pictures.find("b"))
        assert "died" in pictures.find("a")


def test_the_pictures_of_a_zip_and_its_members(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.bas", coloured(1))
        archive.writestr("b.bas", coloured(4))
    middles = [
        Image.open(io.BytesIO(make_thumbnail(str(tmp_path / name)))).convert("RGB").getpixel((160, 120))
        for name in ("two.zip", "two.zip/b.bas")
    ]
    assert middles == [(0, 0, 215), (0, 215, 0)]
    with pytest.raises(Error):
        make_thumbnail(str(tmp_path / "two.zip/c.bas"))


def test_recent_programs_come_first_while_they_exist(player):
    for name in "one", "two", "gone", "one":
        player.run(f"10 REM {name}", name)
    (player.home / "gone.bas").unlink()
    player.tap("f2")
    assert names(player)[:3] == ["one.bas", "two.bas", "b-jack"]
    player.tap("right", "return")
    assert "two" in player.zx.basic.listing


def test_a_search_takes_words_in_any_order_and_goes_into_folders(player):
    (player.home / "a/b").mkdir(parents=True)
    for name in "Jet Pac.tap", "a/b/Pac Jet (128).tzx", "a/Jet Set.tap", "a/pac jet.txt":
        (player.home / name).touch()
    player.tap("f2", *"pac", "space", *"jet")
    player.wait()
    assert names(player) == ["Jet Pac.tap", "Pac Jet (128).tzx"]


def test_a_search_finds_a_tapes_title_publisher_and_year(player):
    (player.home / "a").mkdir()
    for name, year in ("x.tzx", b"1984"), ("a/y.tzx", b"1984"), ("z.tzx", b"1985"):
        info = samples.archive({0: b"Puffin", 1: b"Acme", 3: year})
        (player.home / name).write_bytes(samples.tzx(info, *map(samples.standard, samples.PUFFIN)))
    player.tap("f2", *"acme", "space", *"1984", "space", *"puff")
    until(lambda: player.wait(1) or sorted(names(player)) == ["x.tzx", "y.tzx"])


def test_only_what_is_in_sight_is_looked_at_in_a_large_folder(player):
    for number in range(2000):
        (player.home / f"game {number:04}.tap").touch()
    asked = set()
    player.thumbnails.work_on = asked.update
    player.tap("f2")
    player.tap("end")
    player.click(930, 400)  # half way down the scroll bar
    assert names(player)[player.view.visible.start].startswith(("game 09", "game 10"))
    assert 30 < len(asked) < 100


def test_a_controller_works_the_library(player):
    for button in "BACK", "DPAD_RIGHT", "A":
        player.post(pygame.CONTROLLERBUTTONDOWN, button=getattr(pygame, f"CONTROLLER_BUTTON_{button}"))
    player.wait(1)
    assert player.session.program.title == "blackjack"
