"""Draws the picture, the open view and the notices together, and handles the mouse."""

import time

import pygame

from rubberkey.frontends.window import replay_bar
from rubberkey.frontends.window.canvas import BACKGROUND, BLACK, Canvas, Spot
from rubberkey.frontends.window.display import Display, Style
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.mouse import Mouse
from rubberkey.frontends.window.views import VIEWS, overlay
from rubberkey.frontends.window.views.view import View
from rubberkey.player.controls import Controls

_MENU_SECONDS = 2.5  # after the mouse last moved
_REPEAT = 350, 40  # milliseconds before and between a held key's steps in a list


class Compositor:
    """Draws the window, but only what has changed, which most of the time is little or nothing."""

    def __init__(self, controls: Controls, display: Display, keyboard: Keyboard, mouse: Mouse) -> None:
        self._mouse = mouse
        self._controls, self._display, self._keyboard = controls, display, keyboard
        self._canvas = Canvas(self._display.surface)
        self._view: View | None = None
        self._view_name: str | None = None
        self._drawn: object = None  # everything that the last full drawing depended on
        self._pointer: tuple[int, int] | None = None
        self._pressed: Spot | None = None
        self._menu_until = 0.0
        self.closed_at = float("-inf")  # when a view last gave way to the game

    @property
    def view(self) -> View | None:
        if (name := self._controls.view) != self._view_name:
            self.closed_at = self.closed_at if name else time.monotonic()
            self._view_name, self._view = name, VIEWS[name](self._controls, self._keyboard) if name else None
            pygame.key.set_repeat(*(_REPEAT if self._view and self._view.takes_keys else (0,)))
        return self._view

    @property
    def is_covered(self) -> bool:
        return self.view is not None and (self.view.inset is None or self.view.is_preview)

    def refresh(self) -> None:
        self._drawn = None

    def has_spot_at(self, point: tuple[int, int]) -> bool:
        """Whether a click there is for the window itself."""
        return self._canvas.spot_at(self._display.in_pixels(point)) is not None

    def handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self._pointer = self._display.in_pixels(event.pos)
            self._menu_until = time.monotonic() + _MENU_SECONDS
        match event.type:
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self.draw()  # so that the click meets what earlier events have done
                if found := self._canvas.spot_at(self._pointer):
                    self.refresh()
                    self._pressed = found[1]
                    self._pressed.press()
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                pressed, self._pressed = self._pressed, None
                if pressed and pressed.release:
                    pressed.release()
            case pygame.MOUSEWHEEL if self.view:
                self.view.scroll(-event.y)
                self.refresh()
            case pygame.WINDOWLEAVE:
                self._pointer, self._menu_until = None, 0.0
            case pygame.WINDOWEXPOSED | pygame.WINDOWSIZECHANGED:
                self.refresh()

    def _style(self, view: View | None) -> Style:
        settings = self._controls.settings
        if view is None:
            return Style(settings.size == "fit", settings.look == "crt")
        if view.is_preview and settings.look == "crt":  # a part of it, large enough to have lines
            return Style(is_crt=True, scale=max(round(3 * self._canvas.scale), 2))
        return Style(fits=view.is_preview)

    def draw(self) -> None:
        controls, display, view = self._controls, self._display, self.view
        session = controls.session
        pixels = session.picture.pixels if view is None or view.inset else None
        style = self._style(view)
        if self._mouse.is_captured:
            self._pointer, self._menu_until = None, 0.0
        hovered = self._canvas.spot_at(self._pointer)
        has_menu = bool(view or hovered) or time.monotonic() < self._menu_until
        notices, badges = controls.notices.current, overlay.badges(controls)
        bar = None if view else replay_bar.look(controls, has_menu, self._pointer)
        offer = None if view else controls.progress.offer
        overlays = has_menu, hovered and hovered[0], notices, badges, bar, offer
        look = view, view and view.look(), style, pixels is not None and pixels.shape, overlays
        is_fresh = (look, display.surface.size) != self._drawn or display.is_wiped
        if is_fresh:
            self._drawn = look, display.surface.size
            display.wipe(BACKGROUND if view else BLACK)
            display.is_wiped = False
            self._canvas = Canvas(display.surface, self._pointer)
            pygame.mouse.set_visible(has_menu)
            if view:
                view.draw(self._canvas)
                overlay.draw_hint(self._canvas, view)
        canvas = self._canvas
        inset = canvas.pixels(view.inset) if view and view.inset else None
        has_moved = pixels is not None and display.show(pixels, inset, style)
        if is_fresh or has_moved:
            if has_menu:
                overlay.draw_menu(canvas, controls)
            overlay.draw_badges(canvas, badges, view, has_menu)
            if offer:
                overlay.draw_offer(canvas, controls, offer, has_menu)
            if bar:
                replay_bar.draw(canvas, controls, bar)
            overlay.draw_notices(canvas, notices, view, replay_bar.height(bar))
            display.window.flip()
        display.set_title(f"{session.program.title} - Rubberkey {session.machine.model.title}")
