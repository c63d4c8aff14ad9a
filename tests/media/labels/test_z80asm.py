import pytest

from rubberkey_media import labels
from rubberkey_media.errors import MediaError
from tests.support import PROJECT

PAGED = (PROJECT / "tests/cases/files/paged.sym").read_bytes()
BARE = b"\n".join(row for row in PAGED.split(b"\n") if b"=" in row or row.startswith(b"a_name"))


def values(data):
    return {label.name: label.value for label in labels.read(data).labels}


@pytest.mark.parametrize("data", [PAGED, BARE], ids=["paged", "without headings"])
def test_values_are_hexadecimal(data):
    found = values(data)
    assert (len(found), found["loop"], found["BORDCR"]) == (61, 0x10, 0x5C48)
    assert found["a_name_of_thirty_two_signs_or_more"] == 0x20


def test_the_table_at_the_end_of_a_listing():
    listing = b"Z80 Module Assembler\n1  0000  C9  ret\nLocal Module Symbols:\nmain  = 00008000 :   1*   2\n"
    assert values(listing) == {"main": 0x8000}


def test_plain_numbers_stay_decimal():
    assert values(b"delay = 1000\nstart = 8000\n") == {"delay": 1000, "start": 8000}


def test_a_cut_table_is_refused():
    with pytest.raises(MediaError, match="ends before the value of a_name"):
        labels.read(PAGED[: PAGED.index(b"or_more") + 7])
