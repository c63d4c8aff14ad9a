"""Shift+F11: the program's snapshots, each with its picture and time."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache, partial
from typing import NamedTuple

import pygame
from pygame import FRect, Surface

from rubberkey.errors import Error
from rubberkey.files import opening
from rubberkey.frontends.window.canvas import BACKGROUND, FAINT, WHITE, Canvas
from rubberkey.frontends.window.scaling import surface_of
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.player import unclaimed
from rubberkey.player.program_store import BY_HAND, RESUME, SLOTS, Saved
from rubberkey_media.snapshot.snapshot import Snapshot


class _Tile(NamedTuple):
    title: str
    saved: Saved | None
    slot: str | None = None  # None if it is unclaimed


class SavesView(RowsView):
    area = FRect(26, 104, 908, 510)
    row_height, columns = 170, 4
    items: Sequence[_Tile] = ()

    def on_open(self) -> None:
        self._disk_button: str | None = None
        self._replacing: int | None = None  # asked for once, and not yet again
        self._seen: object = None
        self.look()

    @property
    def hint(self) -> str:
        if self.items[self.selected].slot is None:
            return "An earlier release did not note whose this is. Enter opens it; C claims it."
        return "Enter loads, or saves in an empty slot. S saves, and A is Save As. Hold F6 to undo a load."

    def look(self) -> object:
        owner, disk = self.controls.session.program.store, self.controls.session.disk
        own = [_Tile(title, owner.saved(slot), slot) for slot, title in SLOTS.items()]
        if (own, disk) != self._seen:  # the rest takes searching, and changes only with these
            self._seen = own, disk
            others = (saved for saved in unclaimed.listed() if saved.path.parent != owner.folder)
            tiles = [tile for tile in own if tile.saved or tile.slot in (*BY_HAND, RESUME)]
            self.items = tiles + [_Tile(f"Unclaimed: {unclaimed.title_of(each)}", each) for each in others]
            self.selected = min(self.selected, self.count() - 1)
            label = "D: Original disk" if disk and disk.current else "D: Your copy of the disk"
            self._disk_button = label if disk and disk.copies else None
        return self.items, self._disk_button

    def select(self, index: int) -> None:
        if index != self.selected:
            self._replacing = None
        super().select(index)

    def activate(self, index: int) -> None:
        tile = self.items[index]
        if (tile.saved and index != self._replacing) or tile.slot not in BY_HAND:
            self._load(tile)
        else:
            self._save(index)

    def _load(self, tile: _Tile) -> None:
        if tile.slot:
            self.controls.load_slot(tile.slot)
        elif tile.saved:
            self.controls.open(str(tile.saved.path))

    def _save(self, index: int) -> None:
        self.select(index)
        title, saved, slot = self.items[index]
        if slot is None or slot not in BY_HAND:
            raise Error("choose the quick save or a numbered slot to save in")
        if saved and index != self._replacing:
            self._replacing = index
            self.controls.notices.hint(f"{title} is in use. Save again to replace it")
        else:
            self._replacing = None
            self.controls.save_slot(slot)
            self.look()

    def text(self, text: str) -> None:
        tile = self.items[self.selected]
        if text.lower() == "s":
            self._save(self.selected)
        elif text.lower() == "a":
            self.controls.show("save as")
        elif text.lower() == "d":
            self.controls.toggle_disk()
        elif text.lower() == "c" and tile.saved and not tile.slot:
            self.controls.claim(tile.saved)
            self.look()

    def draw(self, canvas: Canvas) -> None:
        title = self.controls.session.program.title
        canvas.text(canvas.shortened(f"Saves of {title}", 20, 520), 26, 66, 20, WHITE)
        if self._disk_button:
            canvas.button((562, 50, 210, 32), self._disk_button, self.controls.toggle_disk)
        canvas.button((780, 50, 160, 32), "Save As...", partial(self.controls.show, "save as"))
        self.draw_rows(canvas)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        title, saved, slot = tile = self.items[index]
        frame = FRect(box.x + 9, box.y + 9, 136, 102)
        if saved and (picture := picture_of(saved)):
            canvas.picture(picture, frame)
        else:
            canvas.box(frame, BACKGROUND, 4)
            canvas.text("No picture" if saved else "Empty", *frame.center, 17, FAINT, align=0.5)
        canvas.text(canvas.shortened(title, 17, box.width - 18), frame.x, frame.bottom + 17, 17)
        button = FRect(frame.right + 5, frame.y, box.right - frame.right - 12, 30)
        if saved:
            canvas.text(when(saved.time), frame.x, frame.bottom + 38, 14, FAINT)
            canvas.button(button, "Load", partial(self._load, tile))
        if slot in BY_HAND:
            is_asked = index == self._replacing
            label = "Replace?" if is_asked else "Save"
            canvas.button(button.move(0, 36), label, partial(self._save, index), is_asked)
        elif saved and not slot:
            canvas.button(button.move(0, 36), "Claim", partial(self.controls.claim, saved))


def when(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds)
    day = {0: "Today", 1: "Yesterday"}.get((date.today() - moment.date()).days)
    return f"{day or f'{moment.day} {moment:%B %Y}'}, {moment:%H:%M:%S}"


@lru_cache(maxsize=32)
def picture_of(saved: Saved) -> Surface | None:
    """A snapshot's picture. An earlier release's has none beside it, but holds its screen."""
    with suppress(Error, OSError, pygame.error):
        if saved.picture:
            return surface_of(pygame.surfarray.array3d(pygame.image.load(saved.picture)).swapaxes(0, 1))
        if isinstance(snapshot := opening.open_media(saved.path).value, Snapshot):
            return surface_of(snapshot.still.pixels())
    return None
