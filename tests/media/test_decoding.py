import unicodedata

import pytest

from rubberkey.frontends.cli import main
from rubberkey_media import decoding, formats, labels, pok
from rubberkey_media.listing import convert
from tests.support import PROJECT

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


def test_a_note_that_is_not_text_is_shown_as_a_name_is():
    assert decoding.one_line(b"\x1b[2J\x60\x7f") == "?[2J£©"


def test_a_pound_sign_far_into_a_file():
    assert decoding.decoded(b"10 REM and so on\n" * 20_000 + b"\xa3").endswith("£")


def test_the_bundled_game_and_a_tape_with_notes_start_without_the_detector(monkeypatch, tmp_path):
    monkeypatch.setattr("chardet.detect", lambda *_, **__: pytest.fail("something was decoded"))
    decoding.one_line.cache_clear()
    tape = formats.write(formats.Tape.of(convert.read("10 PRINT 1").tape_blocks()), ".tzx")[0]
    (tmp_path / "a.tzx").write_bytes(TZX + b"\x32\x07\x00\x01\x00\x04Caf\xe9" + tape[len(TZX) :])
    for program in "b-jack", tmp_path / "a.tzx":
        assert main(["run", str(program), "--frames", "1"]) == 0


def saved_as(encoding="utf-8", change=str, padding=b""):
    return lambda text: change(text).encode(encoding) + padding


WAYS_TO_SAVE = {
    **{name: saved_as(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "cp1252 behind a utf-8 mark": lambda text: b"\xef\xbb\xbf" + text.encode("cp1252"),
    "crlf": saved_as(change=lambda text: text.replace("\n", "\r\n")),
    "cr": saved_as(change=lambda text: text.replace("\n", "\r")),
    "mixed line ends": saved_as(change=lambda text: text.replace("\n", "\r\n", 2)),
    "no last line end": saved_as(change=str.rstrip),
    "blank rows": saved_as(change=lambda text: f"\n  \n{text}\n\n"),
    "trailing spaces": saved_as(change=lambda text: text.replace("\n", " \n")),
    "no-break spaces": saved_as(change=lambda text: text.replace(" ", "\xa0")),
    "separate accents": saved_as(change=lambda text: unicodedata.normalize("NFD", text)),
    "padded with ctrl-z": saved_as(padding=b"\x1a" * 100),
    "padded with nul": saved_as(padding=bytes(100)),
}
SYMBOL_FILES = [
    *(f"banks/k.{kind}" for kind in ("l", "lst", "map", "sld", "sym")),
    *(f"sdcc/c.{kind}" for kind in ("cdb", "map", "noi")),
    *("boriel/b.map", "pasmo/k.sym", "z88dk/dup.map", "z88dk/old.map"),
]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_however_a_file_is_saved_it_reads_as_the_clean_one(way):
    save = WAYS_TO_SAVE[way]
    for name in SYMBOL_FILES:
        text = (PROJECT / "tests/toolchains" / name).read_text("utf-8")
        assert labels.read(save(text)) == labels.read(text.encode()), name
    assert [label[:2] for label in labels.read(save("año EQU 08000H\n")).labels] == [("año", 0x8000)]
    assert convert.read(save('10 PRINT "£"\n20 REM café\n')).lines == b'\0\n\5\0\xf5"`"\r\0\x14\6\0\xeacafe\r'
    assert pok.read(save("NVidas señor\nZ 8 35899 0 53\nY\n")) == [("Vidas señor", ((None, 35899, 0, 53),))]


def test_symbol_files_that_were_joined_with_their_byte_order_marks():
    joined = "one EQU 1\n".encode("utf-8-sig") + "two EQU 2\n".encode("utf-8-sig")
    assert [label.name for label in labels.read(joined).labels] == ["one", "two"]
