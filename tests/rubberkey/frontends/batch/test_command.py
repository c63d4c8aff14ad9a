import bz2
import gzip
import hashlib
import io
import os
import re
import zipfile
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

from rubberkey.files.opening import open_media
from rubberkey.frontends.batch import pool
from tests.rubberkey.frontends.batch.helpers import RESTLESS, everything_in, numbered, rows, tape, write
from tests.support import posix_only, rubberkey

MARKUP = "<img src=x onerror=alert(1)>"  # in a zip, since Windows allows no such file name


def zipped(contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def saying(words):
    return tape(f'10 PRINT "{words}"')


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    inner = zipped({"deep.tap": saying("DEEP")})
    contents = {
        "a/game.tap": saying("FIRST"),
        "b/game.tap": saying("SECOND"),
        "b/all.zip": zipped({"x/game.tap": saying("THIRD"), "in.zip": inner, "__MACOSX/._game.tap": b"?"}),
        "packed.tap.gz": gzip.compress(saying("PACKED")),
        "no-extension": saying("SNIFFED"),
        "listing.bas": b'10 PRINT "LISTED"',
        "odd.zip": zipped({f"{MARKUP} & #1.tap": saying("</pre><script>x</script>"), "next.nex": b"Next"}),
        "drive.mdr.bz2": bz2.compress(bytes(100)),
        "restless.tap": tape(RESTLESS),
        "wrong.tap": tape("10 PRINT 1/0"),
        "empty.tap": b"",
        "cut.zip": inner[:40],
        "notes.txt": b"Not a program",
        ".hidden/game.tap": saying("HIDDEN"),
    }
    write(folder / "in", contents)
    done = rubberkey("batch", "in", "in/a", "--out", "out", "--timeout", 300, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder, done


def test_every_program_has_one_row_and_its_own_files(finished):
    folder, _ = finished
    found = rows(folder / "out")
    for path, words in {
        "in/a/game.tap": "FIRST",
        "in/b/game.tap": "SECOND",
        "in/b/all.zip/x/game.tap": "THIRD",
        "in/b/all.zip/in.zip/deep.tap": "DEEP",
        "in/packed.tap.gz": "PACKED",
        "in/no-extension": "SNIFFED",
        "in/listing.bas": "LISTED",
    }.items():
        row = found.pop(path)
        picture, listing = (folder / "out" / name for name in row["files"])
        assert row["status"] == "ok"
        assert words in row["text"]
        assert words in listing.read_text()
        assert picture.read_bytes().startswith(b"\x89PNG")
    assert {path: row["status"] for path, row in found.items()} == {
        f"in/odd.zip/{MARKUP} & #1.tap": "ok",
        "in/restless.tap": "timeout",
        "in/wrong.tap": "error",
        **dict.fromkeys(["in/empty.tap", "in/cut.zip", "in/odd.zip/next.nex", "in/drive.mdr.bz2"], "refused"),
    }
    assert all(row["cause"] for row in found.values() if row["status"] != "ok")
    assert found["in/drive.mdr.bz2"]["cause"] == "this is a Microdrive cartridge, and cannot be run"


@posix_only
def test_links_and_pipes_hold_nothing_up(tmp_path):
    write(tmp_path, numbered(1))
    (tmp_path / "in/loop").symlink_to(".")
    (tmp_path / "in/dangling.tap").symlink_to("nowhere")
    os.mkfifo(tmp_path / "in/pipe.tap")
    assert "3 programs: 1 ok, 2 refused" in rubberkey("batch", "in", "--out", "out", cwd=tmp_path).stdout


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_a_zip_that_come_to_one_path_each_have_a_row_that_opens(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for number, name in enumerate(["a//b.tap", "a/b.tap", "a/b.tap"]):
            archive.writestr(name, saying(f"NUMBER {number}"))
    rubberkey("batch", "a.zip", "--out", "out", cwd=tmp_path)
    found = rows(tmp_path / "out")
    for path, number in {"a.zip/a/b~2.tap": 0, "a.zip/a/b~3.tap": 1, "a.zip/a/b.tap": 2}.items():
        assert f"NUMBER {number}" in found[path]["text"]
        assert f"NUMBER {number}".encode() in open_media(tmp_path / path).value.source


def test_more_workers_than_windows_can_wait_for_at_once(monkeypatch):
    def wait(group, timeout):
        assert len(group) <= 63 and timeout is not None
        return [pipe for pipe in group if pipe == 150]

    monkeypatch.setattr(pool, "wait", wait)
    assert pool.first_ready(list(range(200))) == 150


def test_the_format_of_a_row(finished):
    folder, _ = finished
    row = rows(folder / "out")["in/a/game.tap"]
    assert re.fullmatch(r"(previews/\w\w/game-\w{12})\.png \1\.bas", " ".join(row.pop("files")))
    assert row.pop("text").split("\n")[-1] == "0 OK, 10:1"
    assert row == {
        "path": "in/a/game.tap",
        "sha256": hashlib.sha256(saying("FIRST")).hexdigest(),
        "status": "ok",
        "model": "48k",
        "report": "0 OK, 10:1",
        "cause": None,
        "warnings": [],
        "shows": "title",
        "started": '48K, LOAD "": it needs no more',
        "animation": None,
        "title": None,
        "publisher": None,
        "year": None,
        "side_of": None,
    }


def test_a_path_in_a_row_opens_in_other_commands(finished):
    folder, _ = finished
    assert "THIRD" in rubberkey("list", "in/b/all.zip/x/game.tap", cwd=folder).stdout


def test_summary_and_progress(finished):
    _, done = finished
    summary, gallery = done.stdout.splitlines()
    assert summary.split("; ") == [
        "14 programs: 8 ok, 1 error, 1 timeout, 4 refused",
        "1 other file passed over",
        "pictures: 8 title, 1 animation, 1 report",
    ]
    assert gallery == os.path.join("out", "index.html")
    assert re.fullmatch(r"(\d+)/\1 programs", done.stderr.splitlines()[-1])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [unquote(value) for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_in_the_gallery_names_and_screens_stay_text(finished):
    folder, _ = finished
    page = Page(folder / "out/index.html")
    assert [page.tags.count(tag) for tag in ("article", "img", "script")] == [14, 10, 1]
    assert MARKUP in page.text
    assert "</pre><script>x</script>" in page.text
    found = rows(folder / "out")
    stills = {name for row in found.values() for name in row["files"]}
    assert set(page.links) == stills | {found["in/restless.tap"]["animation"]}


@posix_only
def test_names_that_are_not_utf8_are_kept_apart(tmp_path):
    try:
        write(tmp_path / "in", {os.fsdecode(b"ni\xf1o.tap"): saying("A"), os.fsdecode(b"ni\xf2o.tap"): b""})
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert rubberkey("batch", "in", "--out", "out", cwd=tmp_path).returncode == 0
    assert list(rows(tmp_path / "out")) == [r"in/ni\xf1o.tap", r"in/ni\xf2o.tap"]


def test_the_results_do_not_depend_on_the_number_of_processes(tmp_path):
    write(tmp_path, numbered(6))
    for jobs in 1, 3:
        assert rubberkey("batch", "in", "--out", jobs, "--jobs", jobs, cwd=tmp_path).returncode == 0
    assert len(rows(tmp_path / "1")) == 6
    assert everything_in(tmp_path / "1") == everything_in(tmp_path / "3")


@pytest.mark.parametrize("out", ["in/out", "in"])
def test_results_inside_the_collection_are_not_taken_for_programs(tmp_path, out):
    write(tmp_path, numbered(1))
    for _ in range(2):
        assert rubberkey("batch", "in", "--out", out, cwd=tmp_path).returncode == 0
    assert list(rows(tmp_path / out)) == ["in/00.tap"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("none --out out", "none: no such file or folder"),
        ("site --out out", "site: no tape"),
        ("in --out in/00.tap", "in/00.tap: is a file"),
        ("in --out site", "site/index.html: not written by an earlier batch"),
        ("in --out out --rom in/00.tap", "in/00.tap"),
    ],
)
def test_bad_usage_is_one_line_and_writes_nothing(tmp_path, words, message):
    write(tmp_path, {**numbered(1), "site/index.html": b"Mine"})
    before = everything_in(tmp_path)
    done = rubberkey("batch", *words.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr.replace(os.sep, "/")
    assert everything_in(tmp_path) == before
