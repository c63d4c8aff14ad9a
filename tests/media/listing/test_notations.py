"""Listings in other tools' notations, and as pages and terminals save them."""

import pytest

from rubberkey import Error
from rubberkey.basic.extract import program_in
from rubberkey.files.opening import open_media
from rubberkey_media.basic.program import Program
from rubberkey_media.errors import MediaError
from rubberkey_media.listing import convert, lister
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/files"


def listed(source, **options):
    return lister.program_lines(convert.read(source, **options).lines).splitlines()


def body(text, **options):
    return convert.read(text, **options).lines[4:-1]


@pytest.mark.filterwarnings("ignore:.*a statement starts with '}'")
@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("input-pi.bas", b"\0\n\3\0\xee\xa7\r"),
        ("udg-brackets.bas", b'\xaf"\x90";" ";\xb1"\x91\xa4"\r'),
        ("enter-escape.bas", b'\xeaup\rdown\r\0\x14\x0e\0\xf5"left\6right"\r'),
        ("number-escape.bas", b"\xf50\x0e\0\0\xd2\4\0\r\0\x14\t\0\xf57\x0e\0\0\x39\5\0\r"),
        ("number-escape.bas", b"\xf51\x0e\x80\x80\0\0\0\r"),
        ("web-page.html", b"\0\n\x0b\0\xf1a=6\x0e\0\0\6\0\0\r"),
        ("web-page.html", b'\xfaa<7\x0e\0\0\7\0\0\xcb\xf5"answer ";a*7\x0e\0\0\7\0\0\r'),
        ("terminal-colours.bas", b'\0\n\t\0\xf5"first"\r'),
        ("colour-first.bas", b'\0\n\x0b\0\x10\2\xf5"first"\r'),
        ("timex-first.bas", b"}8\x0e\0\0\x08\0\0,15"),
        ("timex-after-colour.bas", b"\x10\2}8\x0e"),
        ("two-cases.bas", b"\xf5line*2"),
        ("label-step.bas", (8005).to_bytes(2) + b"\n\0\xe422"),
        ("basic.dck.gz", b'\0\n\x11\0\xf5"from the dock"\r\0\x14'),
    ],
)
def test_what_is_stored(name, stored):
    assert stored in program_in(open_media(CASES / name)).lines


def test_a_cartridges_program_ends_at_its_marker():
    lines = program_in(open_media(CASES / "basic.dck.gz")).lines
    assert lister.program_lines(lines) == '10 PRINT "from the dock"\n20 PRINT 6*7\n'


def test_a_dos_code_page_is_named_only_where_it_may_be_the_cause():
    with pytest.raises(Error, match=r"DOS code page.*UTF-8"):
        open_media(CASES / "cp437.bas")
    with pytest.raises(MediaError, match=r"\(U\+00DF\)$"):
        convert.read('10 PRINT "Straße"'.encode())


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("10 input pi: print pi", b"\xee\xa7:\xf5\xa7"),
        ("10 INPUT RND: PRINT RND", b"\xee\xa5:\xf5\xa5"),
        ("10 INPUT pi: PRINT pi", b"\xeepi:\xf5pi"),
        ("10 READ PI: PRINT PI", b"\xe3PI:\xf5PI"),
        ("10 READ line: PRINT LINE-Line", b"\xf5LINE-Line"),
        ("10 READ line: INPUT LINE a$", b"\xee\xcaa$"),
        ("10 READ abs: PRINT ABS -abs", b"\xf5\xbd-abs"),
        ("10 READ pi: PRINT PI*pi", b"\xf5\xa7*pi"),
        ("10 LET Last Line=a: PRINT last line", b"\xf5last line"),
        ("10 \\{INK 2}READ ink: PRINT ink", b"\xf5ink"),
        ("10 PRINT a\\{ number +1.5E3 }", b"a\x0e\x8b\x3b\x80\0\0"),
        ('10 PRINT "{ENTER}"', b'"{ENTER}"'),
        ('10 PRINT "{A}[UDG-B]"', b'"\x90\x91"'),
    ],
)
def test_keywords_names_and_escapes(text, end):
    assert body(text).endswith(end)


def test_brackets_that_are_only_text_survive():
    assert body('10 PRINT "[UDG-A]"', dialect="plain") == b'\xf5"[UDG-A]"'
    for line in b'\xf5"[UDG-A]"\r', b"\xea[UDG-A]\r", b"\xf5[UDG-A]\r":
        stored = bytes([0, 10, len(line), 0]) + line
        assert convert.read(convert.write(Program(stored))).lines == stored


def test_an_unknown_escape_gets_a_warning():
    assert "\\{ENTR} is no zmakebas escape" in convert.read('10 PRINT "\\{ENTR}"').warnings[0]


def test_a_step_lasts_until_the_next():
    rows = listed("100+10 CLS\nGO TO @end\n200 CLS\nCLS\n@end: 300+1 STOP\nCLS")
    assert rows == ["100 CLS", "110 GO TO 300", "200 CLS", "210 CLS", "300 STOP", "301 CLS"]
    with pytest.raises(MediaError, match="cannot be 0"):
        convert.read("10+0 CLS\nCLS")


@pytest.mark.parametrize(
    "page",
    [
        '<pre>10 IF a<b THEN PRINT "<"\n20 <b>STOP</b></pre>',
        '<html><h1>10 Print tips</h1><p>10&nbsp;IF a&lt;b THEN PRINT "&#60;"<br>20 STOP</p></html>',
        '<!-- saved -->\n<p>5 LOAD it</p><pre\n id="a">10 IF a&lt;b THEN PRINT "&lt;"\n20 STOP</pre>Bye',
        '\x1b[1;32m10\x1b[0m \x1b[34mIF\x1b[0m a<b \x1b[34mTHEN PRINT\x1b(B\x1b[m "<"\n\x1b[32m20 STOP\x1b[K',
    ],
)
def test_markup_is_dropped(page):
    program = program_in(open_media(page.encode()))
    assert lister.program_lines(program.lines) == '10 IF a<b THEN PRINT "<"\n20 STOP\n'


def test_a_pages_rows_keep_their_numbers():
    assert convert.source_lines((CASES / "web-page.html").read_bytes()) == {10: 3, 20: 4}


@pytest.mark.parametrize("name", ["a.bas", "a.tap"])
def test_a_page_without_basic_is_called_a_page(name):
    with pytest.raises(Error, match="this is a web page"):
        open_media(b"<html><h1>301 Moved Permanently</h1></html>", name=name)
