"""Maps the host's keyboard to the Spectrum's keys."""

import string
from collections.abc import Hashable
from functools import reduce
from operator import or_

import pygame

from rubberkey.engine import key_scripts
from rubberkey.machine import keys
from rubberkey.player.key_queue import CAPS, SHIFTS, SYMBOL, Editor, KeyQueue
from rubberkey.player.settings import Settings
from rubberkey_media.basic import charset

_MODIFIERS = {pygame.K_LSHIFT: CAPS, pygame.K_RSHIFT: CAPS, pygame.K_LCTRL: SYMBOL, pygame.K_RCTRL: SYMBOL}
_PLAIN = {pygame.K_RETURN: "enter", pygame.K_KP_ENTER: "enter"}
_EDITING = {
    pygame.K_BACKSPACE: "caps+0",
    pygame.K_DELETE: "caps+0",
    pygame.K_LEFT: "caps+5",
    pygame.K_DOWN: "caps+6",
    pygame.K_UP: "caps+7",
    pygame.K_RIGHT: "caps+8",
    pygame.K_HOME: "caps+1",
    pygame.K_ESCAPE: "caps+space",
    pygame.K_TAB: "caps+symbol",
}
_BY_POSITION = {
    getattr(pygame, f"KSCAN_{name.upper()}"): keys.parse(name)
    for name in (*string.ascii_lowercase, *string.digits, "space")
}
_IN_EXTENDED_MODE = dict(zip("[]{}~|\\©", "yufgasdp", strict=True))


class Keyboard:
    """The host's keyboard. In typing mode a key means the text that it types; in raw mode, its place."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._queue = KeyQueue()
        self._editor = Editor()
        self._chords: dict[Hashable, int] = {}  # by what holds them down, oldest first
        self._modifiers: dict[Hashable, int] = {}
        self._awaiting_text: int | None = None  # the scancode of a key whose text may follow
        self._repeating: int | None = None  # and of the one whose text the host may repeat

    def next_frame(self, editor: Editor) -> int:
        self._editor = editor
        return self._queue.next_frame(editor)

    def key_down(self, event: pygame.Event) -> None:
        code, raw = event.scancode, self._settings.keys == "raw"
        if event.key in _MODIFIERS:
            self._modifiers[code] = _MODIFIERS[event.key]
            self._changed()
            return
        self._awaiting_text, self._repeating = None, code
        # Windows reports AltGr as Ctrl with Alt.
        with_control = event.mod & pygame.KMOD_CTRL and not event.mod & (pygame.KMOD_ALT | pygame.KMOD_MODE)
        if event.mod & pygame.KMOD_GUI or (event.mod & pygame.KMOD_LALT and event.key == pygame.K_TAB):
            return  # the desktop's own shortcuts
        if name := _EDITING.get(event.key) or _PLAIN.get(event.key):
            self.hold(code, keys.parse(name))
        elif raw and code in _BY_POSITION:
            self.hold(code, _BY_POSITION[code])
        elif with_control:
            is_letter = pygame.K_a <= event.key <= pygame.K_z
            if bits := keys.parse(chr(event.key)) if is_letter else _BY_POSITION.get(code):
                self.hold(code, SYMBOL | bits)
        else:
            self._awaiting_text, self._repeating = code, None

    def text(self, text: str) -> None:
        """A dead key or an input method gives text with no key to hold it down."""
        code, self._awaiting_text = self._awaiting_text, None
        if code is None and self._repeating is not None:
            return
        self._repeating = code
        for sign in charset.without_typography(text).replace("`", "£"):
            if sign in _IN_EXTENDED_MODE:
                self.tap(SHIFTS)
                bits = keys.parse(_IN_EXTENDED_MODE[sign]) | SYMBOL
            elif chord := key_scripts.CHORDS.get(charset.CODES.get(sign, 0)):
                bits = keys.parse(chord)
            elif code in _BY_POSITION:  # a letter of another alphabet
                bits = _BY_POSITION[code] | CAPS * sign.isupper()
            else:
                continue
            if code is None or len(text) > 1 or sign in _IN_EXTENDED_MODE:
                self.tap(bits)
            else:
                self.hold(code, bits, exactly=True)

    def key_up(self, event: pygame.Event) -> None:
        if event.scancode == self._repeating:
            self._repeating = None
        if event.scancode == self._awaiting_text:
            self._awaiting_text = None
        self.release(event.scancode)

    def hold(self, holder: Hashable, bits: int, exactly: bool = False) -> None:
        """A typist's fingers overlap, which the ROM cannot read, so a new key may lift the earlier ones."""
        if exactly or self._settings.keys != "raw":
            kept = {} if self._editor.in_use else self._chords
            self._chords = {other: down for other, down in kept.items() if down & SHIFTS == bits & SHIFTS}
        self._chords[holder] = bits
        self._changed(exactly)

    def tap(self, bits: int) -> None:
        self.hold("tap", bits, exactly=True)
        self.release("tap")

    def release(self, holder: Hashable) -> None:
        if self._chords.pop(holder, 0) | self._modifiers.pop(holder, 0):
            self._changed()

    def release_all(self) -> None:
        """What has been typed but not yet played to the machine still arrives."""
        self._chords, self._modifiers = {}, {}
        self._awaiting_text = self._repeating = None
        self._changed()

    def forget(self) -> None:
        self.release_all()
        self._queue.clear()

    def _changed(self, exactly: bool = False) -> None:
        bits = reduce(or_, self._chords.values(), 0)
        if not bits or (self._settings.keys == "raw" and not exactly):
            bits = reduce(or_, self._modifiers.values(), bits)
        self._queue.want(bits)
