"""One block of a tape, and the blocks that several formats have in common."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from rubberkey_media.decoding import one_line
from rubberkey_media.messages import plural, spectrum_name
from rubberkey_media.tape.signal import CLOCK, MILLISECOND, Bits, Part, Pause, Pulses, StopMark, Tone

PROGRAM, NUMBER_ARRAY, CHARACTER_ARRAY, CODE = range(4)
HEADER_BYTES = 19
_HEADER = struct.Struct("<xB10sHHHx")

# A description, or its pieces. A file's own notes stay bytes until they are shown, as decoding is slow.
Description = str | bytes | tuple[str | bytes, ...]


class Header(NamedTuple):
    """A tape header: the 17 bytes that SAVE writes before the data."""

    type: int  # PROGRAM, NUMBER_ARRAY, CHARACTER_ARRAY or CODE
    name: str  # safe to print
    length: int
    param1: int  # the autostart line (32768 or more is none) or the address
    param2: int  # a program's length without its variables

    @classmethod
    def of(cls, data: bytes) -> "Header | None":
        if len(data) < HEADER_BYTES or data[0] != 0 or data[1] > CODE:
            return None
        # The ROM reads no further than a header's checksum, and some tapes go on to defeat copiers.
        if len(data) > HEADER_BYTES and checksum(data[:HEADER_BYTES]):
            return None
        kind, name, length, param1, param2 = _HEADER.unpack_from(data)
        return cls(kind, spectrum_name(name), length, param1, param2)

    def __str__(self) -> str:
        if self.type == PROGRAM:
            return f"Program: {self.name}" + (f" LINE {self.param1}" if self.param1 < 0x8000 else "")
        if self.type == CODE:
            return f"Bytes: {self.name} CODE {self.param1},{self.length}"
        return f"{'Number' if self.type == NUMBER_ARRAY else 'Character'} array: {self.name}"


class PulseTiming(NamedTuple):
    """Pulse lengths of a block with the ROM's shape: a pilot tone, two sync pulses and the bits."""

    pilot: int
    sync1: int
    sync2: int
    zero: int
    one: int
    pilot_count: int

    @classmethod
    def of_rom(cls, flag: int) -> "PulseTiming":
        return cls(2168, 667, 735, 855, 1710, 8063 if flag < 128 else 3223)

    @property
    def rom_reads(self) -> bool:
        """Well inside the windows of LD-BYTES, which waits a second and then wants 512 pilot pulses."""
        return (
            1850 <= self.pilot <= 2800
            and (self.pilot_count - 600) * self.pilot >= CLOCK
            and 450 <= self.sync1 <= 950
            and 450 <= self.sync2 <= 1100
            and 600 <= self.zero <= 1080
            and 1400 <= self.one <= 2300
        )


@dataclass(frozen=True)
class Block:
    kind: str
    words: Description
    parts: tuple[Part, ...] = field(default=(), repr=False)
    data: bytes | None = field(default=None, repr=False)  # flag, payload and checksum
    standard: bool = False  # the ROM would read exactly `data` from it, so a trap may load that
    silent: bool = False  # nothing that a loader could read
    timing: PulseTiming | None = None  # if the block is all pilot, sync and pairs of pulses
    gap: int = 0  # how many of its T-states are the silence at its end

    @cached_property
    def description(self) -> str:
        return self.described(one_line)

    def described(self, show: Callable[[bytes], str]) -> str:
        """The description, with the file's own notes made text by `show`."""
        words = [self.words] if isinstance(self.words, str | bytes) else self.words
        return "".join(word if isinstance(word, str) else show(word) for word in words)

    @cached_property
    def tstates(self) -> int:
        return sum(part.tstates for part in self.parts)

    @cached_property
    def room(self) -> int:
        return sum(part.room for part in self.parts)

    @property
    def recorded(self) -> int:
        """How many of its pulses are kept one by one."""
        return sum(part.room for part in self.parts if isinstance(part, Pulses))

    @property
    def header(self) -> Header | None:
        return Header.of(self.data or b"")

    @property
    def checksum_ok(self) -> bool | None:
        """Whether the ROM's checksum holds. Custom loaders often have one of their own, or none."""
        return checksum(self.data) == 0 if self.data else None

    def then(self, pause: Pause) -> "Block":
        return replace(self, parts=(*self.parts, pause), gap=self.gap + pause.length)


def checksum(data: bytes) -> int:
    value, size = int.from_bytes(data), len(data)
    while size > 1:  # fold it in half
        size = (size + 1) // 2
        value = value >> 8 * size ^ value & (1 << 8 * size) - 1
    return value


def with_checksum(flag: int, payload: bytes) -> bytes:
    return bytes([flag]) + payload + bytes([flag ^ checksum(payload)])


def code_blocks(name: bytes, address: int, code: bytes) -> tuple[bytes, bytes]:
    """What SAVE name CODE address,length writes."""
    header = _HEADER.pack(CODE, name[:10].ljust(10), len(code), address, 0x8000)[1:-1]
    return with_checksum(0, header), with_checksum(0xFF, code)


def describe(data: bytes) -> str:
    if header := Header.of(data):
        return str(header)
    return f"Data: {plural(len(data) - 2, 'byte')}, flag {data[0]}" if len(data) > 1 else "Data: a fragment"


def paired_bits(zero: int, one: int, data: bytes, last_bits: int = 8) -> Bits:
    return Bits((zero, zero), (one, one), data, max(0, 8 * len(data) - 8 + last_bits))


def timed_block(kind: str, timing: PulseTiming, data: bytes, last_bits: int = 8) -> Block:
    parts = (
        Tone(timing.pilot, timing.pilot_count),
        Tone(timing.sync1),
        Tone(timing.sync2),
        paired_bits(timing.zero, timing.one, data, last_bits),
    )
    standard = timing.rom_reads and last_bits == 8 and bool(data)
    return Block(kind, describe(data), parts, data, standard, timing=timing)


def standard_block(data: bytes, pause_ms: int = 1000) -> Block:
    block = timed_block("standard", PulseTiming.of_rom(data[0]), data) if data else note("empty", "No data")
    return block.then(Pause(pause_ms * MILLISECOND))


def cut_short(block: Block) -> Block:
    """What is left of a block, for the ROM to fail on as it would with a real tape."""
    return replace(block, standard=False, words=f"{block.description} (cut short)")


def note(kind: str, words: Description, *parts: Part) -> Block:
    return Block(kind, words, parts, silent=True)


def pause_block(pause: Pause) -> Block:
    return note("pause", f"Pause of {pause.length // MILLISECOND} ms").then(pause)


def stop_block(only_48k: bool) -> Block:
    return note("stop", "Stop the tape" + (" on a 48K" if only_48k else ""), StopMark(only_48k))
