"""The host's mouse as a Kempston mouse."""

import warnings
from collections import deque

import pygame

from rubberkey.engine.inputs import MoveMouse
from rubberkey.frontends.window.display import Display
from rubberkey.machine.output import SIZE
from rubberkey.player.notices import Notices
from rubberkey_ula.devices.mouse import BUTTONS

_BITS = {pygame.BUTTON_LEFT: BUTTONS["left"], pygame.BUTTON_RIGHT: BUTTONS["right"]}
_BOTH = sum(_BITS.values())
_MOST_STEPS = 40  # in a frame; a program that looks every third frame can still tell which way they went
_SHORTEST_CLICK = 3  # frames


class Mouse:
    """Gathers the host's movements and clicks. A click captures the pointer, so that no edge stops it."""

    def __init__(self, display: Display, notices: Notices) -> None:
        self._display, self._notices = display, notices
        self.is_captured = False
        self._x = self._y = 0.0  # still to go, in the Spectrum's pixels
        self._held = 0
        self._coming: deque[int] = deque()  # the buttons that are down in each of the next frames

    def handle(self, event: pygame.Event) -> None:
        """Take a movement or a click that is meant for the program."""
        if event.type == pygame.MOUSEMOTION:
            width, height = self._display.window.size
            scale = min(width / SIZE[0], height / SIZE[1])
            self._x, self._y = self._x + event.rel[0] / scale, self._y + event.rel[1] / scale
        elif event.button in _BITS:
            bit, is_down = _BITS[event.button], event.type == pygame.MOUSEBUTTONDOWN
            self._held = self._held & ~bit | bit * is_down
            self._coming += [self._held] * _SHORTEST_CLICK
            if is_down and not self.is_captured:
                self._capture(True)
                self._notices.hint("The program has the mouse. The middle button or F7 frees it")
        elif event.button == pygame.BUTTON_MIDDLE:
            self.release_all()

    def next_frame(self) -> MoveMouse:
        dx, dy = (max(-_MOST_STEPS, min(int(way), _MOST_STEPS)) for way in (self._x, self._y))
        self._x, self._y = self._x - dx, self._y - dy
        return MoveMouse(dx, dy, self._coming.popleft() if self._coming else self._held, _BOTH)

    def release_all(self) -> None:
        self._x = self._y = self._held = 0
        self._coming.clear()
        if self.is_captured:
            self._capture(False)

    def _capture(self, is_captured: bool) -> None:
        self.is_captured = is_captured
        # pygame looks for a window made by set_mode, but SDL needs none, and `Window` has no such call.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pygame.mouse.set_relative_mode(is_captured)
