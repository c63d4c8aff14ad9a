"""`rubberkey test`. The verdicts are those of DeZog's rules."""

from xml.etree import ElementTree

import pytest

from rubberkey.frontends.cli import main
from tests.support import PROJECT, complaints

FOLDER = PROJECT / "tests/cases/dezog"
HARNESS = [
    ("UNITTEST_TEST_WRAPPER", "f3 311080", ""),
    ("UNITTEST_CALL_ADDR", "cd0000", ""),
    ("UNITTEST_TEST_READY_SUCCESS", "18fe", ""),
    ("UNITTEST_STACK_BOTTOM", "00" * 7, ""),
    ("UNITTEST_STACK", "0000", ""),
    ("UNITTEST_START", "c9", ""),
]


@pytest.mark.parametrize("labels", ["tests.sld", "tests.lst"])
def test_a_project(labels, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(FOLDER)
    reports = "--junit", str(tmp_path / "a.xml"), "--coverage", str(tmp_path / "a.lcov")
    assert main(["test", "tests.sna.gz", "--labels", labels, *reports]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "PASS UT_gains_one",
        "PASS limits.UT_stops_at_the_most",
        "FAIL limits.UT_stops_at_nothing: tests.asm:31: ASSERTION A == B is false: 255 == 0",
        "FAIL UT_clears_the_name: lives.asm:28: a write to $8005 (name+4), "
        "which the WPMEM at lives.asm:7 guards",
        "2 passed, 2 failed",
    ]
    suite = ElementTree.parse(tmp_path / "a.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "2")
    failed = [(case.get("classname"), case.get("name")) for case in suite.iterfind("testcase[failure]")]
    assert failed == [("limits", "UT_stops_at_nothing"), ("tests", "UT_clears_the_name")]
    assert "DA:11,21\n" in (tmp_path / "a.lcov").read_text()  # gain_life is called once, and then 20 times


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Lays rows of a label, code and a comment from $8000, after the harness. Its lines count from 1."""

    def run(*rows, harness=HARNESS, keywords="WPMEM,LOGPOINT,ASSERTION", words=(), records=()):
        monkeypatch.chdir(tmp_path)
        sld, code = ["|SLD.data.version|1", f"||K|KEYWORDS|{keywords}", *records], b""
        for line, (label, text, comment) in enumerate([*harness, *rows], 1 - len(harness)):
            kinds = {"F": label, "K": comment and f"; {comment}", "T": text and " "}
            sld += [f"a.asm|{max(line, 0)}||0|2|{0x8000 + len(code)}|{k}|{v}" for k, v in kinds.items() if v]
            code += bytes.fromhex(text)
        (tmp_path / "a.sld").write_text("\n".join(sld))
        (tmp_path / "a.bin").write_bytes(code)
        status = main(["test", "a.bin", "--address", "0x8000", *words])
        return complaints(capsys) if status == 2 else (status, capsys.readouterr().out.splitlines()[:-1])

    return run


def test_cases_are_grouped_by_suite_and_nothing_is_put_back(run):
    assert run(
        ("m.UT_first", "dd210201", ""),
        ("m.UT_first.loop", "c9", ""),
        ("OUT_no", "c9", "ASSERTION"),
        ("UT_last", "c9", "ASSERTIONS and ASSERTIONx are no keywords"),
        ("m.UT_second", "c9", "TEST ASSERTION IXH == 2 || IXL == 2 ; a remark"),
    ) == (0, ["PASS m.UT_first", "PASS m.UT_second", "PASS UT_last"])


@pytest.mark.parametrize(
    ("rows", "failure"),
    [
        ([("", "", "ASSERTION"), ("", "c9", "ASSERTION true")], "a.asm:2: ASSERTION was reached"),
        ([("", "c9", "ASSERTION nobody")], "a.asm:2: ASSERTION 'nobody' cannot be worked out"),
        ([("", "18fe", "")], "a.asm:2: timed out after 50 frames"),
        ([("", "76", "")], "timed out after 50 frames"),
        ([("", "e1 e1", "")], "a.asm:2: a read of $8011 (UNITTEST_STACK+1), which the end of the stack"),
        ([("", "e5e5e5", "")], "a.asm:2: a write to $800A"),
        ([("", "320090", "WPMEM $8FFF, 1+1, W"), ("", "c9", "ASSERTION 1")], "a.asm:2: a write to $9000"),
        ([("", "3a1880 c9", ""), ("", "0000", "WPMEM, 2, r")], "a.asm:2: a read of $8018"),
        ([("", "3a0090 c9", "WPMEM $9000, 1, w")], None),
        ([("", "320090 c9", "WPMEMx $9000")], None),
    ],
)
def test_verdicts(run, rows, failure):
    status, lines = run(("UT_a", "", ""), *rows, ("UT_b", "c9", ""))
    assert (status, lines[1]) == (bool(failure), "PASS UT_b")
    assert lines[0].startswith("FAIL UT_a: ") and failure in lines[0] if failure else lines[0] == "PASS UT_a"


def test_a_failure_in_the_set_up(run):
    harness = [*HARNESS[:-1], ("UNITTEST_START", "c9", "ASSERTION false")]
    assert run(("UT_a", "c9", ""), harness=harness)[1][0].endswith("false was reached, in the set-up")


def test_a_slow_case_can_be_given_time(run):
    slow = "UT_a", "1604 0b 78 b1 20fb 15 20f8 c9", ""  # over three times 65,536 turns of 26 T-states
    assert (run(slow)[0], run(slow, words=["--timeout", "120"])[0]) == (1, 0)


def test_logpoints(run):
    log = "LOGPOINT [G] ${A:hex8} ${a:int8} ${w@(UNITTEST_CALL_ADDR+1):hex16} ${A/2} ${what}"
    status, lines = run(("UT_a", "3eff", ""), ("", "c9", log))
    assert status == 0 and lines[1].startswith("     [G] 0xFF -1 0x8013 127.5 <'what' cannot")


def test_a_cases_bank_is_paged_in_and_only_its_comments_count(run):
    records = [
        "a.asm|1||0|-1|-1|Z|pages.size:16384,pages.count:8",
        "a.asm|20||0|1|65520|K|; ASSERTION false",
        "a.asm|30||0|3|65520|K|; LOGPOINT three",
        "a.asm|30||0|3|65520|F|UT_banked",
    ]
    harness = [*HARNESS[:-1], ("UNITTEST_START", "01fd7f 3e13 ed79 3ec9 32f0ff 3e11 ed79 c9", "")]
    result = run(harness=harness, records=records, words=["--model", "128k"])
    assert result == (0, ["PASS UT_banked", "     three"])


@pytest.mark.parametrize(
    ("row", "given", "cause"),
    [
        (("UT_a", "c9", ""), {"harness": HARNESS[:-1]}, "no label UNITTEST_START"),
        (("UT_a", "c9", ""), {"keywords": "WPMEM"}, "SLDOPT COMMENT"),
        (("UT_a", "c9", ""), {"harness": [(HARNESS[0][0], "00", ""), *HARNESS[1:]]}, "no DI at"),
        (("ut_a", "c9", ""), {}, "no test cases"),
        (("UT_a", "c9", "WPMEM nowhere"), {}, "a.asm:1: WPMEM: 'nowhere'"),
    ],
)
def test_what_cannot_be_run(run, row, given, cause):
    [line] = run(row, **given)
    assert cause in line
