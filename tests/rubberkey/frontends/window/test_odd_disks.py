"""What is written to a disk in the window is kept whole, whatever format it came in."""

from dataclasses import replace

import pytest

from rubberkey.files.opening import open_media
from rubberkey.machine import disks
from rubberkey_media import formats
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Sector
from tests.rubberkey.api.test_disks import need
from tests.support import PROJECT


@pytest.mark.filterwarnings("ignore:.*nothing to start")
def test_a_data_disk_with_an_odd_track_keeps_that_and_what_is_saved(player):
    need("trdos.rom", packaged=False)
    blank, odd = (
        open_media(PROJECT / "tests/cases/files/blank.trd.gz").value,
        Sector(9, 0, 77, 3, b"k" * 1024),
    )
    image, _ = formats.write(replace(blank, tracks=blank.tracks | {(79, 1): (odd,)}), ".fdi")
    (player.home / "mine.fdi").write_bytes(image)
    player.drop("mine.fdi")
    player.zx.type('RANDOMIZE USR 15619: REM : SAVE "data" CODE 0,9\n')
    player.zx.wait_for("0 OK")
    player.drop("b-jack")
    player.drop("mine.fdi")
    disk = disks.in_drive(player.zx._machine)
    assert (disk.tracks[79, 1], [file.name for file in catalogue.files_on(disk)]) == ((odd,), [b"data"])
    assert [open_media(path).value for path in player.home.rglob("mine.*.udi")] == [disk]
