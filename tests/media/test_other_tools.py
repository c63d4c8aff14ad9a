"""Fuse's tools and SkoolKit read what we write, and we read what they write."""

import re
import subprocess
from dataclasses import replace
from hashlib import sha1

import pytest
from skoolkit.snapshot import Snapshot as SkoolSnapshot
from skoolkit.tape import parse_pzx, parse_tap, parse_tzx

from rubberkey_media import formats
from rubberkey_media.tape.tape import Tape
from tests.media import samples as s
from tests.support import program

SNAPSHOTS = pytest.mark.parametrize(
    ("model", "extension"), [(model, each) for model in ("48k", "128k") for each in formats.SNAPSHOT_WRITERS]
)
PAIRS = ("bc", "de", "hl", "ix", "iy", "pc", "sp")


def run(name, *words):
    command = [program(name), *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="latin-1", check=True).stdout


@pytest.fixture
def written(tmp_path):
    def write(value, extension):
        (tmp_path / f"ours{extension}").write_bytes(formats.write(value, extension)[0])
        return tmp_path / f"ours{extension}"

    return write


def machine(model):
    """A snapshot with PC already under the stack, so that a .sna changes nothing."""
    snapshot = s.random_snapshot(5, model)
    cpu = replace(snapshot.cpu, sp=0x8002, iff1=True, iff2=True)
    return replace(
        snapshot, cpu=cpu, banks=snapshot.banks | {2: cpu.pc.to_bytes(2, "little") + snapshot.banks[2][2:]}
    )


@SNAPSHOTS
def test_snapdump_reads_ours(model, extension, written):
    snapshot = machine(model)
    dump = dict(
        re.findall(
            r"^([\w' ]+?)(?::| size: \w+, sha1:) +(.+)$", run("snapdump", written(snapshot, extension)), re.M
        )
    )
    for name in (*PAIRS, "af", "af_", "bc_", "de_", "hl_", "i", "r", "im", "iff1", "iff2"):
        assert int(dump[name.upper().replace("_", "'")], 16) == getattr(snapshot.cpu, name), name
    for bank, memory in snapshot.banks.items():
        assert dump[f"ram_page_{bank}"] == sha1(memory).hexdigest()
    assert int(dump["ULA"], 16) == snapshot.border
    assert model == "48k" or int(dump["128 mem"], 16) == snapshot.port_7ffd
    if extension != ".sna":
        assert (dump["machine"], int(dump["tstates"])) == (f"Spectrum {model.upper()}", snapshot.frame_tstate)


def test_snapdump_skips_our_chunk_and_finds_pc_on_the_halt(written):
    snapshot = replace(machine("48k"), private=b"ours alone")
    dump = run(
        "snapdump", written(replace(snapshot, cpu=replace(snapshot.cpu, pc=0x9001, halted=True)), ".szx")
    )
    assert re.search(r"PC: +0x9000\n.*halted: 1", dump, re.S)


@SNAPSHOTS
def test_we_read_snapconvs(model, extension, written, tmp_path):
    snapshot = machine(model)
    run("snapconv", written(snapshot, ".szx"), tmp_path / f"theirs{extension}")
    theirs = formats.read((tmp_path / f"theirs{extension}").read_bytes())
    assert (theirs.cpu, theirs.banks, theirs.port_7ffd) == (snapshot.cpu, snapshot.banks, snapshot.port_7ffd)
    assert extension == ".sna" or theirs == snapshot


@SNAPSHOTS
def test_skoolkit_reads_ours(model, extension, written):
    snapshot = machine(model)
    theirs = SkoolSnapshot.get(str(written(snapshot, extension)))
    assert bytes(theirs.ram()) == snapshot.ram
    assert (theirs.a << 8 | theirs.f, theirs.border) == (snapshot.cpu.af, snapshot.border)
    for name in PAIRS[:-1]:
        assert getattr(theirs, name) == getattr(snapshot.cpu, name), name


