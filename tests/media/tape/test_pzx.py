import struct

from rubberkey_media import formats
from tests.media import samples as s


def read(*chunks):
    return formats.read(s.pzx(*chunks))


def test_pilot_data_and_pause_make_one_standard_block():
    tape = read(s.pzx_standard(s.HEADER))
    assert [(block.kind, block.standard, block.data) for block in tape.blocks] == [
        ("standard", True, s.HEADER)
    ]
    assert s.lengths(tape) == [*s.rom_pulses(s.HEADER), 945, s.CLOCK]


def test_pulses_have_repeats_long_forms_and_a_starting_level():
    tape = read(s.pzx_pulses(0, 0x8002, 100, 0x8001, 0x8001, 0x0002, 0x8000, 0x9000), s.pzx_pulses(7))
    assert s.heard(tape)[:-1] == [(1, 100), (0, 100), (1, 0x10002), (0, 0x9000), (0, 7)]


def test_bits_may_differ_in_their_number_of_pulses():
    data = struct.pack("<IHBB4H", 3, 9, 1, 3, 10, 20, 30, 40) + b"\x5f"
    assert s.heard(read(s.chunk(b"DATA", data)))[:-1] == [(0, 10), (1, 20), (0, 30), (1, 40), (0, 10), (1, 9)]


def test_a_pause_keeps_its_level_however_long():
    heard = s.heard(read(s.chunk(b"PAUS", b"\xff" * 4)))
    assert ({level for level, _ in heard}, sum(length for _, length in heard)) == ({1}, 0x7FFFFFFF)


def test_notes_stops_and_unknown_chunks():
    tape = read(
        s.chunk(b"PZXT", b"\x01\x00Puffin\0Year\x001984"),
        s.chunk(b"BRWS", b"Level 2"),
        s.chunk(b"STOP", b"\1\0"),
        s.chunk(b"what", b"?"),
        b"PULS\xff",
    )
    descriptions = ["Title: Puffin; Year: 1984", "Level 2", "Stop the tape on a 48K", "ID what"]
    assert [block.description for block in tape.blocks] == descriptions
    assert tape.warnings == ("block 4 has the unknown ID what and was skipped", "block 5 is cut short")
