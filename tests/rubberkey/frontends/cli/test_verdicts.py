"""`run --until`, `--assert`, `--fail-on`, `--transcript`, and `--expect` of a .scr."""

import shlex
from pathlib import Path

import pytest

from rubberkey.frontends.cli import main

FILES = {
    "count.bas": b'10 FOR i=1 TO 70: PRINT "test ";i: NEXT i',
    "endless.bas": b'10 PRINT "again": GO TO 10',
    "drawn.bas": b"10 FOR i=0 TO 7: POKE 16384+256*i,PEEK (15616+8*56+i): NEXT i: CLS",  # an X
    "sum.bin": bytes.fromhex("3e05 c602 320090 c9"),  # LD A,5; ADD A,2; LD (0x9000),A; RET
    "sum.sym": b"done EQU 08007H\ntotal EQU 09000H\n",
    "short.scr": bytes(100),
}
COUNTED = "".join(f"test {n}\n" for n in range(1, 71)) + "0 OK, 10:3\n"
SUM = "sum.bin --address 0x8000 --labels sum.sym"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).write_bytes(data)

    def run(line):
        status = main(["run", *shlex.split(line)])
        out, err = capsys.readouterr()
        return status, out, "".join(row for row in err.splitlines(True) if "from the cache" not in row)

    return run


@pytest.mark.parametrize("options", ["", "--model 128k", "--wait '0 OK, 10:3'", "--fail-on 'test 71'"])
def test_a_transcript_is_whole(run, options):
    assert run(f"count.bas --transcript {options}") == (0, COUNTED, "")


def test_a_forbidden_text_fails_the_run_at_its_end(run):
    status, out, err = run("count.bas --transcript --fail-on nothing --fail-on 'test 33'")
    assert (status, out) == (1, COUNTED) and "count.bas: the program printed 'test 33'" in err


def test_a_text_that_is_only_shown_for_a_while_counts(run):
    status, _, err = run("drawn.bas --fail-on X")
    assert status == 1 and "the screen showed 'X'" in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [("count.bas", "waiting at scroll?"), ("endless.bas --transcript --timeout 100", "still printing")],
)
def test_output_that_was_not_seen_is_no_pass(run, line, cause):
    status, _, err = run(f"{line} --fail-on 'test 70'")
    assert status == 1 and cause in err


@pytest.mark.parametrize("model", ["48k", "z80"])
def test_until_and_assert(run, model):
    start = f"{SUM} --model {model}"
    assert run(f"{start} --until 0x8002 --assert 'a == 5' --until done --assert 'a == 7'")[::2] == (0, "")
    assert run(f"{start} --assert 'peek(total) == 7'")[::2] == (0, "")
    status, _, err = run(f"{start} --until done --assert 'a == 7 and peek((total)) > 9'")
    assert status == 1 and "is false: a is 7 (0x07), peek((total)) is 7 (0x07)" in err
    status, _, err = run(f"{start} --until total --timeout 5")
    assert status == 1 and "total" in err


def test_a_bare_z80_counts_as_far_as_it_ran(run):
    assert run(f"{SUM} --model z80 --until done") == (0, f"{7 + 7 + 13} T-states\n", "")


@pytest.mark.parametrize(
    "words", ["--until nowhere", "--assert 'a =='", "--assert 'totl > 1'", "--model z80 --transcript"]
)
def test_bad_usage_is_refused_before_anything_runs(run, words):
    status, out, err = run(f"{SUM} --frames 1 --text {words}")
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_scr_is_compared_by_its_bytes(run):
    Path("blank.scr").write_bytes(bytes(6144) + b"\x38" * 768)
    Path("blank.bas").write_text("10 BORDER 7: CLS: PAUSE 0")
    assert run("blank.bas --expect blank.scr") == (0, "", "")
    status, _, err = run("blank.bas --frames 20 --poke 22528,57 --expect blank.scr")  # ink that does not show
    assert status == 1 and "1 byte differs, from offset 6144, which is 0x39 and not 0x38" in err
    assert Path("rubberkey-failures/blank-difference.png").exists()
    for name in "short.scr", "none.scr":
        status, _, err = run(f"blank.bas --expect {name}")
        assert status == 2 and name in err and err.count("\n") == 1
