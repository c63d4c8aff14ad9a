"""The view that maps each joystick direction and button to any of the Spectrum's keys."""

from functools import partial

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import BLACK, FAINT, WHITE, YELLOW, Canvas
from rubberkey.frontends.window.views.keycaps import AREA, Keycaps
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.machine import keys
from rubberkey.player.joystick_maps import MOVES, key_map

_NOTES = {"fire": "A, Tab, right Ctrl"} | dict.fromkeys(MOVES[:4], "arrow, stick")
_KEYS = {
    pygame.K_RETURN: "enter",
    pygame.K_KP_ENTER: "enter",
    pygame.K_SPACE: "space",
    pygame.K_LSHIFT: "caps",
    pygame.K_RSHIFT: "caps",
    pygame.K_LCTRL: "symbol",
    pygame.K_RCTRL: "symbol",
    pygame.K_DELETE: "",
    pygame.K_BACKSPACE: "",
} | {ord(sign): sign for sign in "abcdefghijklmnopqrstuvwxyz0123456789"}


class JoystickMapView(RowsView):
    area = FRect(26, 104, 908, 188)
    notice_area = FRect(20, 0, 920, 100)
    row_height, columns = 94, 5
    items = MOVES

    def on_open(self) -> None:
        self._keycaps = Keycaps(self.keyboard, pick=self._map_key)

    @property
    def _key_map(self) -> dict[str, str]:
        return key_map(self.controls.settings.joystick, self.controls.settings.own_keys)

    def _map_key(self, key: str) -> None:
        move = MOVES[self.selected]
        self.select((self.selected + 1) % len(MOVES))
        self.controls.map_key(move, key)

    def key(self, event: pygame.Event) -> bool:
        # A controller's buttons come with no scancode, and are not the keys that they stand for.
        if event.key not in _KEYS or not event.scancode or event.mod & pygame.KMOD_LALT:
            return super().key(event)
        self._map_key(_KEYS[event.key])
        return True

    def draw(self, canvas: Canvas) -> None:
        title, move = self.controls.session.program.title, MOVES[self.selected]
        canvas.text(canvas.shortened(f"Keys for {title}", 20, 720), 26, 66, 20, WHITE)
        canvas.button((780, 50, 160, 32), "Done", partial(self.controls.show, None))
        self.draw_rows(canvas)
        canvas.text(f"Press the key for {move.title()}, or click it below.", 26, 330, 18, YELLOW)
        advice = "Shift is CAPS SHIFT, Ctrl is SYMBOL SHIFT, and Delete is no key. The arrows choose another."
        canvas.text(advice, 26, 356, 15, FAINT)
        kempston = {_shown(f"joy-{each}"): partial(self._map_key, f"joy-{each}") for each in MOVES[:5]}
        canvas.button_row((20, AREA.y - 46, 178, 32), 185.5, kempston, _shown(self._key_map[move]))
        self._keycaps.draw(canvas, keys.parse(self._key_map[move]) if self._key_map[move] else 0)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        move = MOVES[index]
        right = canvas.text(move.title(), box.x + 14, box.y + 22, 17)
        canvas.text(_NOTES.get(move, "button"), right + 8, box.y + 23, 13, FAINT)
        cap = FRect(box.x + 12, box.y + 42, box.width - 24, 40)
        canvas.box(cap, BLACK, 6)
        canvas.text(_shown(self._key_map[move]), *cap.center, 17, WHITE, align=0.5)


def _shown(key: str) -> str:
    names = {"": "None", "caps": "CAPS SHIFT", "symbol": "SYMBOL SHIFT"}
    return key.replace("joy-", "Kempston ") if key.startswith("joy-") else names.get(key, key.upper())
