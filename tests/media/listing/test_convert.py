import subprocess

import pytest

from rubberkey_media.errors import MediaError
from rubberkey_media.listing import convert
from tests.support import program, shared

ONE = b"1\x0e\x00\x00\x01\x00\x00"
TEN = b"10\x0e\x00\x00\x0a\x00\x00"
LISTING = '10 PRINT "£1 ©";a-1\n20 GO TO 10\n'
STORED = b'\x00\x0a\x12\x00\xf5"`1 \x7f";a-' + ONE + b"\r\x00\x14\x0a\x00\xec" + TEN + b"\r"


def read(listing, **options):
    return convert.read(listing.encode(), **options)


def body(statements, **options):
    """The stored bytes of one line, between its length and its ENTER."""
    return read(f"10 {statements}", **options).lines[4:-1]


@pytest.mark.parametrize(
    "data",
    [
        *(
            LISTING.encode(name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
        ),
        LISTING.replace("\n", "\r\n").encode() + b"\x1a",
        LISTING.replace("\n", "\r").encode(),
        LISTING.replace(" ", "\u00a0").encode("cp1252"),
        "10 PRINT “£1 ©”;a–1\n20 GO TO 10".encode("cp1252"),
        '10 PRINT "£1 ©″;a-1\n20 GO TO 10'.encode(),
        '\n\n   10\tprint   "£1 ©" ; a - 1  \n\n  20>goto10\n\n'.encode(),
        '20 Go  To 10\n10PRINT"£1 ©";a-1'.encode(),
        f"Prices – a démo\n=====\nPrint it out!\n\n```basic\n{LISTING}```\n".encode(),
        f"# name of the game\n{LISTING}".encode(),
        b'10 PRINT "`1 \\*";\\\n   a-1\n20 GO TO 10',
        b'10 PRINT "`1 {(C)}";a-1\n20 GO TO 10',
    ],
)
def test_a_listing_as_people_paste_it(data):
    found = convert.read(data)
    assert (found.lines, found.autostart, found.warnings) == (STORED, 10, ())
    assert convert.is_listing(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(("string", "stored"), [("", b""), ("£", b"`"), ("©▛█BUST", b"\x7f\x8b\x8fBUST")])
def test_a_short_listing_is_not_taken_for_another_encoding(string, stored, encoding):
    assert convert.read(f'10 PRINT "{string}"'.encode(encoding)).lines[5:-1] == b'"' + stored + b'"'


def test_text_that_is_already_decoded():
    assert convert.read(LISTING).lines == STORED


@pytest.mark.parametrize("title", ["3D Maze", "2048 for the Spectrum", "1984 Newcastle", "21 Letters"])
def test_a_title_that_starts_with_a_number(title):
    found = read(f"{title}\n{LISTING}")
    assert found.lines == STORED
    assert found.warnings == ("line 1: taken for a title, as no command follows its number",)


@pytest.mark.parametrize(
    "data",
    [b"", b"Stop\n", b"<html>\n404 Not Found\n</html>", b"\x13\0\0\n10 PRINT 1", b"\xff" * 99],
)
def test_other_files_are_no_listings(data):
    assert not convert.is_listing(data)


@pytest.mark.parametrize(
    ("statements", "stored"),
    [
        ("PRINT TOT,USER,total,a1", b"\xf5TOT,USER,total,a1"),
        ("PRINT10", b"\xf5" + TEN),
        ("PRINT INKEY$;INK in a;VAL$ a$;val a$", b"\xf5\xa6;\xd9\xbfa;\xaea$;\xb0a$"),
        ("FORi=1TOn STEP10:NEXTi", b"\xebi=" + ONE + b"\xccn\xcd" + TEN + b":\xf3i"),
        ("IF a< >b OR a≤b THENRANDOMISE", b"\xfaa\xc9b\xc5a\xc7b\xcb\xf9"),
        ("PRINT CHR$a;LENa$;FNf(x)", b"\xf5\xc2a;\xb1a$;\xa8f(x)"),
        ("PRINT a$(TO1)", b"\xf5a$(\xcc" + ONE + b")"),
        ("OPEN#1,a$: CLOSE #1", b"\xd3" + ONE + b",a$:\xd4" + ONE),
        ("LET my  var=my var", b"\xf1my  var=my var"),
        ("LET time to go=a: PRINT time to go", b"\xf1time to go=a:\xf5time to go"),
        ("LET ink=a: INK ink: PRINT ink ink;ink", b"\xf1ink=a:\xd9ink:\xf5\xd9ink;ink"),
        ("READ in1,pi: PRINT in1,pi,PI,to1$", b"\xe3in1,pi:\xf5in1,pi,\xa7,\xcc" + ONE + b"$"),
        ("LET t=a: LET cost=t: PRINT cost", b"\xf1t=a:\xf1cost=t:\xf5cost"),
        ('PRINT "to be: ""or"" 1"', b'\xf5"to be: ""or"" 1"'),
        ('PRINT "say “to”"', b'\xf5"say ""to"""'),
        ('REM  print 1: "to  ', b'\xea print 1: "to'),
        (
            "PRINT BIN 10 1,BIN 0x1F,BIN",
            b"\xf5\xc4101\x0e\0\0\5\0\0,\xc40x1F\x0e\0\0\x1f\0\0,\xc4\x0e\0\0\0\0\0",
        ),
        ("PLAY a$: PRINT play", b"\xa4a$:\xf5play"),
        ('PRINT "▝▚█ⒶⓊ↑"', b'\xf5"\x81\x86\x8f\x90\xa4^"'),
        (r'PRINT "/\ {x y}"', b'\xf5"/\\ {x y}"'),
        (r"""REM \a\U\\\@\`\*\ '\:.\{42}\{0x2A}\#042\  """, b"\xea\x90\xa4\\@`\x7f\x81\x8e***\x80"),
        (r"REM \{i2p7b1f0}\{vi}\{vn}", b"\xea\x10\2\x11\7\x13\1\x12\0\x14\1\x14\0"),
        (r"REM \{PI}\{INK 2}\{TAB 300}", b"\xea\xa7\x10\2\x17\x2c\1"),
        (
            "REM {A}{U}{-1}{-8}{+1}{+8}{2A}{INK 2}{AT 1,10}\tx",
            b"\xea\x90\xa4\x81\x80\x8e\x8f*\x10\2\x16\1\x0a\6x",
        ),
        (r"PRINT 1\{=10},1\{=},1␣", b"\xf51" + TEN[2:] + b",1,1 " + ONE[1:]),
    ],
)
def test_statements(statements, stored):
    assert body(statements) == stored
    assert read(f"10 {statements}").warnings == ()


def test_words_run_together_are_split_only_into_variables_that_are_set():
    found = read("10 LETa=1:LETb=1\n20 IFa=bTHENPRINTINTRND")
    assert found.lines.endswith(b"\xfaa=b\xcb\xf5\xba\xa5\r")
    assert found.warnings[0].startswith("line 2: no variable bTHENPRINTINTRND is ever set")
    assert body("PRINT cost") == b"\xf5cost"


def test_lines_are_kept_as_the_editor_keeps_them():
    listing = "20 STOP\n0 REM\n# a note\n20 CLS\n30 NEW\n30\n"
    found = read(listing)
    assert (found.lines, found.autostart) == (b"\0\0\2\0\xea\r\0\x14\2\0\xfb\r", 0)
    assert found.warnings[0] == "line 4: replaces line 1, which is also numbered 20"
    assert convert.source_lines(listing.encode()) == {0: 2, 20: 4}


def test_a_missing_let_is_pointed_out():
    assert read("10 CLS\n20 overall=1").warnings == (
        "line 2: a statement starts with overall, which is no command; is LET missing?",
    )


def test_a_wrapped_line_that_goes_on_with_digits_is_pointed_out():
    assert read("10 DATA 1,2,\n3,4: GO TO\n100").warnings == (
        "line 3: nothing follows the line number 100",
        "line 2: a statement starts with ',', which is no command",
    )


def test_warnings_are_few():
    found = read("".join(f"{number} x=1\n" for number in range(1, 31)))
    assert found.warnings[10:] == ("and 20 more warnings",)


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ("Just words", "no BASIC in it"),
        ('10 CLS\n\n20 PRINT "a', "line 3: a string has no closing quote"),
        ('10 PRINT "a"\nPRINT "b"', "line 2: no line number"),
        ('10 PRINT "é"', r"line 1: the Spectrum has no character é \(U\+00E9\)"),
        ("10000 CLS", "line 1: the line number 10000 is over 9999"),
        ("10 PRINT 1e39", "line 1: a number is too big"),
        ("10 PRINT BIN 10000000000000000", "line 1: a number is too big"),
        ('10 PRINT "\\a"\n20 PRINT "{A}"', "line 2: {A} suggests bas2tap .* in line 1 .* --dialect"),
        ('10 PRINT "\\a \\/"', "line 1: .* suggests plain notation"),
        ("10 REM \\{no enter}x", "line 1: .* can only end a line"),
        ("go to @nowhere", "line 1: the label @nowhere is not defined"),
        ("@a: cls\n@a: cls", "line 2: the label @a is defined twice"),
        ("#autostart soon\n10 CLS", "line 1: #autostart takes a line number or none"),
        ('#name "far too long"\n10 CLS', "line 1: a name has at most 10"),
        ("#var a: NumArray(2) = 1", "line 1: a needs 2 numbers, not 1"),
        ('#var ab$: Str = ""', r"line 1: ab\$ cannot be the name"),
        ("#var a: Num = one", "line 1: 'one' is not a number"),
        ("#bytes 0A 1", "line 1: #bytes takes pairs"),
        pytest.param("1 REM " + "x" * 70000, "line 1: the line is too long", id="long line"),
        pytest.param("".join(f"{n} REM {'x' * 999}\n" for n in range(70)), "more than a Spectrum", id="long"),
    ],
)
def test_refusals_give_the_line_and_cause(listing, cause):
    with pytest.raises(MediaError, match=cause):
        read(listing)


