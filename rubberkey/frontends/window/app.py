"""The window's main loop, which hands each event to whatever it is for."""

import threading
import time

import pygame

from rubberkey.engine import status
from rubberkey.frontends.window import keyword_hint, replay_bar, shortcuts
from rubberkey.frontends.window.compositor import Compositor
from rubberkey.frontends.window.display import CLOSE_EVENTS
from rubberkey.frontends.window.joystick import Joystick
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.mouse import Mouse
from rubberkey.frontends.window.progress import Closed, Waiter
from rubberkey.frontends.window.speaker import Speaker
from rubberkey.player import cheat_owners
from rubberkey.player.controls import Controls
from rubberkey.player.file_watch import FileWatch
from rubberkey.player.host import Host
from rubberkey.player.progress import UNSAVED_VIEW
from rubberkey.player.session import Session
from rubberkey.player.thumbnails import Thumbnails

_WATCH_EVERY, _RETRY_EVERY = 0.1, 5.0  # seconds
_LATE_ESCAPE = 1.0  # seconds after a view has closed
_PAD_AS_KEYS = {
    pygame.CONTROLLER_BUTTON_DPAD_UP: pygame.K_UP,
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: pygame.K_DOWN,
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: pygame.K_LEFT,
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: pygame.K_RIGHT,
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: pygame.K_PAGEUP,
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: pygame.K_PAGEDOWN,
    pygame.CONTROLLER_BUTTON_A: pygame.K_RETURN,
    pygame.CONTROLLER_BUTTON_B: pygame.K_ESCAPE,
}
_REPEATING = {*_PAD_AS_KEYS.values(), pygame.K_BACKSPACE} - {pygame.K_RETURN, pygame.K_ESCAPE}


def _clipboard() -> str:
    try:
        return pygame.scrap.get_text()
    except (pygame.error, UnicodeError):
        return ""


