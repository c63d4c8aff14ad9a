"""Files go through the real ROM, by trap and as pulses, and give the result that they should."""

import random
import re
import warnings
import zlib

import pytest

import rubberkey
from rubberkey import Spectrum
from rubberkey_media import formats
from tests.media import samples as s
from tests.support import shared

BOTH_WAYS = pytest.mark.parametrize("fast", [True, False], ids=["fast", "real-time"])
LOADED, FAILED = ["PUFFIN", "0 OK, 10:1"], ["R Tape loading error, 0:1"]

# What the screen shows at the end, and the warning. See the README beside the files.
ODD_TAPES = {
    **dict.fromkeys(("clean.tap", "clean.tzx", "UPPER.TAP", "really-tzx.tap", "mac.zip"), (LOADED, "")),
    **dict.fromkeys(("loop.tzx", "call.tzx", "glue.tzx", "no-final-pause.tzx"), (LOADED, "")),
    "stray-byte.tap": (LOADED, "1 stray byte"),
    "padded.tap": (LOADED, "89 stray bytes"),
    "empty-block.tap": (LOADED, "block 1 is empty"),
    "cut-last-block.tap": (LOADED, "block 3 is cut short"),
    "unknown-block.tzx": (LOADED, "0x60"),
    "cut-program.tap": (FAILED, "block 2 is cut short"),
    "bad-checksum.tap": (FAILED, "block 2 .* checksum"),
}
ODD_SNAPSHOTS = {
    **dict.fromkeys(("clean48.z80", "clean48-v1.z80", "v1-byte12-255.z80", "v3-raw-page.z80"), ("48k", "")),
    **dict.fromkeys(("clean128.z80", "v2-mode3.z80"), ("128k", "")),
    "v1-no-end-marker.z80": ("48k", "end marker"),
    "v3-mode3.z80": ("48k", "disk interface"),
}
ODD_REFUSALS = {
    "web-page.tap": "a web page, not a tape",
    "v3-missing-page.z80": "memory for 0xC000-0xFFFF is missing",
    "v3-scorpion.z80": "the Scorpion is not a supported machine",
}


