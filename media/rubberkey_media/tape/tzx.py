"""Reading .tzx, up to version 1.20."""

from collections.abc import Callable
from dataclasses import replace

from rubberkey_media.cursor import Cursor, CutShort
from rubberkey_media.lazy_numpy import np
from rubberkey_media.messages import plural, some
from rubberkey_media.tape import csw, tzx_generalised
from rubberkey_media.tape.block import (
    Block,
    PulseTiming,
    cut_short,
    describe,
    note,
    paired_bits,
    pause_block,
    standard_block,
    stop_block,
    timed_block,
)
from rubberkey_media.tape.signal import MILLISECOND, Level, Pause, Pulses, Tone, check_pulses, check_recorded
from rubberkey_media.tape.tape import Tape, add_block
from rubberkey_media.tape.tzx_flow import playing_order

SIGNATURE = b"ZXTape!\x1a"
_ARCHIVE_FIELDS = (
    *("Title", "Publisher", "Author", "Year", "Language", "Type", "Price", "Loader", "Origin"),
    "Comment",
)


def read(data: bytes) -> Tape:
    major, _ = Cursor(data, len(SIGNATURE), "the header").fields("BB")
    reader = _BlockReader(data, len(SIGNATURE) + 2)
    if major != 1:  # there is no other, but some tools swapped the two version bytes
        reader.warnings.append(f"TZX version {major} is not known, and was read as version 1")
    padding_from = len(data.rstrip(data[-1:])) if data[-1] in (0x00, 0x1A, 0xE5, 0xFF) else len(data)
    room = recorded = 0
    while reader.left:
        if reader.at >= padding_from:
            reader.warnings.append(f"ignored {plural(reader.left, 'stray byte')} at the end")
            break
        try:
            block = reader.block()
        except CutShort:
            reader.warn("is cut short")
            break
        add_block(reader.blocks, block)
        check_pulses(room := room + block.room)
        check_recorded(recorded := recorded + block.recorded)
    order = playing_order(reader.blocks, reader.operands, reader.warnings)
    return Tape.checked(reader.blocks, data, reader.warnings, order)


def _pause(milliseconds: int) -> Pause:
    return Pause(milliseconds * MILLISECOND)


