"""Shift+F11: the program's snapshots, each with its picture and time."""

from contextlib import suppress
from datetime import date, datetime
from functools import partial

import pygame
from pygame import FRect, Surface

from rubberkey import files
from rubberkey.errors import Error
from rubberkey.frontends.window.canvas import BACKGROUND, FAINT, WHITE, Canvas
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.scaling import surface_of
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.player.controls import Controls
from rubberkey.player.locker import RESUME, SLOTS, Saved
from rubberkey_media.snapshot.state import Snapshot

_NAMES = [*SLOTS]


class SavesView(RowsView):
    area = FRect(26, 104, 908, 528)
    row_height, columns = 264, 4

    def __init__(self, controls: Controls, keyboard: Keyboard) -> None:
        super().__init__(controls, keyboard)
        self._saved: list[Saved | None] = []
        self._pictures: dict[Saved, Surface | None] = {}
        self._replacing: int | None = None  # asked for once, and not yet again
        self.look()

    @property
    def hint(self) -> str:
        return "Enter loads, or saves in an empty slot. S saves, and A is Save As. Hold F6 to undo a load."

    def look(self) -> object:
        self._saved = [*map(self.controls.session.program.locker.saved, SLOTS)]
        return self._saved

    def count(self) -> int:
        return len(SLOTS)

    def select(self, index: int) -> None:
        if index != self.selected:
            self._replacing = None
        super().select(index)

    def activate(self, index: int) -> None:
        if (self._saved[index] and index != self._replacing) or _NAMES[index] == RESUME:
            self.controls.load_slot(_NAMES[index])
        else:
            self._save(index)

    def _save(self, index: int) -> None:
        self.select(index)
        if _NAMES[index] == RESUME:
            raise Error("that one is saved whenever you leave the program")
        if self._saved[index] and index != self._replacing:
            self._replacing = index
            self.controls.notices.hint(f"{SLOTS[_NAMES[index]]} is in use. Save again to replace it")
        else:
            self._replacing = None
            self.controls.save_slot(_NAMES[index])
            self.look()

    def text(self, text: str) -> None:
        if text.lower() == "s":
            self._save(self.selected)
        elif text.lower() == "a":
            self.controls.show("save as")

    def draw(self, canvas: Canvas) -> None:
        title = self.controls.session.program.title
        canvas.text(canvas.shortened(f"Saves of {title}", 20, 720), 26, 66, 20, WHITE)
        canvas.button((780, 50, 160, 32), "Save As...", partial(self.controls.show, "save as"))
        self.draw_rows(canvas)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        slot, saved = _NAMES[index], self._saved[index]
        frame = FRect(0, 0, 208, 156).move_to(midtop=(box.centerx, box.y + 9))
        if saved and saved not in self._pictures:
            self._pictures[saved] = _picture(saved)
        if saved and (picture := self._pictures[saved]):
            canvas.picture(picture, frame)
        else:
            canvas.box(frame, BACKGROUND, 4)
            canvas.text("No picture" if saved else "Empty", *frame.center, 17, FAINT, align=0.5)
        canvas.text(SLOTS[slot], frame.x, frame.bottom + 17, 17)
        buttons = FRect(frame.x, frame.bottom + 54, 100, 30)
        if saved:
            canvas.text(_when(saved.time), frame.x, frame.bottom + 38, 14, FAINT)
            canvas.button(buttons, "Load", partial(self.controls.load_slot, slot))
        if slot != RESUME:
            is_asked = index == self._replacing
            label = "Replace?" if is_asked else "Save"
            canvas.button(buttons.move_to(right=frame.right), label, partial(self._save, index), is_asked)


def _when(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds)
    day = {0: "Today", 1: "Yesterday"}.get((date.today() - moment.date()).days)
    return f"{day or f'{moment.day} {moment:%B %Y}'}, {moment:%H:%M:%S}"


def _picture(saved: Saved) -> Surface | None:
    """An earlier release's snapshot has none beside it, but holds its screen."""
    with suppress(Error, OSError, pygame.error):
        if saved.picture:
            return surface_of(pygame.surfarray.array3d(pygame.image.load(saved.picture)).swapaxes(0, 1))
        if isinstance(snapshot := files.open_media(saved.path).value, Snapshot):
            return surface_of(snapshot.still.pixels())
    return None
