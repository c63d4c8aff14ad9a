import random
import struct
import zlib

import numpy as np
import pytest

from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from tests.media import samples as s

NOISE = [
    s.header(3, b"noise", 700, 32768, 32768),
    s.block(0xFF, random.Random(1).randbytes(300) + b"\xff" * 400),
]


def standard_data(tape):
    return [block.data for block in tape.blocks if block.standard]


@pytest.mark.parametrize("name", [name for name in s.PUFFIN_TAPES if name.endswith((".wav", ".csw"))])
def test_a_recording_is_cut_into_the_blocks_that_the_rom_reads(name):
    assert standard_data(formats.read(s.PUFFIN_TAPES[name]())) == s.PUFFIN


@pytest.mark.parametrize("rate", [8000, 22050, 96000])
def test_every_bit_of_a_hissing_recording_is_read(rate):
    assert standard_data(formats.read(s.wav(NOISE, rate, hiss=0.05, offset=0.3))) == NOISE


@pytest.mark.parametrize("speed", [0.9, 1.1])
def test_a_tape_that_runs_slow_or_fast_is_read(speed):
    lengths = [length * speed for length in s.recording(NOISE)]
    assert standard_data(formats.read(s.csw(lengths, 2))) == NOISE


def test_blocks_with_no_gap_between_them_are_told_apart():
    lengths = s.rom_pulses(s.HEADER) + s.rom_pulses(s.DATA)
    assert standard_data(formats.read(s.csw(lengths, 2))) == s.PUFFIN


def test_turbo_data_is_left_as_pulses():
    turbo = [length if length > 2000 else length * 2 // 3 for length in s.rom_pulses(NOISE[1])]
    tape = formats.read(s.csw([*s.recording([s.HEADER]), *turbo], 2))
    assert [block.standard for block in tape.blocks] == [True, False]


def test_a_recorded_block_with_a_wrong_checksum_is_not_loaded_by_trap():
    (block,) = formats.read(s.csw(s.recording([s.DATA[:-1] + b"?"]), 2)).blocks
    assert (block.standard, block.checksum_ok) == (False, False)


@pytest.mark.parametrize("high", [0, 1])
def test_csw_keeps_its_levels_and_lengths(high):
    tape = formats.read(s.csw([700, 1400, 350_000], 1, rate=5000, high=high))
    assert s.heard(tape)[:-1] == [(high, 700), (1 - high, 1400), (high, 350_000)]


def test_a_cut_csw_warns():
    assert "cut short" in formats.read(s.csw(s.recording(), 2)[:-200]).warnings[0]


def test_float_samples_in_an_extensible_header_after_another_chunk():
    sound = (np.frombuffer(s.wav()[44:], "<i2") / 32768).astype("<f4").tobytes()
    layout = struct.pack("<HHIIHHHHIH14x", 0xFFFE, 1, 44100, 176400, 4, 32, 22, 32, 0, 3)
    body = s.chunk(b"LIST", b"odd") + b"\0" + s.chunk(b"fmt ", layout) + s.chunk(b"data", sound)
    assert standard_data(formats.read(s.chunk(b"RIFF", b"WAVE" + body))) == s.PUFFIN


def test_a_clean_recording_keeps_the_shortest_pulses_to_the_sample():
    rng = random.Random(1)
    lengths = [2168] * 2000 + [rng.choice([160, 240, 400]) for _ in range(5000)] + [3500]
    tape = formats.read(s.csw(lengths, 2))
    times, back = s.edges(tape)[1], s.edges(formats.read(formats.write(tape, ".wav")[0]))[1]
    assert times[1:-1] == [time for time in back if times[0] < time < times[-1]]


def test_hiss_between_blocks_is_not_taken_for_a_signal():
    assert [block.data for block in formats.read(s.wav(hiss=0.08)).blocks] == s.PUFFIN


def test_a_wav_is_stored_compactly():
    recording = s.wav()
    assert len(formats.read(recording).stored()) < len(recording) / 100


def test_recordings_that_cannot_be_used_are_refused():
    sound, packed = s.wav([]), s.csw([], 2)[:0x37]
    for data, cause in [
        (sound, "no signal"),
        (sound[:30], "cut short"),
        (sound[:20] + b"\x55" + sound[21:], "compressed"),
        (packed + b"junk", "cannot be unpacked"),
        (packed + zlib.compress(bytes(65 << 20), 1), "unpacks to more than"),
        (packed + zlib.compress(b"\0\xff\xff\xff\xff" * 9), "more than 100 hours"),
    ]:
        with pytest.raises(MediaError, match=cause):
            formats.read(data)


def without_bass(cutoff):
    """Through a second-order filter, as in a microphone socket."""
    clean = s.wav(NOISE)
    sound = np.frombuffer(clean[44:], "<i2")
    turn = 1j * np.fft.rfftfreq(len(sound), 1 / 44100) / cutoff
    thin = np.fft.irfft(np.fft.rfft(sound) * turn**2 / (turn**2 + 1.414 * turn + 1), len(sound))
    return clean[:44] + (thin * 25000 / abs(thin).max()).astype("<i2").tobytes()


@pytest.mark.parametrize("cutoff", [400, 800, 2000])
def test_a_recording_with_little_bass_is_read(cutoff):
    tape = formats.read(without_bass(cutoff))
    assert (standard_data(tape), tape.warnings) == (NOISE, ())


def test_a_recording_that_the_rom_cannot_read_warns():
    assert "cannot read block 2" in formats.read(s.wav([s.HEADER, s.DATA[:-1] + b"?"])).warnings[0]
    assert "none of it" in formats.read(s.wav([s.DATA[:-1] + b"?"])).warnings[0]
