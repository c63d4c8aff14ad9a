import pytest

from rubberkey_media import labels
from rubberkey_media.errors import MediaError
from tests.rubberkey.debug.assembly import assemble


def test_pasmo():
    _, symbols = assemble(" org 40000\nstart: nop\na_very_long_name.part: ret\nFIVE equ 5\n")
    found = {label.name: label.value for label in labels.read(symbols).labels}
    assert found == {"start": 40000, "a_very_long_name.part": 40001, "FIVE": 5}


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ("main.loop: EQU 0x00008003", ("main.loop", 0x8003, False)),
        ("main: equ 0x8000\r", ("main", 0x8000, False)),
        ("02:0010 sprites", ("sprites", 0x8010, False)),
        ("07:0010 music", ("music", 0xC010, False)),
        (":1234 loose", ("loose", 0x1234, False)),
        ("_main      = $8123 ; addr, public, , main_c, code_compiler, main.c:7", ("_main", 0x8123, False)),
        ("_far = $04C000 ; addr, public, , far_c, BANK_04, far.c:1", ("_far", 0xC000, False)),
        ("CRT_ORG_CODE = $8000 ; const, local, , zx_crt, , zx.asm:9", ("CRT_ORG_CODE", 0x8000, True)),
        ("DEFC start = $8000", ("start", 0x8000, False)),
    ],
)
def test_sjasmplus_and_z88dk(row, label):
    found = labels.read(f"; a remark\n\nPUBLIC start\n{row}\n".encode()).labels
    assert [each[:3] for each in found] == [label]


@pytest.mark.parametrize(
    ("data", "problem"), [(b"", "no labels"), (b"\0\1", "not text"), (b"a EQU 1\nb EQU a+1", "line 2")]
)
def test_other_files_are_refused(data, problem):
    with pytest.raises(MediaError, match=problem):
        labels.read(data)
