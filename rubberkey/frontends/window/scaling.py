"""Enlarges the picture: by whole numbers, by any amount with even pixels, or as a television shows it."""

from itertools import chain
from math import ceil

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect, Surface

Pixels = NDArray[np.uint8]

_GLOW, _GLOW_CELL = 30, 6  # 256ths of the light that spread through the glass, and over how many pixels
_GAP, _GRILLE, _VIGNETTE = 0.42, 0.12, 0.16  # of the light, lost between lines, stripes, and in the corners
_CORNER = 0.035  # the tube's radius there, as a share of its height


def surface_of(pixels: Pixels) -> Surface:
    surface = Surface(pixels.shape[1::-1], 0, 32)
    surface.blit(pygame.image.frombuffer(np.ascontiguousarray(pixels).data, surface.size, "RGB"))
    return surface


def scaler_for(size: tuple[int, int], place: Rect, is_crt: bool) -> "WholeScaler":
    if is_crt and place.height >= 1.5 * size[1]:  # any smaller has no room between the lines
        return CrtScaler(size, place)
    is_whole = not (place.width % size[0] or place.height % size[1])
    return (WholeScaler if is_whole else EvenScaler)(size, place)


class WholeScaler:
    """Draws pictures of one size in one place, and only the rows that differ from the last."""

    def __init__(self, size: tuple[int, int], place: Rect) -> None:
        self._size, self._place = size, place
        self._shown: Pixels | None = None

    def forget(self) -> None:
        self._shown = None

    def draw(self, surface: Surface, pixels: Pixels) -> bool:
        """Gives whether anything was drawn."""
        rows = _changed(pixels, self._shown)
        self._shown = pixels
        if rows:
            self._draw_rows(surface, pixels, rows)
        return bool(rows)

    def _band(self, rows: range) -> Rect:
        place, count = self._place, self._size[1]
        top, bottom = rows.start * place.height // count, -(-rows.stop * place.height // count)
        return Rect(place.x, place.y + top, place.width, bottom - top)

    def _draw_rows(self, surface: Surface, pixels: Pixels, rows: range) -> None:
        band, source = self._band(rows), surface_of(pixels[rows.start : rows.stop])
        if surface.get_clip().contains(band) and surface.get_masks() == source.get_masks():
            pygame.transform.scale(source, band.size, surface.subsurface(band))
        else:
            surface.blit(pygame.transform.scale(source, band.size), band)


class EvenScaler(WholeScaler):
    """Each of the window's pixels is the average of what it covers, so only those on an edge are mixed."""

    def __init__(self, size: tuple[int, int], place: Rect) -> None:
        super().__init__(size, place)
        self._wide = Surface((place.width, size[1]), 0, 32)  # each row at its full width
        self._strips = [self._strips_for(y) for y in range(place.height)]

    def _strips_for(self, y: int) -> list[tuple[Surface, tuple[int, int]]]:
        place, count = self._place, self._size[1]
        row = y * count // place.height
        strips = [self._wide.subsurface((0, row, place.width, 1))]
        if (of_next := (y + 1) * count - (row + 1) * place.height) > 0:
            strips.append(self._wide.subsurface((0, row + 1, place.width, 1)))
            strips[1].set_alpha(min(round(255 * of_next / count), 255))
        return [(strip, (place.x, place.y + y)) for strip in strips]

    def _sharpness(self) -> int:
        """How many times each pixel is repeated before the row is smoothed to its width."""
        return ceil(self._place.width / self._size[0])

    def _draw_rows(self, surface: Surface, pixels: Pixels, rows: range) -> None:
        source = surface_of(pixels[rows.start : rows.stop])
        repeated = pygame.transform.scale(source, (source.width * self._sharpness(), len(rows)))
        wide = self._wide.subsurface((0, rows.start, self._place.width, len(rows)))
        pygame.transform.smoothscale(repeated, wide.size, wide)
        band = self._band(rows).move(0, -self._place.y)
        surface.blits([*chain.from_iterable(self._strips[band.top : band.bottom])], False)


class CrtScaler(EvenScaler):
    """Soft along the lines and dark between them, behind a grille and glass that glows a little."""

    def __init__(self, size: tuple[int, int], place: Rect) -> None:
        super().__init__(size, place)
        self._mask = surface_of(_mask(place.width, place.height, size[1]))
        self._plain: Pixels | None = None

    def draw(self, surface: Surface, pixels: Pixels) -> bool:
        if self._shown is not None and not _changed(pixels, self._plain):
            return False
        self._plain, picture = pixels, surface_of(pixels)
        cells = picture.width // _GLOW_CELL, picture.height // _GLOW_CELL
        glow = pygame.transform.smoothscale(pygame.transform.smoothscale(picture, cells), picture.size)
        glow.fill((_GLOW,) * 3, special_flags=pygame.BLEND_RGB_MULT)
        picture.blit(glow, special_flags=pygame.BLEND_RGB_ADD)
        lit = np.frombuffer(pygame.image.tobytes(picture, "RGB"), np.uint8)
        return super().draw(surface, lit.reshape(pixels.shape))

    def _sharpness(self) -> int:
        return min(2, super()._sharpness())

    def _draw_rows(self, surface: Surface, pixels: Pixels, rows: range) -> None:
        super()._draw_rows(surface, pixels, rows)
        band = self._band(rows)
        surface.blit(self._mask, band, band.move(-self._place.x, -self._place.y), pygame.BLEND_RGB_MULT)


def _mask(width: int, height: int, lines: int) -> Pixels:
    """How much light each of the window's pixels lets through."""
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    # A pure wave cannot beat against the window's rows. Its trough is on the last row of each line.
    light = 1 - _GAP * (0.5 + 0.5 * np.cos(2 * np.pi * (y + 1) * lines / height)) * min(height / lines / 3, 1)
    across, down = np.abs(x + 0.5 - width / 2), np.abs(y + 0.5 - height / 2)
    light = light * (1 - _VIGNETTE * ((2 * across / width) ** 4 + (2 * down / height) ** 4) / 2)
    radius = _CORNER * height
    outside = np.hypot(np.maximum(across - width / 2 + radius, 0), np.maximum(down - height / 2 + radius, 0))
    light *= np.clip(radius + 0.5 - outside, 0, 1)
    grille = np.float32(255) * (1 - np.float32(_GRILLE) * (x[:, None] % 3 != np.arange(3)))
    return (light[:, :, None] * grille).astype(np.uint8)


def _changed(pixels: Pixels, before: Pixels | None) -> range:
    """From the first row that differs to the last."""
    if before is None:
        return range(len(pixels))
    words = [np.ascontiguousarray(each).reshape(len(each), -1).view(np.uint64) for each in (pixels, before)]
    rows = np.flatnonzero((words[0] != words[1]).any(axis=1))
    return range(rows[0], rows[-1] + 1) if len(rows) else range(0)
