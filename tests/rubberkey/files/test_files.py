import gzip
import io
import os
import random
import warnings
import zipfile

import pytest

import rubberkey
from rubberkey.files import opening, writing
from rubberkey_media import formats, limits
from rubberkey_media.tape.tape import Tape
from tests.media import samples as s
from tests.support import link

CLEAN = s.odd("clean.tap")


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def blocks_of(source):
    return [block.data for block in opening.open_media(source).value.blocks]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CLEAN),
        zipped({"GAME.TAP": CLEAN, "loading.scr": bytes(6912), "read me.txt": b"10 levels of fun"}),
        zipped({"game": CLEAN, "notes": b"just words"}),
        zipped({"a/game.tap.gz": gzip.compress(CLEAN)}, zipfile.ZIP_STORED),
        zipped({"inner.zip": zipped({"game.tap": CLEAN})}),
        bytearray(CLEAN),
    ],
    ids=["gz", "zip", "unnamed", "gz-in-zip", "zip-in-zip", "bytearray"],
)
def test_archives_open_directly(data, folder):
    (folder / "download").write_bytes(data)
    assert blocks_of(data) == blocks_of("download") == s.PUFFIN


def test_a_zip_of_several_programs_says_how_to_choose(folder):
    (folder / "games.zip").write_bytes(zipped({"x/One.tap": CLEAN, "two\x1b.z80": s.odd("clean48.z80")}))
    with pytest.raises(rubberkey.Error, match=r'x/One.tap, two\?.z80; choose one as "games.zip/x/One.tap"'):
        opening.open_media("games.zip")
    assert blocks_of("games.zip/x/One.tap") == blocks_of("games.zip/one.tap") == s.PUFFIN
    assert opening.open_media("games.zip/x/One.tap").path == (folder / "games.zip").resolve()
    with pytest.raises(rubberkey.Error, match="no such file in the zip, which holds x/One"):
        opening.open_media("games.zip/three.tap")


def test_a_path_goes_on_into_a_zip_inside_a_zip(folder):
    inner = zipped({"one.tap": CLEAN, "two.z80": s.odd("clean48.z80")})
    (folder / "all.zip").write_bytes(zipped({"x/games.zip": inner}))
    with pytest.raises(rubberkey.Error, match=r'choose one as "all.zip/x/games.zip/one.tap"'):
        opening.open_media("all.zip")
    assert blocks_of("all.zip/x/games.zip/one.tap") == s.PUFFIN


def test_a_listing_becomes_a_tape_that_starts_itself(folder):
    (folder / "odd.txt").write_text('10 print "PUFFIN"\n')
    assert blocks_of("odd.txt") == s.PUFFIN


def test_a_file_wins_over_a_bundled_name_but_a_folder_does_not(folder):
    (folder / "b-jack").mkdir()
    assert opening.open_media("b-jack").path is None
    (folder / "b-jack").rmdir()
    (folder / "b-jack").write_bytes(CLEAN)
    assert blocks_of("b-jack") == s.PUFFIN


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gone.tap", "^gone.tap: no such file$"),
        ("bjack", "bundled games are .*b-jack"),
        (".", "is a folder"),
        ("", "not a file name"),
        ("x" * 5000, "too long|no such file"),
        (42, "expected a path or bytes"),
        (b"", "empty"),
        (zipped({"read.me": b"hello"}), "holds no tape"),
        (zipped({"a.tap": CLEAN})[:-30], "zip is damaged"),
        (zipped({"a.tap": CLEAN}, zipfile.ZIP_BZIP2), "unpack it first"),
        (gzip.compress(CLEAN)[:-12], "damaged or cut short"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(CLEAN)))), "nested"),
    ],
    ids=range(12),
)
def test_bad_sources_get_one_line(source, message):
    with pytest.raises(rubberkey.Error, match=message):
        opening.open_media(source)


def test_size_is_limited_packed_or_not(folder, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2 << 20)
    large = CLEAN + bytes(2 << 20)
    (folder / "large.bin").write_bytes(large)
    for source in "large.bin", gzip.compress(large), zipped({"a.tap": large}):
        with pytest.raises(rubberkey.Error, match="the limit is 2 MB"):
            opening.open_media(source)
    with pytest.raises(rubberkey.Error, match="the limit is 2 MB"):
        opening.read_bytes("large.bin")


def test_a_full_disk_leaves_the_old_file_and_nothing_else(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    writing.write_atomically("a.tap", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(rubberkey.Error, match=r"a\.tap: No space"):
        writing.write_atomically("a.tap", b"new")
    assert (os.listdir(), (folder / "a.tap").read_bytes()) == (["a.tap"], b"old")


def test_an_error_while_streaming_passes_through_and_leaves_nothing():
    with pytest.raises(KeyboardInterrupt), writing.replacing("a.gif") as temporary:
        temporary.write_bytes(b"half")
        raise KeyboardInterrupt
    assert os.listdir() == []


def test_writing_keeps_a_link_and_the_files_permissions(folder):
    (folder / "real").touch(0o600)
    link(folder / "link", "real")
    writing.write_atomically("link", b"new")
    assert ((folder / "real").read_bytes(), (folder / "real").stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize(("path", "cause"), [("no/a.tap", "No such"), ("a.z80", "a tape is saved as one of")])
def test_saving_where_or_how_it_cannot_be_done(path, cause):
    with pytest.raises(rubberkey.Error, match=cause):
        writing.save_media(path, Tape.of(s.PUFFIN))
    assert os.listdir() == []


def originals():
    snapshot = formats.read(s.odd("clean128.z80"))
    yield from ((name, make) for name, make in s.PUFFIN_TAPES.items() if not name.endswith(".wav"))
    yield "short.wav", lambda: s.wav([s.DATA], rate=8000, width=1)
    yield "a.szx", lambda: formats.write(snapshot, ".szx")[0]
    yield "a.sna", lambda: formats.write(snapshot, ".sna")[0]
    yield "a.tap.gz", lambda: gzip.compress(CLEAN, mtime=0)
    yield "a.zip", lambda: zipped({"a.tap": CLEAN})
    for name in "mac.zip", "clean48.z80", "clean48-v1.z80", "clean128.z80":
        yield name, lambda name=name: s.odd(name)


@pytest.mark.parametrize(
    ("name", "make"), list(originals()), ids=lambda name: name if isinstance(name, str) else ""
)
def test_a_damaged_file_either_opens_or_is_refused_in_one_line(name, make):
    rng, original = random.Random(name), make()
    for _ in range(int(os.environ.get("RUBBERKEY_MUTATIONS", "60"))):
        try:
            with warnings.catch_warnings(action="error"):
                warnings.simplefilter("ignore", rubberkey.MediaWarning)
                value = opening.open_media(s.mutated(original, rng), name=name).value
        except rubberkey.Error as error:
            assert str(error).isprintable()
            continue
        if isinstance(value, Tape) and value.room < 1_000_000:
            pulses, starts = value.signal.pulses, value.signal.starts
            assert (len(starts), starts[-1]) == (len(value.order) + 1, len(pulses))
            closing_edges = int((pulses & 0x1FFFFFFF).sum(dtype=int)) - value.tstates
            assert 0 <= closing_edges <= 3500 * len(starts)
