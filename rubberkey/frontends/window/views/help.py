"""F1: the shortcuts and the keyboard, with the game going on beside them."""

from functools import partial

from pygame import FRect

from rubberkey.frontends.window.canvas import CYAN, FAINT, RAISED, YELLOW, Canvas
from rubberkey.frontends.window.shortcuts import SHORTCUTS
from rubberkey.frontends.window.views.keycaps import Keycaps
from rubberkey.frontends.window.views.view import MENU_HEIGHT, View

_LEFT, _ROW, _ROWS = 544, 23, 12
_COLUMNS = (_LEFT, 38, 180), (_LEFT + 180, 88, 232)  # x, the width of the keys, and of the whole
_ADVICE = {
    "typing": "Type symbols as usual. Esc is BREAK. In 48K BASIC a letter gives its whole keyword.",
    "raw": "Raw keys go by position. Shift is CAPS SHIFT, Ctrl is SYMBOL SHIFT and Esc is BREAK.",
}


class HelpView(View):
    inset = FRect(0, MENU_HEIGHT, 532, 394)
    notice_area = FRect(_LEFT - 4, 0, 414, 328)
    takes_keys = False

    def on_open(self) -> None:
        self._keycaps = Keycaps(self.keyboard)

    def look(self) -> object:
        return self.controls.session.keys_down, self.controls.settings.keys

    def draw(self, canvas: Canvas) -> None:
        controls = self.controls
        self._keycaps.draw(canvas, controls.session.keys_down)
        for number, shortcut in enumerate(SHORTCUTS):
            x, keys_width, width = _COLUMNS[number // _ROWS]
            box = FRect(x - 4, MENU_HEIGHT + 8 + number % _ROWS * _ROW, width, _ROW)
            release = partial(shortcut.release, controls) if shortcut.release else None
            if canvas.spot(box, partial(shortcut.press, controls), release):
                canvas.box(box, RAISED, 4)
            canvas.text(shortcut.keys, x, box.centery, 14, CYAN)
            canvas.text(shortcut.does, x + keys_width, box.centery, 14)
        canvas.paragraph(_ADVICE[controls.settings.keys], _LEFT, 344, 404)
        hint = canvas.shortened(self._keycaps.hint, 15, 410)
        canvas.text(
            hint or "Click any key or word below to type it.", _LEFT, 404, 15, YELLOW if hint else FAINT
        )
