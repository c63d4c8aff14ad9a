"""Works the window frame by frame through SDL's event queue, for what has to be exact."""

import os
import threading
from functools import partial
from types import SimpleNamespace

import pygame
from pygame._sdl2 import controller

from rubberkey import Spectrum
from rubberkey.frontends.cli.thumbnail import make_thumbnail
from rubberkey.frontends.window import app, compositor
from rubberkey.frontends.window.app import App
from rubberkey.frontends.window.display import Display
from rubberkey.frontends.window.progress import Waiter
from rubberkey.player import folders, runner
from rubberkey.player.notices import Notices
from rubberkey.player.program_options import ProgramOptions
from rubberkey.player.session import Session
from rubberkey.player.settings import Settings
from rubberkey.player.thumbnails import Thumbnails

_MODIFIERS = {
    "left shift": pygame.KMOD_LSHIFT,
    "right shift": pygame.KMOD_RSHIFT,
    "left ctrl": pygame.KMOD_LCTRL,
}


def move_home(monkeypatch, home):
    """With the folders as on Linux. Windows and macOS would give the user's own, whatever HOME is."""
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    places = {"config": ".config", "data": ".local/share"}
    places |= {name: name.title() for name in ("pictures", "videos", "downloads", "documents")}
    paths = {f"user_{name}_path": partial(_inside, home / place) for name, place in places.items()}
    monkeypatch.setattr(folders, "platformdirs", SimpleNamespace(**paths))


def _inside(folder, name="", **_):
    return folder / name


class Player:
    def __init__(self, home, monkeypatch, scale=1):
        move_home(monkeypatch, home)
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
        monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
        monkeypatch.setenv("SDL_NO_SIGNAL_HANDLERS", "1")
        monkeypatch.chdir(home)
        self.home, self.seconds, self._mod = home, 0.0, 0
        monkeypatch.setattr(runner, "time", SimpleNamespace(monotonic=self._look_at_clock, sleep=self._sleep))
        for module in app, compositor:
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: self.seconds))
        pygame.display.init()
        self.zx, self.settings, self.notices = Spectrum(), Settings(), Notices()
        waiter = Waiter(Display(scale), threading.Event())
        self.session = Session(self.zx, 1, self.settings, self.notices, ProgramOptions(waiter, self.notices))
        self.display, self.thumbnails = waiter.display, Thumbnails(make_thumbnail)
        self.thumbnails.work_on = lambda sources: None  # a process is costly; delete this to have it
        self.app = App(self.session, waiter, None, None, self.thumbnails)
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
        return "\n".join(notice.text for notice in self.notices.current).replace(os.sep, "/")

    @property
    def pixels(self):
        return pygame.surfarray.array3d(self.display.surface).swapaxes(0, 1)

    @property
    def view(self):
        return self.app._compositor.view

    def type(self, text):
        self.post(pygame.TEXTINPUT, text=text)
        self.wait(1)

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
        """In the units of the views' 960 x 720 page."""
        scale = self.display.surface.width / 960
        for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
            self.post(kind, pos=(round(x * scale), round(y * scale)), button=pygame.BUTTON_LEFT)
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
        self.thumbnails.close()
        self.display.window.destroy()  # else collecting it would destroy a later one at the same address
        controller.quit()  # which pygame.quit forgets
        pygame.quit()
