"""A tape as a plain value, whatever file it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from rubberkey_media import limits
from rubberkey_media.cursor import counted
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import Block, standard_block
from rubberkey_media.tape.signal import Signal, SignalWriter, check_duration, check_pulses

_MOST_WARNINGS = 12


@dataclass(frozen=True)
class Tape:
    blocks: tuple[Block, ...]  # as listed in the file
    order: tuple[int, ...]  # indexes of blocks as played, with jumps, loops and calls followed
    source: bytes = field(repr=False, compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, blocks: Iterable[bytes]) -> "Tape":
        """A tape of standard blocks, each given as flag, payload and checksum."""
        datas = list(blocks)
        if any(len(data) > 0xFFFF for data in datas):
            raise MediaError("a standard block cannot hold more than 65,533 bytes")
        source = b"".join(counted(2, data) for data in datas)
        return cls(tuple(map(standard_block, datas)), tuple(range(len(datas))), source)

    @classmethod
    def checked(
        cls, blocks: Sequence[Block], source: bytes, warnings: list[str], order: Sequence[int] | None = None
    ) -> "Tape":
        """A tape from a file, if it keeps within the limits."""
        if not blocks:
            raise MediaError(warnings[0] if warnings else "the tape holds no blocks")
        notes = [
            f"block {number} ({block.description}) has a wrong checksum"
            for number, block in enumerate(blocks, 1)
            if block.kind == "standard" and block.standard and not block.checksum_ok
        ] + warnings
        if len(notes) > _MOST_WARNINGS:
            notes[_MOST_WARNINGS - 1 :] = [f"and {len(notes) - _MOST_WARNINGS + 1:,} more warnings"]
        tape = cls(tuple(blocks), tuple(range(len(blocks)) if order is None else order), source, tuple(notes))
        check_pulses(tape.room)
        check_duration(tape.tstates)
        return tape

    def stored(self) -> bytes:
        """File bytes from which `formats.read_tape` makes this tape again."""
        return self.source

    @property
    def tstates(self) -> int:
        return sum(self.blocks[index].tstates for index in self.order)

    @property
    def room(self) -> int:
        return sum(self.blocks[index].room for index in self.order) + 1

    @property
    def size_in_memory(self) -> int:
        """Roughly how many bytes it takes, with its pulses."""
        return 4 * self.room + 2 * len(self.source) + 1000 * len(self.blocks)

    @cached_property
    def signal(self) -> Signal:
        """Every pulse of the tape. Loading by trap never needs it."""
        writer = SignalWriter(self.room)
        starts = []
        for index in self.order:
            starts.append(writer.at)
            for part in self.blocks[index].parts:
                part.play(writer)
        writer.close()
        return Signal(writer.words[: writer.at], [*starts, writer.at])

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}


def add_block(blocks: list[Block], block: Block) -> None:
    if len(blocks) == limits.TAPE_BLOCKS:
        raise MediaError(f"the tape has more than {limits.TAPE_BLOCKS:,} blocks")
    blocks.append(block)
