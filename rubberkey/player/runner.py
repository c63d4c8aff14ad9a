"""Runs the machine in the window: in real time, flat out, rewinding or paused."""

import time

from rubberkey.player.host import Host
from rubberkey.player.pacing import Pacer
from rubberkey.player.session import FRAMES_APART, Session

_FAST_FORWARD = 8  # times the machine's own speed
_REWIND = 3


class Runner:
    """Runs each frame when it is due, with the host's keys, and plays its sound."""

    def __init__(self, session: Session, host: Host) -> None:
        self._session, self._settings, self._host, self._pacer = session, session.settings, host, Pacer()
        self.is_paused = self.is_rewinding = self.is_fast_forwarding = False
        self._ticks = 0

    def catch_up(self, is_covered: bool) -> None:
        """Do all that is due. A covered game waits for the player."""
        while self._pacer.is_due(now := time.monotonic()):
            timing = self._session.machine.model.timing
            period, surplus = timing.frame / timing.clock, self._host.audio.surplus
            is_heard = False
            try:
                is_heard = self._tick(now + period, is_covered)
            finally:
                self._pacer.advance(period, now, surplus if is_heard else None)
            if not is_heard:
                self._host.audio.rest()
            if not is_heard or time.monotonic() - now > period / 2:
                break  # events must be seen to, however slow the host

    def sleep(self) -> None:
        time.sleep(max(self._pacer.due - time.monotonic(), 0))

    def _tick(self, deadline: float, is_covered: bool) -> bool:
        """Gives whether it was an ordinary frame, with sound."""
        session = self._session
        self._ticks += 1
        stereo = session.zx.stereo = None if self._settings.stereo == "mono" else self._settings.stereo
        if self.is_rewinding and self._ticks % (FRAMES_APART // _REWIND) == 0:
            session.go_back()
        if self.is_rewinding or is_covered or (self.is_paused and not self.is_fast_forwarding):
            return False
        if self._ticks % FRAMES_APART == 0:
            session.remember()
        if not (session.flat_out or self.is_fast_forwarding):
            session.picture.before_frame()
            self._run_frame()
            sound = session.zx.stereo_sound if stereo else session.zx.sound
            self._host.audio.push(sound, self._settings.gain)
            return True
        frames, least = 0, _FAST_FORWARD * self.is_fast_forwarding
        while (session.flat_out or frames < least) and time.monotonic() < deadline:
            self._run_frame()
            frames += 1
        return False

    def _run_frame(self) -> None:
        host, editor = self._host, self._session.editor
        self._session.move_mouse(host.mouse.next_frame())
        self._session.run_frame(host.keyboard.next_frame(editor) | host.joystick.next_frame(editor))

    def release_all(self) -> None:
        self._host.keyboard.release_all()
        self._host.joystick.release_all()
        self._host.mouse.release_all()
        self.is_rewinding = self.is_fast_forwarding = False
