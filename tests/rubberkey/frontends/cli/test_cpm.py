import pytest

from rubberkey.frontends.cli import main
from tests.support import PROJECT

PRINT_AT_010B = "0e 09 11 0b 01 cd 05 00 c3 00 00"  # LD C,9; LD DE,0x010B; CALL 5; JP 0


def cpm(code, text, tmp_path, capsys):
    (tmp_path / "a.com").write_bytes(bytes.fromhex(code) + text)
    status = main(["cpm", str(tmp_path / "a.com")])
    shown = capsys.readouterr()
    return status, shown.out.splitlines(), shown.err


def test_output_then_the_totals(tmp_path, capsys):
    status, lines, _ = cpm(PRINT_AT_010B, b"adc hl....  OK\n\r$unseen", tmp_path, capsys)
    assert (status, lines[0]) == (0, "adc hl....  OK")
    # The program's 7 + 10 + 17 + 10, the JP, HALT and RET of its call, and the HALT at 0.
    assert lines[1].startswith(f"{44 + 24 + 4} T-states in ")
    assert lines[1].endswith(" MHz")


def test_a_group_with_an_error_fails(tmp_path, capsys):
    assert cpm(PRINT_AT_010B, b"daa....  ERROR **** crc expected$", tmp_path, capsys)[0] == 1


def test_an_error_that_is_printed_a_letter_at_a_time_fails_too(tmp_path, capsys):
    code = "".join(f"0e 02 1e {letter:02x} cd 05 00 " for letter in b"ERROR") + "c9"
    status, lines, _ = cpm(code, b"", tmp_path, capsys)
    assert (status, lines[0]) == (1, "ERROR")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("", "empty"),
        ("00" * 65000, "too large"),
        ("00 76", "halted at 0x0101"),
        ("0e 0f cd 05 00", "function 15"),
    ],
    ids=["empty", "large", "halt", "file call"],
)
def test_what_cannot_run_gets_one_line(code, cause, tmp_path, capsys):
    status, _, errors = cpm(code, b"", tmp_path, capsys)
    assert status == 2
    assert "a.com: " in errors.splitlines()[-1]
    assert cause in errors.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("prelim-silent", "without printing anything"),
        ("prelim-address", "closing line"),
        ("cut-short", "closing line, 'Tests complete'"),
        ("endless", "not ended after 1,000,000 T-states; see --timeout"),
        ("no-errors", None),
    ],
)
def test_a_pass_needs_evidence(name, cause, capsys):
    path = PROJECT / "tests/cases/answers" / f"{name}.com"
    assert main(["cpm", str(path), "--timeout", "1000000"]) == bool(cause)
    assert not cause or cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        *(b"10 ERRORS", b"1,000 ERRORS", b"ERROR 0", b"0 ERRORS\r\n1 ERROR", b"Tests: 0 Errors: 3"),
        *(b"CPU HAS FAILED!", b"Test 0 failed", b"11 passed, 1 failed", b"daa: error", b" \r\n"),
    ],
)
def test_words_of_failure(text, tmp_path, capsys):
    assert cpm(PRINT_AT_010B, text + b"$", tmp_path, capsys)[0] == 1


@pytest.mark.parametrize(
    "text", [b"0 ERRORS", b"NO ERRORS", b"Errors: 0", b"12 passed, 0 failed", b"error flag....  OK", b"42"]
)
def test_words_that_are_no_failure(text, tmp_path, capsys):
    assert cpm(PRINT_AT_010B, text + b"$ERROR$", tmp_path, capsys)[0] == 0
