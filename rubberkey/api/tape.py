"""`zx.tape`: the cassette deck."""

import os
from dataclasses import dataclass
from pathlib import Path

from rubberkey import files
from rubberkey.arguments import whole_number
from rubberkey.errors import Error
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.machine import Machine
from rubberkey_media.tape.signal import CLOCK
from rubberkey_media.tape.tape import Tape
from rubberkey_ula import deck


@dataclass(frozen=True)
class TapeBlock:
    kind: str  # such as "standard", "turbo" or "pause"
    description: str
    name: str | None  # from a header
    data: bytes | None  # flag, payload and checksum
    seconds: float

    def __repr__(self) -> str:
        return f"<{self.description}>"


class TapeDeck:
    """Starts by itself when a program listens, and stops when it no longer does."""

    def __init__(self, machine: Machine, sources: frozenset[Path] = frozenset()) -> None:
        self._machine = machine
        self._sources = sources  # the files that tapes have come from

    def insert(self, source: files.Source, *, dialect: str | None = None) -> None:
        """Put a tape in, rewound, without resetting the machine."""
        opened = files.open_media(source, dialect=dialect)
        if not isinstance(opened.value, Tape):
            raise Error(f"{opened.name}: not a tape, but a {opened.format} file")
        self._machine.insert(Cassette(opened.value))
        self._protect(opened.path)

    def eject(self) -> None:
        self._machine.insert(None)

    @property
    def blocks(self) -> list[TapeBlock]:
        """The blocks as the file lists them. Empty with no tape."""
        cassette = self._machine.cassette
        return [
            TapeBlock(b.kind, b.description, b.header.name if b.header else None, b.data, b.tstates / CLOCK)
            for b in (cassette.tape.blocks if cassette else ())
        ]

    @property
    def position(self) -> int:
        """The index in `blocks` of the block that is playing or comes next; their number at the end."""
        cassette = self._machine.cassette
        if cassette is None:
            return 0
        step = cassette.next_step(self._index())
        return len(cassette.tape.blocks) if step is None else cassette.tape.order[step]

    @property
    def progress(self) -> float:
        """How much of the tape has gone by, from 0 to 1."""
        length = self._machine.ula.deck.length
        return self._index() / length if length else 0.0

    @property
    def playing(self) -> bool:
        self._index()
        return bool(self._machine.ula.deck.playing)

    def play(self) -> None:
        """Play on to the end or to a stop block, whether or not anything listens."""
        self._cassette()
        deck.start(self._machine.ula.deck, self._machine.core.t)
        self._machine.ula.deck.control = deck.PLAYED_BY_HAND

    def stop(self) -> None:
        """Stop, and stay so for a loader that is listening now."""
        state = self._machine.ula.deck
        deck.stop(state, self._machine.core.t)
        state.control, state.unheard_frames = deck.STOPPED_BY_HAND, 0

    def seek(self, block: int) -> None:
        """Wind to the start of `blocks[block]`, and wait there for a loader."""
        cassette = self._cassette()
        number = whole_number("the block", block, len(cassette.tape.blocks) - 1)
        steps = (step for step, index in enumerate(cassette.tape.order) if index == number)
        later = (step for step, index in enumerate(cassette.tape.order) if index > number)
        step = next(steps, None)  # a jump may pass over it
        self._wind(cassette.starts[next(later, -1) if step is None else step])

    def rewind(self) -> None:
        self._wind(0)

    @property
    def saved(self) -> list[bytes]:
        """Every block that SAVE has made, as flag, payload and checksum."""
        return list(self._machine.saved)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write those blocks as a .tap or .tzx, but never over a tape that was loaded."""
        if not self._machine.saved:
            raise Error(f"{path}: nothing has been SAVEd to put on a tape")
        self._refuse_to_overwrite(path)
        files.save_media(path, Tape.of(self._machine.saved))

    def _protect(self, source: Path | None) -> None:
        if source:
            self._sources |= {source}

    def _refuse_to_overwrite(self, path: str | os.PathLike[str]) -> None:
        if any(files.is_same_file(path, source) for source in self._sources):
            raise Error(f"{path}: a tape was loaded from this file, so it is not overwritten")

    def _cassette(self) -> Cassette:
        if self._machine.cassette is None:
            raise Error("there is no tape in the deck")
        return self._machine.cassette

    def _index(self) -> int:
        deck.advance(self._machine.ula.deck, self._machine.core.t)
        return self._machine.ula.deck.index

    def _wind(self, index: int) -> None:
        deck.seek(self._machine.ula.deck, index)
        self._machine.ula.deck.control = deck.AUTOMATIC