class App:
    def __init__(
        self,
        session: Session,
        waiter: Waiter,
        dialect: str | None,
        watch: FileWatch | None,
        thumbnails: Thumbnails,
    ) -> None:
        settings, notices = session.settings, session.notices
        self._keyboard, self._joystick = Keyboard(settings), Joystick(settings, notices)
        self._mouse = Mouse(waiter.display, notices)
        host = Host(
            waiter.display,
            Speaker(),
            self._keyboard,
            self._joystick,
            self._mouse,
            _clipboard,
            waiter,
            thumbnails,
        )
        self.controls = controls = Controls(session, host, dialect)
        self._runner, self._notices, self._waiter = controls.runner, notices, waiter
        self._watch = controls.watch = watch
        self._compositor = Compositor(controls, waiter.display, self._keyboard, self._mouse)
        self._down: dict[int, shortcuts.Shortcut | None] = {}  # by scancode
        self._watch_at = self._retry_at = 0.0
        self._dropped: list[str] = []
        self._hint: str | None = None

    def run(self, closing: threading.Event) -> None:
        self.controls.greet()
        try:
            while not closing.is_set() and self.turn():
                pass
        finally:
            self.controls.finish()

    def turn(self) -> bool:
        """One frame's time. False when the window has been closed."""
        controls = self.controls
        try:
            self._turn()
        except Closed:
            if self._waiter.closing.is_set():  # by a signal, which cannot wait for an answer
                return False
            (controls.close_anyway if controls.view == UNSAVED_VIEW else controls.close)()
            pygame.event.clear(CLOSE_EVENTS)  # SDL sends both for one click
        return not controls.progress.is_over

    def _turn(self) -> None:
        for event in pygame.event.get():
            if event.type in CLOSE_EVENTS:
                raise Closed
            with self._notices.catching():
                self._handle(event)
        with self._notices.catching():
            self._take_drops()
        self.controls.view = self.controls.faults.view_after(self.controls.view)
        with self._notices.catching():
            self._runner.catch_up(self._compositor.is_covered)
        with self._notices.catching():
            self._poll_files()
        if not self._program_takes_mouse:
            self._mouse.release_all()
        self._guide()
        self._compositor.draw()
        self._runner.sleep()

    def _handle(self, event: pygame.Event) -> None:
        runner, view = self._runner, self._compositor.view
        match event.type:
            case pygame.KEYDOWN:
                self._key_down(event)
            case pygame.KEYUP:
                self._keyboard.key_up(event)
                self._joystick.key_up(event)
                if (shortcut := self._down.pop(event.scancode, None)) and shortcut.release:
                    shortcut.release(self.controls)
            case pygame.TEXTINPUT if view and view.takes_keys:
                view.text(event.text)
                self._compositor.refresh()
            case pygame.TEXTINPUT if self._takes_typing:
                self._keyboard.text(event.text)
            case pygame.WINDOWFOCUSLOST:
                runner.release_all()
                self._down.clear()
            case pygame.DROPFILE:
                self._dropped.append(event.file)
            case pygame.CONTROLLERBUTTONDOWN if event.button == pygame.CONTROLLER_BUTTON_BACK:
                self.controls.show("open")
            case pygame.CONTROLLERBUTTONDOWN if view and self._compositor.is_covered:
                if event.button in _PAD_AS_KEYS:
                    self._compositor.refresh()
                    view.key(pygame.Event(pygame.KEYDOWN, key=_PAD_AS_KEYS[event.button], scancode=0, mod=0))
            case pygame.MOUSEMOTION | pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP:
                is_for_menu = event.type == pygame.MOUSEBUTTONDOWN and self._compositor.has_spot_at(event.pos)
                if not self._mouse.is_captured:
                    self._compositor.handle(event)
                if self._program_takes_mouse and (self._mouse.is_captured or not is_for_menu):
                    self._mouse.handle(event)
            case _:
                self._joystick.handle(event)
                self._compositor.handle(event)

    @property
    def _program_takes_mouse(self) -> bool:
        controls = self.controls
        is_playing = not (controls.view or self._runner.is_paused or controls.playback.is_watching)
        return is_playing and bool(controls.session.machine.board.setting("mouse"))

    @property
    def _takes_typing(self) -> bool:
        """Whether the machine is reading keys. Otherwise they would all arrive in a rush later."""
        return not (self._runner.is_paused or self._runner.is_rewinding or self.controls.session.is_pasting)

    def _key_down(self, event: pygame.Event) -> None:
        controls, view = self.controls, self._compositor.view
        if event.scancode in self._down:  # the lists turn repeating on
            if view and view.takes_keys and event.key in _REPEATING and view.key(event):
                self._compositor.refresh()
            return
        self._down[event.scancode] = None
        if event.key == pygame.K_ESCAPE and controls.session.is_pasting:
            controls.session.engine.drop_scripts()
            self._notices.say("Pasting stopped")
        elif view and view.key(event):
            self._compositor.refresh()
        elif event.key == pygame.K_ESCAPE and time.monotonic() - self._compositor.closed_at < _LATE_ESCAPE:
            pass  # it was meant for that view, and would be BREAK
        elif event.key == pygame.K_F9 and event.mod & pygame.KMOD_SHIFT and controls.progress.offer:
            controls.go_on()
        elif shortcut := shortcuts.find(event, controls.settings.keys == "raw"):
            self._down[event.scancode] = shortcut
            shortcut.press(controls)
        elif controls.playback.is_watching and not (view and view.takes_keys):
            replay_bar.key_down(controls, event)
        elif self._takes_typing and not (view and view.takes_keys) and not self._joystick.takes_key(event):
            self._keyboard.key_down(event)

    def _take_drops(self) -> None:
        """Open the dropped files. Of several the first is played, with its own cheats."""
        controls, dropped, self._dropped = self.controls, self._dropped, []
        cheats = [path for path in dropped if path.lower().endswith(".pok")]
        if program := next((path for path in dropped if path not in cheats), None):
            (controls.swap_tape if controls.view in ("tape", "swap", "offer") else controls.open)(program)
            own = [pok for pok in cheats if cheat_owners.is_named_after(pok, program)]
            cheats = own or [
                pok for pok in cheats if not cheat_owners.other_game(pok, controls.session.program)
            ]
        if cheats:
            controls.open(cheats[0])

    def _guide(self) -> None:
        """Help the player out of the dead ends that a newcomer meets."""
        session = self.controls.session
        self.controls.playback.keep_up()
        if self.controls.playback.is_watching:
            return
        if session.has_begun_to_print:
            session.has_begun_to_print, self.controls.view = False, self.controls.view or "paper"
        # The session tells of the ROM's own loader.
        is_asked = self.controls.sides.has_begun_to_ask() and not status.rom_listens(session.machine)
        if session.wants_tape or is_asked:
            self.controls.offer_tape()
        if session.editor.in_use and not session.is_pasting:
            before, self._hint = self._hint, keyword_hint.hint(session.machine)
            if self._hint and self._hint != before:
                self._notices.hint(self._hint)

    def _poll_files(self) -> None:
        now = time.monotonic()
        if now > self._retry_at:
            self._retry_at = now + _RETRY_EVERY
            self.controls.session.writes.retry()
        if self._watch and now > self._watch_at:
            self._watch_at = now + _WATCH_EVERY
            if self._watch.has_changed():
                self.controls.reload(self._watch.source)
