import random
from dataclasses import replace

import pytest

from rubberkey_media.basic import tokens
from rubberkey_media.basic.program import Program
from rubberkey_media.listing import convert, lister

ONE = b"1\x0e\x00\x00\x01\x00\x00"


def line(body, number=10, length=None):
    return number.to_bytes(2, "big") + (len(body) if length is None else length).to_bytes(2, "little") + body


def assert_converts_back(program):
    listing = convert.write(program).encode()
    assert convert.is_listing(listing)
    assert replace(convert.read(listing), warnings=()) == program


@pytest.mark.parametrize(
    ("stored", "listing"),
    [
        (line(b"\xfaa\xc7" + ONE + b"\xcb\xf5\xba(\xa5*b):\xfb\r"), "10 IF a<=1 THEN PRINT INT (RND*b): CLS"),
        (line(b'\xf5"`\x7f\x86\x90\\^\x80"\r'), r'10 PRINT "£©▚\a\\^\{128}"'),
        (line(b'\xf5\xb0"2*\xa7\x10\x02\x16\x01\x0a"\r'), r'10 PRINT VAL "2*\{PI}\{INK 2}\{AT 1,10}"'),
        (line(b'\xf5"{A} {so}"\r'), r'10 PRINT "\{123}A} \{123}so}"'),
        (line(b"\xea!\x00\r\xc9 \r"), r"10 REM !\{0}\{13}\{<>}␣"),
        (line(b"\xec1\x0e\x00\x00\xe8\x03\x00\r"), r"10 GO TO 1\{=1000}"),
        (line(b"\xf5.5\x0e\x7f\x7f\xff\xff\xff,.5\x0e\x80\0\0\0\0,7\r"), r"10 PRINT .5,.5\{=0.5},7\{=}"),
        (line(b"\xf51\x0e\x00\x01\x02\x03\x04\r"), r"10 PRINT 1\{=0x0001020304}"),
        (line(b"\xe4a, 1 " + ONE[1:] + b"," + ONE + b" \r"), r"10 DATA a,␣1␣,1\{32}"),
        (line(b"\xcef(x\x0e=x*xx)=x*x\r"), "10 DEF FN f(x)=x*x"),
        (line(b"\xcef(x)=x\r"), r"10 DEF FN f(x\{=})=x"),
        (line(b"\xf1to=a:\xf5to\r"), "10 LET to=a: PRINT to"),
        (line(b"\xf5pi\r"), r"10 PRINT \{112}\{105}"),
        (line(b"\xa4a$\r"), "10 PLAY a$"),
        (line(b"\xfb\r", length=65535), r"10 CLS\{length=65535}"),
        (line(b"\xfb"), r"10 CLS\{no enter}"),
        (line(b"\xfb\r", 20) + line(b"\xe2\r", 0), "#verbatim\n20 CLS\n0 STOP"),
        (line(b"\xfb\r") + b"\xf3\xaf", "10 CLS\n#bytes F3 AF"),
    ],
)
def test_escapes_appear_only_where_they_are_needed(stored, listing):
    assert lister.program_lines(stored) == listing + "\n"
    assert convert.read(listing.encode()).lines == stored


def test_headers():
    saved = bytes.fromhex(
        "61 7D4CCCCCCD  E9 0000030000 00000A0000 00FFFFFF00 1400 02  C1 0500 01 0200 2291  80 01"
    )
    program = Program(line(b"\xfb\r"), saved, b'a"b\xaf      ', None)
    assert convert.write(program).splitlines() == [
        r'#name "a"b\{CODE}"',
        "#autostart none",
        "#var a: Num = 0.1",
        "#var i: NumFOR = 3, 10, -1, 20, 2",
        r'#var a$: StrArray(2) = ""\b"',
        "#var-bytes 80 01",
        "10 CLS",
    ]
    assert_converts_back(program)


def test_any_bytes_convert_back():
    rng = random.Random(5)
    words = [spelling.encode() for word in tokens.CODES for spelling in (word, word.lower())]
    signs = [bytes([code]) for code in b'   "":()=$,{}\\#<>.e01\xea\xf1\xce\xc4\xcb\xe3']
    traps = [ONE, ONE[1:], b"\xf1ink=", b"\xf1a b=", b"a b", b"\xf1t=", b"cost", b"{A}", b"\xcef(x", b"0x1"]
    parts = [bytes([code]) for code in range(256)] + words + 6 * signs + 10 * traps
    for _ in range(600):
        lines = b""
        for number in range(rng.randrange(4)):
            body = b"".join(rng.choices(parts, k=rng.randrange(9))) + b"\r" * (rng.random() < 0.95)
            length = None if rng.random() < 0.95 else rng.randrange(300)
            lines += line(body, number if rng.random() < 0.95 else rng.randrange(17000), length)
        saved = rng.choice(
            [b"", b"\x74" + rng.randbytes(5), b"\x41\3\0" + rng.randbytes(3), rng.randbytes(30)]
        )
        assert_converts_back(Program(lines, saved, rng.randbytes(10), rng.choice([None, 0, 32767])))


def test_a_long_line_of_machine_code_converts_back():
    assert_converts_back(Program(line(random.Random(1).randbytes(8000).replace(b"\xea", b""))))
