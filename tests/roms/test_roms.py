import hashlib
import os

import pytest

import rubberkey
import rubberkey_roms as roms
from rubberkey import Spectrum
from tests.media import samples


def patched(path, address, data):
    image = bytearray(roms.genuine(("48.rom",)))
    image[address : address + len(data)] = data
    path.write_bytes(image)
    return path


def test_the_machines_hold_the_genuine_images():
    assert hashlib.sha1(Spectrum().memory[:0x4000]).hexdigest() == "5ea7c2b824672e914525d1d5c419d71b84a426a2"
    assert hashlib.sha1(Spectrum("128k").memory[:0x4000]).hexdigest().startswith("4f4b11ec22326280bdb9")


def test_another_rom_by_argument_or_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("RUBBERKEY_ROM", str(patched(tmp_path / "a.rom", 0x153B, b"2026")))
    assert "© 2026 Sinclair" in Spectrum().screen.text
    assert "© 1999 Sinclair" in Spectrum(rom=patched(tmp_path / "b.rom", 0x153B, b"1999")).screen.text


def test_the_128k_takes_one_file_or_a_pair(tmp_path, monkeypatch):
    image = roms.genuine(("128-0.rom", "128-1.rom")).replace(b"Tape Loade", b"Tape Reade")
    files = {"both": image, "0": image[:0x4000], "1": image[0x4000:]}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    assert "Tape Reader" in Spectrum("128k", rom="both").screen.text
    assert "Tape Reader" in Spectrum("128k", rom=("0", "1")).screen.text
    monkeypatch.setenv("RUBBERKEY_ROM", f"0{os.pathsep}1")
    assert "Tape Reader" in Spectrum("128k").screen.text


def test_a_changed_tape_routine_is_run_and_not_skipped(tmp_path):
    def frames_to_load(rom):
        zx = Spectrum(rom=rom)
        zx.tape.insert(samples.tap(*samples.PUFFIN))
        zx.type('LOAD ""\n')
        zx.wait_for("PUFFIN")
        return zx.frames

    assert frames_to_load(patched(tmp_path / "a.rom", 0x153B, b"2026")) < 50
    assert frames_to_load(patched(tmp_path / "b.rom", 0x0568, b"\x04")) > 400  # a green border


def test_a_rom_with_a_changed_editor_still_loads_a_tape(tmp_path):
    zx = Spectrum(rom=patched(tmp_path / "a.rom", 0x10AF, b"\xb7"))  # OR A for AND A
    zx.load(samples.tap(*samples.PUFFIN))
    zx.run(frames=10)
    assert zx.screen.text.split()[2:] == ["PUFFIN", "0", "OK,", "10:1"]


@pytest.mark.parametrize(
    ("model", "size", "cause"),
    [("48k", 0, "0 bytes"), ("48k", 16385, "16385 bytes"), ("128k", 16384, "32768 are"), ("48k", None, "")],
)
def test_a_wrong_rom_gets_one_line(model, size, cause, tmp_path):
    if size is not None:
        (tmp_path / "a.rom").write_bytes(bytes(size))
    with pytest.raises(rubberkey.Error, match=rf"a\.rom: .*{cause}"):
        Spectrum(model, rom=tmp_path / "a.rom")
