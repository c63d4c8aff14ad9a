"""Shift+End: the ZX Printer's paper, with the program going on beside it."""

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import FAINT, PANEL, RED, TEXT, WHITE, Action, Canvas
from rubberkey.frontends.window.views.view import MENU_HEIGHT, View
from rubberkey.machine import paper
from rubberkey_media.messages import plural
from rubberkey_ula.devices.printer import WIDTH

_SHEET, _MARGIN = FRect(416, 46, 532, 636), 10
_ROWS = int(_SHEET.height - 2 * _MARGIN) // 2  # that show at once
_A_NOTCH = 3 * paper.LINE
_PAGES = {pygame.K_PAGEUP: -1, pygame.K_PAGEDOWN: 1}


class PaperView(View):
    inset = FRect(0, MENU_HEIGHT, 404, 304)
    notice_area = FRect(8, 0, 396, 684)
    hint = "The wheel, Page Up and Page Down scroll. F12 saves the paper, and Esc closes."
    takes_keys = False
    _back = 0  # rows from the end

    @property
    def _rows(self) -> int:
        return int(self.controls.session.machine.ula.printer.rows)

    def look(self) -> object:
        return self._rows, self.controls.session.machine.ula.printer.running

    def scroll(self, notches: int) -> None:
        self._back = max(0, min(self._back - notches * _A_NOTCH, self._rows - _ROWS))

    def key(self, event: pygame.Event) -> bool:
        if event.key in _PAGES:
            self.scroll(_PAGES[event.key] * (_ROWS // _A_NOTCH))
        elif event.key == pygame.K_F12 and not event.mod & pygame.KMOD_SHIFT:
            self.controls.save_paper()
        else:
            return super().key(event)
        return True

    def draw(self, canvas: Canvas) -> None:
        controls, machine = self.controls, self.controls.session.machine
        canvas.text("ZX Printer", 20, 366, 22, WHITE)
        if machine.ula.printer.has_run_out:
            canvas.text("The paper has run out", 384, 366, 17, RED, align=1)
        else:
            canvas.text(plural(-(-self._rows // paper.LINE), "line"), 384, 366, 17, TEXT, align=1)
        buttons: dict[str, Action] = {"Save": controls.save_paper, "Tear off": controls.tear_off}
        canvas.button_row((20, 392, 177, 34), 187, buttons)
        advice = "LPRINT, LLIST and COPY print here, but not from 128 BASIC. Save writes a picture and text."
        canvas.paragraph(advice, 20, 452, 364)
        canvas.box(_SHEET, PANEL, 8)
        self.scroll(0)
        if len(rows := paper.rows(machine)[: self._rows - self._back][-_ROWS:]):
            sheet = FRect(_SHEET.topleft, (_SHEET.width, 2 * len(rows) + 2 * _MARGIN))
            canvas.box(sheet, WHITE)
            dots = pygame.image.frombytes(paper.pixels(rows).tobytes(), (WIDTH, len(rows)), "RGB")
            canvas.picture(pygame.transform.scale_by(dots, 2), sheet.inflate(-2 * _MARGIN, -2 * _MARGIN))
        else:
            words = "Nothing has been printed." if machine.board.setting("printer") else "It is not fitted."
            canvas.text(words, *_SHEET.center, 17, FAINT, align=0.5)