@pytest.mark.parametrize(
    ("dialect", "stored"),
    [("plain", b"\\a{B}"), ("zmakebas", b"\x90{B}"), ("basin", b"\x90{B}"), ("bas2tap", b"\\a\x91")],
)
def test_a_dialect_settles_the_notation(dialect, stored):
    assert body("REM \\a{B}", dialect=dialect) == b"\xea" + stored


def test_a_dialect_keeps_what_is_no_escape_and_says_so():
    found = read("10 REM \\z", dialect="zmakebas")
    assert found.lines.endswith(b"\\z\r")
    assert found.warnings == ("line 1: \\z is no zmakebas escape and stays as written",)
    with pytest.raises(MediaError, match="unknown dialect 'gw'"):
        read("10 CLS", dialect="gw")


@pytest.mark.parametrize(
    ("header", "autostart"),
    [("", 10), ("#autostart 20", 20), ("#autostart none", None), ("Auto 20", 20), ("Auto 8224", 10)],
)
def test_autostart(header, autostart):
    assert read(f"{header}\n{LISTING}").autostart == autostart


def test_the_name_is_the_files_unless_the_listing_has_one():
    assert read(LISTING, name="games/Café society.bas").name == b"Caf? socie"
    assert read(f'#name "Mine"\n{LISTING}', name="other").name == b"Mine      "


