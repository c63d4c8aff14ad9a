"""F3: the cassette deck and any disk drives, with the game going on beside it."""

from collections.abc import Sequence
from functools import partial

import pygame
from pygame import FRect

from rubberkey.api.tape import TapeBlock
from rubberkey.frontends.window.canvas import BLACK, FAINT, GREEN, HOVERED, RAISED, TEXT, WHITE, Canvas
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.frontends.window.views.view import MENU_HEIGHT
from rubberkey.machine import disks
from rubberkey.machine.cassette import Cassette

_LEFT, _WIDTH = 552, 388


class TapeView(RowsView):
    inset = FRect(0, MENU_HEIGHT, 532, 394)
    area = FRect(26, 446, 908, 224)
    row_height = 28
    items: Sequence[TapeBlock] = ()

    @property
    def _has_drives(self) -> bool:
        return disks.kind_for(self.controls.session.machine.model) is not None

    @property
    def hint(self) -> str:
        if self._has_drives:
            return "Enter winds, Space plays or stops, and Tab swaps. A or B puts a blank disk in that drive."
        return "Enter winds to a block, Space plays or stops, and Tab swaps the tape."

    def on_open(self) -> None:
        self._deck, self._position = self.controls.session.zx.tape, -1
        self._cassette: Cassette | None = None

    def look(self) -> object:
        deck, cassette = self._deck, self.controls.session.machine.cassette
        if cassette is not self._cassette:
            self._cassette, self.items, self._position = cassette, deck.blocks, -1
        if deck.position != self._position:
            self._position = deck.position
            self.select(self._position)
        labels = [drive.disk for drive in self.controls.session.drives.values()]
        return cassette, self._position, deck.playing, int(deck.progress * 200), labels

    def activate(self, index: int) -> None:
        self.controls.seek_tape(index)

    def key(self, event: pygame.Event) -> bool:
        self.look()
        if event.key == pygame.K_SPACE:
            self.controls.toggle_tape()
        elif event.key == pygame.K_TAB and not event.mod & pygame.KMOD_ALT:
            self.controls.show("swap")
        else:
            return super().key(event)
        return True

    def text(self, text: str) -> None:
        if self._has_drives and text.lower() in self.controls.session.drives:
            self.controls.insert_blank(text.lower())

    def draw(self, canvas: Canvas) -> None:
        controls, deck, count = self.controls, self._deck, self.count()
        self._draw_cassette(canvas, FRect(_LEFT, 50, _WIDTH, 150))
        place = f"block {self._position + 1} of {count}" if self._position < count else "at the end"
        state = f"{'Playing' if deck.playing else 'Stopped'}, {place}" if count else "No tape"
        canvas.text(state, _LEFT, 222, 17, GREEN if deck.playing else TEXT)
        canvas.text(f"{deck.progress:.0%}", _LEFT + _WIDTH, 222, 17, FAINT, align=1)
        canvas.box((_LEFT, 240, _WIDTH, 8), RAISED, 4)
        canvas.box((_LEFT, 240, _WIDTH * deck.progress, 8), GREEN, 4)
        buttons = {
            "Play": controls.play_tape,
            "Stop": controls.stop_tape,
            "Rewind": lambda: controls.seek_tape(0),
            "Swap": lambda: controls.show("swap"),
            "Eject": controls.eject_tape,
        }
        canvas.button_row((_LEFT, 264, 72, 34), 79, buttons, "Play" if deck.playing else "")
        advice = (
            "A tape starts by itself when it is asked for. Click a block to wind to it. Swap takes disks."
        )
        canvas.paragraph(advice, _LEFT, 322, _WIDTH)
        if self._has_drives:
            self._draw_drives(canvas)
        self.draw_rows(canvas)
        if not count:
            canvas.text("Drop a tape here, or choose Swap.", *self.area.center, 17, FAINT, align=0.5)

    def _draw_drives(self, canvas: Canvas) -> None:
        for name, drive in self.controls.session.drives.items():
            button = FRect(_LEFT + _WIDTH - 110, 368 + 36 * drive.number, 110, 30)
            title = f"Drive {name.upper()}: {drive.disk.title if drive.disk else 'empty'}"
            colour = TEXT if drive.disk else FAINT
            canvas.text(canvas.shortened(title, 17, _WIDTH - 120), _LEFT, button.centery, 17, colour)
            canvas.button(button, "Blank disk", partial(self.controls.insert_blank, name))

    def _draw_cassette(self, canvas: Canvas, box: FRect) -> None:
        canvas.box(box, RAISED, 12)
        if not self.items:
            return
        label = box.inflate(-28, -24)
        canvas.box(label, TEXT, 6)
        canvas.rainbow(label.right - 84, label.y + 8, 28, 14)
        name = next((block.name for block in self.items if block.name), "Tape")
        canvas.text(name, label.x + 16, label.y + 23, 22, BLACK)
        window = FRect(0, 0, 240, 68).move_to(center=(box.centerx, label.y + 81))
        canvas.box(window, BLACK, 34)
        for x, share in (window.x + 36, 1 - self._deck.progress), (window.right - 36, self._deck.progress):
            for radius, colour in (16 + 15 * share, (122, 78, 48)), (14, WHITE), (8, BLACK):
                canvas.box((x - radius, window.centery - radius, 2 * radius, 2 * radius), colour, radius)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        block, y = self.items[index], box.centery
        if index == self._position:
            marker = [(box.x + 12, y - 6), (box.x + 22, y), (box.x + 12, y + 6)]
            canvas.polygon(marker, GREEN if self._deck.playing else HOVERED)
        colour = FAINT if index < self._position else TEXT
        canvas.text(str(index + 1), box.x + 62, y, 15, FAINT, align=1)
        canvas.text(canvas.shortened(block.description, 16, 730), box.x + 78, y, 16, colour)
        minutes, seconds = divmod(round(block.seconds), 60)
        canvas.text(f"{minutes}:{seconds:02}", box.right - 12, y, 15, FAINT, align=1)
