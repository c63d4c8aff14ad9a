import json

from rubberkey.frontends.cli import main
from tests.media import samples as s


def info(capsys, name, *options):
    status = main(["info", str(s.ODD_FILES / name), *options])
    return status, *capsys.readouterr()


def test_a_tape_as_a_table(capsys):
    status, out, err = info(capsys, "bad-checksum.tap")
    assert status == 0
    assert out.splitlines()[0].endswith("bad-checksum.tap: .tap tape, 2 blocks, 0:09.2")
    assert [line.split() for line in out.splitlines()[2:]] == [
        ["1", "standard", "19", "ok", "0:06.1", "Program:", "odd", "LINE", "10"],
        ["2", "standard", "16", "wrong", "0:03.1", "Data:", "14", "bytes,", "flag", "255"],
    ]
    assert "block 2" in err


def test_a_tape_as_json(capsys):
    facts = json.loads(info(capsys, "really-tzx.tap", "--json")[1])
    assert (facts["type"], facts["format"], facts["warnings"]) == ("tape", "tzx", [])
    assert facts["blocks"][0] == {
        "number": 1,
        "kind": "standard",
        "description": "Program: odd LINE 10",
        "length": 19,
        "flag": 0,
        "checksum_ok": True,
        "standard": True,
        "seconds": round(sum(s.rom_pulses(s.HEADER)) / s.CLOCK + 1, 3),
        "header": {"type": "program", "name": "odd", "length": 14, "param1": 10, "param2": 14},
    }


def test_a_snapshot(capsys):
    out = info(capsys, "clean128.z80")[1]
    for fact in "of a 128K", "AF' 8A9B", "PC  8000", "R 85", "bank 0 at C000":
        assert fact in out
    facts = json.loads(info(capsys, "clean48.z80", "--json")[1])
    assert (facts["model"], facts["registers"]["hl_"], facts["border"]) == ("48k", 0x789A, 0)


def test_a_screen(capsys, tmp_path):
    (tmp_path / "a.scr").write_bytes(b"\x80" * 6912)
    assert info(capsys, tmp_path / "a.scr")[1].endswith(".scr screen, 256 x 192, with FLASH\n")


def test_a_bad_file_gets_one_line_and_status_2(capsys):
    line = f"rubberkey: {s.ODD_FILES / 'web-page.tap'}: this is a web page, not a tape\n"
    assert info(capsys, "web-page.tap") == (2, "", line)
