import pickle
import random

import pytest

from rubberkey import Error, Spectrum
from rubberkey_media.listing import convert

PROG, VARS, E_LINE = 23635, 23627, 23641


def finished(listing, model="48k"):
    zx = Spectrum(model=model)
    zx.load(listing.encode())
    zx.wait_for(lambda zx: zx.basic.report)
    return zx


def program_bytes(zx):
    start, end = (int.from_bytes(zx.memory[pointer : pointer + 2], "little") for pointer in (PROG, VARS))
    return zx.memory[start:end]


def assert_the_editor_stores_the_same(lines):
    zx = Spectrum()
    for line in lines:
        zx.type(line + "\n")
    zx.run(frames=100)
    assert program_bytes(zx) == convert.read("\n".join(lines).encode()).lines, zx.basic.listing


def test_statements_typed_into_the_rom():
    assert_the_editor_stores_the_same(
        [
            '30 IF a1<>2 AND INKEY$>="a" THEN GO SUB 1e2: GO TO 10',
            '10 PRINT AT 1,2; INK 3;"to ""be"" £©▚Ⓐ";TAB 4;-5.25\'BIN 101;BIN',
            "20 FOR i=1 TO 65536 STEP .5: LET my var=USER+TOT^2: NEXT i",
            '40 DEF FN f(x,y$,z)=x*12.5+LEN y$: DEF FN p()=PI: DEF FN s$(a$)=a$( TO 2)+"!"',
            '50 OPEN #4,"s": INPUT #4; LINE a$: CLOSE #4: SAVE "x" CODE 1,2',
            '60 DATA 007,5.,"1": REM 1 to 2: "print',
        ]
    )


def test_decimal_literals_typed_into_the_rom():
    rng = random.Random(1982)

    def digits(least, most):
        return "".join(rng.choices("0123456789", k=rng.randint(least, most)))

    def literal():
        mantissa = rng.choice(
            [digits(1, 12), f"{digits(0, 4)}.{digits(1, 3)}", f"{digits(0, 2)}.{digits(1, 12)}"]
        )
        return mantissa + rng.choice(["", "", f"e{rng.randint(0, 25)}", f"E{rng.randint(-45, 5):+}"])

    edges = ["1 DATA .5,0.1,65535.0,65535.5,4294967297,1e38", "2 DATA 1.7e38,3e-39,2e-39,1e-39,1e-63,0e9"]
    lines = [f"{number} DATA {','.join(literal() for _ in range(4))}" for number in range(3, 103)]
    for start in range(0, len(lines), 10):  # the editor lists the program after each line
        assert_the_editor_stores_the_same(edges * (start == 0) + lines[start : start + 10])


def test_variables():
    zx = finished(
        '10 LET a=-3: LET High Score=1e6: LET x=.1: LET y=1/3: LET n$="£Ⓐ"+CHR$ 13\n'
        '20 DIM a(2,3): LET a(2,1)=1.5: DIM b(2): DIM w$(2,3): LET w$(2)="to": DIM v$(2)\n'
        "30 FOR i=10 TO 1 STEP -2: FOR j=.5 TO 2"
    )
    found = zx.basic.variables
    assert found == {
        "a": -3,
        "highscore": 1000000,
        "x": 0.1,
        "y": pytest.approx(1 / 3, rel=1e-9),
        "n$": "£Ⓐ\r",
        "a()": [[0, 0, 0], [1.5, 0, 0]],
        "b": [0, 0],
        "w$": ["   ", "to "],
        "v$": "  ",
        "i": 10,
        "j": 0.5,
    }
    assert (found["High Score"], found["N$"][0], found["B()"]) == (1000000, "£", [0, 0])
    assert "x()" not in found and "z" not in found
    loop = pickle.loads(pickle.dumps(found["I"]))
    assert (loop, loop.value, loop.limit, loop.step, loop.line, loop.statement) == (10, 10, 1, -2, 30, 2)


def test_variables_are_whole_at_every_frame():
    zx = Spectrum()
    zx.load(b'10 LET a$="": DIM z(900): LET k=7\n20 LET a$="x": DIM z(900): LET b$="yy": GO TO 20')
    zx.wait_for(lambda zx: "b$" in zx.basic.variables)
    for _ in range(100):
        zx.run(frames=1)
        found = zx.basic.variables
        assert (found["a$"], found["b$"], found["k"]) == ("x", "yy", 7)


def test_saved_variables_reach_the_program():
    zx = finished('#var n: NumArray(2) = 4, 0.5\n#var s$: Str = "go"\n10 PRINT s$;n(1)+n(2)')
    assert zx.screen.text.count("go4.5") == 1


@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize(
    ("listing", "code", "message", "line", "statement"),
    [
        ("10 CLS", "0", "OK", 10, 1),
        ("10 CLS\n20 CLS: PRINT nothing", "2", "Variable not found", 20, 2),
        ("5 IF 1 THEN INK 11", "K", "Invalid colour", 5, 2),
    ],
)
def test_reports(model, listing, code, message, line, statement):
    zx = finished(listing, model)
    report = zx.basic.report
    assert (report.code, report.message, report.line, report.statement) == (code, message, line, statement)
    assert zx.basic.line == line
    zx.wait_for(str(report), timeout=20)


def test_a_report_of_128_basic():
    zx = finished('10 PLAY "z"', "128k")
    assert zx.basic.report.code == "k"
    zx.wait_for(str(zx.basic.report), timeout=20)


def test_line_and_report_follow_the_machine():
    zx = Spectrum()
    assert (zx.basic.line, zx.basic.report, zx.basic.listing, zx.basic.variables) == (None, None, "", {})
    zx.type("PRINT 1/0\n")
    zx.wait_for(lambda zx: zx.basic.report)
    assert (zx.basic.line, str(zx.basic.report)) == (None, "6 Number too big, 0:1")
    zx.load(b"10 CLS\n20 GO TO 20")
    zx.run(frames=20)
    assert (zx.basic.line, zx.basic.report, zx.basic.listing) == (20, None, "10 CLS\n20 GO TO 20\n")


def test_a_long_program_while_the_128k_editor_has_its_own_bank_paged_in():
    listing = "".join(f"{number} REM {'x' * 200}\n" for number in range(1, 140)) + "140 LET a=1\n"
    zx = finished(listing, "128k")
    zx.run(frames=50)
    assert (zx.basic.listing, zx.basic.variables) == (listing, {"a": 1})


def test_garbage_gives_an_error_or_an_answer():
    rng, zx, errors = random.Random(3), Spectrum(), 0
    zx.memory[24000:30000] = rng.randbytes(6000)
    for _ in range(60):
        addresses = sorted(rng.randrange(23000, 30000) for _ in range(3))
        for pointer, address in zip((PROG, VARS, E_LINE), addresses[:: rng.choice([1, 1, -1])], strict=True):
            zx.memory[pointer : pointer + 2] = address.to_bytes(2, "little")
        try:
            listing, _ = zx.basic.listing, dict(zx.basic.variables)
        except Error:
            errors += 1
        else:
            assert convert.read(listing.encode()).lines == program_bytes(zx)
    assert 0 < errors < 60
