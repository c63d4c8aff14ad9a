"""Every parser meets damaged files, and gives a value or one line. What it accepts must then run safely.

The seeds are the suite's own sample files, so a format that comes later is met as soon as it has one.
"""

import bz2
import contextlib
import gzip
import lzma
import random
import warnings
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache

import pytest

from rubberkey import Error, Spectrum, games
from rubberkey.api.handle import engine_of
from rubberkey.files import opening
from rubberkey.loader import LoadOptions, start
from rubberkey.machine.options import MachineOptions
from rubberkey_media import formats, intel_hex, pok
from rubberkey_media.errors import MediaError
from rubberkey_media.info import facts_of
from tests.disk_images import blank_plus3, extended, scl
from tests.rubberkey.engine.replay.making import REPEAT, STORING, embedded, inputs, rzx, snapshot
from tests.support import PROJECT

ROUNDS, RUN_EVERY = 240, 8
AWKWARD = b"\0", b"\xff", b"\x80", b"\xff\xff", b"\0\0\0\0", b"\xff\xff\xff\x7f", b"\n", b"\x1b", b'"', b"\\"
LABELS = (".sym", ".map", ".sld", ".lst", ".l", ".noi", ".cdb")
KINDS = (
    *(kind for kind in formats.READERS if kind != ".$c"),
    ".bas",
    ".html",
    ".plus3dos",
    ".zip",
    ".gz",
    ".bz2",
    ".xz",
)


@cache
def seeds():
    found = defaultdict(list)
    for path in sorted((PROJECT / "tests").rglob("*.*")):
        if path.is_file() and 0 < path.stat().st_size < 140_000 and "faults" not in path.parts:
            found[path.suffix.lower()].append(path.read_bytes())
    sound, _ = formats.write(formats.read(found[".pzx"][0]), ".wav")
    found[".wav"] += [sound[:44] + sound[-150_000:]]
    found[".dsk"] += [blank_plus3()[:10_000], extended((0, 0, 1, 2, 0, 0, b"\3" + bytes(511)))]
    found[".scl"] += [scl((b"boot", b"B", 6, 6, b"\0\1\2\0\xfb\r"), (b"code", b"C", 0, 300, bytes(300)))]
    found[".trd"] += [formats.write(formats.read(found[".scl"][0]), ".trd")[0][:5000]]
    found[".$b"] += found[".$c"]  # they have one reader
    disk = formats.read(found[".scl"][0])
    two_tracks = replace(disk, tracks={place: disk.tracks[place] for place in ((0, 0), (0, 1))})
    for kind in ".fdi", ".udi":
        found[kind] += [formats.write(two_tracks, kind)[0]]
    packed = gzip.decompress((PROJECT / "tests/cases/files/packed.udi.gz").read_bytes())
    found[".udi"] += [packed[:9] + b"\0" + packed[10:]]  # its first cylinder
    found[".rom"] += [b"\xf3\x3e\x04\xd3\xfe\x18\xfe".ljust(8192, b"\0")]
    found[".dck"] += [bytes([0, 2, 0, 0, 0, 1, 0, 0, 0]) + found[".rom"][0]]
    start, frames = embedded(snapshot(STORING, "fbc9")), [(9, b"\1\2"), (8, REPEAT), (0, b""), (4, b"\3")]
    found[".rzx"] += [rzx(start, inputs(*frames, flags=flags), start, inputs(*frames)) for flags in (0, 2)]
    found[".gz"] += [gzip.compress(data, mtime=0) for data in found[".tzx"]]
    found[".bz2"] += [bz2.compress(data) for data in found[".tzx"][:5]]
    found[".xz"] += [lzma.compress(data, preset=0) for data in found[".tzx"][:5]]
    found[".bas"] += [games.listing("twenty-one")[:900]]
    found[".pok"] += [b"NLives\r\nM 8 35136 0 53\r\nZ 3 49152 256 0\r\nY\r\n"]
    found[".sym"] += [b"main EQU 08000H\nloop: equ 0x8003\n03:0010 far\n_c = $8010 ; addr, public\n"]
    return found


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 5))):
        at = rng.randrange(min(len(data), rng.choice((48, 400, len(data)))) + 1)  # headers matter most
        size = rng.choice((1, 1, 2, 4, 40))
        match rng.randrange(8):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + size]
            case 2:
                data[at:at] = data[at : at + size] * rng.randrange(1, 9)
            case 3 | 4:
                new = rng.choice(AWKWARD)
                data[at : at + len(new)] = new
            case _:
                data[at : at + size] = rng.randbytes(size)
    return bytes(data)


def variants(*kinds):
    rng, samples = random.Random(zlib.crc32(kinds[0].encode())), [s for kind in kinds for s in seeds()[kind]]
    assert samples, f"put a small {kinds[0]} file under tests/, so that its parser is met here"
    return [mutated(rng.choice(samples), rng) for _ in range(ROUNDS)]


@contextlib.contextmanager
def a_value_or_one_line(refusals):
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Error, MediaError) as error:
        assert str(error).isprintable() and "not enough memory" not in str(error)
        refusals.append(error)


@pytest.mark.parametrize("kind", KINDS)
def test_programs(kind):
    refusals = []
    for number, data in enumerate(variants(kind)):
        with a_value_or_one_line(refusals):
            opened = opening.open_media(data, name=f"a{kind}")
            assert facts_of(opened.value)["type"]
            if number % RUN_EVERY == 0:
                zx = Spectrum()
                start(opened, MachineOptions(), LoadOptions(timeout=30, keeps_failure=True), engine_of(zx))
                zx.run(frames=2)
                assert zx.screen.pixels.shape == (240, 320, 3) and len(zx.sound)
    assert 0 < len(refusals) < ROUNDS + (kind in (".bz2", ".xz"))  # whose checksums notice every change


def test_symbols():
    refusals = []
    for data in variants(*LABELS):
        with a_value_or_one_line(refusals):
            zx = Spectrum()
            zx.load_labels(data)
            assert all(isinstance(value, int) for value in zx.labels.values())
    assert 0 < len(refusals) < ROUNDS


def test_intel_hex():
    refusals = []
    for data in variants(".ihx"):
        with a_value_or_one_line(refusals):
            assert all(0 <= start <= 0x10000 - len(code) for start, code in intel_hex.read(data))
    assert 0 < len(refusals) < ROUNDS


def test_cheats():
    refusals = []
    for data in variants(".pok"):
        with a_value_or_one_line(refusals):
            assert all(cheat.name.isprintable() and cheat.pokes for cheat in pok.read(data))
    assert 0 < len(refusals) < ROUNDS
