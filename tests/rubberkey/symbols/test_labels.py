import pickle

import pytest

from rubberkey import Error, Spectrum
from tests.rubberkey.debug.assembly import GAME, assemble


@pytest.fixture
def zx():
    zx = Spectrum()
    zx.load_labels(b"table EQU 09000H\nSIZE EQU 00004H\nprint.next EQU 09010H\nhuge EQU 0x12345")
    return zx


def test_a_label_works_wherever_an_address_does(zx):
    zx.load(b"\1\2\3\4", address="table")
    zx.memory["table+1"] = 9
    zx.memory["print.next":"print.next + 2"] = b"\xc9\0"
    zx.registers.hl, zx.registers.b = "table + 2*SIZE", "SIZE"
    assert zx.memory["table":"table+SIZE"] == zx.memory[0x9000:0x9004] == b"\1\x09\3\4"
    assert (zx.registers.hl, zx.registers.b, zx.memory["$9003"]) == (0x9008, 4, 4)
    assert zx.call("print.next").tstates == 10


def test_labels_outlive_a_reset_and_copies_have_their_own(zx):
    zx.reset()
    for copy in zx.fork(), pickle.loads(pickle.dumps(zx)):
        copy.load_labels(b"table EQU 0A000H")
        copy.memory["table"] = 1
        assert (copy.memory[0xA000], copy.labels["SIZE"], zx.labels["table"]) == (1, 4, 0x9000)


@pytest.mark.parametrize(
    ("address", "problem"),
    [
        ("tabel", "no label 'tabel'; is it table"),
        ("huge", "outside"),
        ("peek(1)", "depend on memory"),
        ("", "missing"),
    ],
)
def test_bad_addresses(zx, address, problem):
    with pytest.raises(Error, match=problem):
        zx.memory[address]


def test_a_bad_file_is_named_and_changes_nothing(zx, tmp_path):
    (tmp_path / "a.sym").write_text("table EQU 1\n ld a,1\n")
    with pytest.raises(Error, match=r"a\.sym: line 2"):
        zx.load_labels(tmp_path / "a.sym")
    assert zx.labels["table"] == 0x9000


def test_the_disassembly_names_addresses():
    code, labels = assemble(GAME)
    zx = Spectrum()
    zx.load_labels(labels)
    zx.load(code, address="main")
    texts = [instruction.text for instruction in zx.disassemble("main", 4)]
    assert texts == ["LD HL,score", "LD (HL),$00", "LD C,$03", "CALL fill"]
