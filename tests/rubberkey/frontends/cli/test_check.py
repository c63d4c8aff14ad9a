import re

import pytest

from rubberkey import Error, MediaWarning, Spectrum, games
from rubberkey.files.writing import save_media
from rubberkey.frontends.cli import main
from rubberkey_media.listing import convert
from rubberkey_media.tape.tape import Tape
from tests.family import NEW_MODELS, need_rom

SET = '1 LET a=1: LET b=2: LET a$=""\n'
TIMEX = "10 CLS\n20 ON ERR GO TO 100\n30 SOUND 7,62;8,15\n40 PRINT STICK (1,1);FREE\n50 DELETE 10,20\n"


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(listing, *options, command="check"):
        (tmp_path / "a.bas").write_text(listing, encoding="utf-8")
        status, (out, err) = main([command, "a.bas", *options]), capsys.readouterr()
        return status, out + err * (command == "run")

    return run


def places(output):
    return re.findall(r"(?m)^a\.bas:(\d+:\d+: \w+)", output)


@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize(
    ("marked", "hint"),
    [
        ('¦PRNT "typo"', "is PRINT meant?"),
        ('IF a=1 ¦PRINT "x"', "THEN is missing"),
        ("FOR i=1 ¦T0 5", "is T0 meant to be TO?"),
        ("FOR i=a ¦T0 b", "is T0 meant to be TO?"),
        ("LET x=(1+2¦", "a bracket is not closed"),
        ("LET x=1+2¦)", "this bracket was not opened"),
        ("¦x=5", "is LET missing?"),
        ("IF a THEN ¦b=5", "is LET missing?"),
        ("IF a THEN ¦100", "GO TO is missing"),
        ("GO TO ¦1O", "is 1O meant to be 10?"),
        ('PRINT AT 1¦;2;"x"', "is ; meant to be ,?"),
        ("IF a¦==1 THEN CLS", "is == meant to be =?"),
        ("CLS ¦PRINT 1", "a colon is missing"),
        ('LET ¦name$="x"', "is one letter"),
        ("IF a THEN CLS ¦ELSE STOP", "has no ELSE"),
        ('PRINT 1.5;"\\a\\{INK 2}£…";“x”: BEEP 1¦', "a second number is missing"),
        ('PRINT ¦"open', "no closing quote"),
        ('PRINT "¦é"', "no character é"),
        ("PRINT 1;¦1e39", "too big"),
    ],
)
def test_each_typo_is_placed_and_explained(marked, hint, model, check):
    row = "20 " + marked.replace("¦", "")
    status, output = check(SET + row, "--model", model)
    first, shown, marker = output.splitlines()
    assert status == 1
    assert first.startswith(f"a.bas:2:{4 + marked.index('¦')}: error: ")
    assert hint in first
    assert (shown, marker) == (f"    {row}", " " * (7 + marked.index("¦")) + "^")


def test_all_faults_at_once_in_the_files_order(check):
    listing = '30 PRINT "a\n40 PRNT 1: CLS 2\n10 PRINT 1;\n  AT 2;3\n20 PRINT z\n99999 CLS'
    assert places(check(listing)[1]) == [
        *(
            "1:10: error",
            "2:4: error",
            "2:16: error",
            "4:3: warning",
            "4:7: error",
            "5:10: warning",
            "6:1: error",
        )
    ]


@pytest.mark.parametrize("game", games.GAMES)
def test_the_bundled_games_are_clean(game, capsys):
    assert (main(["check", game]), capsys.readouterr().out) == (0, "")


