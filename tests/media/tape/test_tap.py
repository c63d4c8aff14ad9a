import random

import pytest

from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.tape import Tape
from tests.media import samples as s


def test_blocks_say_what_they_hold():
    first, second = formats.read(s.odd("clean.tap")).blocks
    assert (first.description, first.header, first.data) == (
        "Program: odd LINE 10",
        (0, "odd", 14, 10, 14),
        s.HEADER,
    )
    assert (second.description, second.header, second.data) == ("Data: 14 bytes, flag 255", None, s.DATA)


def test_pulses_are_the_roms_with_a_second_after_each_block():
    silence = [3500, 3_496_500]
    assert s.lengths(Tape.of(s.PUFFIN)) == s.rom_pulses(s.HEADER) + silence + s.rom_pulses(s.DATA) + silence


def test_a_cut_block_is_left_for_the_rom_to_fail_on():
    cut = formats.read(s.odd("cut-program.tap")).blocks[1]
    assert (cut.data, cut.standard) == (s.DATA[:10], False)


def test_a_tape_cut_in_its_first_block_still_opens():
    assert "block 1 is cut short" in formats.read(s.tap(s.HEADER)[:9], "a.tap").warnings[0]


def test_zeros_at_the_end_are_one_warning():
    assert formats.read(s.tap(*s.PUFFIN) + bytes(5000)).warnings == ("ignored 5,000 stray bytes at the end",)


def test_warnings_are_few_however_bad_the_tape():
    warnings = formats.read(s.tap(s.HEADER, *[b"\xff\x01\x02"] * 500)).warnings
    assert (len(warnings), warnings[-1]) == (12, "and 489 more warnings")


@pytest.mark.parametrize("data", [bytes(1000), b"\x01", random.Random(1).randbytes(100_000)], ids=len)
def test_bytes_with_no_block_in_them_are_refused(data):
    with pytest.raises(MediaError, match="not a tape"):
        formats.read(data, "a.tap")
