import zipfile

import pytest

import rubberkey
import rubberkey_roms as roms
from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from rubberkey_ula.models import MODELS
from tests.family import booted, need_rom
from tests.support import complaints


@pytest.fixture
def forget(tmp_path, monkeypatch):
    """Call it to leave only SkoolKit's ROMs and an empty folder of our own."""
    usual = roms.folders()[0]

    def forget():
        monkeypatch.setattr(roms, "own_folder", lambda: tmp_path / "own")
        monkeypatch.setattr(roms, "folders", lambda: [usual, tmp_path / "own"])
        roms.genuine.cache_clear()

    yield forget
    roms.genuine.cache_clear()


def test_a_missing_rom_gets_one_line_that_says_where_to_get_it(forget, capsys):
    forget()
    assert main(["run", "--model", "plus3"]) == 2
    (line,) = complaints(capsys)
    assert "plus3-0.rom" in line
    assert "spectrum-roms" in line
    assert main(["roms"]) == 0
    rows = dict(row.split()[:2] for row in capsys.readouterr().out.splitlines())
    assert (rows["pentagon"], rows["plus3"], rows["TR-DOS"]) == ("found", "missing:", "missing:")


@pytest.mark.parametrize("kind", ["joined", "folder", "zip"])
def test_roms_are_added_under_any_name_split_or_joined(kind, forget, tmp_path):
    need_rom("plus3")
    image, source = roms.genuine(MODELS["plus3"].roms), tmp_path / "source"
    halves = {"b.bin": image[:0x8000], "A.ROM": image[0x8000:], "other": bytes(0x4000)}
    if kind == "joined":
        source.write_bytes(image)
    elif kind == "folder":
        (source / "deep").mkdir(parents=True)
        for name, data in halves.items():
            (source / "deep" / name).write_bytes(data)
    else:
        with zipfile.ZipFile(source, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in halves.items():
                archive.writestr(name, data)
    forget()
    assert main(["roms", "add", str(source)]) == 0
    assert "Amstrad" in Spectrum("plus2a").screen.text


@pytest.mark.parametrize(
    ("data", "cause"), [(bytes(0x4000), "no ROM that"), (b"PK\3\4", "zip"), (None, "No such")]
)
def test_adding_something_else_keeps_nothing(data, cause, forget, tmp_path, capsys):
    forget()
    if data:
        (tmp_path / "a").write_bytes(data)
    assert main(["roms", "add", str(tmp_path / "a")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "own").exists()


def test_the_environment_names_more_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("RUBBERKEY_ROMS", str(tmp_path))
    assert tmp_path in roms.folders()


@pytest.mark.parametrize("model", ["plus3", "tc2048"])
def test_a_snapshot_whose_rom_is_missing_is_refused(model, forget, tmp_path, capsys):
    zx = booted(model)
    zx.load(b"10 CLEAR 32767: RANDOMIZE USR 32768")
    zx.load(bytes.fromhex("3e 02 cd 01 16 3e 41 76 d7 18 fa"), address=0x8000)  # prints an A every frame
    zx.run(frames=20)
    zx.save(tmp_path / "a.szx")
    forget()
    assert main(["run", str(tmp_path / "a.szx"), "--wait", "A" * 32]) == 2
    assert "rubberkey roms" in capsys.readouterr().err
    with pytest.raises(rubberkey.Error, match="not found"):
        Spectrum(model)
