"""`zx.tape`: the cassette deck."""

from dataclasses import dataclass

from rubberkey.api.handle import View
from rubberkey.arguments import whole_number
from rubberkey.engine.inputs import InsertTape, PlayTape, StopTape, WindTape
from rubberkey.errors import Error
from rubberkey.files import opening, writing
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.thread_guard import guard_class
from rubberkey_media.tape.signal import CLOCK
from rubberkey_media.tape.tape import Tape


@dataclass(frozen=True)
class TapeBlock:
    """One block, as the tape's file lists it."""

    kind: str  # such as "standard", "turbo" or "pause"
    description: str  # one line that says what it holds
    name: str | None  # the file's name, if this is a header
    data: bytes | None  # flag, payload and checksum
    seconds: float  # how long it takes to play

    def __repr__(self) -> str:
        return f"<{self.description}>"


@guard_class("_machine")
class TapeDeck(View):
    """The cassette deck. It starts by itself when a program listens, and stops when it no longer does."""

    def insert(self, source: opening.Source, *, dialect: str | None = None) -> None:
        """Put a tape in, rewound, without resetting the machine.

        Args:
            source: A tape or listing, as a path, bytes or the name of a bundled game.
            dialect: How a listing is written, such as "zmakebas" or "bas2tap". By default it is worked out.

        Raises:
            Error: The file cannot be read, or is not a tape.
        """
        opened = opening.open_media(source, dialect=dialect)
        if not isinstance(opened.value, Tape):
            raise Error(f"{opened.name}: not a tape, but a {opened.format} file")
        self._engine.apply(InsertTape(Cassette(opened.value)))
        self._engine.sources |= {opened.path} if opened.path else set()

    def eject(self) -> None:
        """Take the tape out."""
        self._engine.apply(InsertTape(None))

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
        step = cassette.next_step(self._machine.tape_index)
        return len(cassette.tape.blocks) if step is None else cassette.tape.order[step]

    @property
    def progress(self) -> float:
        """How much of the tape has gone by, from 0 to 1."""
        length = self._machine.ula.deck.length
        return self._machine.tape_index / length if length else 0.0

    @property
    def playing(self) -> bool:
        """Whether the tape is moving."""
        return self.progress < 1 and bool(self._machine.ula.deck.playing)

    def play(self) -> None:
        """Play on to the end or to a stop block, whether or not anything listens.

        Raises:
            Error: There is no tape in the deck.
        """
        self._cassette()
        self._engine.apply(PlayTape())

    def stop(self) -> None:
        """Stop the tape. A loader that is listening now does not start it again."""
        self._engine.apply(StopTape())

    def seek(self, block: int) -> None:
        """Wind to the start of `blocks[block]`, and wait there for a loader.

        Args:
            block: An index in `blocks`.

        Raises:
            Error: There is no tape in the deck, or it has no such block.
        """
        cassette = self._cassette()
        number = whole_number("the block", block, len(cassette.tape.blocks) - 1)
        self._engine.apply(WindTape(cassette.block_start(number)))

    def rewind(self) -> None:
        """Wind to the start."""
        self._engine.apply(WindTape(0))

    @property
    def saved(self) -> list[bytes]:
        """Every block that SAVE has made, as flag, payload and checksum."""
        return list(self._machine.saved)

    def save(self, path: opening.Target) -> None:
        """Write the blocks that SAVE has made as a .tap or .tzx file.

        Args:
            path: The file to write. Its extension chooses the format.

        Raises:
            Error: Nothing has been SAVEd, the path is that of a tape that was loaded, or it cannot be
                written.
        """
        if not self._machine.saved:
            raise Error(f"{path}: nothing has been SAVEd to put on a tape")
        self._engine.refuse_to_overwrite(path)
        writing.save_media(path, Tape.of(self._machine.saved))

    def _cassette(self) -> Cassette:
        if self._machine.cassette is None:
            raise Error("there is no tape in the deck")
        return self._machine.cassette
