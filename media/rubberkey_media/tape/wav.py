""".wav: a sound recording of a tape, and finding the edges in it."""

from __future__ import annotations

import struct
from dataclasses import replace
from typing import TypeAlias

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor, chunk
from rubberkey_media.errors import MediaError
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_media.messages import some
from rubberkey_media.tape import csw
from rubberkey_media.tape.decode import Lengths
from rubberkey_media.tape.tape import Tape

Sound: TypeAlias = "NDArray[np.float32]"

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_SLICES_A_SECOND = 100  # loudness is measured slice by slice
_SLICES_AT_ONCE = 400  # bounds the memory used
# Of the loudness nearby. With little bass each edge is a spike and then swings back, so only a
# higher threshold sees the edges alone.
_HYSTERESES = (0.4, 0.8, 1.3)
_QUIETEST = 0.08  # of the loudest stretch; anything less is taken for hiss
_SMOOTHING = {0: 0, 0.04: 70e-6, 0.15: 160e-6}  # seconds, by the hiss as a share of the loudest stretch
_MEMORY, _BYTES_AN_EDGE = 1200 * limits.MEGABYTE, 36  # for the sound and the work on its edges together
_SILENCE = 0.002  # seconds near the centre line that end a pulse without an edge


def is_wav(data: bytes) -> bool:
    return data.startswith(b"RIFF") and data[8:12] == b"WAVE"


def read(data: bytes) -> Tape:
    """Read a .wav, with the lowest threshold that spoils no block, or else the one that saves the most."""
    channels, rate = _samples(data)
    samples = _loudest(channels)
    loudness, smoothing = _loudness_and_smoothing(samples, rate)
    best, most = None, -1
    for hysteresis in _HYSTERESES:
        edges, first_level = _edges(samples, rate, hysteresis * loudness, smoothing)
        if len(edges) < 2:
            break
        stored = csw.encode(np.diff(edges, prepend=0, append=max(len(samples), edges[-1])), rate, first_level)
        del edges  # a long recording's are large, and so is its tape
        tape = csw.read(stored)
        sound = sum(len(block.data or b"") for block in tape.blocks if block.standard)
        if sound and not _bad_blocks(tape):
            return tape
        best, most = (stored, sound) if sound > most else (best, most)
        del tape
    if best is None:
        raise MediaError("the recording holds no signal")
    tape = csw.read(best)
    cause = f"the ROM cannot read block {some(_bad_blocks(tape))}" if most else "the ROM can read none of it"
    return replace(tape, warnings=(f"{cause}: the recording is too poor, or is for a special loader",))


def _bad_blocks(tape: Tape) -> list[int]:
    """The numbers of the blocks that begin as the ROM's do, and then go wrong."""
    numbers, announced = [], 0
    for number, block in enumerate(tape.blocks, 1):
        # A checksum holds by chance once in 256, and often where a block is cut in a run of one byte.
        if block.data and (not block.standard or (block.data[0] == 0xFF and len(block.data) - 2 < announced)):
            numbers.append(number)
        announced = block.header.length if block.header else 0
    return numbers


def write(tape: Tape) -> tuple[bytes, list[str]]:
    samples, first_level, losses = csw.sampled(tape)
    if samples.sum() > limits.RECORDING_BYTES - 64:
        raise MediaError(f"the recording would be over {limits.RECORDING_BYTES // limits.MEGABYTE} MB")
    levels = np.full(len(samples), 32, np.uint8)
    levels[1 - first_level :: 2] = 224
    sound = np.repeat(levels, samples).tobytes()
    layout = struct.pack("<HHIIHH", _PCM, 1, csw.SAMPLE_RATE, csw.SAMPLE_RATE, 1, 8)
    body = chunk(b"fmt ", layout) + chunk(b"data", sound + sound[-1:] * (len(sound) & 1))
    return chunk(b"RIFF", b"WAVE" + body), losses


def _samples(data: bytes) -> tuple[NDArray, int]:
    """A view of the samples with a column for each channel, and their rate."""
    cursor = Cursor(data, 12, "the header")
    layout = b""
    for _ in range(limits.TAPE_BLOCKS):
        name, size = cursor.take(4), cursor.number(4)
        if name == b"data":
            break
        body = cursor.take(size + (size & 1))
        layout = body if name == b"fmt " else layout
    coding, channels, rate, _, _, bits = Cursor(layout, 0, "the header").fields("HHIIHH")
    if coding == _EXTENSIBLE:
        coding = Cursor(layout, 24, "the header").number(2)
    if (coding, bits) not in ((_PCM, 8), (_PCM, 16), (_PCM, 24), (_PCM, 32), (_FLOAT, 32)):
        raise MediaError("the sound is compressed or in a rare coding; save it as 8-bit or 16-bit PCM")
    if not (1 <= channels <= 8 and 4000 <= rate <= 384000):
        raise MediaError(f"{channels} channels at {rate:,} Hz cannot be a recording of a tape")
    width = bits // 8
    # A recorder that was interrupted leaves the size as 0 or too large.
    frames = min(size or cursor.left, cursor.left) // (width * channels)
    if not frames:
        raise MediaError("the recording holds no signal")
    kind, skip = ("<f4", 0) if coding == _FLOAT else ("u1", 0) if width == 1 else ("<i2", width - 2)
    return np.ndarray((frames, channels), kind, data, cursor.at + skip, (width * channels, width)), rate


