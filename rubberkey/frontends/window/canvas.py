"""Draws the views. Places are in units of a 960 x 720 page, and everything is sharp at any window size."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import pygame
from pygame import FRect, Rect, Surface

WIDTH, HEIGHT = 960, 720
Colour = tuple[int, int, int]
Box = FRect | tuple[float, float, float, float]
Action = Callable[[], object]

BACKGROUND, PANEL, RAISED, HOVERED = (17, 18, 22), (29, 31, 37), (48, 51, 60), (70, 75, 88)
BLACK, WHITE, TEXT, FAINT = (0, 0, 0), (255, 255, 255), (226, 228, 233), (146, 152, 165)
RED, YELLOW, GREEN, CYAN = (240, 72, 66), (250, 204, 40), (72, 204, 100), (44, 188, 232)
_LIT = 98, 105, 122
RAINBOW = RED, YELLOW, GREEN, CYAN

_FINER = 3  # text is drawn large and shrunk, as small letters would be spaced unevenly


class Spot(NamedTuple):
    """What a clickable place does when it is pressed and released."""

    press: Action
    release: Action | None = None


@lru_cache(maxsize=32)
def _font(pixels: int) -> pygame.Font:
    pygame.register_quit(_font.cache_clear)
    # pygame shrinks its own font by this much.
    return pygame.Font(None, max(round(pixels * _FINER / 0.6875), 4))


@lru_cache(maxsize=1024)
def _lettering(text: str, pixels: int, colour: Colour) -> Surface:
    large = _font(pixels).render(text, True, colour)
    return pygame.transform.smoothscale(large, (round(large.width / _FINER), round(large.height / _FINER)))


@lru_cache(maxsize=4096)
def _length(text: str, pixels: int) -> float:
    return _font(pixels).size(text)[0] / _FINER


@lru_cache(maxsize=128)
def _disc(radius: int, colour: Colour) -> Surface:
    large = Surface((8 * radius, 8 * radius), pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.circle(large, colour, (4 * radius, 4 * radius), 4 * radius)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


@lru_cache(maxsize=64)
def _resized(image: Surface, size: tuple[int, int]) -> Surface:
    return pygame.transform.smoothscale(image, size)


class Canvas:
    def __init__(self, surface: Surface, pointer: tuple[int, int] | None = None) -> None:
        self.surface, self._pointer = surface, pointer
        width, height = surface.size
        self.scale = min(width / WIDTH, height / HEIGHT)
        # The whole window, which is larger than the page unless its shape is the same.
        self.bounds = FRect(0, 0, width / self.scale, height / self.scale)
        self.bounds.center = WIDTH / 2, HEIGHT / 2
        self._spots: dict[tuple[int, ...], Spot] = {}

    def point(self, x: float, y: float) -> tuple[int, int]:
        return round((x - self.bounds.x) * self.scale), round((y - self.bounds.y) * self.scale)

    def pixels(self, box: Box) -> Rect:
        x, y, width, height = box
        (left, top), (right, bottom) = self.point(x, y), self.point(x + width, y + height)
        return Rect(left, top, right - left, bottom - top)

    def box(self, box: Box, colour: Colour, radius: float = 0) -> None:
        rect = self.pixels(box)
        corner = min(round(radius * self.scale), rect.width // 2, rect.height // 2)
        if corner > 0:
            for x, y in (0, 0), (0, 1), (1, 0), (1, 1):
                place = rect.x + x * (rect.width - corner), rect.y + y * (rect.height - corner)
                self.surface.blit(_disc(corner, colour), place, (x * corner, y * corner, corner, corner))
            self.surface.fill(colour, rect.inflate(0, -2 * corner))
        self.surface.fill(colour, rect.inflate(-2 * max(corner, 0), 0))

    def polygon(self, corners: Sequence[tuple[float, float]], colour: Colour) -> None:
        points = [self.point(*corner) for corner in corners]
        pygame.draw.polygon(self.surface, colour, points)
        pygame.draw.aalines(self.surface, colour, True, points)

    def rainbow(self, x: float, y: float, height: float, stripe: float) -> None:
        """The Spectrum's flash, leaning right from its foot at `x`."""
        lean = height * 0.4
        for number, colour in enumerate(RAINBOW):
            left, right, foot = x + number * stripe, x + (number + 1) * stripe, y + height
            self.polygon([(left, foot), (left + lean, y), (right + lean, y), (right, foot)], colour)

    def width(self, text: str, size: float) -> float:
        return _length(text, round(size * self.scale)) / self.scale

    def text(
        self, text: str, x: float, y: float, size: float, colour: Colour = TEXT, align: float = 0
    ) -> float:
        """`y` is its middle, and `align` runs from 0 for left to 1 for right. Gives its right edge."""
        image = _lettering(text, round(size * self.scale), colour)
        left, middle = self.point(x, y)
        self.surface.blit(image, (left - round(image.width * align), middle - image.height // 2))
        return x + image.width * (1 - align) / self.scale

    def shortened(self, text: str, size: float, room: float, keep_end: bool = False) -> str:
        kept, fitted = min(len(text), 300), text
        while kept > 1 and (kept < len(fitted) - 3 or self.width(fitted, size) > room):
            kept -= 1 + kept // 40
            fitted = "..." + text[-kept:] if keep_end else text[:kept] + "..."
        return fitted

    def wrapped(self, text: str, size: float, room: float) -> list[str]:
        """Breaks at spaces, and within a path after a separator."""
        lines = [""]
        for word in text.replace("/", "/\0").replace("\\", "\\\0").replace(" ", " \0").split("\0"):
            if lines[-1] and self.width(lines[-1] + word.rstrip(), size) > room:
                lines.append("")
            lines[-1] += word
        return [self.shortened(line.rstrip(), size, room) for line in lines]

    def paragraph(self, text: str, x: float, y: float, room: float) -> float:
        """Gives the `y` for the next."""
        for line in self.wrapped(text, 15, room):
            self.text(line, x, y, 15, FAINT)
            y += 22
        return y + 12

    def spot(self, box: Box, press: Action, release: Action | None = None) -> bool:
        """Make a place clickable. Gives whether the pointer is over it."""
        rect = self.pixels(box)
        self._spots[tuple(rect)] = Spot(press, release)
        return self._pointer is not None and rect.collidepoint(self._pointer)

    def spot_at(self, point: tuple[int, int] | None) -> tuple[tuple[int, ...], Spot] | None:
        found = (
            item for item in reversed(self._spots.items()) if point and Rect(item[0]).collidepoint(point)
        )
        return next(found, None)

    def field(self, box: Box, label: str, text: str, example: str = "") -> None:
        """Draw a text field."""
        place = FRect(box)
        self.box(place, BLACK, 6)
        left = self.text(label, place.x + 12, place.centery, 15, FAINT) + 10
        shown = self.shortened(f"{text}_", 17, place.right - left - 12, keep_end=True)
        right = self.text(shown, left, place.centery, 17, YELLOW)
        if not text:
            self.text(example, right + 8, place.centery, 15, _LIT)

    def picture(self, image: Surface, box: Box) -> None:
        rect = self.pixels(box)
        self.surface.blit(_resized(image, rect.size), rect)

    def button_row(self, first: Box, pitch: float, actions: Mapping[str, Action], chosen: str = "") -> None:
        x, y, width, height = first
        for number, (label, action) in enumerate(actions.items()):
            self.button((x + pitch * number, y, width, height), label, action, label == chosen)

    def button(self, box: Box, label: str, action: Action, chosen: bool = False) -> None:
        hovered = self.spot(box, action)
        self.box(box, CYAN if chosen else _LIT if hovered else HOVERED, 6)
        self.text(label, *FRect(box).center, 15, BLACK if chosen else TEXT, align=0.5)
