"""The window of a machine that a debugger drives: live while it runs, and with the beam when it stops."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future, wait

import numpy as np
import pygame
from numpy.typing import NDArray

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.debug.beam import picture_so_far
from rubberkey.errors import Error
from rubberkey.frontends.window.display import Display, is_visible
from rubberkey.frontends.window.joystick import Joystick
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.progress import in_background
from rubberkey.frontends.window.speaker import Speaker
from rubberkey.player.key_queue import Editor
from rubberkey.player.notices import Notices
from rubberkey.player.pacing import Pacer
from rubberkey.player.settings import Settings

_POLL = 0.02  # seconds between looks at the window's events while the machine is stopped
_SCALE = 2  # it shares the desktop with an editor


class DebugWindow:
    """The debugger's window, as a context manager. If it is closed, the machine goes on without it."""

    def __init__(self, zx: Spectrum) -> None:
        if not is_visible():
            raise Error("there is no display for a window")
        self._zx, self._engine, self._settings = zx, engine_of(zx), Settings.read()
        self._display, self._speaker, self._pacer = Display(_SCALE), Speaker(), Pacer()
        self._keyboard, self._joystick = Keyboard(self._settings), Joystick(self._settings, Notices())
        self._keys_down, self._shown_at = 0, 0.0
        self._stopped_at: object = None
        self._reading: Future[str] | None = None
        self.is_open = True

    def __enter__(self) -> DebugWindow:
        self._engine.frame_hooks.append(self._end_frame)
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_open:
            self.is_open = False
            self._engine.frame_hooks.remove(self._end_frame)
            self._display.window.destroy()
            pygame.display.quit()

    def _end_frame(self) -> None:
        machine, self._stopped_at = self._engine.machine, None
        flat_out = machine.fast and machine.ula.deck.playing and not machine.ula.deck.unheard_frames
        if flat_out and time.monotonic() - self._shown_at < _POLL:
            return
        if not self._take_events(is_running=True):
            return
        self._show(self._zx.screen.pixels, "running")
        if not flat_out:
            self._keep_time()
        editor = Editor(machine.awaits_key)
        down = self._keyboard.next_frame(editor) | self._joystick.next_frame(editor)
        if down != self._keys_down:  # only a change, so that the past can be run again as it was
            self._engine.set_keys(down=down, up=self._keys_down & ~down)
            self._keys_down = down

    def _keep_time(self) -> None:
        timing = self._engine.machine.model.timing
        time.sleep(max(self._pacer.due - time.monotonic(), 0))
        self._pacer.is_due(now := time.monotonic())
        surplus = self._speaker.surplus
        self._speaker.push(self._zx.sound, self._settings.gain)
        self._pacer.advance(timing.frame / timing.clock, now, surplus)

    def glance(self) -> None:
        """Handle events and show the beam. Call it again and again while the machine is stopped."""
        if self.is_open and self._take_events(is_running=False):
            machine = self._engine.machine
            if (moment := (machine.clock, machine.screen)) != self._stopped_at:
                self._stopped_at = moment
                self._speaker.rest()
                self._show(
                    picture_so_far(machine), f"stopped in frame {self._zx.frames}, T-state {machine.core.t}"
                )

    def while_reading(self, read: Callable[[], str]) -> str:
        """Call `read` on another thread, as windows must be served by the main one."""
        if self._reading is None:  # else Ctrl-C came, and that thread still has the terminal
            self._reading = in_background(read)
        while not wait([self._reading], _POLL).done:
            self.glance()
        done, self._reading = self._reading, None
        return done.result()

    def _show(self, pixels: NDArray[np.uint8], state: str) -> None:
        display, self._shown_at = self._display, time.monotonic()
        display.set_title(f"Rubberkey {self._engine.machine.model.title} - {state}")
        if display.show(pixels, None):
            display.window.flip()

    def _take_events(self, is_running: bool) -> bool:
        """False once it has been closed. What is typed at a stop is dropped, or it would come in a rush."""
        for event in pygame.event.get():
            match event.type:
                case pygame.QUIT | pygame.WINDOWCLOSE:
                    self._engine.set_keys(up=self._keys_down)
                    self.__exit__()
                    break
                case pygame.KEYDOWN if is_running and not self._joystick.takes_key(event):
                    self._keyboard.key_down(event)
                case pygame.TEXTINPUT if is_running:
                    self._keyboard.text(event.text)
                case pygame.KEYUP:
                    self._keyboard.key_up(event)
                    self._joystick.key_up(event)
                case pygame.WINDOWFOCUSLOST:
                    self._keyboard.release_all()
                    self._joystick.release_all()
                case pygame.WINDOWEXPOSED | pygame.WINDOWSIZECHANGED:
                    self._display.wipe((0, 0, 0))
                    self._stopped_at = None
                case _:
                    self._joystick.handle(event)
        return self.is_open
