import json
import zipfile
from html.parser import HTMLParser

from rubberkey.frontends.batch.collection import Collection
from rubberkey.frontends.batch.jobs import BatchOptions, Facts
from rubberkey.frontends.batch.run import run_batch
from rubberkey.frontends.batch.worker import examine
from rubberkey_media import formats
from rubberkey_media.disk import catalogue
from tests import sides
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import blocks, rows, tape, write
from tests.support import PROJECT


def batch(folder, monkeypatch):
    monkeypatch.chdir(folder)
    summary = run_batch(["in"], folder / "out", BatchOptions(), lambda jobs: (examine(job) for job in jobs))
    return summary, rows(folder / "out")


def test_a_side_that_comes_later_is_paired_and_used(tmp_path, monkeypatch):
    first, second = "in/G (1985)(Acme)(Side A).zip", "in/G (1985)(Acme)(Side B).zip"
    (tmp_path / "in").mkdir()
    for path, data, shows in zip(
        (first, second), sides.BY_NAME, ("waiting for a tape", "title"), strict=True
    ):
        with zipfile.ZipFile(tmp_path / path, "w") as archive:
            archive.writestr("G.TAP", data)
        summary, found = batch(tmp_path, monkeypatch)
        assert found[f"{first}/G.TAP"]["shows"] == shows
    program, side = found.values()
    assert "GOT 42" in program["text"] and "1 further side with nothing to run" in summary
    assert [program[key] for key in Facts._fields] == ["G", "Acme", 1985, None]
    assert (side["status"], side["side_of"], side["files"]) == ("ok", program["path"], [])


def test_an_older_row_gains_its_title_without_being_run(tmp_path, monkeypatch):
    write(tmp_path, {"in/G (1985)(Acme).tap": tape("10 PRINT 1")})
    (row,) = batch(tmp_path, monkeypatch)[1].values()
    older = {key: value for key, value in row.items() if key not in Facts._fields}
    (tmp_path / "out/results.jsonl").write_text(json.dumps(older) + "\n")
    summary, found = batch(tmp_path, monkeypatch)
    assert "1 already done" in summary and [*found.values()] == [row]


def test_credits_stay_text_in_the_gallery(tmp_path, monkeypatch):
    title, publisher = '"><img src=x>{cards}', "</script><b>"
    info = samples.archive({0: title.encode(), 1: publisher.encode()})
    write(tmp_path, {"in/a.tzx": samples.tzx(info, *map(samples.standard, blocks("10 PRINT 1")))})
    batch(tmp_path, monkeypatch)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed((tmp_path / "out/index.html").read_text("utf-8"))
    card = dict(dict(tags)["article"])
    assert (card["data-title"], card["data-publisher"], card["data-model"]) == (title, publisher, "48K")
    assert {title, publisher} <= {*texts} and [name for name, _ in tags].count("img") == 1


def test_a_lone_side_of_turbo_data_is_refused(tmp_path, monkeypatch):
    level = samples.turbo(samples.block(0x88, bytes(50)), timing=(2168, 667, 735, 400, 800, 3223))
    write(tmp_path, {"in/levels.tzx": samples.tzx(level)})
    (row,) = batch(tmp_path, monkeypatch)[1].values()
    assert (row["status"], row["model"], row["files"]) == ("refused", None, [])
    assert "only data" in row["cause"]


def test_a_zip_of_hobeta_files_is_one_disk(tmp_path):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        for name in "table.$C", "hello.$B":
            archive.write(PROJECT / "tests/cases/files" / name, name)
    ((path, data),) = ((found.path, found.read()) for found in Collection([str(tmp_path)], tmp_path / "out"))
    assert path.endswith("g.zip/hello.$B")
    assert [file.kind for file in catalogue.files_on(formats.read(data, path))] == ["program", "code"]
