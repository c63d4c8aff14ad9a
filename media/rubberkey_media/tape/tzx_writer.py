"""Writing .tzx."""

import struct

from rubberkey_media.cursor import counted
from rubberkey_media.lazy_numpy import np
from rubberkey_media.tape import csw, tzx
from rubberkey_media.tape.block import Block, PulseTiming
from rubberkey_media.tape.decode import edge_to_edge
from rubberkey_media.tape.signal import MILLISECOND, Bits, Level, Part, Pause, Pulses, StopMark, Tone, Words
from rubberkey_media.tape.tape import Tape

_SAMPLE = 79  # T-states, the nearest to 44,100 Hz. Sampling at just that rate adds no jitter to a recording.
_SAMPLES_A_BLOCK = 8 * 0xFFFFFF


def write(tape: Tape) -> tuple[bytes, list[str]]:
    if tape.stored().startswith(tzx.SIGNATURE):
        return tape.stored(), []
    pieces = [tzx.SIGNATURE, bytes([1, 20])]
    losses = set()
    for step, index in enumerate(tape.order):
        block = tape.blocks[index]
        if block.data and (block.timing or block.standard):
            pieces.append(_data_block(block, block.data))
            if not block.timing:
                losses.add("blocks that the ROM reads are given its timing in place of the recorded one")
        elif block.silent and not block.parts:
            pieces.append(b"\x30" + counted(1, block.description.encode("cp1252", "replace")[:255]))
        elif None not in (exact := [_part(part) for part in block.parts]):
            pieces += filter(None, exact)
        else:
            pulses, starts = tape.signal.pulses, tape.signal.starts
            pieces += _direct_recording(pulses[starts[step] : starts[step + 1]])
            losses.add(f"irregular pulses are rounded to samples of {_SAMPLE} T-states")
    return b"".join(pieces), sorted(losses)


def _data_block(block: Block, data: bytes) -> bytes:
    pause, longer = min(round(block.gap / MILLISECOND), 0xFFFF), max(0, block.gap - 0xFFFF * MILLISECOND)
    last_bits = next((_last_bits(part) for part in block.parts if isinstance(part, Bits)), 8)
    timing = block.timing or PulseTiming.of_rom(data[0])
    if timing == PulseTiming.of_rom(data[0]) and last_bits == 8 and len(data) <= 0xFFFF:
        return struct.pack("<BH", 0x10, pause) + counted(2, data) + _pauses(longer)
    return struct.pack("<B6HBH", 0x11, *timing, last_bits, pause) + counted(3, data) + _pauses(longer)


def _last_bits(bits: Bits) -> int:
    return (bits.count - 1) % 8 + 1


def _pauses(tstates: int) -> bytes:
    total = -(-tstates // MILLISECOND)
    return b"".join(struct.pack("<BH", 0x20, min(0xFFFF, total - done)) for done in range(0, total, 0xFFFF))


def _part(part: Part) -> bytes | None:
    """The block that plays just this, if TZX has one."""
    match part:
        case Tone(length, count) if max(length, count) <= 0xFFFF:
            return struct.pack("<BHH", 0x12, length, count)
        case Pulses() if 0 < part.room <= 255 and part.lengths.max() <= 0xFFFF:
            return bytes([0x13, part.room]) + part.lengths.astype("<u2").tobytes()
        case Bits(zero, one, data) if part.paired and len(data) <= 0xFFFFFF:
            return struct.pack("<BHHBH", 0x14, zero[0], one[0], _last_bits(part), 0) + counted(3, data)
        case Level(int(high)):
            return b"\x2b" + counted(4, bytes([high]))
        case Pause(length):
            return _pauses(length)
        case StopMark(only_48k):
            return b"\x2a" + bytes(4) if only_48k else b"\x20" + bytes(2)
    return None


def _direct_recording(words: Words) -> list[bytes]:
    lengths, first_level = edge_to_edge(words)
    levels = np.zeros(len(lengths), np.uint8)
    levels[1 - first_level :: 2] = 1
    samples = np.repeat(levels, csw.to_samples(lengths))
    return [
        struct.pack("<BHHB", 0x15, _SAMPLE, 0, (len(piece) - 1) % 8 + 1)
        + counted(3, np.packbits(piece).tobytes())
        for piece in (samples[at : at + _SAMPLES_A_BLOCK] for at in range(0, len(samples), _SAMPLES_A_BLOCK))
    ]
