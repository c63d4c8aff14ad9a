"""The view that opens in place of closing the window, when something could not be written."""

from functools import partial

import pygame

from rubberkey.frontends.window.canvas import PANEL, RED, WHITE, Action, Canvas
from rubberkey.frontends.window.views.view import View, is_enter

_MOST_LINES = 12
_ADVICE = (
    "Make room or mend the folder, and try again. Or use Save As to put a .szx somewhere else: "
    "it holds the running program and the disk in its drive."
)


class UnsavedView(View):
    hint = "Enter tries again, A is Save As, and Esc goes back. Q, or closing once more, closes anyway."

    def look(self) -> object:
        return (*self.controls.progress.problems,)

    def key(self, event: pygame.Event) -> bool:
        if is_enter(event):
            self._try_again()
        return is_enter(event) or super().key(event)

    def text(self, text: str) -> None:
        if text.lower() == "a":
            self.controls.show("save as")
        elif text.lower() == "q":
            self.controls.close_anyway()

    def _try_again(self) -> None:
        self.controls.close()
        self.controls.notices.hint("It still cannot be written", is_trouble=True)

    def draw(self, canvas: Canvas) -> None:
        controls = self.controls
        canvas.text("This is not saved, and closing would lose it", 60, 110, 28, WHITE)
        lines = [line for text in controls.progress.problems for line in canvas.wrapped(text, 17, 790)]
        lines = lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "and more"]
        height = 26 * len(lines) + 28
        canvas.box((60, 150, 840, height), PANEL, 8)
        canvas.box((72, 162, 4, height - 24), RED, 2)
        for number, line in enumerate(lines):
            canvas.text(line, 90, 177 + 26 * number, 17)
        y = canvas.paragraph(_ADVICE, 60, 180 + height, 840)
        buttons: dict[str, Action] = {
            "Try again": self._try_again,
            "Save As...": partial(controls.show, "save as"),
            "Back to the game": partial(controls.show, None),
            "Close anyway": controls.close_anyway,
        }
        canvas.button_row((60, y + 10, 201, 38), 213, buttons, "Try again")
