"""The waiting screen, which keeps the window alive while another thread does something slow."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

import pygame

from rubberkey.frontends.window.canvas import BACKGROUND, FAINT, PANEL, RAINBOW, WHITE, Canvas
from rubberkey.frontends.window.display import CLOSE_EVENTS, Display
from rubberkey_media.messages import printable

Result = TypeVar("Result")

_UNNOTICED = 1.0  # seconds; code that comes from the cache is there sooner
_STEP = 0.05
_PRESSES = pygame.KEYDOWN, pygame.TEXTINPUT, pygame.MOUSEBUTTONDOWN


class Closed(BaseException):
    """The player closed the window."""


class Waiter:
    """Does slow work on another thread, and shows the waiting screen if it lasts."""

    def __init__(self, display: Display, closing: threading.Event) -> None:
        self.display, self.closing = display, closing

    def wait(self, work: Callable[[], Result], heading: str, detail: str) -> Result:
        outcome = in_background(work)
        futures.wait([outcome], _UNNOTICED)
        title = self.display.window.title
        is_closed = False
        while not (outcome.done() or is_closed or self.closing.is_set()):
            is_closed = bool(pygame.event.get(CLOSE_EVENTS))
            pygame.event.clear(_PRESSES, pump=False)  # releases are kept, or keys would stick
            self.display.set_title(f"{heading} - Rubberkey")
            self._draw(heading, detail)
            futures.wait([outcome], _STEP)
        self.display.set_title(title)
        if is_closed or self.closing.is_set():
            raise Closed
        return outcome.result()

    def _draw(self, heading: str, detail: str) -> None:
        self.display.wipe(BACKGROUND)
        canvas = Canvas(self.display.surface)
        canvas.rainbow(canvas.bounds.right - 250, canvas.bounds.bottom - 330, 330, 36)
        canvas.text("rubberkey", 480, 250, 64, WHITE, align=0.5)
        canvas.text(heading, 480, 350, 26, align=0.5)
        canvas.text(canvas.shortened(printable(detail), 18, 700), 480, 388, 18, FAINT, align=0.5)
        lit = int(time.monotonic() * 5) % len(RAINBOW)
        for number, colour in enumerate(RAINBOW):
            canvas.box((416 + 34 * number, 430, 26, 18), colour if number == lit else PANEL, 4)
        self.display.window.flip()


def in_background(work: Callable[[], Result]) -> futures.Future[Result]:
    """Run `work` on a thread of its own. A pool's would be waited for when Python exits."""
    outcome: futures.Future[Result] = futures.Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome
