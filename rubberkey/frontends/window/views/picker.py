"""F2: the bundled games and the files on disk."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pygame
from pygame import FRect

from rubberkey.errors import Error, blaming
from rubberkey.frontends.window.canvas import CYAN, FAINT, GREEN, WHITE, YELLOW, Canvas, Colour
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.games import GAMES
from rubberkey.player import folders
from rubberkey.player.controls import Controls
from rubberkey.player.program import EXTENSIONS
from rubberkey_media import archives
from rubberkey_media.wording import printable


class _Entry(NamedTuple):
    name: str
    note: str
    colour: Colour
    action: Callable[[], object]


class OpenView(RowsView):
    area = FRect(26, 136, 908, 512)
    _ADVICE = "Enter opens, Backspace goes up, typing searches. You can also drop a file on the window."

    def __init__(self, controls: Controls, keyboard: Keyboard) -> None:
        super().__init__(controls, keyboard)
        self._folder, self._search = Path(), ""
        self._entries = self._found = self._bundled()
        playing = controls.session.program.path
        for folder in playing and playing.parent, controls.settings.folder, ".", os.path.expanduser("~"):
            with suppress(Error):
                if folder and not (playing and Path(folder) == folders.resume("").parent):
                    self._enter(Path(folder))
                    break
        self._entries = self._found = self._bundled() + self._entries

    def _bundled(self) -> list[_Entry]:
        games = [_Entry(name, note, GREEN, partial(self._take, name)) for name, note in GAMES.items()]
        return [*games, _Entry("BASIC", "the Spectrum with no program", GREEN, self.controls.basic)]

    def _take(self, source: str) -> None:
        self.controls.open(source)

    def _pick(self, path: Path) -> None:
        if path.suffix.lower() == ".zip" and len(_members(path)) > 1:
            self._enter(path)
            return
        self._take(str(path))
        with suppress(Error):  # not worth a message over the game
            self.controls.settings.keep(folder=str(self._folder))

    def _enter(self, folder: Path) -> None:
        """A zip with several programs counts as a folder."""
        with blaming(printable(str(folder))):
            folder = folder.resolve()
            if folder.is_file():
                inner, names = [], _members(folder)
            else:
                listed = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
                inner = [entry.name for entry in listed if os.path.isdir(entry)]
                names = [e.name for e in listed if e.name.lower().endswith((*EXTENSIONS, ".pok"))]
        entries = [_Entry("..", "up one folder", YELLOW, partial(self._enter, folder.parent))]
        for name in sorted(inner, key=str.casefold):
            entries.append(_Entry(printable(name), "folder", YELLOW, partial(self._enter, folder / name)))
        for name in sorted({*names} - {*inner}, key=str.casefold):
            entries.append(_Entry(printable(name), "", CYAN, partial(self._pick, folder / name)))
        self._folder, self._entries = folder, entries[folder == folder.parent :]
        self._look_for("")

    def _show_bundled(self) -> None:
        self._entries = self._bundled()
        self._look_for("")

    def _look_for(self, search: str) -> None:
        self._search = search
        self._found = [entry for entry in self._entries if search.casefold() in entry.name.casefold()]
        self._found.sort(key=lambda entry: not entry.name.casefold().startswith(search.casefold()))
        self.select(0)

    def count(self) -> int:
        return len(self._found)

    def activate(self, index: int) -> None:
        self._found[index].action()

    def text(self, text: str) -> None:
        self._look_for(self._search + printable(text))

    def key(self, event: pygame.Event) -> bool:
        is_path = self._search.startswith("~") or os.path.isabs(self._search)
        if event.key == pygame.K_BACKSPACE and self._search:
            self._look_for(self._search[:-1])
        elif event.key == pygame.K_BACKSPACE:
            self._enter(self._folder.parent)
        elif event.key in (pygame.K_RETURN, pygame.K_KP_ENTER) and is_path:
            path = Path(os.path.expanduser(self._search))
            (self._enter if os.path.isdir(path) else self._pick)(path)
        else:
            return super().key(event)
        return True

    def draw(self, canvas: Canvas) -> None:
        places = {
            "Home": Path(os.path.expanduser("~")),
            "Downloads": folders.downloads(),
            "Current folder": Path(),
            "Saved tapes": folders.tapes(),
        }
        buttons: dict[str, Callable[[], object]] = {"Bundled games": self._show_bundled}
        buttons |= {name: partial(self._enter, path) for name, path in places.items() if os.path.isdir(path)}
        for number, (name, action) in enumerate(buttons.items()):
            canvas.button((20 + 148 * number, 50, 140, 32), name, action)
        if self._search:
            canvas.text(
                canvas.shortened(f"Find: {self._search}_", 17, 900, keep_end=True), 26, 106, 17, YELLOW
            )
        else:
            shown = printable(folders.shown(self._folder))
            canvas.text(canvas.shortened(shown, 17, 900, keep_end=True), 26, 106, 17, WHITE)
        self.draw_rows(canvas)
        if not self._found:
            advice = "No name here has that in it. Enter opens a full path."
            canvas.text(advice, *self.area.center, 17, FAINT, align=0.5)
        canvas.text(self._ADVICE, 26, 686, 15, FAINT)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        entry = self._found[index]
        canvas.box((box.x + 14, box.centery - 6, 16, 12), entry.colour, 3)
        right = canvas.text(canvas.shortened(entry.name, 17, 720), box.x + 42, box.centery, 17)
        canvas.text(entry.note, max(right + 20, box.x + 220), box.centery, 15, FAINT)


class SwapView(OpenView):
    _ADVICE = "Choose a tape to put in the deck. The Spectrum is not reset."

    def _bundled(self) -> list[_Entry]:
        return super()._bundled()[:-1]

    def _take(self, source: str) -> None:
        self.controls.swap_tape(source)


def _members(path: Path) -> list[str]:
    with blaming(printable(str(path))), path.open("rb") as file, archives.opened_zip(file) as archive:
        return archives.program_names(archive)
