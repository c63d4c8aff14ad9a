"""Sample files, built from the formats' specifications without the code under test."""

import io
import random
import struct
import wave
import zlib
from functools import reduce
from itertools import accumulate, pairwise
from operator import xor
from pathlib import Path

import numpy as np

from rubberkey_media.snapshot.snapshot import CpuState, Snapshot

ODD_FILES = Path(__file__).parent / "odd_files"
CLOCK = 3_500_000


def odd(name):
    return (ODD_FILES / name).read_bytes()


def block(flag, payload):
    return bytes([flag, *payload, reduce(xor, payload, flag)])


def header(kind, name, length, param1, param2):
    return block(0, struct.pack("<B10sHHH", kind, name.ljust(10), length, param1, param2))


_PROGRAM = b'\x00\x0a\x0a\x00\xf5"PUFFIN"\r'
HEADER = header(0, b"odd", len(_PROGRAM), 10, len(_PROGRAM))
DATA = block(0xFF, _PROGRAM)
PUFFIN = [HEADER, DATA]


def sized(size, body):
    return len(body).to_bytes(size, "little") + body


def tap(*blocks):
    return b"".join(sized(2, data) for data in blocks)


def bits_of(data):
    return [byte >> shift & 1 for byte in data for shift in range(7, -1, -1)]


def rom_pulses(data):
    pilot = [2168] * (8063 if data[0] < 128 else 3223)
    return [*pilot, 667, 735, *(855 << bit for bit in bits_of(data) for _ in "ab")]


