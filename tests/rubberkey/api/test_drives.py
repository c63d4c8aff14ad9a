"""Drive B, blank disks and real-time disks, through +3DOS and TR-DOS."""

import pytest

from rubberkey import Error, Spectrum
from rubberkey.frontends.cli import main
from rubberkey.machine import disks
from rubberkey_media import formats
from rubberkey_media.disk import catalogue
from rubberkey_media.listing import convert
from tests.disk_images import blank_plus3, scl
from tests.rig import everything
from tests.rubberkey.api.test_disks import HELLO, basic_file, command, need


def names(zx, drive):
    return [file.name for file in catalogue.files_on(disks.in_drive(zx._machine, drive))]


def tr_dos(*commands, **options):
    """A machine that is about to give TR-DOS those commands."""
    need("trdos.rom", packaged=False)
    lines = [f"{n} RANDOMIZE USR 15619: REM \\{{58}}{each}" for n, each in enumerate(commands, 2)]
    listing = "\n".join(["1 PRINT", *lines, '9 PRINT "done"'])
    return Spectrum.open(scl(basic_file(b"boot", convert.read(listing.encode()).lines, 1)), **options)


FORMAT, SAVE = "\\{208}", "\\{248}"


@pytest.mark.parametrize(("drive", "real_time"), [("a", False), ("b", False), ("a", True)])
def test_a_plus_3_formats_a_blank_disk_and_saves_to_it(drive, real_time):
    need("plus3-0.rom")
    zx = Spectrum("plus3", real_time_disk=real_time)
    zx.disk.insert_blank(drive)
    for line in (
        f'FORMAT "{drive}:"',
        f'SAVE "{drive}:font" CODE 15616,768',
        f'LOAD "{drive}:font" CODE 40000',
    ):
        assert command(zx, line).startswith("0 OK")
    assert names(zx, "ab".index(drive)) == [b"FONT"] and any(zx.memory[40000:40768])
    assert (zx.frames > 40 * 20) == real_time  # a turn to find each track's index hole, and one to write it


@pytest.mark.parametrize("real_time", [False, True])
def test_tr_dos_formats_a_blank_disk_and_saves_to_it(real_time):
    zx = tr_dos(f'{FORMAT}"$new"', f'{SAVE}"prog"', real_time_disk=real_time)
    zx.disk.insert_blank()
    zx.wait_for("done", 9000)
    assert names(zx, disks.A) == [b"prog"] and disks.in_drive(zx._machine).sector(0, 0, 9, 256)[0xE3] == 0x18
    assert bool(zx._machine.ula.beta.is_timed) == real_time


def test_tr_dos_waits_for_the_disk_only_in_real_time():
    instant, real = (tr_dos(real_time_disk=option)._machine.ula.frame for option in (False, True))
    assert real - instant > 50  # it steps over 100 cylinders as it starts, to measure the drive


@pytest.mark.parametrize("model", ["plus3", "pentagon"])
def test_every_copy_finishes_a_real_time_save_to_drive_b(model, tmp_path):
    if model == "plus3":
        need("plus3-0.rom")
        zx = Spectrum(model, real_time_disk=True)
        zx.disk.insert_blank("b", formatted=True)
        zx.type('SAVE "b:ROM" CODE 0,4000\n')
    else:
        zx = tr_dos(f'{SAVE}"b:ROM"\\{{175}}0,4000', real_time_disk=True)
        zx.disk.insert_blank("b")
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=3)
        zx.memory[50000] = 1  # so that a later snapshot leaves the disks out
        zx.wait_for(lambda zx: zx._machine.ula.drive_b.writes)
    zx.save(tmp_path / "a.szx")
    copies = zx.fork(), Spectrum.open(tmp_path / "a.szx"), Spectrum.open(tmp_path / "a.rzx")
    copies[2].replay.finish()
    for each in zx, *copies:
        each.run(frames=250)
        assert everything(each) == everything(zx) and names(each, disks.B) == [b"ROM"]
        assert disks.contents(each._machine) == disks.contents(zx._machine)
        assert each._machine.board.setting("real_time_disk")


def test_drive_b_keeps_its_disk_through_a_reset_and_a_load(tmp_path):
    need("plus3-0.rom")
    zx = Spectrum("plus3")
    zx.disk.insert(blank_plus3(), drive="B:")
    zx.reset()
    assert command(zx, 'SAVE "b:x" CODE 0,1').startswith("0 OK")
    zx.load(b'10 LOAD "b:x" CODE 40000: PRINT "found"')
    zx.wait_for("found")
    zx.disk.save(tmp_path / "b.dsk", "b")
    assert catalogue.files_on(formats.read((tmp_path / "b.dsk").read_bytes()))[0].name == b"X"
    zx.disk.eject("b")
    with pytest.raises(Error, match="no disk in drive B"):
        zx.disk.save(tmp_path / "b.dsk", "b")


def test_what_does_not_fit_is_refused():
    with pytest.raises(Error, match="the 48K has no disk drive"):
        Spectrum().disk.insert_blank()
    with pytest.raises(Error, match='"a" or "b", not \'c\''):
        Spectrum().disk.insert(blank_plus3(), drive="c")


def test_the_command_takes_a_second_disk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tr_dos(f'{SAVE}"b:copy"', '\\{247}"b:hello"').disk.save("a.trd")
    (tmp_path / "b.scl").write_bytes(scl(basic_file(b"hello", HELLO)))
    assert main(["run", "a.trd", "--disk-b", "b.scl", "--real-time-disk", "--wait", "from the disk"]) == 0
    assert "drive B was not kept" in capsys.readouterr().err
    assert main(["run", "--model", "48k", "--disk-b", "b.scl"]) == 2
    assert "b.scl: this disk is for the Pentagon, not the 48K" in capsys.readouterr().err
