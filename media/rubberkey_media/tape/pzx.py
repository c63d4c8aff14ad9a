""".pzx: pulses, bits and pauses, each with its starting level."""

import struct
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor, CutShort, chunk
from rubberkey_media.errors import MediaError
from rubberkey_media.lazy_numpy import np
from rubberkey_media.messages import plural, spectrum_name
from rubberkey_media.tape.block import Block, PulseTiming, describe, note, pause_block, stop_block
from rubberkey_media.tape.decode import edge_to_edge
from rubberkey_media.tape.signal import (
    HIGH,
    LENGTH,
    MILLISECOND,
    Bits,
    Level,
    Part,
    Pause,
    Pulses,
    SignalWriter,
    StopMark,
    Tone,
    Words,
    check_pulses,
    check_recorded,
)
from rubberkey_media.tape.tape import Tape, add_block

SIGNATURE = b"PZXT"
_MOST_TONES = 16  # more than this in one chunk are kept as a plain list of pulses
_MOST_REPEATS = 0x7FFF


def read(data: bytes) -> Tape:
    blocks: list[Block] = []
    warnings = []
    room = recorded = 0
    try:
        for name, body in Cursor(data).chunks(3 * limits.TAPE_BLOCKS):
            block, number = _block(name, Cursor(body)), len(blocks) + 1
            check_pulses(room := room + block.room)
            check_recorded(recorded := recorded + block.recorded)
            if block.kind == "unknown":
                warnings.append(f"block {number} has the unknown {block.description} and was skipped")
            if blocks and (joined := _joined(blocks[-1], block)):
                blocks[-1] = joined
            elif block.words:
                add_block(blocks, block)
    except CutShort:
        warnings.append(f"block {len(blocks) + 1} is cut short")
    return Tape.checked(blocks, data, warnings)