def test_basin_variables():
    found = read(
        "Check 0A1B2C3D\nAuto 1\n\n# Run-time Variables\n\n"
        'Var ab: Num = -1\nVar f: NumFOR = 1, 10, 0.5, 20, 3\nVar s$: Str = "\\b"\n'
        'Var t$: StrArray(1, 2) = "xy"\nVar n: NumArray(1) = 65536\n\n# End Run-time Variables\n\n  10 CLS\n'
    )
    assert found.variables == bytes.fromhex(
        "A1E2 00FFFFFF00  E6 0000010000 00000A0000 8000000000 1400 03  53 0100 91"
        "D4 0700 02 0100 0200 7879  8E 0800 01 0100 9100000000"
    )


ZMAKEBAS_NUMBERED = r"""# a comment
10 border 1: randomise: let total = 65536 + a1
20 if total <> 3 and inkey$ = "" then gosub 40: goto 10
30 print at 1,2; "\a\:.\. \*`\\\{16}\{0x02}"; \
   bin 101; bin 0x1F
40 rem so: "be it \u
"""
ZMAKEBAS_LABELLED = 'goto @end\n@again:\nprint "x"\n@end: gosub @again\n'


@pytest.mark.parametrize(("listing", "flags"), [(ZMAKEBAS_NUMBERED, []), (ZMAKEBAS_LABELLED, ["-l"])])
def test_zmakebas_makes_the_same_tape(listing, flags, tmp_path):
    (tmp_path / "in.bas").write_text(listing)
    command = [program("zmakebas"), *flags, "-a", "10", "-n", "demo", "-o", "-", tmp_path / "in.bas"]
    theirs = subprocess.run(command, capture_output=True, check=True).stdout
    blocks = read(listing, name="demo").tape_blocks()
    assert b"".join(len(block).to_bytes(2, "little") + block for block in blocks) == theirs
    assert convert.is_listing(listing.encode())


def test_the_original_b_jack_differs_from_its_tape_only_in_fractions():
    ours = convert.read(shared("b-jack/original.bas").read_bytes()).lines
    theirs = shared("b-jack/original.tap").read_bytes()[24:-1]
    assert len(ours) == len(theirs)
    for index in (index for index in range(len(ours)) if ours[index] != theirs[index]):
        digits = ours[: ours.rindex(b"\x0e", index - 5, index)]
        assert digits.rstrip(b"0123456789").endswith(b".")
