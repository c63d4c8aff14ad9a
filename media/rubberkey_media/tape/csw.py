""".csw: the number of samples from each edge of a recording to the next."""

import struct
import zlib

import numpy as np

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.decode import Lengths, edge_to_edge, recorded_blocks
from rubberkey_media.tape.signal import CLOCK, STOP, STOP_48K, check_duration
from rubberkey_media.tape.tape import Tape

SIGNATURE = b"Compressed Square Wave\x1a"
SAMPLE_RATE = 44100
_PLAIN, _ZLIB = 1, 2


def read(data: bytes) -> Tape:
    cursor = Cursor(data, len(SIGNATURE), "the header")
    major, _ = cursor.fields("BB")
    if major == 1:
        rate, compression, flags = cursor.fields("HBB3x")
    elif major == 2:
        rate, _, compression, flags, extension = cursor.fields("IIBBB16x")
        cursor.take(extension)
    else:
        raise MediaError(f"CSW version {major} is not known")
    lengths = pulse_lengths(cursor.up_to(cursor.left), rate, compression)
    if not len(lengths):
        raise MediaError("the recording holds no signal")
    warnings = []
    if major == 2 and len(lengths) < (promised := Cursor(data, 0x1D).number(4)):
        warnings.append(f"the recording is cut short: it has {len(lengths):,} of its {promised:,} pulses")
    return Tape.checked(recorded_blocks(lengths, flags & 1), data, warnings)


def pulse_lengths(body: bytes, rate: int, compression: int) -> Lengths:
    """In T-states, rounded so that the error does not add up."""
    if not rate:
        raise MediaError("the recording's sample rate is 0")
    if compression not in (_PLAIN, _ZLIB):
        raise MediaError(f"CSW compression {compression} is not known")
    if compression == _ZLIB:
        body = limits.inflate(body, limits.FILE_BYTES, "the recording")
    samples = _unpack(body)
    check_duration(samples.sum(dtype=float) * CLOCK / rate)
    return rescale(samples, CLOCK / rate)


def rescale(lengths: Lengths, factor: float) -> Lengths:
    return np.diff(np.rint(np.cumsum(lengths) * factor).astype(np.int64), prepend=0)


def _unpack(body: bytes) -> Lengths:
    samples = np.frombuffer(body, np.uint8).astype(np.int64)
    keep = np.ones(len(body), bool)
    at = body.find(0)
    for _ in range(limits.RECORDING_GAPS):
        if at < 0:
            return samples[keep]
        samples[at] = int.from_bytes(body[at + 1 : at + 5], "little")
        keep[at + 1 : at + 5] = False
        at = body.find(0, at + 5)
    raise MediaError(f"the recording has more than {limits.RECORDING_GAPS:,} gaps")


def encode(samples: Lengths, rate: int, first_level: int) -> bytes:
    long = np.flatnonzero((samples > 255) | (samples == 0))
    short = samples.astype(np.uint8)
    short[long] = 0
    body = np.insert(short, np.repeat(long + 1, 4), samples[long].astype("<u4").view(np.uint8))
    header = struct.pack("<BBIIBBB16s", 2, 0, rate, len(samples), _ZLIB, first_level, 0, b"Rubberkey")
    return SIGNATURE + header + zlib.compress(body.tobytes())


def sampled(tape: Tape) -> tuple[Lengths, int, list[str]]:
    """The tape as a recording: samples between edges, the first level, and what that loses."""
    pulses = tape.signal.pulses
    lengths, first_level = edge_to_edge(pulses)
    if not len(lengths):
        raise MediaError("the tape holds no signal")
    losses = []
    if (pulses & (STOP | STOP_48K)).any():
        losses.append("the places where the tape stops itself are lost")
    if any(block.silent and not block.parts for block in tape.blocks):
        losses.append("notes and other blocks that make no sound are lost")
    if lengths.min() < 4 * CLOCK / SAMPLE_RATE:
        losses.append(f"some pulses are too short to record faithfully at {SAMPLE_RATE:,} Hz")
    return rescale(lengths, SAMPLE_RATE / CLOCK), first_level, losses


def write(tape: Tape) -> tuple[bytes, list[str]]:
    samples, first_level, losses = sampled(tape)
    return encode(samples, SAMPLE_RATE, first_level), losses
