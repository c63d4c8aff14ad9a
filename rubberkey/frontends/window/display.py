"""The window itself, and the picture in it at a whole number of physical pixels."""

import os

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect, Surface

from rubberkey.frontends.window.canvas import BACKGROUND, Canvas
from rubberkey.frontends.window.quiet import libraries_hushed
from rubberkey.machine.output import SIZE

_INVISIBLE_DRIVERS = ("dummy", "evdev", "offscreen")
_PAPER = 256, 192
_SHARE_OF_DESKTOP = 0.85


def is_visible() -> bool:
    """Start SDL, which falls back on drawing into thin air when there is no display."""
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # or Windows stretches the pixels
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "rubberkey")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        with libraries_hushed():
            pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _INVISIBLE_DRIVERS


def placed(area: Rect, least: tuple[int, int] = SIZE) -> Rect:
    """The picture in the middle of `area`, at the largest whole scale at which `least` of it fits."""
    scale = max(1, min(area.width // least[0], area.height // least[1]))
    return Rect(0, 0, SIZE[0] * scale, SIZE[1] * scale).move_to(center=area.center)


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
        self._title = self.window.title
        self.is_fullscreen = self.is_wiped = False
        if fullscreen:
            self.toggle_fullscreen()
        self._shown: NDArray[np.uint8] | None = None

    @property
    def surface(self) -> Surface:
        return self.window.get_surface()

    @property
    def title(self) -> str:
        return self._title

    @title.setter
    def title(self, title: str) -> None:
        if title != self._title:
            self._title = self.window.title = title

    def toggle_fullscreen(self) -> None:
        self.is_fullscreen = not self.is_fullscreen
        if self.is_fullscreen:
            self.window.set_fullscreen(desktop=True)
        else:
            self.window.set_windowed()

    def in_pixels(self, point: tuple[int, int]) -> tuple[int, int]:
        """On a dense display the pointer moves in larger units."""
        density = self.surface.width / self.window.size[0]
        return round(point[0] * density), round(point[1] * density)

    def wipe(self, colour: tuple[int, int, int]) -> None:
        self.surface.fill(colour)
        self._shown, self.is_wiped = None, True

    def show(self, pixels: NDArray[np.uint8], inset: Rect | None) -> bool:
        """Draw the rows that have changed, if any. An inset may lose some border."""
        first, end = 0, len(pixels)
        if self._shown is not None:
            words = [frame.reshape(end, -1).view(np.uint64) for frame in (pixels, self._shown)]
            changed = np.flatnonzero((words[0] != words[1]).any(axis=1))
            if not len(changed):
                return False
            first, end = int(changed[0]), int(changed[-1]) + 1
        self._shown = pixels

        surface = self.surface
        place = placed(inset, _PAPER) if inset else placed(surface.get_rect())
        scale = place.width // SIZE[0]
        band = Rect(place.x, place.y + first * scale, place.width, (end - first) * scale)
        rows = pygame.image.frombuffer(pixels[first:end].data, (SIZE[0], end - first), "RGB").convert(surface)
        if inset is None and surface.get_rect().contains(band):
            pygame.transform.scale(rows, band.size, surface.subsurface(band))
        else:
            surface.set_clip(inset)
            surface.blit(pygame.transform.scale(rows, band.size), band)
            surface.set_clip(None)
        return True


def _icon() -> Surface:
    canvas = Canvas(Surface((64, 64)))
    canvas.surface.fill(BACKGROUND)
    canvas.rainbow(30, canvas.bounds.top, canvas.bounds.height, 130)
    return canvas.surface