@pytest.mark.parametrize("extension", [".z80", ".szx"])
@pytest.mark.parametrize("options", [[], ["--page", "3"]], ids=["48k", "128k"])
def test_we_read_skoolkits(extension, options, tmp_path):
    (tmp_path / "code.bin").write_bytes(b"\xed\xed\xed puffin")
    state = ["--reg", "hl=4660", "--reg", "^de=22136", "--state", "tstates=30000", "--border", "2"]
    run(
        "bin2sna.py",
        *options,
        *state,
        "-o",
        49152,
        "-s",
        40000,
        tmp_path / "code.bin",
        tmp_path / f"a{extension}",
    )
    snapshot = formats.read((tmp_path / f"a{extension}").read_bytes())
    assert (snapshot.cpu.pc, snapshot.cpu.hl, snapshot.cpu.de_) == (40000, 4660, 22136)
    assert (snapshot.frame_tstate, snapshot.border, snapshot.model) == (
        30000,
        2,
        "128k" if options else "48k",
    )
    assert snapshot.ram[0x8000:].startswith(b"\xed\xed\xed puffin")


@pytest.mark.parametrize("extension", [".tap", ".tzx", ".pzx"])
def test_fuses_tools_and_skoolkit_read_our_tapes(extension, written):
    path = written(Tape.of(s.PUFFIN), extension)
    parse = {".tap": parse_tap, ".tzx": parse_tzx, ".pzx": parse_pzx}[extension]
    assert [bytes(block.data) for block in parse(path.read_bytes()).blocks if block.data] == s.PUFFIN
    assert run("tzxlist", path).count("Data length" if extension == ".pzx" else "(PASS)") == 2
    assert extension == ".pzx" or '10 PRINT "PUFFIN"' in run("listbasic", path)


@pytest.mark.parametrize("extension", [".tzx", ".csw", ".wav"])
def test_we_read_the_tapes_of_fuses_tools(extension, tmp_path):
    run(
        "tape2wav" if extension == ".wav" else "tapeconv",
        s.ODD_FILES / "clean.tap",
        tmp_path / f"a{extension}",
    )
    tape = formats.read((tmp_path / f"a{extension}").read_bytes())
    assert [block.data for block in tape.blocks if block.standard] == s.PUFFIN


@pytest.mark.parametrize("extension", [".csw", ".wav"])
def test_fuses_tools_read_our_recordings(extension, written, tmp_path):
    source = written(Tape.of(s.PUFFIN), extension)
    if extension == ".csw":
        run("tape2wav", source, source := tmp_path / "theirs.wav")
    assert run("audio2tape", source, tmp_path / "theirs.tzx").count("Checksum:PASS") == 2


@pytest.mark.parametrize("extension", [".tap", ".pzx"])
def test_we_read_skoolkits_tapes(extension, tmp_path):
    (tmp_path / "code.bin").write_bytes(b"puffin")
    run("bin2tap.py", "-o", 40000, "-c", 39999, tmp_path / "code.bin", tmp_path / f"a{extension}")
    blocks = [
        block for block in formats.read((tmp_path / f"a{extension}").read_bytes()).blocks if not block.silent
    ]
    assert all(block.standard for block in blocks)
    assert blocks[-1].data == s.block(0xFF, b"puffin")


@pytest.mark.parametrize("name", ["turbo.tzx", "pure-data.tzx", "direct.tzx", "generalised.tzx", "plain.pzx"])
def test_our_pulses_are_libspectrums(name, tmp_path):
    (tmp_path / name).write_bytes(s.PUFFIN_TAPES[name]())
    run("tape2pulses", tmp_path / name, tmp_path / "pulses.txt")
    theirs = [int(line.split(":")[0]) for line in (tmp_path / "pulses.txt").read_text().splitlines()]
    ours = s.lengths(formats.read(s.PUFFIN_TAPES[name]()))
    assert [length for length in ours if length < 3500] == [length for length in theirs if 0 < length < 3500]
