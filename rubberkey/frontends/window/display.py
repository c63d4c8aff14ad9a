"""The window itself, and the picture in it, measured in physical pixels."""

import os
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect, Surface

from rubberkey.frontends.window.canvas import BACKGROUND, Canvas
from rubberkey.frontends.window.library_noise import libraries_silenced
from rubberkey.frontends.window.scaling import WholeScaler, scaler_for
from rubberkey.machine.output import SIZE

CLOSE_EVENTS = pygame.QUIT, pygame.WINDOWCLOSE
_INVISIBLE_DRIVERS = ("dummy", "evdev", "offscreen")
_PAPER = 256, 192
_SHARE_OF_DESKTOP = 0.85


def is_visible() -> bool:
    """Start SDL, which falls back on drawing into thin air when there is no display."""
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # or Windows stretches the pixels
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "rubberkey")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        with libraries_silenced():
            pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _INVISIBLE_DRIVERS


def placed(area: Rect, shape: tuple[int, int] = SIZE, least: tuple[int, int] | None = None) -> Rect:
    """The picture in the middle of `area`, at the largest whole scale at which it, or `least` of it, fits."""
    width, height = least or shape
    scale = max(1, min(area.width // width, area.height // height))
    return Rect(0, 0, shape[0] * scale, shape[1] * scale).move_to(center=area.center)


class Style(NamedTuple):
    """How the picture is scaled and filtered."""

    fits: bool = False  # the room that there is, rather than a whole number of pixels
    is_crt: bool = False
    scale: int | None = None  # whether or not all of it can then be seen


PLAIN = Style()


class Display:
    def __init__(self, scale: int | None = None, fullscreen: bool = False) -> None:
        pygame.font.init()
        if pygame.display.get_driver() == "x11":
            # Shared memory is many times cheaper than OpenGL where that is done in software.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        if scale is None:
            room = Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(_SHARE_OF_DESKTOP)
            scale = max(2, placed(room).width // SIZE[0])
        size = SIZE[0] * scale, SIZE[1] * scale
        self.window = pygame.Window(
            "Rubberkey", size, pygame.WINDOWPOS_CENTERED, resizable=True, allow_high_dpi=True
        )
        self.window.minimum_size = SIZE
        self.window.set_icon(_icon())
        self.is_fullscreen = self.is_wiped = False
        if fullscreen:
            self.toggle_fullscreen()
        self._scaler: WholeScaler | None = None
        self._layout: object = None

    @property
    def surface(self) -> Surface:
        return self.window.get_surface()

    def set_title(self, title: str) -> None:
        if title != self.window.title:
            self.window.title = title

    def toggle_fullscreen(self) -> None:
        self.is_fullscreen = not self.is_fullscreen
        if self.is_fullscreen:
            self.window.set_fullscreen(desktop=True)
        else:
            self.window.set_windowed()

    def in_pixels(self, point: tuple[int, int]) -> tuple[int, int]:
        """A point in physical pixels. On a dense display the pointer moves in larger units."""
        density = self.surface.width / self.window.size[0]
        return round(point[0] * density), round(point[1] * density)

    def wipe(self, colour: tuple[int, int, int]) -> None:
        self.surface.fill(colour)
        self.is_wiped = True
        if self._scaler:
            self._scaler.forget()

    def show(self, pixels: NDArray[np.uint8], inset: Rect | None, style: Style = PLAIN) -> bool:
        """Draw the rows that have changed, if any. An inset at a whole scale may lose some border."""
        surface, (rows, columns, _) = self.surface, pixels.shape
        shape = columns // 2 if columns > 2 * rows else columns, rows  # hi-res pixels are half as wide
        area = inset or surface.get_rect()
        place = (
            Rect((0, 0), shape).fit(area) if style.fits else placed(area, shape, _PAPER if inset else None)
        )
        if style.scale:
            place = Rect(0, 0, shape[0] * style.scale, rows * style.scale).move_to(center=area.center)
        layout = (columns, rows), place, style.is_crt
        if self._scaler is None or layout != self._layout:
            self._layout, self._scaler = layout, scaler_for(*layout)
        surface.set_clip(inset)
        try:
            return self._scaler.draw(surface, pixels)
        finally:
            surface.set_clip(None)


def _icon() -> Surface:
    canvas = Canvas(Surface((64, 64)))
    canvas.surface.fill(BACKGROUND)
    canvas.rainbow(30, canvas.bounds.top, canvas.bounds.height, 130)
    return canvas.surface
