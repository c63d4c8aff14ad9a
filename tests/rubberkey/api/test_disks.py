"""Disks as users meet them: through +3DOS and TR-DOS, the commands, copies and snapshots."""

import json
import struct
import subprocess

import pytest

import rubberkey_roms as roms
from rubberkey import Error, MediaWarning, Spectrum
from rubberkey.files import opening
from rubberkey.frontends.cli import main
from rubberkey_media import formats
from rubberkey_media.disk import catalogue
from rubberkey_media.listing import convert
from tests.disk_images import blank_plus3, scl
from tests.support import missing, program

HELLO = convert.read(b'10 PRINT "from the disk"').lines


def need(name, packaged=True):
    try:
        roms.genuine((name,))
    except roms.RomError:
        (missing if packaged else pytest.skip)(f"{name} is not found; see `rubberkey roms`")


def command(zx, line):
    zx.type(" ")
    zx.type(f"{line}\n")
    zx.run(frames=1)
    zx.wait_for(lambda zx: zx.basic.report)
    return str(zx.basic.report)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A disk on which the genuine +3DOS has formatted, and saved a program and some code."""
    need("plus3-0.rom")
    folder, zx = tmp_path_factory.mktemp("disks"), Spectrum("plus3")
    (folder / "blank.dsk").write_bytes(blank_plus3(formatted=False))
    zx.disk.insert(folder / "blank.dsk")
    zx.type('10 PRINT "from the disk"\n')
    for line in 'FORMAT "a:"', 'SAVE "hello" LINE 10', 'SAVE "rom.bin" CODE 0,20000':
        assert command(zx, line).startswith("0 OK")
    with pytest.raises(Error, match="not overwritten"):
        zx.disk.save(folder / "blank.dsk")
    assert (folder / "blank.dsk").read_bytes() == blank_plus3(formatted=False)
    zx.save(folder / "written.dsk")
    return folder / "written.dsk"


def test_a_plus_3_disk_starts_its_first_program(written):
    zx = Spectrum()
    zx.load(written)
    zx.wait_for("from the disk")
    assert zx.model == "plus3"
    assert 'LOAD "HELLO"' in Spectrum.open(written).choice


def test_info_and_list_read_what_plus3dos_wrote(written, capsys):
    assert main(["info", str(written), "--json"]) == 0
    found = [
        (f["name"], f["kind"], f["length"], f["start"]) for f in json.loads(capsys.readouterr().out)["files"]
    ]
    assert found == [("HELLO", "program", len(HELLO), 10), ("ROM.BIN", "code", 20000, 0)]
    assert main(["list", str(written)]) == 0
    assert capsys.readouterr().out.endswith('#autostart 10\n10 PRINT "from the disk"\n')
    code = catalogue.files_on(opening.open_media(written).value)[1].data
    assert code[:0x100] in [roms.genuine((f"plus3-{page}.rom",))[:0x100] for page in range(4)]


def test_forks_resets_snapshots_and_history_take_the_disk_with_them(written, tmp_path):
    def names(zx):
        zx.disk.save(tmp_path / "now.dsk")
        return [file.name for file in catalogue.files_on(opening.open_media(tmp_path / "now.dsk").value)]

    zx = Spectrum("plus3")
    zx.disk.insert(written)
    zx.reset()
    zx.keep_history()
    untouched = zx.fork()
    zx.type('ERASE "rom.bin"\n')
    zx.wait_for(lambda zx: zx._machine.ula.drive.transfers)
    zx.run(tstates=20_001)
    zx.save(tmp_path / "midway.szx")
    (resumed := Spectrum()).load(tmp_path / "midway.szx")
    for each in zx, resumed:
        each.run(frames=200)
    assert (repr(zx.registers), bytes(zx.memory)) == (repr(resumed.registers), bytes(resumed.memory))
    assert [names(zx), names(resumed), names(untouched)] == [[b"HELLO"], [b"HELLO"], [b"HELLO", b"ROM.BIN"]]
    zx.run_back()
    assert names(zx) == [b"HELLO", b"ROM.BIN"]


def test_a_disk_that_does_not_fit_is_refused_in_one_line():
    with pytest.raises(Error, match=r"for the \+3, not the 48K"):
        Spectrum().disk.insert(blank_plus3())
    with pytest.raises(Error, match="not a disk"):
        Spectrum().disk.insert("b-jack")


def basic_file(name, lines, line=10):
    return name, b"B", len(lines), len(lines), lines + b"\x80\xaa" + struct.pack("<H", line)


@pytest.mark.parametrize("name", [b"boot", b"a\x90 name"])
def test_tr_dos_starts_with_or_without_boot(name):
    need("trdos.rom", packaged=False)
    zx = Spectrum.open(scl((b"code", b"C", 30000, 3, b"abc"), basic_file(name, HELLO)))
    zx.wait_for("from the disk")
    assert zx.model == "pentagon"


@pytest.mark.parametrize("tstates", [0, 300_000], ids=["from BASIC", "from inside TR-DOS"])
def test_a_recording_goes_through_tr_dos(tmp_path, tstates):
    need("trdos.rom", packaged=False)
    lines = convert.read(b'10 RANDOMIZE USR 15619: REM \\{58}\\{247}"next"').lines
    zx = Spectrum.open(scl(basic_file(b"boot", lines), basic_file(b"next", HELLO)))
    zx.run(tstates=tstates)
    assert (bytes(zx.memory[:0x4000]) == roms.genuine(("trdos.rom",))) == bool(tstates)
    with zx.record(tmp_path / "a.rzx"):
        zx.wait_for("from the disk")
    again = Spectrum.open(tmp_path / "a.rzx")
    again.replay.finish()
    assert bytes(again.memory) == bytes(zx.memory)


def test_a_snapshot_that_cannot_hold_the_disk_says_so(written, tmp_path):
    with pytest.warns(MediaWarning, match="the disk in the drive is lost"):
        Spectrum.open(written).save(tmp_path / "a.z80")


def test_tr_dos_saves(tmp_path):
    need("trdos.rom", packaged=False)
    lines = convert.read(
        b'10 RANDOMIZE USR 15619: REM \\{58}\\{248}"font"\\{175}15616,768\n20 PRINT "saved"'
    ).lines
    zx = Spectrum.open(scl(basic_file(b"boot", lines)))
    zx.wait_for("saved")
    zx.disk.save(tmp_path / "a.trd")
    saved = catalogue.files_on(opening.open_media(tmp_path / "a.trd").value)[1]
    assert (saved.name, saved.kind, saved.start, len(saved.data)) == (b"font", "code", 15616, 768)


def test_an_scl_is_laid_out_as_fuses_tool_does_it(tmp_path):
    (tmp_path / "a.scl").write_bytes(
        scl((b"code", b"C", 30000, 5000, bytes(range(250)) * 20), basic_file(b"go", HELLO))
    )
    subprocess.run([program("scl2trd"), tmp_path / "a.scl", tmp_path / "theirs.trd"], check=True)
    for source, target in ("a.scl", "ours.trd"), ("theirs.trd", "back.scl"):
        assert main(["convert", str(tmp_path / source), str(tmp_path / target)]) == 0
    ours, theirs = ((tmp_path / name).read_bytes() for name in ("ours.trd", "theirs.trd"))
    assert (ours[:0x8E8], ours[4096:]) == (theirs[:0x8E8], theirs[4096:])
    assert (tmp_path / "back.scl").read_bytes() == (tmp_path / "a.scl").read_bytes()


def test_a_cut_disk_is_read_with_a_warning():
    with pytest.warns(MediaWarning, match="cut short at cylinder 2 of 40"):
        assert opening.open_media(blank_plus3()[:12_000]).value.cylinders == 3


def test_both_forms_of_dsk_give_the_same_disk():
    standard = formats.read(blank_plus3())
    assert formats.read(formats.write(standard, ".dsk")[0]) == standard
    assert standard.sector(39, 0, 9, 512) == b"\xe5" * 512
