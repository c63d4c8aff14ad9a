"""The parts that a block's sound is made of, and the writer that turns them into pulse words."""

from __future__ import annotations

from array import array
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

from rubberkey_media import limits
from rubberkey_media.errors import MediaError
from rubberkey_media.lazy_numpy import NDArray, np

CLOCK = 3_500_000  # tape formats count in the 48K's T-states, whatever the machine
MILLISECOND = CLOCK // 1000

# A pulse word.
HIGH = 1 << 31
STOP = 1 << 30
STOP_48K = 1 << 29
LENGTH = STOP_48K - 1

Words: TypeAlias = "NDArray[np.uint32]"
AT_ONCE = 1 << 20  # pulses worked on at a time, which bounds the memory needed beside the result


class Signal(NamedTuple):
    words: memoryview
    offsets: list[int]  # each step's first pulse, then the number of pulses

    @property
    def pulses(self) -> Words:
        return np.asarray(self.words)

    @property
    def starts(self) -> NDArray[np.int64]:
        return np.array(self.offsets, np.int64)


class SignalWriter:
    """Writes pulse words one after another, and knows the level that the next one will have."""

    def __init__(self, room: int) -> None:
        self.words = memoryview(bytearray(4 * room)).cast("I")
        self.at = 0
        self.level = 0  # of the next pulse
        self.last = 0  # of the pulse before
        self.edge_owed = False  # a loader cannot measure the last pulse until something ends it

    def alternate(self, lengths: Words) -> None:
        """Pulses with an edge after each. One of no length only turns the level over."""
        words = np.asarray(self.words[self.at : self.at + len(lengths)])
        words[:] = lengths
        words[1 - self.level :: 2] |= np.uint32(HIGH)
        self.level ^= len(lengths) & 1
        self.append(words if lengths.all() else words[lengths != 0])

    def pair(self, length: int) -> bytes:
        """The next two words, if both are of that length."""
        return array("I", [length | self.level << 31, length | (1 - self.level) << 31]).tobytes()

    def append(self, packed: Words | bytes) -> None:
        if len(packed):
            words = memoryview(packed).cast("B").cast("I")  # type: ignore[arg-type]
            self.words[self.at : self.at + len(words)] = words
            self.at += len(words)
            self.last = words[-1] >> 31
            self.edge_owed = True

    def rest(self, tstates: int, level: int, flags: int = 0) -> None:
        """Silence at one level, in as many words as it takes."""
        for done in range(0, max(tstates, 1), LENGTH):
            self.words[self.at] = level << 31 | flags | min(LENGTH, tstates - done)
            self.at += 1
        self.level = self.last = level
        self.edge_owed = False

    def close(self) -> None:
        if self.edge_owed:
            self.rest(MILLISECOND, 1 - self.last)


