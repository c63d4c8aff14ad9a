import os

import pytest

from rubberkey.files.writing import save_media
from rubberkey.frontends.cli import main
from rubberkey_media.listing import convert
from rubberkey_media.snapshot.snapshot import CpuState, Snapshot, split_48k
from rubberkey_media.tape.block import code_blocks
from rubberkey_media.tape.tape import Tape
from tests.support import rubberkey

FIRST = '#name "first"\n#autostart 20\n#var a$: Str = "hi"\n10 REM ▚ £\n20 PRINT a$\n'
SECOND = '#name "second"\n#autostart none\n1 CLS\n'
CODE = code_blocks(b"code", 32768, b"\xc9")


def blocks(listing):
    return convert.read(listing.encode()).tape_blocks()


@pytest.fixture
def listed(tmp_path, capsys):
    def run(value, *options, name="in.tap"):
        save_media(tmp_path / name, value)
        return main(["list", str(tmp_path / name), *options]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("options", "listing"), [([], FIRST), (["--block", "5"], SECOND), (["--block", "6"], SECOND)]
)
def test_a_tape_with_several_programs(listed, options, listing):
    assert listed(Tape.of([*CODE, *blocks(FIRST), *blocks(SECOND)]), *options) == (0, listing, "")


@pytest.mark.parametrize(
    ("tape", "options", "cause"),
    [
        (CODE, [], "no BASIC program on the tape"),
        (
            [*CODE, *blocks(SECOND)],
            ["--block", "1"],
            "block 1 is no BASIC program; it has block 3 (Program: second)",
        ),
        (blocks(SECOND)[:1], [], "block 1 (Program: second, whose data is missing)"),
        (blocks(SECOND)[:1], ["--block", "1"], "is a header whose data is missing"),
    ],
)
def test_a_tape_without_that_program(listed, tape, options, cause):
    status, out, err = listed(Tape.of(tape), *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "in.tap: " in err and cause in err


def test_a_short_program_is_listed_as_far_as_it_goes(listed):
    header, data = blocks("10 CLS\n20 STOP")
    status, out, err = listed(Tape.of([header, data[:7]]))
    assert status == 0 and out.endswith("\n10 CLS\n")
    assert "block 2 has 6 of the program's 12 bytes" in err


def test_a_128k_snapshot_with_another_bank_paged_in(listed):
    ram = bytearray(49152)
    for pointer, address in (0x5C53, 0xBFFE), (0x5C4B, 0xC004), (0x5C59, 0xC005):  # PROG, VARS, E_LINE
        ram[pointer - 0x4000 : pointer - 0x3FFE] = address.to_bytes(2, "little")
    ram[0x7FFE:0x8005] = b"\0\1\2\0\xfb\r\x80"
    banks = dict.fromkeys(range(8), bytes(16384)) | split_48k(bytes(ram))
    snapshot = Snapshot("128k", CpuState(), banks, port_7ffd=7)
    assert listed(snapshot, name="in.szx") == (0, '#name ""\n#autostart none\n1 CLS\n', "")
    assert "a snapshot has no blocks" in listed(snapshot, "--block", "1", name="in.szx")[2]


def test_a_snapshot_without_basic(listed):
    status, _, err = listed(Snapshot("48k", CpuState(), split_48k(bytes(49152))), name="in.szx")
    assert status == 2 and "system variables are not set up" in err


def test_list_and_convert_give_the_tape_back_whatever_the_terminal(tmp_path):
    save_media(tmp_path / "a.tap", Tape.of(blocks(FIRST)))
    result = rubberkey("list", tmp_path / "a.tap", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    (tmp_path / "b.bas").write_text(result.stdout, encoding="utf-8")
    assert main(["convert", str(tmp_path / "b.bas"), str(tmp_path / "b.tap")]) == 0
    assert (tmp_path / "b.tap").read_bytes() == (tmp_path / "a.tap").read_bytes()


def test_an_ambiguous_listing_names_file_line_and_cure(tmp_path, capsys):
    (tmp_path / "a.bas").write_text('10 PRINT "\\a{B}"')
    assert main(["list", str(tmp_path / "a.bas")]) == 2
    assert "a.bas: line 1: " in (err := capsys.readouterr().err) and "--dialect" in err
    assert main(["list", str(tmp_path / "a.bas"), "--dialect", "bas2tap"]) == 0
    assert capsys.readouterr().out.endswith('10 PRINT "\\\\a\\b"\n')
