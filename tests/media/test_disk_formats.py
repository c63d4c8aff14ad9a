"""FDI, UDI and Hobeta, and the media that are refused by name."""

import gzip
import struct
from dataclasses import replace

import pytest

from rubberkey_media import formats
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk, Sector
from rubberkey_media.errors import MediaError
from tests.disk_images import blank_plus3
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
