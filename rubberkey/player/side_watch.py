"""Notices when the program in the window asks for another side of its tape, or another disk."""

from contextlib import suppress
from pathlib import Path

from rubberkey.loader import sides
from rubberkey.machine import turning_over
from rubberkey.ocr.disk_requests import request_in
from rubberkey.ocr.screen_text import readable_text
from rubberkey.player.program import Playable, title_of
from rubberkey.player.session import Session
from rubberkey_media.errors import MediaError

_FRAMES_APART = 50


class SideWatch:
    """The other sides of the program that is being played."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._program: Playable | None = None
        self._place: tuple[Path, sides.Shelf, list[str]] | None = None
        self._looked_at, self._was_asking = 0, False
        self._screen, self._is_read = b"", False

    def others(self) -> list[str]:
        """The sides that are not in the deck or the drive, the next first, as a command would take them."""
        if not (place := self._sides()):
            return []
        holder, shelf, names = place
        at = next((number for number, name in enumerate(names) if self._is_in(shelf, name)), None)
        return [str(holder / name) for name in (names if at is None else names[at + 1 :] + names[:at])]

    def has_begun_to_ask(self) -> bool:
        """True once for each time that it asks. Call this often; it looks once a second."""
        machine = self._session.machine
        if abs(machine.ula.frame - self._looked_at) < _FRAMES_APART or not self._sides():
            return False
        self._looked_at, was_asking = machine.ula.frame, self._was_asking
        self._was_asking = self._asks_for_disk() if self._session.disk else turning_over.wants_more(machine)
        return self._was_asking and not was_asking

    def _asks_for_disk(self) -> bool:
        """A screen is read once, when it has stood still."""
        machine = self._session.machine
        if machine.screen != self._screen:
            self._screen, self._is_read = machine.screen, False
            return False
        if self._is_read:
            return self._was_asking
        self._is_read = True
        return request_in(readable_text(machine, None)) is not None

    def _sides(self) -> tuple[Path, sides.Shelf, list[str]] | None:
        program = self._session.program
        if program is not self._program:
            self._program, self._place = program, None
            if program.source and program.path and (program.tape or program.disk):
                holder, shelf, name = sides.around(program.source)
                names = shelf.sides_of(name)
                self._place = (holder, shelf, names) if len(names) > 1 else None
        return self._place

    def _is_in(self, shelf: sides.Shelf, name: str) -> bool:
        disk, cassette = self._session.disk, self._session.machine.cassette
        if disk:
            return disk.title == title_of(name)
        with suppress(MediaError, OSError):
            return cassette is not None and cassette.tape.source == shelf.unpacked(name)[0]
        return False