class Part:
    """Something that a block plays. `room` is the most words that it can need."""

    @property
    def tstates(self) -> int:
        return 0

    @property
    def room(self) -> int:
        return 0

    def play(self, writer: SignalWriter) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Tone(Part):
    length: int
    count: int = 1

    @property
    def tstates(self) -> int:
        return self.length * self.count

    @property
    def room(self) -> int:
        return self.count

    def play(self, writer: SignalWriter) -> None:
        if self.length:
            pair = writer.pair(self.length)
            writer.append(pair * (self.count // 2) + pair[: self.count % 2 * 4])
        writer.level ^= self.count & 1


@dataclass(frozen=True)
class Pulses(Part):
    """Pulses whose lengths are given one by one."""

    packed: bytes

    @classmethod
    def of(cls, lengths: NDArray[np.integer]) -> Pulses:
        """Pack pulse lengths. One too long for a word is cut up, with empty pulses to cancel the edges."""
        check_duration(lengths.sum(dtype=float))
        if len(lengths) and int(lengths.max()) > LENGTH:
            long = np.flatnonzero(lengths > LENGTH)
            cuts = np.repeat(long, 2 * (lengths[long] // LENGTH))
            lengths = np.insert(lengths % np.where(lengths > LENGTH, LENGTH, HIGH), cuts, 0)
            lengths[(cuts + np.arange(len(cuts)))[::2]] = LENGTH
        return cls(lengths.astype(np.uint32).tobytes())

    @property
    def lengths(self) -> Words:
        return np.frombuffer(self.packed, np.uint32)

    @property
    def tstates(self) -> int:
        return int(self.lengths.sum(dtype=np.int64))

    @property
    def room(self) -> int:
        return len(self.lengths)

    def play(self, writer: SignalWriter) -> None:
        writer.alternate(self.lengths)


@dataclass(frozen=True)
class Bits(Part):
    """`count` bits of `data`, top bit first, each as its own run of pulses."""

    zero: tuple[int, ...]
    one: tuple[int, ...]
    data: bytes
    count: int

    @property
    def paired(self) -> bool:
        """Whether a bit is two equal pulses, as the ROM and most turbo loaders have it."""
        return all(len(pulses) == 2 and pulses[0] == pulses[1] for pulses in (self.zero, self.one))

    @property
    def tstates(self) -> int:
        return self._total(sum(self.zero), sum(self.one))

    @property
    def room(self) -> int:
        return self._total(len(self.zero), len(self.one))

    def _total(self, per_zero: int, per_one: int) -> int:
        ones = (int.from_bytes(self.data) >> (8 * len(self.data) - self.count)).bit_count()
        return ones * per_one + (self.count - ones) * per_zero

    def play(self, writer: SignalWriter) -> None:
        if self.paired and self.zero[0] and self.one[0] and self.count == 8 * len(self.data) <= AT_ONCE:
            spellings = _spellings(writer.pair(self.zero[0]), writer.pair(self.one[0]))
            writer.append(b"".join(map(spellings.__getitem__, self.data)))  # an ordinary block needs no numpy
            return
        bits = np.unpackbits(np.frombuffer(self.data, np.uint8), count=self.count)
        for piece in _pieces((self.zero, self.one), bits):
            writer.alternate(_spell((self.zero, self.one), piece))


@dataclass(frozen=True)
class Symbols(Part):
    """TZX generalised data: each symbol is a run of pulses, and says how its first level is found."""

    FLIP, KEEP, LOW = 0, 1, 2  # and 3 is high

    alphabet: tuple[tuple[int, ...], ...]
    openings: bytes
    stream: bytes

    @property
    def tstates(self) -> int:
        return self._total([sum(symbol) for symbol in self.alphabet])

    @property
    def room(self) -> int:
        return self._total([max(1, len(symbol)) for symbol in self.alphabet])  # even empty ones cost memory

    def _total(self, per_symbol: list[int]) -> int:
        uses = np.bincount(np.frombuffer(self.stream, np.uint8), minlength=len(per_symbol))
        return int(uses @ np.array(per_symbol, np.int64))

    def play(self, writer: SignalWriter) -> None:
        sizes = np.array([len(symbol) for symbol in self.alphabet], np.uint8)
        for piece in _pieces(self.alphabet, np.frombuffer(self.stream, np.uint8)):
            if len(stream := piece[sizes[piece] > 0]):
                self._play_piece(writer, sizes, stream)

    def _play_piece(self, writer: SignalWriter, sizes: NDArray[np.uint8], stream: NDArray[np.uint8]) -> None:
        lengths = _spell(self.alphabet, stream)
        firsts = np.cumsum(sizes[stream], dtype=np.int64) - sizes[stream]
        openings = np.frombuffer(self.openings, np.uint8)[stream]
        edges = np.ones(len(lengths), np.uint8)
        edges[firsts[openings == self.KEEP]] = 0
        edges[0] = writer.last if openings[0] == self.KEEP else writer.level
        levels = np.bitwise_xor.accumulate(edges)
        # A forced level holds for what follows, so note at each one whether it turns the rest over.
        forced = openings >= self.LOW
        wrong = levels[firsts[forced]] ^ (openings[forced] & 1)
        edges[firsts[forced]] ^= np.diff(wrong, prepend=np.uint8(0)) & 1
        writer.append(lengths | np.bitwise_xor.accumulate(edges).astype(np.uint32) << np.uint32(31))
        writer.level = 1 - writer.last


@dataclass(frozen=True)
class Level(Part):
    """Sets the level of the next pulse. None carries on at the level of the last."""

    high: int | None

    def play(self, writer: SignalWriter) -> None:
        writer.level = writer.last if self.high is None else self.high


@dataclass(frozen=True)
class Pause(Part):
    """Silence at a given level or, as TZX has it, a closing edge and then low."""

    length: int
    high: int | None = None

    @property
    def tstates(self) -> int:
        return self.length

    @property
    def room(self) -> int:
        return 2 + self.length // LENGTH

    def play(self, writer: SignalWriter) -> None:
        if not self.length:
            return
        left = self.length
        if self.high is None and writer.edge_owed and not writer.last:
            writer.close()
            left -= MILLISECOND
        if left > 0:
            writer.rest(left, self.high or 0)
        writer.level = self.high or 0


@dataclass(frozen=True)
class StopMark(Part):
    only_48k: bool = False

    @property
    def room(self) -> int:
        return 2

    def play(self, writer: SignalWriter) -> None:
        writer.close()
        level = writer.level
        writer.rest(0, writer.last, STOP_48K if self.only_48k else STOP)
        writer.level = level


def check_duration(tstates: float) -> None:
    if tstates > limits.TAPE_HOURS * 3600 * CLOCK:
        raise MediaError(f"the tape would play for more than {limits.TAPE_HOURS} hours")


def check_pulses(count: int) -> None:
    if count > limits.TAPE_PULSES:
        raise MediaError(f"the tape would play more than {limits.TAPE_PULSES:,} pulses")


def check_recorded(count: int) -> None:
    if count > limits.RECORDED_PULSES:
        raise MediaError(f"the recording has more than {limits.RECORDED_PULSES:,} pulses")


@lru_cache(maxsize=8)
def _spellings(zero: bytes, one: bytes) -> list[bytes]:
    """The words of each byte."""
    return [b"".join(bits) for bits in product((zero, one), repeat=8)]


def _pieces(alphabet: tuple[tuple[int, ...], ...], stream: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    step = AT_ONCE // max(1, *map(len, alphabet))
    return [stream[start : start + step] for start in range(0, len(stream), step)]


def _spell(alphabet: tuple[tuple[int, ...], ...], stream: NDArray[np.uint8]) -> Words:
    """The pulse lengths of each symbol in `stream`, end to end."""
    sizes = np.array([len(symbol) for symbol in alphabet])
    lengths = np.array([length for symbol in alphabet for length in symbol], np.uint32)
    if (sizes == sizes[0]).all():
        return lengths.reshape(len(alphabet), sizes[0]).take(stream, axis=0).ravel()
    counts = sizes[stream]
    shifts = np.cumsum(sizes)[stream] - np.cumsum(counts)
    return lengths[np.arange(counts.sum()) + np.repeat(shifts, counts)]