def recording(blocks=PUFFIN):
    """The time from each edge to the next, with half a second after each block."""
    return [length for data in blocks for length in (*rom_pulses(data), CLOCK // 2)]


def in_samples(lengths, rate):
    return [
        end - start for start, end in pairwise(round(t * rate / CLOCK) for t in accumulate([0, *lengths]))
    ]


def heard(tape):
    """The level and length of each pulse word."""
    return [(word >> 31, word & 0x1FFFFFFF) for word in tape.signal.pulses.tolist()]


def lengths(tape):
    return [length for _, length in heard(tape)]


def edges(tape):
    """The level at the start, and the time of every change of level."""
    pulses = [pulse for pulse in heard(tape) if pulse[1]]
    ends = accumulate(length for _, length in pulses)
    return pulses[0][0], [end for end, (a, b) in zip(ends, pairwise(pulses), strict=False) if a[0] != b[0]]


# TZX


def tzx(*blocks):
    return b"ZXTape!\x1a\x01\x14" + b"".join(blocks)


def standard(data, pause=1000):
    return struct.pack("<BH", 0x10, pause) + sized(2, data)


def turbo(data, timing=(2168, 667, 735, 855, 1710, 3223), bits=8, pause=1000):
    return struct.pack("<B6HBH", 0x11, *timing, bits, pause) + sized(3, data)


def tone(length, count):
    return struct.pack("<BHH", 0x12, length, count)


def pulse_list(*lengths):
    return struct.pack(f"<BB{len(lengths)}H", 0x13, len(lengths), *lengths)


def pure_data(data, zero=855, one=1710, bits=8, pause=1000):
    return struct.pack("<BHHBH", 0x14, zero, one, bits, pause) + sized(3, data)


def direct(lengths, period=79, pause=1000):
    counts = in_samples(lengths, CLOCK / period)
    levels = np.repeat(np.arange(len(counts)) % 2, counts)
    head = struct.pack("<BHHB", 0x15, period, pause, (len(levels) - 1) % 8 + 1)
    return head + sized(3, np.packbits(levels).tobytes())


def run_lengths(lengths, rate):
    return b"".join(bytes([n]) if n < 256 else struct.pack("<BI", 0, n) for n in in_samples(lengths, rate))


def csw_block(lengths, packed, rate=44100, pause=1000):
    body = run_lengths(lengths, rate)
    head = (
        struct.pack("<H", pause) + rate.to_bytes(3, "little") + struct.pack("<BI", 1 + packed, len(lengths))
    )
    return b"\x18" + sized(4, head + (zlib.compress(body) if packed else body))


def generalised(pilot_symbols, runs, symbols, count, stream, pause=0):
    """A symbol is its flag and then its pulses."""

    def table(alphabet):
        return b"".join(struct.pack(f"<B{len(symbol) - 1}H", *symbol) for symbol in alphabet)

    def shape(alphabet):
        return (len(alphabet[0]) - 1, len(alphabet) % 256) if alphabet else (0, 0)

    head = struct.pack("<HIBBIBB", pause, len(runs), *shape(pilot_symbols), count, *shape(symbols))
    pilot = table(pilot_symbols) + b"".join(struct.pack("<BH", *run) for run in runs)
    return b"\x19" + sized(4, head + pilot + table(symbols) + stream)


def pause(milliseconds):
    return struct.pack("<BH", 0x20, milliseconds)


def jump(offset):
    return struct.pack("<Bh", 0x23, offset)


def loop(passes, *blocks):
    return struct.pack("<BH", 0x24, passes) + b"".join(blocks) + b"\x25"


def call(*offsets):
    return struct.pack(f"<BH{len(offsets)}h", 0x26, len(offsets), *offsets)


def level(high):
    return b"\x2b" + sized(4, bytes([high]))


def archive(fields):
    entries = b"".join(bytes([key, len(value)]) + value for key, value in fields.items())
    return b"\x32" + sized(2, bytes([len(fields)]) + entries)


def text(words):
    return b"\x30" + sized(1, words)


RETURN = b"\x27"
STOP = pause(0)
STOP_48K = b"\x2a" + sized(4, b"")
NOTES = [
    b"\x21" + sized(1, b"Level 1"),
    b"\x22",
    b"\x28" + sized(2, b"\x01\x01\x00" + sized(1, b"Go on")),
    text(b"Side A"),
    b"\x31\x05" + sized(1, b"Wait\rhere"),
    b"\x32" + sized(2, b"\x02\x00" + sized(1, b"Puffin") + b"\xff" + sized(1, b"\xa35")),
    b"\x33\x02\x00\x01\x03\x00\x03\x01",
    b"\x34" + bytes(8),
    b"\x35" + b"POKEs".ljust(16) + sized(4, b"abc"),
    b"\x40\x00" + sized(3, b"abcd"),
    tzx(),
]


# PZX, CSW and WAV


def chunk(name, body):
    return name + sized(4, body)


def pzx(*chunks):
    return chunk(b"PZXT", b"\x01\x00") + b"".join(chunks)


def pzx_pulses(*words):
    return chunk(b"PULS", struct.pack(f"<{len(words)}H", *words))


def pzx_standard(data):
    pilot = pzx_pulses(0x8000 | (8063 if data[0] < 128 else 3223), 2168, 667, 735)
    bits = struct.pack("<IHBB4H", 1 << 31 | 8 * len(data), 945, 2, 2, 855, 855, 1710, 1710) + data
    return pilot + chunk(b"DATA", bits) + chunk(b"PAUS", struct.pack("<I", CLOCK))


def csw(lengths, version, rate=44100, high=0):
    start, body = b"Compressed Square Wave\x1a", run_lengths(lengths, rate)
    if version == 1:
        return start + struct.pack("<BBHBB3x", 1, 1, rate, 1, high) + body
    return start + struct.pack("<BBIIBBB16x3x", 2, 0, rate, len(lengths), 2, high, 3) + zlib.compress(body)


def wav(blocks=PUFFIN, rate=44100, width=2, gains=(0.5,), hiss=0.0, offset=0.0, worn=False):
    """Square waves with true silence between them. Each channel has its gain, of full scale."""
    pieces = [np.zeros(rate // 4)]
    for data in blocks:
        counts = in_samples(rom_pulses(data), rate)
        pieces += np.repeat(1 - np.arange(len(counts)) % 2 * 2, counts), np.zeros(rate // 2)
    sound = np.concatenate(pieces)
    if worn:  # little treble, a level that comes and goes, and mains hum
        seconds = np.arange(len(sound)) / rate
        window = np.hanning(rate // 3000)
        sound = np.convolve(sound, window / window.sum(), "same") * (0.7 + 0.3 * np.sin(5 * seconds))
        sound += 0.15 * np.sin(2 * np.pi * 50 * seconds)
    sound = np.outer(sound, gains)
    sound = np.clip(sound + offset + np.random.default_rng(1).normal(0, hiss, sound.shape), -1, 0.99)
    whole = (sound * 2**31).astype("<i4").view(np.uint8).reshape(-1, 4)[:, 4 - width :]
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((len(gains), width, rate, 0, "NONE", ""))
        file.writeframes((whole ^ 0x80 if width == 1 else whole).tobytes())
    return buffer.getvalue()


def _after_header(*blocks):
    return lambda: tzx(standard(HEADER), *blocks)


_PILOT = [(0, 2168, 0), (0, 667, 735)], [(0, 3223), (1, 1)]
_TWO_BITS = [(0, *[855 << (pair >> 1)] * 2, *[855 << (pair & 1)] * 2) for pair in range(4)]

# The same program in every format and every kind of block that can carry it.
PUFFIN_TAPES = {
    "plain.tap": lambda: tap(*PUFFIN),
    "standard.tzx": _after_header(standard(DATA)),
    "turbo.tzx": _after_header(turbo(DATA, (2000, 600, 600, 700, 1500, 3000))),
    "pure-data.tzx": _after_header(tone(2168, 3223), pulse_list(667, 735), pure_data(DATA)),
    "direct.tzx": _after_header(direct(rom_pulses(DATA))),
    "csw.tzx": _after_header(csw_block(rom_pulses(DATA), packed=False)),
    "csw-packed.tzx": _after_header(csw_block(rom_pulses(DATA), packed=True, pause=0)),
    "generalised.tzx": _after_header(generalised(*_PILOT, [(0, 855, 855), (0, 1710, 1710)], 128, DATA)),
    "generalised-pairs.tzx": _after_header(generalised(*_PILOT, _TWO_BITS, 64, DATA)),
    "notes.tzx": _after_header(*NOTES, pause(200), level(1), standard(DATA)),
    "flow.tzx": _after_header(
        *(jump(5), tone(2168, 400), RETURN, pulse_list(667, 735), RETURN),
        *(loop(8, call(-5)), call(-5), pure_data(DATA)),
    ),
    "plain.pzx": lambda: pzx(pzx_standard(HEADER), pzx_standard(DATA)),
    "version-1.csw": lambda: csw(recording(), 1, rate=22050),
    "version-2.csw": lambda: csw(recording(), 2, high=1),
    "clean.wav": wav,
    "8-bit-inverted.wav": lambda: wav(rate=22050, width=1, gains=(-0.5,), hiss=0.04, offset=0.2),
    "hiss-and-offset.wav": lambda: wav(gains=(0.25,), hiss=0.05, offset=-0.4),
    "stereo-opposed.wav": lambda: wav(rate=48000, gains=(0.4, -0.4), hiss=0.02),
    "stereo-right-only.wav": lambda: wav(rate=11025, width=1, gains=(0, 0.3), hiss=0.01),
    "quiet-24-bit.wav": lambda: wav(width=3, gains=(0.01,), hiss=0.001, offset=0.1),
    "worn.wav": lambda: wav(hiss=0.015, worn=True),
}


# Snapshots and damage


def random_memory(rng, size=0x4000):
    """Noise, long runs and many EDs, which is what .z80's packing finds hard."""
    memory = bytearray()
    while len(memory) < size:
        memory += bytes([rng.choice([0, 0xED, rng.randrange(256)])]) * rng.choice(
            [1, 1, 1, 2, 4, 5, 255, 257]
        )
    return bytes(memory[:size]) if rng.random() < 0.8 else rng.randbytes(size)


def random_snapshot(seed, model):
    """Only as much state as .z80 can hold."""
    rng = random.Random(seed)
    pairs = ("af", "bc", "de", "hl", "af_", "bc_", "de_", "hl_", "ix", "iy", "pc")
    cpu = CpuState(
        **{name: rng.randrange(0x10000) for name in pairs},
        **{name: rng.random() < 0.5 for name in ("iff1", "iff2")},
        sp=rng.randrange(0x4002, 0x10000),
        i=rng.randrange(256),
        r=rng.randrange(256),
        im=rng.randrange(3),
    )
    banks = {bank: random_memory(rng) for bank in ((5, 2, 0) if model == "48k" else range(8))}
    extras = {
        "port_7ffd": rng.randrange(64),
        "ay_selected": rng.randrange(16),
        "ay_registers": rng.randbytes(16),
    }
    return Snapshot(
        model,
        cpu,
        banks,
        frame_tstate=rng.randrange(69888),
        port_fe=rng.randrange(8),
        issue=rng.choice([2, 3]),
        **(extras if model == "128k" else {}),
    )


def mutated(data, rng):
    """`data` with a few faults, most of them near the start, where the lengths and flags are."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(min(len(data), rng.choice([40, 130, len(data)])) + 1)
        fault = rng.randrange(6)
        if fault == 0:
            del data[at:]
        elif fault == 1:
            del data[at : at + rng.randint(1, 8)]
        elif fault == 2:
            data[at:at] = rng.randbytes(rng.randint(1, 8))
        else:
            data[at : at + 1] = bytes([rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256)])])
    return bytes(data)
