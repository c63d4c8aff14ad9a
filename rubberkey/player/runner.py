"""Moves the machine through time: at its own speed, flat out, backwards or not at all."""

import time

from rubberkey.frontends.window.history import FRAMES_APART
from rubberkey.frontends.window.joystick import Joystick
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.speaker import Speaker
from rubberkey.player.notices import Notices
from rubberkey.player.pacing import Pacer
from rubberkey.player.session import Session
from rubberkey.player.settings import Settings

_FAST_FORWARD = 8  # times the machine's own speed
_REWIND = 3


class Runner:
    def __init__(self, session: Session, settings: Settings, notices: Notices) -> None:
        self._session, self._settings = session, settings
        self.keyboard, self.joystick = Keyboard(settings), Joystick(settings, notices)
        self.speaker, self._pacer = Speaker(), Pacer()
        self.is_paused = self.is_rewinding = self.is_fast_forwarding = False
        self._ticks = 0

    def catch_up(self, is_covered: bool) -> None:
        """Do all that is due. A covered game waits for the player."""
        while self._pacer.is_due(now := time.monotonic()):
            period, surplus = self._session.frame_seconds, self.speaker.surplus
            is_heard = False
            try:
                is_heard = self._tick(now + period, is_covered)
            finally:
                self._pacer.advance(period, now, surplus if is_heard else None)
            if not is_heard or time.monotonic() - now > period / 2:
                break  # events must be seen to, however slow the host

    def sleep(self) -> None:
        time.sleep(max(self._pacer.due - time.monotonic(), 0))

    def _tick(self, deadline: float, is_covered: bool) -> bool:
        """Gives whether it was an ordinary frame, with sound."""
        session = self._session
        self._ticks += 1
        if self.is_rewinding and self._ticks % (FRAMES_APART // _REWIND) == 0:
            session.go_back()
        if self.is_rewinding or is_covered or (self.is_paused and not self.is_fast_forwarding):
            return False
        if self._ticks % FRAMES_APART == 0:
            session.remember()
        if not (session.hurries or self.is_fast_forwarding):
            self._run_frame()
            settings = self._settings
            self.speaker.push(session.zx.sound, 0 if settings.muted else (settings.volume / 100) ** 2)
            return True
        frames, least = 0, _FAST_FORWARD * self.is_fast_forwarding
        while (session.hurries or frames < least) and time.monotonic() < deadline:
            self._run_frame()
            frames += 1
        return False

    def _run_frame(self) -> None:
        session = self._session
        session.run_frame(self.keyboard.next_frame(session.editor) | self.joystick.next_frame())

    def release_all(self) -> None:
        self.keyboard.release_all()
        self.joystick.release_all()
        self.is_rewinding = self.is_fast_forwarding = False
