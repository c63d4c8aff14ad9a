""".csw: the number of samples from each edge of a recording to the next."""

from __future__ import annotations

import re
import struct
import zlib

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_media.tape.decode import Lengths, edge_to_edge, recorded_blocks
from rubberkey_media.tape.signal import CLOCK, STOP, STOP_48K, check_duration, check_recorded
from rubberkey_media.tape.tape import Tape

SIGNATURE = b"Compressed Square Wave\x1a"
SAMPLE_RATE = 44100
_PLAIN, _ZLIB = 1, 2
_GAP = re.compile(rb"\0(.{0,4})", re.DOTALL)  # a 0, and then the length in full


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
    """A CSW body's pulse lengths in T-states, rounded so that the error does not add up."""
    if not rate:
        raise MediaError("the recording's sample rate is 0")
    if compression not in (_PLAIN, _ZLIB):
        raise MediaError(f"CSW compression {compression} is not known")
    if compression == _ZLIB:
        body = limits.inflate(body, limits.FILE_BYTES, "the recording")
    samples = _unpack(body)
    check_duration(samples.sum(dtype=float) * CLOCK / rate)
    return rescale(samples, CLOCK / rate)


def rescale(lengths: NDArray[np.integer], factor: float) -> Lengths:
    ends = np.cumsum(lengths, dtype=float)
    ends *= factor
    np.rint(ends, out=ends)
    scaled = ends.astype(np.int64)
    np.subtract(scaled[1:], ends[:-1], out=scaled[1:], casting="unsafe")
    return scaled


def to_samples(lengths: Lengths) -> Lengths:
    return rescale(lengths, SAMPLE_RATE / CLOCK)


def _unpack(body: bytes) -> NDArray[np.uint32]:
    pieces = _GAP.split(body, limits.RECORDING_GAPS + 1)
    if len(pieces) // 2 > limits.RECORDING_GAPS:
        raise MediaError(f"the recording has more than {limits.RECORDING_GAPS:,} gaps")
    short = np.frombuffer(b"\0".join(pieces[::2]), np.uint8)
    check_recorded(len(short))
    samples = short.astype(np.uint32)
    samples[short == 0] = np.frombuffer(b"".join(pieces[1::2]).ljust(len(pieces) // 2 * 4, b"\0"), "<u4")
    return samples


def encode(samples: Lengths, rate: int, first_level: int) -> bytes:
    long = np.flatnonzero((samples > 255) | (samples == 0))
    short = samples.astype(np.uint8)
    short[long] = 0
    body = np.insert(short, np.repeat(long + 1, 4), samples[long].astype("<u4").view(np.uint8))
    header = struct.pack("<BBIIBBB16s", 2, 0, rate, len(samples), _ZLIB, first_level, 0, b"Rubberkey")
    return SIGNATURE + header + zlib.compress(body.tobytes())


def sampled(tape: Tape) -> tuple[Lengths, int, list[str]]:
    """The tape as a recording: samples between edges, the first level, and what that loses."""
    check_recorded(tape.room)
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
    return to_samples(lengths), first_level, losses


def write(tape: Tape) -> tuple[bytes, list[str]]:
    samples, first_level, losses = sampled(tape)
    return encode(samples, SAMPLE_RATE, first_level), losses
