import pytest

from rubberkey_media.errors import MediaError
from rubberkey_media.listing.keystrokes import keystrokes


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        ('print "to be";2+2: goto 10', b'\xf5"to be";2+2:\xec10'),
        ("LET a = INT (RND * 6)", b"\xf1a = \xba(\xa5 * 6)"),
        ("10 LET a = 1", b"10\xf1a=1"),
        ("REM to  do ", b"\xeato  do "),
        ('PRINT "\\a{A}£©▚Ⓐ', b'\xf5"\\a{A}`\x7f\x86\x90'),
        (" ", b" "),
        ("42", b"42"),
    ],
)
def test_a_command(typed, keys):
    assert keystrokes(typed) == keys


@pytest.mark.parametrize("answer", ["John Smith", "printer", "3 oranges", "Norman Tons"])
def test_an_answer_keeps_its_words(answer):
    assert keystrokes(answer, statement_start=False) == answer.encode()


def test_keywords_within_a_statement():
    assert keystrokes("1 TO pi", statement_start=False) == b"1\xcc\xa7"


def test_a_character_that_the_spectrum_lacks():
    with pytest.raises(MediaError, match="no character €"):
        keystrokes("PRINT €")


def test_free_is_a_keyword_on_a_timex():
    assert keystrokes("10 PRINT FREE", is_timex=True) == b"10\xf5~"
    assert keystrokes("10 PRINT FREE") == b"10\xf5FREE"
