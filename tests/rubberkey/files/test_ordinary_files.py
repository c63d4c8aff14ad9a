"""Disks and zips as users have them, through the commands."""

import io
import zipfile

import pytest

from rubberkey import Error, Spectrum
from rubberkey.api.handle import engine_of
from rubberkey.files.opening import fetch, open_media
from rubberkey.frontends.batch.jobs import BatchOptions, Job
from rubberkey.frontends.batch.worker import examine
from rubberkey.frontends.cli import main
from rubberkey.player.cheats import Cheats
from rubberkey_media import formats
from rubberkey_media.disk.disk import Disk, Sector
from tests.rubberkey.api.test_disks import need
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/files"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def zipped(files):
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return whole.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("padded.trd.gz", "padded 77"),
        ("forty-one-side.trd.gz", "forty 77"),
        ("forty-two-sides.trd.gz", "forty 77"),
        ("plain.fdi.gz", "from an FDI 77"),
        ("packed.udi.gz", "from a UDI 77"),
        ("hello.$B", "from a Hobeta file"),
    ],
)
def test_a_disk_runs(name, text):
    need("trdos.rom", packaged=False)
    assert main(["run", str(CASES / name), "--wait", text]) == 0


@pytest.mark.parametrize(("name", "rom"), [("blank.trd", "trdos.rom"), ("code-only.dsk", "plus3-0.rom")])
def test_a_disk_with_nothing_to_start_goes_into_the_drive(name, rom, capsys):
    need(rom, packaged=False)
    assert main(["run", str(CASES / f"{name}.gz"), "--frames", "50", "--save", name]) == 0
    assert "there is nothing to start" in capsys.readouterr().err
    assert open_media(name).value == open_media(CASES / f"{name}.gz").value


@pytest.mark.parametrize("member", ["", "/keys.rzx"])
def test_a_recording_zipped_with_its_snapshot(member):
    assert main(["run", f"{CASES}/with-snapshot.zip{member}", "--wait", "pressed k"]) == 0


def test_a_recordings_snapshot_is_the_one_in_its_own_folder():
    with zipfile.ZipFile(CASES / "with-snapshot.zip") as archive:
        recording, start = archive.read("keys.rzx"), archive.read("start.z80")
    Spectrum.open(zipped({"a/keys.rzx": recording, "a/START.Z80": start})).wait_for("pressed k")
    with pytest.raises(Error, match=r"holds 2 programs: a/keys.rzx, start.z80"):
        open_media(zipped({"a/keys.rzx": recording, "a/start.z80": start, "start.z80": start}))


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["game.bas", "GAME.POK", "other.pok"], ["GAME.POK"]),
        (["game.bas", "pokes/Game (1983).pok"], ["pokes/Game (1983).pok"]),
        (["game.bas", "other.bas", "other.pok"], []),
        (["game.bas", "other.bas", "pokes/game.pok"], ["pokes/game.pok"]),
    ],
)
def test_a_pok_zipped_with_its_game(names, found, tmp_path):
    files = {name: "10 CLS" if name.endswith(".bas") else f"N{name}\nZ 8 40000 9 0\n" for name in names}
    (tmp_path / "a.zip").write_bytes(zipped(files))
    cheats = Cheats(engine_of(Spectrum()))
    cheats.read_own(open_media("a.zip/game.bas"), "game")
    assert [cheat.name for cheat in cheats.available] == found


def test_a_zipped_microdrive_cartridge_is_named():
    with pytest.raises(Error, match=r"a\.mdr: this is a Microdrive cartridge"):
        open_media(zipped({"a.mdr": bytes(543)}))


def test_a_disk_whose_ninth_sector_overruns_the_buffer_is_run_from_the_prompt():
    need("trdos.rom", packaged=False)
    disk = Disk("pentagon", {(0, 0): (Sector(0, 0, 9, 3, b"mark" * 256),)})
    zx = Spectrum.open(formats.write(disk, ".fdi")[0])
    assert zx._machine.ula.drive.transfers and zx.memory[0x5D25 + 512 : 0x5D25 + 516] == b"mark"


def test_rows_in_a_batch():
    def row(path):
        return examine(Job(path, "", fetch(path).data, BatchOptions()))

    assert "pressed k" in row(f"{CASES}/with-snapshot.zip/keys.rzx").text
    blank = row(f"{CASES}/blank.trd.gz")
    assert (blank.status, blank.cause.endswith("it holds no files")) == ("refused", True)
