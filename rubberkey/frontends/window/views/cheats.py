"""F4: the cheats of a .pok file, and POKEs that the player types."""

from functools import partial

import pygame
from pygame import FRect

from rubberkey.errors import Error
from rubberkey.frontends.window.canvas import BLACK, FAINT, GREEN, HOVERED, WHITE, YELLOW, Canvas
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.frontends.window.views.view import is_enter
from rubberkey_media.messages import printable
from rubberkey_media.pok import Cheat


class CheatsView(RowsView):
    area = FRect(26, 146, 908, 504)
    row_height = 36
    _asking: Cheat | None = None
    _answer = _poke = ""

    @property
    def hint(self) -> str:
        forget = " Delete forgets a POKE that you typed." * bool(self.controls.session.cheats.typed)
        return f"Let the game load first. A click or Enter turns a cheat on or off.{forget}"

    @property
    def items(self) -> list[Cheat]:
        return self.controls.session.cheats.available

    def select(self, index: int) -> None:
        if index != self.selected:
            self._asking = None
        super().select(index)

    def activate(self, index: int) -> None:
        cheat, answer = self.items[index], self._answer
        if cheat is self._asking:
            self._answer = ""
            if not answer or int(answer) > 255:
                raise Error(f"{cheat.name}: type a number from 0 to 255")
            self._asking = None
            self.controls.toggle_cheat(cheat, int(answer))
        elif cheat.asks and not self.controls.session.cheats.is_on(cheat):
            self._asking, self._answer = cheat, ""
        else:
            self.controls.toggle_cheat(cheat)

    def text(self, text: str) -> None:
        if not self._asking:
            self._poke = (self._poke + printable(text)).lstrip()[:200]
        elif text.isascii() and text.isdigit():
            self._answer = (self._answer + text)[:3]

    def key(self, event: pygame.Event) -> bool:
        if self._asking and event.key == pygame.K_BACKSPACE:
            self._answer = self._answer[:-1]
        elif self._asking and event.key == pygame.K_ESCAPE:
            self._asking = None
        elif event.key == pygame.K_BACKSPACE:
            self._poke = self._poke[:-1]
        elif is_enter(event) and self._poke and not self._asking:
            self.controls.poke(self._poke)
            self._poke = ""
            self.select(self.count() - 1)
        elif event.key == pygame.K_DELETE and self.items:
            if (cheat := self.items[self.selected]) in self.controls.session.cheats.typed:
                self.controls.forget_poke(cheat)
                self.select(self.selected)
        else:
            return super().key(event)
        return True

    def draw(self, canvas: Canvas) -> None:
        title = self.controls.session.program.title
        canvas.text(canvas.shortened(f"Cheats for {title}", 20, 720), 26, 66, 20, WHITE)
        canvas.button((780, 50, 160, 32), "Open a .pok file", partial(self.controls.show, "open"))
        canvas.field((20, 94, 920, 34), "Type a POKE", self._poke, "such as 35899,0 and then Enter")
        self.draw_rows(canvas)
        if not self.items:
            canvas.text(
                "Cheats also come in .pok files. Drop one on the window,", 480, 350, 17, FAINT, align=0.5
            )
            canvas.text("or keep it beside the game under the same name.", 480, 378, 17, FAINT, align=0.5)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        cheat = self.items[index]
        is_on = self.controls.session.cheats.is_on(cheat)
        canvas.box((box.x + 14, box.centery - 10, 38, 20), GREEN if is_on else HOVERED, 10)
        canvas.box((box.x + 17 + 18 * is_on, box.centery - 7, 14, 14), BLACK if is_on else FAINT, 7)
        canvas.text(canvas.shortened(cheat.name, 17, 520), box.x + 68, box.centery, 17)
        if cheat is self._asking:
            prompt = f"Type 0 to 255, then Enter: {self._answer}_"
            canvas.text(prompt, box.right - 14, box.centery, 16, YELLOW, align=1)
        elif cheat.asks:
            canvas.text("asks for a number", box.right - 14, box.centery, 15, FAINT, align=1)
