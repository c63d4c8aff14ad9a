"""A window that only watches a machine that a script is running, and holds it to real time."""

import time

import pygame

from rubberkey.engine.engine import Engine
from rubberkey.errors import Error
from rubberkey.frontends.window.canvas import BLACK
from rubberkey.frontends.window.display import CLOSE_EVENTS, Display, is_visible
from rubberkey.machine import output
from rubberkey.player.pacing import Pacer


class Viewer:
    """A window that shows every frame. Once it is closed, the script goes on unseen at full speed."""

    def __init__(self, engine: Engine) -> None:
        if not is_visible():
            raise Error("there is no display to open a window on")
        self._engine, self._pacer = engine, Pacer()
        self._display: Display | None = Display()
        self._size = 0, 0
        engine.frame_hooks.append(self.show)

    def show(self) -> None:
        if any(event.type in CLOSE_EVENTS for event in pygame.event.get()):
            self.close()
        if not (display := self._display):
            return
        machine = self._engine.machine
        if not self._pacer.is_due(now := time.monotonic()):
            time.sleep(self._pacer.due - now)
        self._pacer.advance(machine.frame_length / machine.model.timing.clock, now)
        if display.surface.size != self._size:
            self._size = display.surface.size
            display.wipe(BLACK)
        display.show(output.picture(machine.core), None)
        display.window.flip()

    def close(self) -> None:
        if self._display:
            self._engine.frame_hooks.remove(self.show)
            self._display.window.destroy()
            self._display = None
