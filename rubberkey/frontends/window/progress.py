"""Keeps the window alive while another thread does something slow."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

import pygame

from rubberkey.frontends.window.canvas import BACKGROUND, FAINT, PANEL, RAINBOW, WHITE, Canvas
from rubberkey.frontends.window.display import Display
from rubberkey_media.messages import printable

Result = TypeVar("Result")

_UNNOTICED = 1.0  # seconds; code that comes from the cache is there sooner
_STEP = 0.05
_PRESSES = pygame.KEYDOWN, pygame.TEXTINPUT, pygame.MOUSEBUTTONDOWN


class Closed(BaseException):
    """The player did not wait."""


class Waiter:
    def __init__(self, display: Display, closing: threading.Event) -> None:
        self.display, self.closing = display, closing

    def wait(self, work: Callable[[], Result], heading: str, detail: str) -> Result:
        outcome: Future[Result] = Future()
        # Not a pool's thread, which Python would wait for at exit.
        worker = threading.Thread(target=partial(_do, work, outcome), daemon=True)
        worker.start()
        worker.join(_UNNOTICED)
        title = self.display.title
        is_closed = False
        while worker.is_alive() and not (is_closed or self.closing.is_set()):
            is_closed = bool(pygame.event.get((pygame.QUIT, pygame.WINDOWCLOSE)))
            pygame.event.clear(_PRESSES, pump=False)  # releases are kept, or keys would stick
            self.display.title = f"{heading} - Rubberkey"
            self._draw(heading, detail)
            worker.join(_STEP)
        self.display.title = title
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


def _do(work: Callable[[], Result], outcome: "Future[Result]") -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)
