"""Cheats: POKEs from .pok files or typed by the player, and turning them on and off."""

from contextlib import suppress
from pathlib import Path

from rubberkey.engine import inputs
from rubberkey.engine.engine import Engine
from rubberkey.errors import Error, blaming
from rubberkey.files import opening
from rubberkey.machine.machine import Location
from rubberkey_media import archives, pok
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable
from rubberkey_media.pok import Cheat, Poke
from rubberkey_ula.paging import PAGE


def beside(program: Path, title: str) -> Path | None:
    """The .pok file with a program's name, in any letter case."""
    with suppress(OSError):
        return next((p for p in program.parent.iterdir() if p.name.lower() == f"{title}.pok".lower()), None)
    return None


class Cheats:
    """A program's cheats. Whether one is on is read from memory, to stay true after a rewind or load."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._machine = engine, engine.machine
        self._from_file: list[Cheat] = []
        self.typed: list[Cheat] = []
        self._replaced: dict[Poke, int] = {}
        self._answers: dict[Cheat, int] = {}

    @property
    def available(self) -> list[Cheat]:
        return self._from_file + self.typed

    def start_afresh(self, typed: object) -> None:
        """Begin another program, with the POKEs that were stored for it."""
        self._from_file, self.typed, self._replaced, self._answers = [], [], {}, {}
        for text in typed if isinstance(typed, list) else ():
            with suppress(MediaError):
                self.typed.append(pok.typed(str(text)))

    def add(self, text: str) -> Cheat:
        with blaming(printable(text)):
            cheat = pok.typed(text)
        self.turn_on(cheat)
        if cheat not in self.typed:
            self.typed.append(cheat)
        return cheat

    def read(self, path: Path) -> None:
        data = opening.read_bytes(path)
        with blaming(printable(str(path))):
            self._from_file = pok.read(data)

    def read_own(self, opened: opening.Opened, title: str) -> None:
        """Read a program's .pok, if one lies beside it or is zipped with it."""
        if opened.path and (path := beside(opened.path, title)):
            self.read(path)
            return
        with blaming(opened.name):
            if found := opening.zipped_with(opened, archives.cheats_for):
                with blaming(printable(found[1])):
                    self._from_file = pok.read(found[0])

    def is_on(self, cheat: Cheat) -> bool:
        return all(
            (place := self._place(poke)) is not None and self._peek(place) == self._value(cheat, poke)
            for poke in cheat.pokes
        )

    def turn_on(self, cheat: Cheat, answer: int = 0) -> None:
        places = self._places(cheat)
        self._answers[cheat] = answer
        for poke, place in places:
            value = answer if poke.value is None else poke.value
            if self._peek(place) != value:
                self._replaced[poke] = self._peek(place)
            self._engine.apply(inputs.Poke(place, bytes([value])))

    def turn_off(self, cheat: Cheat) -> None:
        originals = [(place, self._replaced.get(poke, poke.original)) for poke, place in self._places(cheat)]
        if all(original is None for _, original in originals):
            raise Error(f"{cheat.name}: cannot be undone, as the file does not say what was there before")
        for place, original in reversed(originals):
            if original is not None:
                self._engine.apply(inputs.Poke(place, bytes([original])))

    def _peek(self, place: Location) -> int:
        return self._machine.memory[self._machine.place(place)]

    def _value(self, cheat: Cheat, poke: Poke) -> int | None:
        return self._answers.get(cheat) if poke.value is None else poke.value

    def _places(self, cheat: Cheat) -> list[tuple[Poke, Location]]:
        places = [(poke, place) for poke in cheat.pokes if (place := self._place(poke)) is not None]
        if len(places) < len(cheat.pokes):
            raise Error(f"{cheat.name}: this cheat is for the 128K")
        return places

    def _place(self, poke: Poke) -> Location | None:
        """Some files for the 48K say bank 0 where they mean none."""
        model, bank = self._machine.model, poke.bank
        if bank is None or (not model.is_paged and bank == 0 and poke.address >= PAGE):
            return self._machine.locate(poke.address)
        return Location(bank, poke.address % PAGE) if bank in model.banks else None
