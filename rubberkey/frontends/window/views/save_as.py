"""Writes a snapshot or the screen under a name and in a folder of the player's choice."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import pygame
from pygame import FRect

from rubberkey.errors import Error, blaming
from rubberkey.frontends.window.canvas import FAINT, TEXT, WHITE, Canvas
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.views.library import draw_folder, places
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.frontends.window.views.view import is_enter
from rubberkey.player import folders, library
from rubberkey.player.controls import Controls
from rubberkey.player.library import FOLDER, Item
from rubberkey.player.program import EXTENSIONS
from rubberkey_media.messages import printable

_FORMATS = ".szx", ".z80", ".sna", ".scr", ".png"


class SaveAsView(RowsView):
    area = FRect(26, 222, 908, 416)

    def __init__(self, controls: Controls, keyboard: Keyboard) -> None:
        super().__init__(controls, keyboard)
        self._name, self._format = folders.file_name(controls.session.program.title), _FORMATS[0]
        self._is_suggested = True  # so typing starts afresh
        self._replacing: Path | None = None  # asked for once, and not yet again
        self._folder = Path()
        self._items: list[Item] = []
        for folder in controls.settings.folder, folders.documents(), os.path.expanduser("~"), ".":
            with suppress(Error):
                if folder and os.path.isdir(folder):
                    self._enter(Path(folder))
                    break

    @property
    def hint(self) -> str:
        return "Type a name or path; Enter saves. Tab changes the format. Right and Left change the folder."

    def _enter(self, folder: Path) -> None:
        with blaming(printable(str(folder))):
            folder = folder.resolve()
        up = [Item.of(str(folder.parent), FOLDER, "..")] * (folder != folder.parent)
        self._folder, self._items = folder, up + library.contents(folder)
        self.select(0)

    def count(self) -> int:
        return len(self._items)

    def activate(self, index: int) -> None:
        if self._items[index].kind == FOLDER:
            self._enter(Path(self._items[index].source))

    @property
    def _ending(self) -> str:
        return "" if self._name.lower().endswith((*_FORMATS, *EXTENSIONS)) else self._format

    def _save(self) -> None:
        if not self._name.strip():
            raise Error("type a name for the file")
        path = self._folder / os.path.expanduser(self._name.strip() + self._ending)
        if os.path.lexists(path) and path != self._replacing:
            self._replacing = path
            self.controls.notices.hint(f"{path.name} is there already. Save again to replace it")
        else:
            self.controls.save_as(path)

    def _choose_format(self, extension: str) -> None:
        self._name = self._name if self._ending else os.path.splitext(self._name)[0]
        self._format = extension

    def text(self, text: str) -> None:
        self._name, self._is_suggested = self._name * (not self._is_suggested) + printable(text), False

    def key(self, event: pygame.Event) -> bool:
        if is_enter(event):
            self._save()
        elif event.key == pygame.K_BACKSPACE:
            self._name, self._is_suggested = self._name[:-1], False
        elif event.key == pygame.K_TAB and not event.mod & pygame.KMOD_ALT:
            self._choose_format(_FORMATS[(_FORMATS.index(self._format) + 1) % len(_FORMATS)])
        elif event.key == pygame.K_LEFT:
            self._enter(self._folder.parent)
        elif event.key == pygame.K_RIGHT and self._items:
            self.activate(self.selected)
        else:
            return super().key(event)
        return True

    def draw(self, canvas: Canvas) -> None:
        canvas.field((20, 48, 800, 36), "Save as", self._name)
        canvas.button((828, 48, 112, 36), "Save", self._save, chosen=True)
        for number, extension in enumerate(_FORMATS):
            choose = partial(self._choose_format, extension)
            canvas.button((20 + 78 * number, 94, 72, 30), extension, choose, extension == self._ending)
        canvas.text("A .szx keeps everything. The last two keep only the screen.", 420, 109, 15, FAINT)
        for number, (name, path) in enumerate(places().items()):
            canvas.button((20 + 154.5 * number, 140, 147, 32), name, partial(self._enter, path))
        shown = printable(folders.shown(self._folder))
        canvas.text(canvas.shortened(f"In {shown}", 17, 900, keep_end=True), 26, 195, 17, WHITE)
        self.draw_rows(canvas)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        item = self._items[index]
        if item.kind == FOLDER:
            draw_folder(canvas, FRect(box.x + 14, box.centery - 7, 18, 14))
        name = canvas.shortened(printable(item.name), 17, 820)
        canvas.text(name, box.x + 42, box.centery, 17, TEXT if item.kind == FOLDER else FAINT)
