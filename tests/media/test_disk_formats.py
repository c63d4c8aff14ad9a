"""FDI, UDI and Hobeta, and the media that are refused by name."""

import gzip
import io
import struct
import zipfile
from dataclasses import replace

import pytest

from rubberkey_media import archives, formats
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import BAD_ID, FM, Disk, Sector
from rubberkey_media.errors import MediaError
from tests.disk_images import blank_plus3, extended, udi
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/files"
PROTECTED = Disk(
    "pentagon",
    {
        (0, 0): (Sector(0, 0, 9, 3, bytes(range(256)) * 4),),
        (2, 1): (
            Sector(7, 5, 200, 0, b"a" * 128, 0x4000),
            Sector(2, 0, 1, 2, b"\xa1\xa1\xa1\xfe" * 128, 0x2020),
            Sector(2, 0, 1, 1, b"", 0x0101),
        ),
    },
)


def case(name):
    data = (CASES / name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.fdi.gz", b"from an FDI"),
        ("plain.udi.gz", b"from a UDI"),
        ("packed.udi.gz", b"from a UDI"),
        ("hello.$B", b"from a Hobeta file"),
        ("other-tag.dsk.gz", b"other tag"),
        ("padded.trd.gz", b"padded"),
        ("spread.trd.gz", b"spread"),
    ],
)
def test_content_is_enough(name, text):
    disk = formats.read(case(name))
    assert not disk.warnings and catalogue.program_on(disk, None).lines.startswith(b"\0\n")
    assert text in catalogue.program_on(disk, None).lines
    assert not any(sector.faults for track in disk.tracks.values() for sector in track)


def test_a_hobeta_file_of_code():
    (file,) = catalogue.facts(formats.read(case("table.$C")))["files"]
    assert file == {"number": 1, "name": "table", "kind": "code", "length": 300, "start": 40000}


@pytest.mark.parametrize("extension", [".fdi", ".udi"])
def test_a_protected_disk_is_written_whole(extension):
    image, losses = formats.write(PROTECTED, extension)
    assert (formats.read(image), formats.read(image).warnings, losses) == (PROTECTED, (), [])


def test_only_a_udi_keeps_weak_sectors_and_bad_ids():
    odd = Sector(0, 0, 1, 0, bytes(128) + b"\xff" + bytes(127), 0x2020), Sector(0, 0, 2, 0, bytes(128), 0x20)
    disk = Disk("pentagon", {(0, 0): odd})
    assert formats.read(formats.write(disk, ".udi")[0]) == disk
    assert ".udi keeps all" in formats.write(disk, ".fdi")[1][0]


def test_the_format_that_loses_nothing():
    usual = formats.read(case("blank.trd.gz"))
    assert formats.lossless_extension(usual) == ".trd"
    renumbered = tuple(sector._replace(c=9) for sector in usual.tracks[5, 0])
    gap = {place: track for place, track in usual.tracks.items() if place != (5, 0)}
    for tracks in PROTECTED.tracks, usual.tracks | {(5, 0): renumbered}, gap:
        assert formats.lossless_extension(replace(usual, tracks=tracks)) == ".udi"


def test_a_plus_3_disk_in_a_udi_is_for_the_plus_3():
    disk = formats.read(blank_plus3())
    assert formats.read(formats.DISK_WRITERS[".udi"](disk)[0]) == disk


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("plain.fdi.gz", lambda data: data[:500], "the list of tracks is cut short"),
        ("plain.fdi.gz", lambda data: data[:4] + b"\x65" + data[5:], "cannot have 101 cylinders"),
        ("plain.fdi.gz", lambda data: data.ljust((4 << 20) + 1), "the limit is 4 MB"),
        ("packed.udi.gz", lambda data: data[:5000], "cut short: it has 5,000 of its 39,482 bytes"),
        ("packed.udi.gz", lambda data: data[:22] + bytes(9) + data[31:], "cylinder 0, side 0 is damaged"),
        ("packed.udi.gz", lambda data: data.ljust((4 << 20) + 1), "the limit is 4 MB"),
        ("hello.$B", lambda data: b"?" + data[1:], "checksum is wrong"),
        ("hello.$B", lambda data: data.ljust(70_000), "the limit is 255 sectors"),
    ],
)
def test_damage_is_named(name, damage, cause):
    with pytest.raises(MediaError, match=cause):
        formats.read(damage(case(name)), name.removesuffix(".gz"))


@pytest.mark.parametrize(
    ("name", "damage", "warning"),
    [
        ("plain.fdi.gz", lambda data: data[:-9000], "cut short at cylinder 78 of 80"),
        ("packed.udi.gz", lambda data: data[:-1] + b"?", "checksum is wrong"),
        ("table.$C", lambda data: data[:100], "it has 83 of its 512 bytes"),
    ],
)
def test_what_is_left_opens_with_a_warning(name, damage, warning):
    (said,) = formats.read(damage(case(name))).warnings
    assert warning in said