@pytest.mark.parametrize(
    ("statements", "unset"),
    [
        ("LET score=1: PRINT scroe", ["scroe is read but never set; is score meant?"]),
        ("GO TO l0", ["l0 is read but never set; is 10 meant?"]),
        ("LET a=1: PRINT a(1);a$", ["the array a is read but has no DIM", "a$ is read but never set"]),
        ('INPUT (p);"x";a,LINE b$: READ c,d$(e)', ["p is read but never set", "e is read but never set"]),
        ("DEF FN f(x,y$)=x+LEN y$: PRINT FN f(1e3,STR$ BIN 1);x", ["x is read but never set"]),
        ('LOAD "" DATA a(): DIM b(2): FOR i=1 TO 2: LET My Sum=a(i)+b(i): PRINT mysum: NEXT i', []),
        ('MERGE "": PRINT a', []),
        ("PRINT a: REM b\n#var a: Num = 1", []),
    ],
)
def test_a_variable_that_is_never_set_is_only_a_warning(statements, unset, check):
    status, output = check(f"10 {statements}")
    assert (status, re.findall("warning: (.*)", output)) == (0, unset)


@pytest.mark.parametrize(
    ("printed", "is_lost"), [('"a"', True), ('"\\a"', False), ("CHR$ 144", False), ('CHR$ 144;"fjjjg"', True)]
)
def test_udgs_that_are_never_printed(printed, is_lost, check):
    assert ("UDGs are defined" in check(f'10 POKE USR "a",255: PRINT {printed}')[1]) == is_lost


def test_the_model_decides(check):
    assert "needs 128 BASIC" in check('10 PLAY "c"')[1]
    assert check('10 PLAY "c"', "--model", "128k") == (0, "")


@pytest.mark.parametrize("model", NEW_MODELS)
def test_every_model_judges_by_its_own_rom(model, check):
    need_rom(model)
    expected = ["2:4: error"] * (model != "ts2068") + ["6:8: error"]
    assert places(check(TIMEX + "60 CLS 1", "--model", model)[1]) == expected


def test_a_timex_program_on_a_spectrum(check, tmp_path, capsys):
    status, output = check(TIMEX)
    assert (status, places(output)) == (1, ["2:4: error"])
    assert "needs the Timex 2068" in output
    save_media(tmp_path / "a.tap", Tape.of(convert.read(TIMEX).tape_blocks()))
    main(["run", "a.tap", "--model", "48k", "--frames", "1"])
    assert "a.tap: the program needs the Timex 2068" in capsys.readouterr().err


def test_a_tape_is_checked_as_it_lists(check, tmp_path, capsys):
    program = convert.read("10 PRINT 0\\{=1000}\n20 CLS 1")
    save_media(tmp_path / "a.tap", Tape.of(program.tape_blocks()))
    assert main(["check", "missing.bas", "a.tap"]) == 2
    assert re.findall(r"a.tap:\d+:\d+", capsys.readouterr().out) == ["a.tap:4:8"]


def test_no_control_code_is_shown(check):
    status, output = check('10 PRINT "\x1b[2J\x9b\u202e"\n20 REM \x07')
    assert status == 1
    assert output.replace("\n", "").isprintable()


def test_a_line_too_long_for_memory(check):
    assert "No room for line" in check("10 REM " + "x" * 50_000)[1]


def test_run_warns_once_of_each_fault_and_runs(check):
    status, output = check('10 PRINT "it ran"\n20 STOP\n30 PRNT 1\n40 GO TO 1O', command="run")
    assert (status, output.count("is PRINT meant"), output.count("line 4: Nonsense")) == (0, 1, 1)
    assert "it ran" in output


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_typing_stops_at_a_rejected_line(model):
    zx = Spectrum(model)
    with pytest.raises(Error, match=r"rejects this line.*: 20 PRINT \($"):
        zx.type("PRINT 1/0\n10 CLS\n20 PRINT (\n30 STOP\n")
    assert zx.basic.listing == "10 CLS\n"
    assert "STOP" not in zx.screen.text
    with pytest.warns(MediaWarning, match="rejects this line: CLS 1"):
        Spectrum(model).type("CLS 1\n")


def test_typing_stops_at_a_rejected_answer():
    with pytest.raises(Error, match=r"rejects this line.*: 2\+$"):
        Spectrum().type("10 INPUT a,b$,c,d\nRUN\n1\nx\n2+\n3\n")
