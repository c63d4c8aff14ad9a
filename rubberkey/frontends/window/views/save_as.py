"""The Save As view, which writes a snapshot or the screen where the player chooses."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import pygame
from pygame import FRect

from rubberkey.errors import Error
from rubberkey.frontends.window.canvas import FAINT, TEXT, WHITE, Canvas
from rubberkey.frontends.window.views.library import draw_folder, place_buttons
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.frontends.window.views.view import is_enter
from rubberkey.player import folders, library
from rubberkey.player.library import FOLDER, Item
from rubberkey.player.program import EXTENSIONS
from rubberkey_media.messages import printable

_FORMATS = ".szx", ".z80", ".sna", ".scr", ".png"


class SaveAsView(RowsView):
    hint = "Type a name or path; Enter saves. Tab changes the format. Right and Left change the folder."
    area = FRect(26, 222, 908, 416)
    items: Sequence[Item] = ()

    def on_open(self) -> None:
        self._name, self._format = folders.file_name(self.controls.session.program.title), _FORMATS[0]
        self._is_suggested = True  # so typing starts afresh
        self._replacing: Path | None = None  # asked for once, and not yet again
        self._folder = Path()
        for folder in self.controls.settings.folder, folders.documents(), os.path.expanduser("~"), ".":
            with suppress(Error):
                if folder and os.path.isdir(folder):
                    self._enter(Path(folder))
                    break

    def _enter(self, folder: Path) -> None:
        self._folder, self.items = library.browse(folder)
        self.select(0)

    def activate(self, index: int) -> None:
        if self.items[index].kind == FOLDER:
            self._enter(Path(self.items[index].source))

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
        elif event.key == pygame.K_RIGHT and self.items:
            self.activate(self.selected)
        else:
            return super().key(event)
        return True

    def draw(self, canvas: Canvas) -> None:
        canvas.field((20, 48, 800, 36), "Save as", self._name)
        canvas.button((828, 48, 112, 36), "Save", self._save, chosen=True)
        formats = {extension: partial(self._choose_format, extension) for extension in _FORMATS}
        canvas.button_row((20, 94, 72, 30), 78, formats, self._ending)
        canvas.text("A .szx keeps everything. The last two keep only the screen.", 420, 109, 15, FAINT)
        canvas.button_row((20, 140, 147, 32), 154.5, place_buttons(self._enter))
        shown = printable(folders.shown(self._folder))
        canvas.text(canvas.shortened(f"In {shown}", 17, 900, keep_end=True), 26, 195, 17, WHITE)
        self.draw_rows(canvas)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        item = self.items[index]
        if item.kind == FOLDER:
            draw_folder(canvas, FRect(box.x + 14, box.centery - 7, 18, 14))
        name = canvas.shortened(printable(item.name), 17, 820)
        canvas.text(name, box.x + 42, box.centery, 17, TEXT if item.kind == FOLDER else FAINT)
