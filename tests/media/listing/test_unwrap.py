import textwrap

import pytest

from rubberkey import games
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import convert

JOINED, FOOTER = "joined to the line above", "skipped as a footer"


@pytest.mark.parametrize(
    ("page", "clean", "warning"),
    [
        ('10 PRINT "a";\n   AT 2,2;"b"\n20 CLS', '10 PRINT "a";AT 2,2;"b"\n20 CLS', f"line 2: {JOINED}"),
        ('10 PRINT "that the\nweb page"', '10 PRINT "that the web page"', "with a space added"),
        ('10 PRINT "you have\n20 lives"', '10 PRINT "you have 20 lives"', f"line 2: {JOINED}"),
        ('100 PRINT "press\n1 for yes;"', '100 PRINT "press 1 for yes;"', f"line 2: {JOINED}"),
        ("10 IF a THEN\nGO TO\n100: CLS", "10 IF a THEN GO TO 100: CLS", f"line 3: {JOINED}"),
        ("10 IF a\nTHEN CLS", "10 IF a THEN CLS", f"line 2: {JOINED}"),
        ("10 CLS:\nPRINT\n#0;a", "10 CLS: PRINT #0;a", f"line 3: {JOINED}"),
        ("10 REM a long\nremark\n20 CLS", "10 REM a long remark\n20 CLS", f"line 2: {JOINED}"),
        (
            "10 BORDER 0: PAPER 0: CLEAR 2479\n9\n20 CLS\nThe end",
            "10 BORDER 0: PAPER 0: CLEAR 24799\n20 CLS",
            JOINED,
        ),
        ("10 STOP\nAll listings are typed in.\n2 comments", "10 STOP", f"line 2: {FOOTER}"),
        ('10 PRINT "a";\nSee C:\\docs for more', '10 PRINT "a";', f"line 2: {FOOTER}"),
        ("10 REM end\n\n© 1984 Newcastle", "10 REM end", f"line 3: {FOOTER}"),
        ("10 CLS\nRUN", "10 CLS", f"line 2: {FOOTER}"),
        ("10 CLS\nContinued on page 5\n20 STOP", "10 CLS\n20 STOP", "line 2: skipped"),
        ("10 REM Versión ☃", "10 REM Version ?", "line 1: the Spectrum has no character ó"),
        ("l0 LET a=5\n20 CLS", "20 CLS", "line 1: skipped, but it looks like BASIC with a mistyped number"),
        ("LET a=5\n20 CLS", "20 CLS", "line 1: skipped, but it looks like BASIC with no line number"),
    ],
)
def test_a_page_gives_the_clean_program_and_says_what_was_done(page, clean, warning):
    found = convert.read(page)
    assert found.lines == convert.read(clean).lines
    assert any(warning in given for given in found.warnings), found.warnings


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("10 CLS\nPRINT 1\n30 STOP", "line 2: no line number, so it may be a line or more of the one"),
        ("10 REM start\nLET a=1\n30 STOP", "line 2: .* more of the REM"),
        ("10 CLS:\nCLS\n20 GO TO 1\n25\n30 STOP", "line 4: its digits may be a line number"),
        ('10 PRINT "this is cut at the wid\nth"', "line 2: .* with a space or without"),
        ("10 CLS\nl5 PRINT 1\n30 STOP", "line 2: its line number is mistyped; is 15 meant"),
        ('10 PRINT "a\n20 PRINT "b"', "line 1: a string has no closing quote"),
        ('10 LET rem=1: PRINT "é": REM é', "line 1: the Spectrum has no character é"),
        ("CLS\nCLS\n11 STOP\nCLS", "line 3: it cannot be line 11"),
    ],
)
def test_two_readings_stop_it(page, cause):
    with pytest.raises(MediaError, match=cause):
        convert.read(page)


def lines_of_a_game():
    rows = convert.write(convert.read(games.listing("twenty-one"))).splitlines()
    return [row for row in rows if row[0].isdigit() and "\\" not in row and "␣" not in row]


@pytest.mark.parametrize("width", [32, 64])
def test_a_whole_game_cut_as_on_a_screen(width):
    lines = lines_of_a_game()
    rows = [line[at : at + width].rstrip() for line in lines for at in range(0, len(line), width)]
    assert len(rows) > len(lines) + 5
    assert convert.read("\n".join(rows)).lines == convert.read("\n".join(lines)).lines


@pytest.mark.parametrize("width", [40, 60])
def test_a_whole_game_wrapped_at_spaces(width):
    lines = [" ".join(line.split()) for line in lines_of_a_game()]
    rows = [
        row
        for line in lines
        for row in textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
    ]
    assert len(rows) > len(lines) + 5
    assert convert.read("\n".join(rows)).lines == convert.read("\n".join(lines)).lines


@pytest.mark.parametrize(
    ("labelled", "numbered"),
    [
        ("DATA @a,@b\n@a: CLS\n@b: GO TO (@a)+1", "10 DATA 12,14\n12 CLS\n14 GO TO (12)+1"),
        ("GO TO @a-b\n@a: CLS\n@a-b: STOP", "10 GO TO 14\n12 CLS\n14 STOP"),
        ("GO SUB 5000: STOP\n5000 CLS\nRETURN", "10 GO SUB 5000: STOP\n5000 CLS\n5002 RETURN"),
        ("GO TO @far\n@far:\n900 CLS\nSTOP", "10 GO TO 900\n900 CLS\n902 STOP"),
    ],
)
def test_labels(labelled, numbered):
    assert convert.read(labelled) == convert.read(numbered)


@pytest.mark.parametrize("padding", [b"\0", b"\0" * 8, b"\x1a" * 100, b"\x1a" * 101, b"\x1a" + b"\0" * 50])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig"])
def test_a_padded_file(encoding, padding):
    assert convert.read('10 PRINT "£"\r\n'.encode(encoding) + padding).lines == b'\0\n\5\0\xf5"`"\r'


@pytest.mark.parametrize("start", [b"# \x81\n", b"# \x81x\n", b"\xef\xbb\xbf"])
def test_odd_bytes_do_not_change_the_encoding(start):
    assert convert.read(start + b'10 PRINT "\xa3"').lines == b'\0\n\5\0\xf5"`"\r'


def test_a_short_file_with_a_control_code_is_not_text():
    with pytest.raises(MediaError, match="not text"):
        convert.read(b'# \x1b[2J\n10 PRINT "\xa3"')


@pytest.mark.parametrize("listing", ['10 PRINT "\\{\x1b[2J}\\{42}"', "GO TO @a\x1b[2J"])
def test_no_control_code_gets_into_a_message(listing):
    with pytest.raises(MediaError, match=r"\?\[2J"):
        convert.read(listing)
