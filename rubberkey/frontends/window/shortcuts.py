"""The window's keyboard shortcuts. None is a Spectrum key, and the help view lists them from here."""

from collections.abc import Callable
from typing import NamedTuple

import pygame

from rubberkey.player.controls import Controls
from rubberkey.player.program_store import QUICK


class Shortcut(NamedTuple):
    keys: str
    does: str
    press: Callable[[Controls], object]
    release: Callable[[Controls], object] | None = None


# F5 to F9 mean the same with Shift, which a game in raw mode may have the player hold.
SHORTCUTS = (
    Shortcut("F1", "This help", lambda c: c.show("help")),
    Shortcut("F2", "Open a game", lambda c: c.show("open")),
    Shortcut("F3", "Tape", lambda c: c.show("tape")),
    Shortcut("F4", "Cheats", lambda c: c.show("cheats")),
    Shortcut("F5", "Quick save", lambda c: c.save_slot(QUICK)),
    Shortcut("F6", "Hold: rewind", Controls.rewind, lambda c: c.rewind(False)),
    Shortcut("F7", "Pause", Controls.toggle_pause),
    Shortcut("F8", "Hold: fast-forward", Controls.fast_forward, lambda c: c.fast_forward(False)),
    Shortcut("F9", "Quick load", lambda c: c.load_slot(QUICK)),
    Shortcut("F10", "Options", lambda c: c.show("options")),
    Shortcut("F11", "Full screen", Controls.toggle_fullscreen),
    Shortcut("F12", "Screenshot", Controls.screenshot),
    Shortcut("Shift+F1", "Typing or raw keys", lambda c: c.choose_next("keys")),
    Shortcut("Shift+F2", "Reset", Controls.reset),
    Shortcut("Shift+F3", "Play or stop tape", Controls.toggle_tape),
    Shortcut("Shift+F4", "Arrows as joystick", lambda c: c.choose_next("arrows")),
    Shortcut("Shift+F10", "48K or 128K", Controls.toggle_model),
    Shortcut("Shift+F11", "Saves", lambda c: c.show("saves")),
    Shortcut("Shift+F12", "Record", Controls.toggle_recording),
    Shortcut("Insert", "Paste (or Ctrl+V)", Controls.paste),
    Shortcut("Page Up", "Louder", lambda c: c.step_volume(1)),
    Shortcut("Page Down", "Quieter", lambda c: c.step_volume(-1)),
    Shortcut("End", "Mute", Controls.toggle_mute),
    Shortcut("Shift+End", "The printer's paper", lambda c: c.show("paper")),
)
_BY_NAME = {shortcut.keys.lower(): shortcut for shortcut in SHORTCUTS}
_BY_NAME["pause"] = _BY_NAME["break"] = _BY_NAME["f7"]


def find(event: pygame.Event, is_raw: bool) -> Shortcut | None:
    if event.mod & pygame.KMOD_LALT:  # with any other key it is the desktop's
        return _BY_NAME["f11"] if event.key == pygame.K_RETURN else None
    # In raw mode Ctrl is SYMBOL SHIFT and nothing else.
    with_control = event.mod & pygame.KMOD_CTRL and not is_raw
    if event.key == pygame.K_v and (with_control or event.mod & pygame.KMOD_GUI):
        return _BY_NAME["insert"]
    name = pygame.key.name(event.key)
    return (_BY_NAME.get(f"shift+{name}") if event.mod & pygame.KMOD_SHIFT else None) or _BY_NAME.get(name)
