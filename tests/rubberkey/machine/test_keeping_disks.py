"""Disks and SAVEs are kept whole by copies, snapshots and conversions, or their loss is told."""

import gzip
import pickle
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

from rubberkey import Error, MediaWarning, Spectrum
from rubberkey.frontends.cli import main
from rubberkey.machine import disks
from rubberkey_media import formats
from rubberkey_media.disk import catalogue
from tests.disk_images import blank_plus3, scl
from tests.rubberkey.api.test_disks import need
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/keeping/disks"
TRACK, TYPE_AT = 4096, 0x8E3
SHAPES = {0x16: 160, 0x17: 80, 0x18: 80, 0x19: 40}  # tracks, by type
SAVING = ["run", str(CASES / "save-tape.bas"), "--wait", "Start", "--press", "a", "--wait", "saved"]
SCORING = ["run", str(CASES / "score.dsk.gz"), "--wait", "Score", "--press", "s", "--wait", "saved"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copies(zx):
    zx.save("copy.szx")
    restored = Spectrum()
    restored.restore(zx.checkpoint())
    return [zx.fork(), pickle.loads(pickle.dumps(zx)), restored, Spectrum.open("copy.szx")]


def goes_on_alike(zx, frames):
    ends = []
    for each in *copies(zx), zx:
        each.release()
        each.run(frames=frames)
        ends.append((repr(each.registers), bytes(each.memory), disks.in_drive(each._machine)))
    return ends.count(ends[-1]) == len(ends)


def shaped(kind, tracks):
    """The disk whose last file is on track 6, with another type and length."""
    image = bytearray(gzip.decompress((CASES / "far-80.trd.gz").read_bytes()))
    image[TYPE_AT] = kind
    return bytes(image[: tracks * TRACK])


def files_in(image):
    return catalogue.files_on(formats.read(image))


# Exact copies


@pytest.mark.parametrize("ejects", [False, True])
def test_copies_go_on_in_the_middle_of_formatting_a_track(ejects):
    need("plus3-0.rom")
    zx = Spectrum("plus3")
    zx.disk.insert(blank_plus3(formatted=False))
    zx.type('FORMAT "a:"\n')
    zx.wait_for(lambda zx: zx._machine.ula.drive.writes)
    while not any(0 < track.count < 9 for track in zx._machine.ula.drive.tracks[:80]):
        zx.run(tstates=500)
    if ejects:
        zx.disk.eject()
    assert goes_on_alike(zx, 30)
    assert (disks.in_drive(zx._machine) is None) == ejects


def test_copies_go_on_after_the_disk_is_taken_out_in_mid_sector():
    need("trdos.rom", packaged=False)
    zx = Spectrum.open(CASES / "far-40.trd.gz")
    zx.wait_for("Press a key")
    zx.run(frames=10)
    zx.hold("a")
    while zx.memory[40100] == 0:
        zx.run(tstates=500)
    whole = zx.fork()
    zx.disk.eject()
    assert goes_on_alike(zx, 5) and goes_on_alike(whole, 5)
    assert whole.memory[40110:40120] == b"*" * 10 != zx.memory[40110:40120]


def test_a_disk_that_has_grown_past_the_limit_is_kept_by_a_snapshot_and_a_reset():
    need("plus3-0.rom")
    zx = Spectrum("plus3")
    zx.disk.insert(CASES / "just-2mb.dsk.gz")
    zx.type('FORMAT "a:"\n')
    zx.run(frames=600)
    grown = disks.in_drive(zx._machine)
    with pytest.raises(Error, match=r"grown\.dsk: the disk holds more than 2 MB"):
        zx.disk.save("grown.dsk")
    zx.save("grown.szx")
    zx.reset()
    assert disks.in_drive(zx._machine) == disks.in_drive(Spectrum.open("grown.szx")._machine) == grown


@pytest.mark.parametrize("at", [0, 24, 200 * 524], ids=["count", "length", "cylinder"])
def test_a_snapshot_with_impossible_tracks_is_refused(at):
    need("plus3-0.rom")
    zx = Spectrum("plus3")
    zx.disk.insert(blank_plus3())
    struct.pack_into("<I", zx._machine.ula.drive.tracks, at, 1 if at > 24 else 1 << 31)
    zx.save("bad.szx")
    with pytest.raises(Error, match=r"bad\.szx: .*damaged"):
        Spectrum.open("bad.szx")


# The shapes of TR-DOS's disks


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("kind", SHAPES)
def test_every_shape_keeps_its_files(kind, padded):
    image = shaped(kind, 160 if padded else SHAPES[kind])
    expected = files_in(shaped(0x16, 160))
    assert expected[2].data[:1] == b"*" and files_in(image) == expected
    for extension in ".trd", ".scl":
        written, losses = formats.write(formats.read(image), extension)
        assert (files_in(written), losses) == (expected, [])
    assert formats.write(formats.read(image), ".trd")[0].rstrip(b"\0") == image.rstrip(b"\0")


@pytest.mark.parametrize(("kind", "tracks"), [*SHAPES.items(), (0x17, 160), (0x18, 160), (0x19, 160)])
def test_every_shape_runs(kind, tracks):
    need("trdos.rom", packaged=False)
    zx = Spectrum.open(shaped(kind, tracks))
    zx.run(frames=100)
    zx.press("a")
    zx.wait_for("got 42", 300)


def test_a_one_sided_disk_may_have_its_other_side_between_the_tracks():
    image = shaped(0x18, 80)
    spread = b"".join(image[at : at + TRACK] + bytes(TRACK) for at in range(0, len(image), TRACK))
    assert files_in(spread) == files_in(image)
    assert formats.write(formats.read(spread), ".trd") == (image, [])


def test_a_full_disk_whose_type_is_untrue_keeps_both_sides():
    image = shaped(0x18, 159) + bytes(range(256)) * 16
    assert formats.write(formats.read(image), ".trd") == (image, [])


def test_files_survive_when_only_the_type_makes_a_disk_one_sided():
    disk = formats.read(shaped(0x18, 80))
    left = formats.read(scl((b"old", b"C", 0, 0, bytes(range(256)) * 48))).tracks[1, 1]
    image, losses = formats.write(replace(disk, tracks=disk.tracks | {(1, 1): left}), ".trd")
    assert image == shaped(0x18, 80) and "other side is lost" in losses[0]


@pytest.mark.parametrize("kind", [0x16, 0x19])
def test_what_is_saved_after_formatting_one_side_can_be_listed(kind, capsys):
    need("trdos.rom", packaged=False)
    image = bytearray(gzip.decompress((CASES / "format-one-side.trd.gz").read_bytes()))
    image[TYPE_AT] = kind
    Path("start.trd").write_bytes(image)
    assert main(["run", "start.trd", "--wait", "done", "--timeout", "9000", "--save", "one.trd"]) == 0
    assert main(["convert", "one.trd", "one.scl"]) == 0
    for name in "one.trd", "one.scl":
        assert main(["list", name]) == 0
        assert '30 PRINT "done"' in capsys.readouterr().out


# SAVEs


def saving(name):
    """A machine that has SAVEd a header, and not yet its data."""
    zx = Spectrum.open(f'10 SAVE "{name}" CODE 40000,10\n20 PRINT "saved"\n'.encode())
    zx.wait_for("Start tape")
    zx.hold("a")
    zx.wait_for(lambda zx: len(zx.tape.saved) == 1)
    zx.release()
    return zx


def test_a_snapshot_holds_a_save_that_is_under_way():
    zx = saving("work")
    for each in *copies(zx), zx:
        each.wait_for("saved")
        assert [len(block) for block in each.tape.saved] == [19, 12]
    whole = zx.tape.saved
    zx.load("copy.szx")
    zx.wait_for("saved")
    assert zx.tape.saved == whole * 2


def test_a_snapshots_saves_join_the_machines_own_once():
    ours, theirs = saving("ours"), saving("theirs")
    for each in ours, theirs:
        each.wait_for("saved")
    theirs.save("theirs.szx")
    both = ours.tape.saved + theirs.tape.saved
    for _ in range(2):
        ours.load("theirs.szx")
        assert ours.tape.saved == both
    with pytest.warns(MediaWarning, match=r"a\.z80: what the program has SAVEd is lost"):
        ours.save("a.z80")


def test_a_snapshot_with_a_cut_save_is_refused():
    saving("work").save("a.szx")
    snapshot = formats.read(Path("a.szx").read_bytes())
    start = 6 + struct.unpack_from("<I", snapshot.private, 2)[0]
    chunk = snapshot.private[:start] + zlib.compress(b"\xff\0\0\0ab") + snapshot.private[start:]
    with pytest.raises(Error, match="damaged"):
        Spectrum.open(formats.write(replace(snapshot, private=chunk), ".szx")[0])


@pytest.mark.parametrize("outputs", [[], ["--save", "a.z80"]])
@pytest.mark.parametrize("command", [SAVING, SCORING], ids=["tape", "disk"])
def test_run_says_once_that_a_save_was_not_kept(command, outputs, capsys):
    if command is SCORING:
        need("plus3-0.rom")
    assert main(command + outputs) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "not kept; --save NAME" in line


@pytest.mark.parametrize(
    ("command", "lost"), [(SAVING, "has SAVEd is lost"), (SCORING, "drive is lost")], ids=["tape", "disk"]
)
def test_converting_a_snapshot_says_what_is_lost(command, lost, capsys):
    if command is SCORING:
        need("plus3-0.rom")
    assert main([*command, "--save", "s.szx"]) == main(["convert", "s.szx", "t.szx"]) == 0
    assert capsys.readouterr().err == ""
    for again in (
        *(["convert", "t.szx", f"s{to}"] for to in (".z80", ".sna", ".tap", ".bas")),
        [*("run", "t.szx", "--frames", "0", "--save", "s.z80")],
    ):
        assert main(again) == 0
        assert capsys.readouterr().err.count(lost) == 1