def _block(name: bytes, body: Cursor) -> Block:
    if name == SIGNATURE:
        major, _ = body.fields("BB")
        if major != 1:
            raise MediaError(f"PZX version {major} is not known")
        title, *entries = body.up_to(body.left).split(b"\0")
        pairs = [(b"Title", title)] * bool(title.strip()) + [*zip(entries[::2], entries[1::2], strict=False)]
        return note("archive", tuple(word for key, value in pairs for word in ("; ", key, ": ", value))[1:])
    if name == b"PULS":
        return _pulses(body)
    if name == b"DATA":
        count, tail, zeros, ones = body.fields("IHBB")
        zero, one = body.fields(f"{zeros}H"), body.fields(f"{ones}H")
        data = body.take((count % HIGH + 7) // 8)
        parts = (Level(count >> 31), Bits(zero, one, data, count % HIGH), *[Tone(tail)] * bool(tail))
        return Block("data", describe(data), parts, data)
    if name == b"PAUS":
        word = body.number(4)
        return pause_block(Pause(word % HIGH, word >> 31))
    if name == b"STOP":
        return stop_block(only_48k=body.number(2) == 1)
    if name == b"BRWS":
        return note("text", body.data)
    return note("unknown", f"ID {spectrum_name(name)}")


def _pulses(body: Cursor) -> Block:
    lengths, counts = array("I"), array("H")
    stored = np.frombuffer(body.take(body.left & ~1), "<u2").astype(np.uint16)
    check_recorded(int(np.count_nonzero(stored < 0x8000)))  # each of those ends a pulse
    words = iter(stored.data)
    for word in words:
        count = 1
        if word > 0x8000:
            count, word = word & 0x7FFF, next(words, 0)
        counts.append(count)
        lengths.append((word & 0x7FFF) << 16 | next(words, 0) if word >= 0x8000 else word)
    check_pulses(sum(counts))
    # The chunk starts low; a first pulse of no length makes that high.
    first = int(len(lengths) > 0 and lengths[0] == 0 and counts[0] == 1)
    lengths, counts = lengths[first:], counts[first:]
    parts: tuple[Part, ...]
    if len(lengths) <= _MOST_TONES and max(lengths, default=0) <= LENGTH:
        parts = tuple(map(Tone, lengths, counts))
    else:
        check_recorded(sum(counts))
        parts = (Pulses.of(np.repeat(np.asarray(lengths), np.asarray(counts))),)
    return Block("pulses", plural(sum(counts), "pulse"), (Level(first), *parts))


def _joined(before: Block, block: Block) -> Block | None:
    """Join a pilot tone, its data and the pause after them, which are one block in the other formats."""
    if block.kind == "pause" and before.data and not before.gap and isinstance(block.parts[0], Pause):
        return before.then(block.parts[0])
    match before.parts, block.parts:
        case (Level(int(start)), Tone() as pilot, *syncs), (Level(level), Bits() as bits, *_):
            tones = [sync for sync in syncs if isinstance(sync, Tone)]
            lengths = [tone.length for tone in tones for _ in range(min(tone.count, 3))]
            edge_between = level == (start + pilot.count) % 2
            if len(lengths) != 2 or not (bits.paired and bits.data and edge_between) or before.data:
                return None
            timing = PulseTiming(pilot.length, lengths[0], lengths[1], bits.zero[0], bits.one[0], pilot.count)
            if max(timing) > 0xFFFF:
                return None
            return replace(
                block,
                kind="standard" if timing == PulseTiming.of_rom(bits.data[0]) else "turbo",
                parts=before.parts + block.parts,
                standard=timing.rom_reads and bits.count % 8 == 0,
                timing=timing,
            )
    return None


def write(tape: Tape) -> tuple[bytes, list[str]]:
    if tape.stored().startswith(SIGNATURE):
        return tape.stored(), []
    writer = SignalWriter(tape.room)
    pieces = [chunk(SIGNATURE, bytes([1, 0]))]
    notes = set()
    for index in tape.order:
        block = tape.blocks[index]
        if block.kind in ("text", "group", "archive"):
            pieces.append(chunk(b"BRWS", block.description.encode()))
        elif block.silent and not block.parts:
            notes.add(block.kind)
        pieces += _chunks(block.parts, writer)
    if not any(pieces[1:]):
        raise MediaError("the tape holds no signal")
    losses = [f"blocks that make no sound are lost ({', '.join(sorted(notes))})"] if notes else []
    return b"".join(pieces), losses


def _chunks(parts: tuple[Part, ...], writer: SignalWriter) -> Iterator[bytes]:
    written = writer.at
    tail = 0
    for part, following in zip_longest(parts, parts[1:]):
        start, level = writer.at, writer.level
        part.play(writer)
        if not isinstance(part, Bits | Pause | StopMark):
            continue
        yield _pulse_chunk(np.asarray(writer.words[written:start]))
        written = writer.at
        if isinstance(part, Bits):
            # The high pulse that starts a pause, to close the last bit, is the data's tail.
            closes = isinstance(following, Pause) and following.length > MILLISECOND and not writer.last
            tail = MILLISECOND if closes and part.count else 0
            head = struct.pack("<IHBB", level << 31 | part.count, tail, len(part.zero), len(part.one))
            yield chunk(b"DATA", head + np.array(part.zero + part.one, "<u2").tobytes() + part.data)
        else:
            words = writer.words[start + bool(tail) : writer.at].tolist()
            tail = 0
            yield from (chunk(b"PAUS", struct.pack("<I", word)) for word in words if word & LENGTH)
        if isinstance(part, StopMark):
            yield chunk(b"STOP", struct.pack("<H", part.only_48k))
    yield _pulse_chunk(np.asarray(writer.words[written : writer.at]))


def _pulse_chunk(words: Words) -> bytes:
    joined, first_level = edge_to_edge(words)
    if not len(joined):
        return b""
    lengths = Pulses.of(joined).lengths
    starts = np.flatnonzero(np.diff(lengths, prepend=~lengths[0]))
    totals = np.diff(starts, append=len(lengths))
    body = [0] * first_level
    for length, total in zip(lengths[starts].tolist(), totals.tolist(), strict=True):
        for done in range(0, total, _MOST_REPEATS):
            count = min(_MOST_REPEATS, total - done)
            body += [0x8000 | count] if count > 1 or length >= 0x8000 else []
            body += [0x8000 | length >> 16, length & 0xFFFF] if length >= 0x8000 else [length]
    return chunk(b"PULS", np.array(body, "<u2").tobytes())