class _BlockReader(Cursor):
    def __init__(self, data: bytes, at: int) -> None:
        super().__init__(data, at)
        self.blocks: list[Block] = []
        self.operands: dict[int, tuple[int, ...]] = {}  # of jumps, loops and calls, by block index
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(f"block {len(self.blocks) + 1} {message}")

    def block(self) -> Block:
        code = self.number(1)
        if code not in _READERS:
            self.counted(4)
            self.warn(f"has the unknown ID 0x{code:02X} and was skipped")
            return note("unknown", f"ID 0x{code:02X}")
        block = _READERS[code](self)
        return cut_short(block) if self.at > len(self.data) else block

    def payload(self, size: int) -> bytes:
        """A block's data, or as much of it as the file has."""
        length = self.number(size)
        data = self.up_to(length)
        if len(data) < length:
            self.warn(f"is cut short: it has {len(data):,} of its {length:,} bytes")
        return data

    def last_bits(self) -> int:
        bits = self.number(1)
        return bits if bits <= 8 else 8

    def standard(self) -> Block:
        pause = self.number(2)
        return standard_block(self.payload(2), pause)

    def turbo(self) -> Block:
        timing, bits, pause = PulseTiming(*self.fields("6H")), self.last_bits(), self.number(2)
        return timed_block("turbo", timing, self.payload(3), bits).then(_pause(pause))

    def tone(self) -> Block:
        length, count = self.fields("HH")
        return Block("tone", f"{plural(count, 'pulse')} of {length} T", (Tone(length, count),))

    def pulses(self) -> Block:
        lengths = np.array(self.fields(f"{self.number(1)}H"), np.int64)
        return Block("pulses", plural(len(lengths), "pulse"), (Pulses.of(lengths),))

    def pure_data(self) -> Block:
        (zero, one), bits, pause = self.fields("HH"), self.last_bits(), self.number(2)
        data = self.payload(3)
        return Block("data", describe(data), (paired_bits(zero, one, data, bits),), data).then(_pause(pause))

    def direct(self) -> Block:
        (period, pause), bits = self.fields("HH"), self.last_bits()
        data = self.payload(3)
        levels = np.unpackbits(np.frombuffer(data, np.uint8), count=max(0, 8 * len(data) - 8 + bits))
        block = Block("direct", f"{plural(len(levels), 'sample')} of {period} T")
        if len(levels):
            changes = levels[1:] != levels[:-1]
            check_recorded(int(np.count_nonzero(changes)))
            edges = np.flatnonzero(changes) + 1
            pulses = Pulses.of(np.diff(edges, prepend=0, append=len(levels)) * period)
            block = replace(block, parts=(Level(int(levels[0])), pulses, Level(None)))
        return block.then(_pause(pause))

    def square_wave(self) -> Block:
        body = Cursor(self.counted(4))
        pause, rate, compression, _ = body.number(2), body.number(3), body.number(1), body.number(4)
        lengths = csw.pulse_lengths(body.up_to(body.left), rate, compression)
        summary = f"{plural(len(lengths), 'pulse')} at {rate:,} Hz"
        return Block("csw", summary, (Pulses.of(lengths), Level(None))).then(_pause(pause))

    def generalised(self) -> Block:
        body = Cursor(self.counted(4))
        pause = body.number(2)
        return tzx_generalised.read(body, f"block {len(self.blocks) + 1}").then(_pause(pause))

    def pause(self) -> Block:
        milliseconds = self.number(2)
        return pause_block(_pause(milliseconds)) if milliseconds else stop_block(only_48k=False)

    def stop_48k(self) -> Block:
        self.counted(4)
        return stop_block(only_48k=True)

    def level(self) -> Block:
        high = any(self.counted(4)[:1])
        return note("level", f"Set the level {'high' if high else 'low'}", Level(int(high)))

    def targets(self, count: int) -> str:
        """Note where a jump or call leads."""
        here = len(self.blocks)
        self.operands[here] = tuple(here + offset for offset in self.fields(f"{count}h"))
        return some([index + 1 for index in self.operands[here]])

    def loop(self) -> Block:
        (passes,) = self.operands[len(self.blocks)] = self.fields("H")
        return note("loop", f"Repeat {plural(passes, 'time')}")

    def menu(self) -> Block:
        body = Cursor(self.counted(2))
        choices: list[str | bytes] = []
        for _ in range(body.number(1)):
            number = len(self.blocks) + 1 + body.fields("h")[0]
            choices += "; ", body.counted(1), f" (block {number})"
        return note("menu", tuple(choices[1:]))

    def message(self) -> Block:
        self.take(1)
        return note("text", self.counted(1))

    def archive(self) -> Block:
        body = Cursor(self.counted(2), 1)
        entries: list[str | bytes] = []
        while body.left >= 2:
            label = _ARCHIVE_FIELDS[min(body.number(1), len(_ARCHIVE_FIELDS) - 1)]
            entries += "; ", f"{label}: ", body.up_to(body.number(1))
        return note("archive", tuple(entries[1:]))

    def hardware(self) -> Block:
        entries = np.frombuffer(self.take(3 * self.number(1)), np.uint8).reshape(-1, 3).tolist()
        # Type 0 is the computer: 1 and 2 are 48Ks and 3 is the 128K. The last byte is 3 for "does not run".
        runs = {machine: verdict != 3 for kind, machine, verdict in entries if kind == 0}
        says = [
            f"{'runs' if runs[machine] else 'does not run'} on a {name}"
            for machine, name in ((1, "48K"), (3, "128K"))
            if machine in runs
        ]
        return note("hardware", "Hardware: " + (", ".join(says) or plural(len(entries), "note")))

    def custom(self) -> Block:
        name = self.take(16).rstrip(b"\0")
        self.counted(4)
        return note("custom", name)

    def skipped(self, kind: str, description: str, fixed: int, length_size: int = 0) -> Block:
        self.take(fixed)
        self.counted(length_size)
        return note(kind, description)


_READERS: dict[int, Callable[[_BlockReader], Block]] = {
    0x10: _BlockReader.standard,
    0x11: _BlockReader.turbo,
    0x12: _BlockReader.tone,
    0x13: _BlockReader.pulses,
    0x14: _BlockReader.pure_data,
    0x15: _BlockReader.direct,
    0x18: _BlockReader.square_wave,
    0x19: _BlockReader.generalised,
    0x20: _BlockReader.pause,
    0x21: lambda reader: note("group", reader.counted(1)),
    0x22: lambda _: note("group-end", "End of the group"),
    0x23: lambda reader: note("jump", f"Jump to block {reader.targets(1)}"),
    0x24: _BlockReader.loop,
    0x25: lambda _: note("loop-end", "End of the loop"),
    0x26: lambda reader: note("call", f"Call block {reader.targets(reader.number(2))}"),
    0x27: lambda _: note("return", "Return from the call"),
    0x28: _BlockReader.menu,
    0x2A: _BlockReader.stop_48k,
    0x2B: _BlockReader.level,
    0x30: lambda reader: note("text", reader.counted(1)),
    0x31: _BlockReader.message,
    0x32: _BlockReader.archive,
    0x33: _BlockReader.hardware,
    0x34: lambda reader: reader.skipped("obsolete", "Emulator settings", 8),
    0x35: _BlockReader.custom,
    0x40: lambda reader: reader.skipped("obsolete", "A snapshot", 1, 3),
    0x5A: lambda reader: reader.skipped("glue", "The start of another file", 9),
}