def _as_sound(samples: NDArray) -> Sound:
    sound = samples.astype(np.float32)
    return np.clip(np.nan_to_num(sound), -4, 4) if samples.dtype.kind == "f" else sound


def _loudest(channels: NDArray) -> NDArray:
    """The loudest channel. Mixing would cancel the signal if a lead was wired the other way round."""
    probe = _as_sound(channels[:: len(channels) // 100_000 | 1])
    return channels[:, int(probe.std(axis=0).argmax())]


def _mean_over(sound: Sound, width: int) -> Sound:
    """The mean of the `width` samples round each one."""
    sums = np.cumsum(np.pad(sound, (width // 2 + 1, (width - 1) // 2), "edge"), dtype=float)
    return ((sums[width:] - sums[:-width]) / width).astype(np.float32)


def _centred(samples: NDArray, rate: int, start: int, smoothing: int = 1) -> Sound:
    """Slices from sample `start` on, one to a row, without DC offset."""
    size = rate // _SLICES_A_SECOND
    before = min(start, size)
    sound = _as_sound(samples[start - before : start + size * (_SLICES_AT_ONCE + 1)])
    sound = (_mean_over(sound, smoothing) if smoothing > 1 else sound) - _mean_over(sound, size)
    sound = sound[before : before + size * _SLICES_AT_ONCE]
    return np.pad(sound, (0, -len(sound) % size)).reshape(-1, size)


def _hiss(samples: NDArray, size: int, slices: Lengths) -> float:
    """About the noise's standard deviation: how the sound wavers between the edges of slow tones."""
    probes = slices[:: len(slices) // 500 + 1, None] * size + np.arange(size)
    wavering = np.abs(np.diff(_as_sound(samples[np.minimum(probes, len(samples) - 1)]), 2))
    return 1.5 * float(np.quantile(np.quantile(wavering, 0.25, axis=1), 0.1))


def _stretches(samples: NDArray, rate: int) -> range:
    return range(0, len(samples), rate // _SLICES_A_SECOND * _SLICES_AT_ONCE)


def _loudness_and_smoothing(samples: NDArray, rate: int) -> tuple[Sound, int]:
    """The loudness near each slice, which is infinite in mere hiss, and how many samples to smooth over."""
    starts = _stretches(samples, rate)
    loudness = np.concatenate([np.abs(_centred(samples, rate, start)).mean(axis=1) for start in starts])
    # A click must not count as the loudest stretch, so that has to last a quarter of a second.
    loudest = np.sort(loudness)[-min(_SLICES_A_SECOND // 4, len(loudness) // 2 + 1)]
    hiss = _hiss(samples, rate // _SLICES_A_SECOND, np.flatnonzero(loudness >= loudest / 2))
    quietest = np.clip(1.5 * hiss, _QUIETEST * loudest, loudest / 2)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(loudness, 1), 3).max(axis=1)
    nearby = np.where(nearby > quietest, nearby, np.inf).astype(np.float32)
    # Smoothing blurs the pulses of the fastest loaders, so a clean recording goes without.
    return nearby, round(rate * max(span for share, span in _SMOOTHING.items() if hiss >= share * loudest))


def _edges(samples: NDArray, rate: int, thresholds: Sound, smoothing: int) -> tuple[Lengths, int]:
    """The samples at which a Schmitt trigger would turn over, and the level before the first."""
    starts = _stretches(samples, rate)
    edges: list[Lengths] = []
    count = first_side = 0
    size = len(samples) * samples.strides[0]
    most = min(limits.RECORDED_PULSES, (_MEMORY - size) // _BYTES_AN_EDGE)
    # The last move to each side of the centre line, or back to it, decides what the next one means.
    moves, bands = np.zeros(1, np.int64), np.zeros(1, np.int8)
    side = np.int8(0)
    for number, start in enumerate(starts):
        sound = _centred(samples, rate, start, smoothing)
        threshold = thresholds[number * _SLICES_AT_ONCE :][: len(sound), None]
        every = ((sound > threshold).astype(np.int8) - (sound < -threshold)).ravel()
        changes = np.flatnonzero(np.diff(every, prepend=bands[-1]))
        moves, bands = np.append(moves[-2:], changes + start), np.append(bands[-2:], every[changes])

        # Falling silent closes the last pulse, so it counts as a move to the other side.
        until = start + len(every) if start != starts[-1] else len(samples) + rate
        silent = (bands == 0) & (np.diff(moves, append=until) > _SILENCE * rate)
        sides = np.where(silent, -np.append(np.int8(0), bands[:-1]), bands)
        new = (sides != 0) & (moves > (edges[-1][-1] if edges else -1))
        turns = np.diff(sides[new], prepend=side) != 0
        if turns.any():
            edges.append(moves[new][turns])
            first_side, side = first_side or sides[new][0], sides[new][-1]
            count += len(edges[-1])
        if count > most:
            raise MediaError(f"the recording has more than {most:,} edges, which is the limit at its size")
    return np.concatenate([np.zeros(0, np.int64), *edges]), int(first_side < 0)
