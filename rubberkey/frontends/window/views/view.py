"""What every view has."""

from abc import ABC, abstractmethod

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import Canvas
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.player.controls import Controls

MENU_HEIGHT = 34


class View(ABC):
    inset: FRect | None = None  # where the game goes on; without one it waits
    notice_area = FRect(20, 0, 920, 712)  # notices stand on its foot
    takes_keys = True  # from the Spectrum

    def __init__(self, controls: Controls, keyboard: Keyboard) -> None:
        self.controls = controls

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    def look(self) -> object:
        """Whatever can change with no key or click. The view is drawn again when this does."""
        return None

    def key(self, event: pygame.Event) -> bool:
        """Gives whether the key was used."""
        if event.key == pygame.K_ESCAPE:
            self.controls.show(None)
        return event.key == pygame.K_ESCAPE

    def text(self, text: str) -> None:
        return

    def scroll(self, notches: int) -> None:
        return