def zx81_tape():
    zero, one = ([530, 520] * (waves - 1) + [530, 4689] + [0] * (18 - 2 * waves) for waves in (4, 9))
    body = struct.pack("<HIBBIBBB18HB18H", 0, 0, 0, 0, 16, 18, 2, 3, *zero, 3, *one) + b"\xa6\0"
    return b"ZXTape!\x1a\1\x14\x19" + struct.pack("<I", len(body)) + body


def microdrive():
    headers = (bytes([1, number, 0, 0]) + b"cartridge " for number in range(254, 0, -1))
    return b"".join(header + bytes([sum(header) % 255]) + bytes(528) for header in headers) + b"\0"


@pytest.mark.parametrize(
    ("data", "name", "what"),
    [
        (zx81_tape(), "a.tzx", "ZX81"),
        (microdrive(), "", "Microdrive"),
        (bytes(range(256)), "a.mdr", "Microdrive"),
        (b"\1boot      ".ljust(819_200, b"\0"), "a.dsk", r"\+D"),
    ],
    ids=["zx81", "mdr", "cut mdr", "mgt"],
)
def test_other_media_are_refused_by_name(data, name, what):
    with pytest.raises(MediaError, match=f"this is a.*{what}"):
        formats.read(data, name)


def test_data_between_the_sectors_gets_a_warning(monkeypatch):
    monkeypatch.setattr("rubberkey_media.disk.udi._GAP", b"k")
    (said,) = formats.read(formats.write(PROTECTED, ".udi")[0]).warnings
    assert said.startswith("cylinder 0 has data between its sectors")


def test_a_dsks_recording_mode():
    image = bytearray(extended((0, 0, 1, 0, 0, 0, bytes(128))))
    for mode in 2, 0, 1:
        image[0x113] = mode
        assert formats.read(bytes(image)).tracks[0, 0][0].is_fm == (mode == 1)
    written, losses = formats.write(formats.read(bytes(image)), ".dsk")
    assert (written[0x113], losses) == (1, [])


def test_a_udis_track_in_fm():
    disk = formats.read(udi((b"\xfe\0\0\1\0", True), (b"\xfb" + b"a" * 128, True), is_fm=True))
    assert disk.tracks == {(0, 0): (Sector(0, 0, 1, 0, b"a" * 128, FM),)}
    assert formats.write(disk, ".udi")[0][16:19] == struct.pack("<BH", 1, 3125)


@pytest.mark.parametrize("count", [16, 3], ids=["all", "mixed"])
def test_only_a_udi_keeps_tr_dos_tracks_in_fm(count):
    usual = formats.read(case("blank.trd.gz"))
    track = tuple(sector._replace(faults=FM * (sector.r <= count)) for sector in usual.tracks[5, 0])
    disk = replace(usual, tracks=usual.tracks | {(5, 0): track})
    assert formats.lossless_extension(disk) == ".udi"
    again = formats.read(formats.write(disk, ".udi")[0])
    assert (again, again.warnings) == (disk, ())
    for extension in ".trd", ".scl", ".fdi":
        (loss,) = formats.write(disk, extension)[1]
        assert ".udi keeps all" in loss


def test_a_dsk_cannot_hold_both_densities_on_one_track():
    track = Sector(0, 0, 1, 0, bytes(128), FM), Sector(0, 0, 2, 0, bytes(128), BAD_ID)
    assert "becomes all MFM" in formats.write(Disk("plus3", {(0, 0): track}), ".dsk")[1][0]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file


@pytest.mark.parametrize(
    ("names", "programs", "count"),
    [
        ("a.$C b.$b c.$W", "b.$b", 3),
        ("a.$B boot.$B c.$C", "boot.$B", 3),
        ("a.$B b.$B c.$C", "a.$B b.$B", 2),
        ("x/a.$B y/c.$C", "x/a.$B y/c.$C", 1),
    ],
)
def test_zipped_hobeta_files_share_a_disk(names, programs, count):
    file = zipped({name: case("hello.$B" if name[-1] in "bB" else "table.$C") for name in names.split()})
    assert archives.program_names(zipfile.ZipFile(file)) == programs.split()
    file.seek(0)
    disk = formats.read(*archives.unpack(file, "g.zip", programs.split()[0], "g.zip"))
    assert len(catalogue.files_on(disk)) == count and not disk.warnings


def test_a_cut_hobeta_file_among_others_is_named():
    file = zipped({"a.$B": case("hello.$B"), "t.$C": case("table.$C")[:100]})
    file.seek(0)
    with pytest.raises(MediaError, match=r"t\.\$C: the file is cut short"):
        archives.unpack(file, "g.zip", None, "g.zip")
