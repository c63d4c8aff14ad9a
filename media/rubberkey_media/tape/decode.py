"""From pulses back to the bytes that the ROM would read from them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple, TypeAlias

from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_media.messages import plural, some
from rubberkey_media.tape.block import Block, PulseTiming, checksum, describe
from rubberkey_media.tape.signal import CLOCK, LENGTH, Level, Pulses, Words
from rubberkey_media.tape.tape import Tape, add_block

Lengths: TypeAlias = "NDArray[np.int64]"

# Like the ROM, measure two pulses at a time: that cancels any lopsidedness of the wave.
_PILOT_PAIR = (3500, 5900)
_SHORTEST_BIT = 1150
_UNSURE_BIT = (2250, 2650)
_LONGEST_SYNC = 1100
_PILOT_PULSES = 256
_CLICKS = 32  # so few edges between two blocks carry nothing


class DecodedBlock(NamedTuple):
    start: int  # the first pulse of the pilot tone
    end: int  # the pulse after the last bit
    data: bytes
    sure: bool  # the ROM would certainly read it, with the right checksum


def find_blocks(lengths: Lengths) -> Iterator[DecodedBlock]:
    """Each stretch of pulses that has the ROM's shape and speed."""
    pairs = lengths[:-1] + lengths[1:]
    in_pilot = (pairs >= _PILOT_PAIR[0]) & (pairs <= _PILOT_PAIR[1])
    runs = np.flatnonzero(np.diff(in_pilot, prepend=False, append=False)).reshape(-1, 2)
    done = 0
    for start, stop in runs[runs[:, 1] - runs[:, 0] >= _PILOT_PULSES].tolist():
        start = max(start, done)
        short = np.flatnonzero(lengths[stop : stop + 3] <= _LONGEST_SYNC)
        if stop - start < _PILOT_PULSES or not len(short):
            continue
        sync = stop + int(short[0])
        pilot = float(pairs[stop - _PILOT_PULSES : stop].mean())
        bits = _bits(pairs[sync + 2 :: 2], longest=0.9 * pilot)
        size = len(bits) // 8
        if size < 2:
            continue
        ones = bits[: 8 * size] > _UNSURE_BIT[0]
        data = np.packbits(ones).tobytes()
        done = sync + 2 + 16 * size
        zero, one = (bits[: 8 * size][which] for which in (~ones, ones))
        timing = PulseTiming.of_rom(0)._replace(pilot=round(pilot / 2), pilot_count=stop - start)
        timing = timing._replace(zero=_half_mean(zero, timing.zero), one=_half_mean(one, timing.one))
        yield DecodedBlock(start, done, data, timing.rom_reads and checksum(data) == 0)


def _half_mean(pairs: Lengths, otherwise: int) -> int:
    return round(float(pairs.mean()) / 2) if len(pairs) else otherwise


def _bits(pairs: Lengths, longest: float) -> Lengths:
    """The leading pairs that are clearly a 0 or a 1. Looks ahead by steps, to stay linear."""
    reach = 256
    while True:
        ahead = pairs[:reach]
        unsure = (ahead > _UNSURE_BIT[0]) & (ahead < _UNSURE_BIT[1])
        wrong = np.flatnonzero(unsure | (ahead < _SHORTEST_BIT) | (ahead > longest))
        if len(wrong) or reach >= len(pairs):
            return ahead[: wrong[0]] if len(wrong) else ahead
        reach *= 4


def recorded_blocks(lengths: Lengths, first_level: int) -> list[Block]:
    """A recording cut into blocks. Each keeps its pulses, and those that the ROM reads get their bytes."""
    blocks: list[Block] = []

    def add(start: int, end: int, found: DecodedBlock | None = None) -> None:
        pulses = Pulses.of(lengths[start:end])
        parts = (Level(first_level ^ start & 1), pulses)
        if found:
            gap = int(lengths[found.end : end].sum())
            block = Block("recording", describe(found.data), parts, found.data, found.sure, gap=gap)
        else:
            summary = f"{plural(end - start, 'pulse')} in {pulses.tstates / CLOCK:.1f} s"
            block = Block("recording", summary, parts)
        add_block(blocks, block)

    heard = list(find_blocks(lengths))
    starts = [found.start for found in heard] + [len(lengths)]
    done = 0
    for found, following in zip(heard, starts[1:], strict=True):
        if found.start - done > _CLICKS:
            add(done, found.start)
            done = found.start
        end = following if following - found.end <= _CLICKS else found.end
        add(done, end, found)
        done = end
    if done < len(lengths):
        add(done, len(lengths))
    return blocks


def edge_to_edge(words: Words) -> tuple[Lengths, int]:
    """The time between one edge and the next, and the first level."""
    words = words[words & LENGTH != 0]
    if not len(words):
        return np.zeros(0, np.int64), 0
    levels = (words >> 31).astype(bool)
    changes = np.flatnonzero(np.diff(levels, prepend=~levels[0]))
    return np.add.reduceat(words & LENGTH, changes, dtype=np.int64), int(levels[0])


def data_blocks(tape: Tape) -> tuple[list[bytes], list[str]]:
    """The bytes of each block in playing order, and what is lost by keeping no more than those."""
    datas: list[bytes] = []
    retimed: set[int] = set()
    dropped: set[int] = set()
    steps = [(step, index) for step, index in enumerate(tape.order) if not tape.blocks[index].silent]
    for known, group in groupby(steps, lambda pair: _stands_alone(tape.blocks[pair[1]])):
        run = list(group)
        if not known:
            pulses, starts = tape.signal.pulses, tape.signal.starts
            lengths, _ = edge_to_edge(pulses[starts[run[0][0]] : starts[run[-1][0] + 1]])
            heard = [found for found in find_blocks(lengths) if len(found.data) <= 0xFFFF]
            if heard:
                datas += [found.data for found in heard]
                if len(lengths) - sum(found.end - found.start for found in heard) > _CLICKS * len(heard):
                    dropped.update(index + 1 for _, index in run)
                continue
        for _, index in run:
            block = tape.blocks[index]
            if block.data and len(block.data) <= 0xFFFF:
                datas.append(block.data)
                if not block.standard and block.kind != "standard":
                    retimed.add(index + 1)
            else:
                dropped.add(index + 1)
    losses = []
    if retimed:
        losses.append(f"the special timing of {_numbered(retimed)} is lost, so the tape may not load")
    if dropped:
        losses.append(f"pulses that the ROM cannot read are lost from {_numbered(dropped)}")
    if any(abs(block.gap - CLOCK) > CLOCK // 50 for block in tape.blocks[:-1] if block.data and block.gap):
        losses.append("the lengths of the pauses are lost")
    if kinds := sorted({block.kind for block in tape.blocks if block.silent} - {"empty"}):
        losses.append(f"blocks that hold no data are lost ({', '.join(kinds)})")
    return datas, losses


def _stands_alone(block: Block) -> bool:
    """Whether a block's bytes need no pilot tone from the blocks before it."""
    return bool(block.data) and (block.timing is not None or block.kind == "recording")


def _numbered(numbers: set[int]) -> str:
    return f"block{'s' if len(numbers) > 1 else ''} {some(sorted(numbers))}"
