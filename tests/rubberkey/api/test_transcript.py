"""`zx.transcript` and `zx.ay`."""

import pickle

import pytest

from rubberkey import Spectrum
from rubberkey.machine import transcript
from tests.family import booted

LISTING = b"""10 PRINT "a";TAB 5;"b",1/4
20 PRINT AT 5,5;"x";AT 5,8;CHR$ 137;CHR$ 144;CHR$ 245;AT 9,20;INK 2;"y"
30 INPUT "Name?";a$: PRINT a$;a$;a$;a$
40 FOR i=1 TO 30: PRINT i: NEXT i
"""
# Prints from ! to ` for ever, with no scroll?: LD A,2; CALL CHAN-OPEN; then the loop.
ENDLESS = bytes.fromhex("3e02 cd0116 3e21 fd3652ff f5 d7 f1 3c fe61 20f4 18f0")
ROUND = "".join(map(chr, range(0x21, 0x5E))) + "↑_£"


@pytest.mark.parametrize("model", ["48k", "128k", "plus3", "ts2068"])
def test_all_that_is_printed_and_nothing_of_the_editor(model):
    zx = booted(model)
    assert zx.transcript == ""
    zx.type(LISTING.decode() + "RUN\n")
    zx.wait_for("Name?")
    zx.type("abcdefghij\n")
    zx.wait_for("scroll?")
    zx.press("y")
    zx.wait_for("0 OK, 40:3")
    first = ["a    b          0.25", "x  ▞Ⓐ PRINT ", "y", "Name?", "abcdefghij" * 4]
    assert zx.transcript.split("\n") == [*first, *map(str, range(1, 31)), "0 OK, 40:3"]


def test_the_printer_is_left_out_and_a_load_starts_anew():
    zx = Spectrum()
    for _ in range(2):
        zx.load(b'10 LPRINT "paper": PRINT "glass"')
        zx.settle()
        assert zx.transcript == "glass\n0 OK, 10:2"


def endless():
    zx = Spectrum()
    zx.load(ENDLESS, address=0x8000)
    zx.registers.pc = 0x8000
    return zx


def test_copies_have_their_own():
    zx = endless()
    zx.run(frames=700)
    before, state, twins = zx.transcript, zx.checkpoint(), [zx.fork(), pickle.loads(pickle.dumps(zx))]
    assert len(before) > 4096 and before == (ROUND * 1000)[: len(before)]
    zx.run(frames=700)
    after = zx.transcript
    assert len(after) > len(before) + 4096 and after == (ROUND * 1000)[: len(after)]
    zx.restore(state)
    for each in zx, *twins:
        assert each.transcript == before
        with each.break_at(0x9000):  # on the debugger's core
            each.run(frames=700)
        assert each.transcript == after


def test_only_the_latest_is_kept(monkeypatch):
    whole, zx = endless(), endless()
    whole.run(frames=4000)
    expected = whole.transcript
    monkeypatch.setattr(transcript, "LIMIT", 8192)
    zx.run(frames=4000)
    assert len(expected) > 3 * 8192 and zx.transcript == expected[-8192:]
    assert len(zx._machine.transcript.chunks) == 2


def test_the_sound_chip():
    assert Spectrum().ay is None
    zx = Spectrum("128k")
    zx.type("OUT 65533,1: OUT 49149,255: OUT 65533,8: OUT 49149,12\n")
    zx.wait_for("0 OK")
    registers = zx.ay.registers
    assert (len(registers), registers[1], registers[8]) == (16, 15, 12)
