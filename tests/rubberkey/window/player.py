"""Works the window frame by frame through SDL's event queue, for what has to be exact."""

import os
import threading
from types import SimpleNamespace

import pygame
from pygame._sdl2 import controller

from rubberkey import Spectrum
from rubberkey.compiler import cache
from rubberkey.frontends.window.app import App
from rubberkey.frontends.window.display import Display
from rubberkey.frontends.window.waiting import Waiter
from rubberkey.player import runner
from rubberkey.player.notices import Notices
from rubberkey.player.session import Session
from rubberkey.player.settings import Settings

_MODIFIERS = {
    "left shift": pygame.KMOD_LSHIFT,
    "right shift": pygame.KMOD_RSHIFT,
    "left ctrl": pygame.KMOD_LCTRL,
}


class Player:
    def __init__(self, home, monkeypatch):
        for name in [name for name in os.environ if name.startswith("XDG_") and name != "XDG_CACHE_HOME"]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("RUBBERKEY_CACHE", str(cache.folder()))
        for name, value in {
            "HOME": str(home),
            "SDL_VIDEODRIVER": "dummy",
            "SDL_AUDIODRIVER": "dummy",
        }.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
        monkeypatch.setenv("SDL_NO_SIGNAL_HANDLERS", "1")
        monkeypatch.chdir(home)
        self.home, self.seconds, self._mod = home, 0.0, 0
        monkeypatch.setattr(runner, "time", SimpleNamespace(monotonic=self._look_at_clock, sleep=self._sleep))
        pygame.display.init()
        self.zx, self.settings, self.notices = Spectrum(), Settings(), Notices()
        self.session = Session(self.zx, 1, self.settings, self.notices)
        waiter = Waiter(Display(1), threading.Event())
        self.app = App(self.session, self.settings, self.notices, waiter, None, None)
        self.controls = self.app.controls

    def _look_at_clock(self):
        self.seconds += 0.0001  # so a flat-out run manages about 200 frames in the time of one
        return self.seconds

    def _sleep(self, seconds):
        self.seconds += seconds

    def wait(self, turns=10):
        for _ in range(turns):
            assert self.app.turn()

    def until(self, condition, turns=1000):
        for _ in range(turns):
            if condition():
                return
            self.wait(1)
        raise AssertionError(f"it never happened: {self.said}\n{self.zx.screen.text}")

    def shows(self, words):
        self.until(lambda: words in self.zx.screen.text)

    @property
    def said(self):
        return "\n".join(notice.text for notice in self.notices.current)

    def post(self, kind, **details):
        pygame.event.post(pygame.Event(kind, details))

    def _key(self, kind, name, place):
        scancodes = {"left shift": 225, "right shift": 229, "left ctrl": 224}
        scancode = scancodes.get(name) or getattr(pygame, f"KSCAN_{(place or name).upper().replace(' ', '')}")
        self.post(kind, key=pygame.key.key_code(name), scancode=scancode, mod=self._mod)

    def down(self, name, text="", place=None):
        self._mod |= _MODIFIERS.get(name, 0)
        self._key(pygame.KEYDOWN, name, place)
        if text:
            self.post(pygame.TEXTINPUT, text=text)

    def up(self, name, place=None):
        self._mod &= ~_MODIFIERS.get(name, 0)
        self._key(pygame.KEYUP, name, place)

    def tap(self, *names):
        """All within one frame. "shift+f1" holds Shift."""
        for name in names:
            *shift, name = name.split("+")
            if shift:
                self.down("left shift")
            self.down(name, " " if name == "space" else name * (len(name) == 1))
            self.up(name)
            if shift:
                self.up("left shift")
        self.wait(1)

    def click(self, x, y):
        """In the units of the views' 960 x 720 page, which is three times the window."""
        for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
            self.post(kind, pos=(round(x / 3), round(y / 3)), button=pygame.BUTTON_LEFT)
        self.wait(1)

    def drop(self, *paths):
        for path in paths:
            self.post(pygame.DROPFILE, file=str(path))
        self.wait(1)

    def run(self, listing, name="test"):
        (self.home / f"{name}.bas").write_text(listing)
        self.drop(self.home / f"{name}.bas")
        self.wait()

    def close(self):
        controller.quit()  # which pygame.quit forgets
        pygame.quit()
