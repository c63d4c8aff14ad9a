import pytest

from rubberkey_media.basic.program import Program
from rubberkey_media.listing import convert

ONE = b"1\x0e\0\0\1\0\0"


def line(body):
    return b"\0\n" + bytes([len(body) + 1, 0]) + body + b"\r"


@pytest.mark.parametrize(
    ("statements", "body"),
    [
        ("ON ERR GO TO 1", b"{\xec" + ONE),
        ("CLS : ON ERR RESET : ON ERR CONTINUE", b"\xfb:{\x7f:{\xe8"),
        ("SOUND a,b;c,d", b"}a,b;c,d"),
        ("IF a THEN DELETE 1,", b"\xfaa\xcb\x0c" + ONE + b","),
        ('PRINT STICK (a,b);FREE;"{|}~©"', b'\xf5|(a,b);~;"{|}~\x7f"'),
        ("RESET : LET free=FREE: PRINT free", b"\x7f:\xf1free=~:\xf5free"),
    ],
)
def test_both_directions(statements, body):
    assert convert.read(f"10 {statements}").lines == line(body)
    assert convert.write(Program(line(body))).splitlines()[2:] == [f"10 {statements}"]


def test_free_alone_is_a_variable_until_the_dialect_is_named():
    assert convert.read("10 PRINT FREE").lines == line(b"\xf5FREE")
    assert convert.read("10 PRINT FREE", dialect="ts2068").lines == line(b"\xf5~")
    listing = convert.write(Program(line(b"\xf5~")))
    assert listing.endswith("#dialect ts2068\n10 PRINT FREE\n")
    assert convert.read(listing).lines == line(b"\xf5~")


@pytest.mark.parametrize(
    "body", [b"\xf1sound=stick", b"RESET", b'\xf5":RESET"', b"\xea:SOUND a,b", b"\xf5STICK(a,b)"]
)
def test_the_same_words_on_a_spectrum_stay_letters(body):
    assert convert.read(convert.write(Program(line(body)))).lines == line(body)


def test_a_title_is_not_taken_for_a_line():
    assert convert.read("2068 Sound effects, by Ann\n10 CLS").lines == line(b"\xfb")


@pytest.mark.parametrize(("signs", "body"), [("}a,b;c,d", b"}a,b;c,d"), ("CLS: {GO TO a", b"\xfb:{\xeca")])
def test_a_command_as_a_spectrum_lists_it_is_no_slip(signs, body):
    program = convert.read(f"10 {signs}")
    assert (program.lines, [*program.warnings]) == (line(body), [])


def test_a_stray_brace_is_still_a_slip():
    assert "no command" in convert.read("10 CLS: }").warnings[0]
