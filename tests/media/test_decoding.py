import pytest

from rubberkey_media import decoding, formats, labels

TZX = b"ZXTape!\x1a\x01\x14"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("note", ["", "A", "Side A", "£", "£7.95", "© 1984 Ocean", "¡Hola!", "José Muñoz"])
def test_a_note_in_either_encoding(note, encoding):
    assert decoding.one_line(note.encode(encoding)) == note


def test_a_note_in_neither_keeps_what_can_be_read():
    assert decoding.one_line(b"M\x81ller") == "M\ufffdller"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_label_file_with_an_accent(encoding):
    assert [label[:2] for label in labels.read("año EQU 08000H\r\n".encode(encoding)).labels] == [
        ("año", 0x8000)
    ]


def test_only_the_notes_that_are_shown_are_decoded():
    decoding.one_line.cache_clear()
    tape = formats.read(TZX + b"".join(b"\x30\x06\xa9 %4d" % number for number in range(1000, 3000)))
    assert tape.blocks[984].description == "© 1984"
    assert decoding.one_line.cache_info().misses == 1
