import pytest

from rubberkey import Spectrum
from rubberkey.player import library
from tests import sides
from tests.disk_images import blank_plus3
from tests.family import need_rom
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import blocks, tape, write


def cheat(name):
    return f"N{name}\nZ 8 40000 1 0\nY\n".encode()


@pytest.mark.parametrize("pair", [sides.BY_NAME, sides.OWN_LOADER], ids=["the ROM", "its own"])
def test_enter_puts_in_the_side_that_a_loader_wants(player, pair):
    write(player.home, dict(zip(("g-side-a.tap", "g-side-b.tap"), pair, strict=True)))
    player.drop(player.home / "g-side-a.tap")
    player.until(lambda: player.controls.view == "offer")
    assert "g-side-b.tap" in player.said
    player.wait(1)
    player.tap("return")
    player.shows("GOT 42")


def test_enter_puts_in_the_disk_that_a_program_names(player):
    need_rom("plus3")
    zx = Spectrum("plus3")
    zx.disk.insert(blank_plus3())
    zx.type('10 PRINT "Please insert disk 2": PAUSE 0\nSAVE "DISK" LINE 10\n')
    zx.wait_for("0 OK")
    zx.disk.save(player.home / "g (Disk 1 of 2).dsk")
    (player.home / "g (Disk 2 of 2).dsk").write_bytes(blank_plus3())
    player.drop(player.home / "g (Disk 1 of 2).dsk")
    player.until(lambda: player.controls.view == "offer")
    player.wait(1)
    player.tap("return")
    assert player.session.disk.title == "g (Disk 2 of 2)"


def test_a_pok_is_no_tile_and_goes_with_its_own_game(player):
    files = {
        "a.tap": tape("10 PRINT 1"),
        "b.tap": tape("10 PRINT 2"),
        "a.pok": cheat("A"),
        "b.pok": cheat("B"),
    }
    write(player.home, files)
    assert [item.name for item in library.contents(player.home)] == ["a.tap", "b.tap"]
    for dropped, game in (("a.pok", "b.tap"), "b"), (("a.pok",), "a"), (("a.pok", "b.pok", "b.tap"), "b"):
        player.drop(*(player.home / name for name in dropped))
        assert player.session.program.title == game
        assert [each.name for each in player.session.cheats.available] == [game.upper()]


def test_the_library_gives_titles(player):
    info = samples.archive({0: b"Cobra", 1: b"Ocean"})
    write(player.home, {"c (1986)(-).tzx": samples.tzx(info, *map(samples.standard, blocks("10 STOP")))})
    player.tap("f2")
    player.type("1986")
    player.until(lambda: "Cobra, Ocean, 1986" in player.view.hint)
