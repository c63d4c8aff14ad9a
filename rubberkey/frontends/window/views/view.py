"""The base of the views, which are the pages that open over the game."""

from abc import ABC, abstractmethod

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import Canvas
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.player.controls import Controls

MENU_HEIGHT, HINT_LINE = 34, 701


def is_enter(event: pygame.Event) -> bool:
    """Whether the key is Enter. With Alt it is the shortcut for the full screen."""
    return event.key in (pygame.K_RETURN, pygame.K_KP_ENTER) and not event.mod & pygame.KMOD_LALT


class View(ABC):
    inset: FRect | None = None  # where the game goes on; without one it waits
    is_preview = False  # then the inset only shows what the settings make of the picture
    notice_area = FRect(20, 0, 920, HINT_LINE - 16)  # notices stand on its foot
    takes_keys = True  # from the Spectrum

    def __init__(self, controls: Controls, keyboard: Keyboard) -> None:
        self.controls, self.keyboard = controls, keyboard
        self.on_open()

    def on_open(self) -> None:
        return

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    @property
    def hint(self) -> str:
        """The line at the foot, which says how the view is worked."""
        return ""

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
