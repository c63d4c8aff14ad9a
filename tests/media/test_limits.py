"""Tapes at and past the limits that docs/formats.md gives."""

import struct

import numpy as np
import pytest

from rubberkey import Error
from rubberkey.files import opening
from rubberkey.frontends.cli import main
from rubberkey_media import formats, limits
from rubberkey_media.errors import MediaError
from rubberkey_media.tape import csw, signal
from tests.support import FIELD_FILES, complaints, shared

FAULTS = FIELD_FILES / "faults"


def test_a_recording_with_as_many_gaps_as_the_limit_is_read():
    assert len(opening.open_media(FAULTS / "gaps1000000.csw").value.signal.pulses) >= 1_000_000


@pytest.mark.parametrize(("name", "limit"), [("csw64M.csw", "24,000,000"), ("pulses3051.tzx", "100,000,000")])
def test_too_many_pulses_are_refused(name, limit):
    with pytest.raises(Error, match=f"more than {limit} pulses"):
        opening.open_media(FAULTS / name)


TZX, PZX = b"ZXTape!\x1a\1\x14", b"PZXT\2\0\0\0\1\0"
FORTY_PULSES = {
    "direct": (TZX, b"\x15" + struct.pack("<HHB", 79, 0, 8) + b"\5\0\0" + b"\x55" * 5),
    "csw": (TZX, b"\x18" + struct.pack("<IH", 50, 0) + b"\x44\xac\0\1\x28\0\0\0" + b"\x10" * 40),
    "pzx": (PZX, b"PULS" + struct.pack("<I40H", 80, *range(500, 540))),
}


@pytest.mark.parametrize(("head", "block"), FORTY_PULSES.values(), ids=FORTY_PULSES)
def test_recorded_pulses_count_over_all_blocks(head, block, monkeypatch):
    monkeypatch.setattr(limits, "RECORDED_PULSES", 80)
    assert len(formats.read(head + 2 * block).blocks) == 2
    with pytest.raises(MediaError, match="more than 80 pulses"):
        formats.read(head + 3 * block)


def test_gaps_may_hold_zeros_and_the_last_may_be_cut():
    body = b"\7\0\0\0\1\0\x09\0\1\1"
    assert csw.pulse_lengths(body, signal.CLOCK, 1).tolist() == [7, 65536, 9, 257]


@pytest.mark.parametrize("name", ["no-pilot-gdb.tzx", "../b-jack/original.tap"])
def test_pulses_are_the_same_however_they_are_cut_up(name, monkeypatch):
    data = (shared("formats-public") / name).read_bytes()
    whole = formats.read(data).signal.pulses
    monkeypatch.setattr(signal, "AT_ONCE", 7)
    assert np.array_equal(formats.read(data).signal.pulses, whole)


def test_a_listing_past_the_limit_is_refused():
    with pytest.raises(Error, match="the limit is 2 MB"):
        opening.open_media(b"10 PRINT 1\n" * 200_000, name="a.bas")


@pytest.mark.parametrize("command", ["run", "convert a.z80", "profile", "debug", "call 0"])
@pytest.mark.parametrize("name", ["long-tone.tzx", "long-silence.tzx"])
def test_loading_is_bounded_in_every_command(command, name, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *rest = command.split()
    assert main([first, str(FAULTS / name), *rest, "--load-timeout", "100"]) == 1
    assert "after 100 frames; see --load-timeout" in complaints(capsys)[-1]