def load(zx, source, **options):
    """The warnings, a line each."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        zx.load(source, **options)
    return "\n".join(str(each.message) for each in caught if each.category is rubberkey.MediaWarning)


def shown_at_the_end(zx):
    zx.wait_for(lambda _: zx.basic.report, timeout=100)
    zx.run(frames=2)
    return [line for line in zx.screen.text.splitlines() if line and line != "Program: odd"]


def state(zx):
    return zx.model, zx.tstates, zx.memory[0:65536], repr(zx.registers), zx.tape.blocks, zx.tape.position


def test_no_odd_file_is_left_out():
    assert {path.name for path in s.ODD_FILES.iterdir()} == {
        *ODD_TAPES,
        *ODD_SNAPSHOTS,
        *ODD_REFUSALS,
        "README.md",
    }


@BOTH_WAYS
@pytest.mark.parametrize("name", ODD_TAPES)
def test_odd_tapes(name, fast):
    zx, (screen, warning) = Spectrum(), ODD_TAPES[name]
    if screen == FAILED:
        with (
            pytest.warns(rubberkey.MediaWarning, match=warning),
            pytest.raises(rubberkey.Error, match="R Tape"),
        ):
            zx.load(s.ODD_FILES / name, fast=fast)
        return
    warned = load(zx, s.ODD_FILES / name, fast=fast)
    assert re.search(warning or "^$", warned)
    assert shown_at_the_end(zx) == screen


@pytest.mark.parametrize("name", ODD_SNAPSHOTS)
def test_odd_snapshots(name):
    zx, (model, warning) = Spectrum(), ODD_SNAPSHOTS[name]
    assert re.search(warning or "^$", load(zx, s.ODD_FILES / name))
    assert (zx.model, zx.registers.pc, zx.registers.af_, zx.registers.r) == (model, 0x8000, 0x8A9B, 0x85)
    zx.run(frames=1)
    assert zlib.crc32(zx.memory[0x5800:0x5B00]) == {"48k": 0xB39E498C, "128k": 0x4B3E2306}[model]


@pytest.mark.parametrize("name", ODD_REFUSALS)
def test_odd_refusals(name):
    zx = Spectrum()
    before = state(zx)
    with pytest.raises(rubberkey.Error, match=f"{name}: .*{ODD_REFUSALS[name]}"):
        zx.load(s.ODD_FILES / name)
    assert state(zx) == before


@BOTH_WAYS
@pytest.mark.parametrize("name", s.PUFFIN_TAPES)
def test_every_format_and_block_type(name, fast):
    zx = Spectrum()
    assert load(zx, s.PUFFIN_TAPES[name](), fast=fast) == ""
    assert shown_at_the_end(zx) == LOADED


@pytest.mark.parametrize("extension", formats.TAPE_WRITERS)
def test_the_128k_reads_the_pulses_of_every_format_that_we_write(extension):
    zx = Spectrum("128k")
    zx.load(formats.write(formats.read(s.odd("loop.tzx")), extension)[0], fast=False)
    assert {*shown_at_the_end(zx)} >= {*LOADED}


@pytest.mark.parametrize("pilot", [1850, 2800])
@pytest.mark.parametrize(("sync1", "sync2"), [(450, 450), (950, 1100)])
@pytest.mark.parametrize(("zero", "one"), [(600, 1400), (1080, 2300), (1080, 1400)])
def test_the_rom_does_read_the_furthest_timings_that_count_as_standard(pilot, sync1, sync2, zero, one):
    timing = (pilot, sync1, sync2, zero, one, 601 + s.CLOCK // pilot)
    data = s.tzx(s.turbo(s.HEADER, timing), s.turbo(s.DATA, timing))
    assert all(block.standard for block in formats.read(data).blocks)
    zx = Spectrum()
    zx.load(data, fast=False)
    assert shown_at_the_end(zx) == LOADED


@pytest.mark.parametrize(
    "name", ["jump", "loop", "loop2", "no-pilot-gdb", "raw-data-block", "trailing-pause-block"]
)
@pytest.mark.filterwarnings("ignore::rubberkey.MediaWarning")
def test_libspectrums_tapes_play_to_the_end(name):
    zx = Spectrum()
    zx.tape.insert(shared(f"formats-public/{name}.tzx"))
    zx.tape.play()
    zx.run(frames=160)
    assert (zx.tape.playing, zx.tape.position) == (False, len(zx.tape.blocks))


@pytest.mark.parametrize(
    ("name", "registers"),
    [
        ("empty.z80", {"pc": 0x1234, "sp": 0x8000}),
        ("empty.szx", {"af": 0x1234, "af_": 0x5678}),
        ("random.szx", {"pc": 0xFFFF, "sp": 0xFF46, "iy": 0x5C3A, "im": 1}),
    ],
)
def test_libspectrums_snapshots_load(name, registers):
    zx = Spectrum()
    zx.load(shared(f"formats-public/{name}"))
    assert {name: getattr(zx.registers, name) for name in registers} == registers


@pytest.mark.parametrize("extension", [".tap", ".tzx", ".pzx", ".z80", ".sna", ".szx"])
@pytest.mark.filterwarnings("ignore::rubberkey.MediaWarning")
def test_a_damaged_file_either_runs_or_leaves_the_machine_untouched(extension, tmp_path):
    zx, path = Spectrum(), tmp_path / f"a{extension}"
    zx.load(s.odd("loop.tzx"))
    if extension in formats.TAPE_WRITERS:
        original = formats.write(formats.read(s.odd("call.tzx")), extension)[0]
    else:
        zx.save(path)
        original = path.read_bytes()
    rng, refused = random.Random(extension), 0
    for data in original, *(s.mutated(original, rng) for _ in range(25)):
        path.write_bytes(data)
        before = state(zx)
        try:
            zx.load(path)
        except rubberkey.Error:
            refused += 1
            assert state(zx) == before
        else:
            zx.run(frames=2)
    assert 0 < refused < 26
