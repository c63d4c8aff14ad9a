"""F10: the settings."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import FAINT, Canvas
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.player import choices
from rubberkey_ula.models import MODELS

_NOTES = {
    "keys": "Typing gives the symbol on your key. Raw suits games: Shift and Ctrl are the two shifts.",
    "arrows": "As a joystick, they steer and Tab or right Ctrl fires.",
    "joystick": "What the arrow keys and any game controller are wired as. Choose the same in the game.",
    "loading": "Real time has all the stripes and the noise.",
    "recording": "Shift+F12 starts and stops a recording.",
}


class _Option(NamedTuple):
    title: str
    note: str
    names: Mapping[Any, str]
    value: object
    choose: Callable[[Any], object]


class OptionsView(RowsView):
    area = FRect(26, 56, 908, 594)
    row_height = 66

    def _options(self) -> list[_Option]:
        controls, settings = self.controls, self.controls.settings
        sound = "" if controls.host.audio.is_audible else "No sound device was found."
        return [
            *(
                _Option(title, _NOTES[name], names, getattr(settings, name), partial(controls.choose, name))
                for name, (title, names) in choices.SETTINGS.items()
            ),
            _Option(
                "Volume",
                sound or "Page Up and Page Down, in the game.",
                {volume: str(volume) for volume in range(0, 101, 10)},
                round(settings.volume, -1),
                controls.set_volume,
            ),
            _Option(
                "Sound",
                "End, in the game.",
                {False: "On", True: "Off"},
                settings.muted,
                lambda _: controls.toggle_mute(),
            ),
            _Option(
                "Picture",
                "F11 or Alt+Enter.",
                {False: "Window", True: "Full screen"},
                controls.host.video.is_fullscreen,
                lambda _: controls.toggle_fullscreen(),
            ),
            _Option(
                "Model",
                "A tape starts again on the new machine.",
                {name: model.title for name, model in MODELS.items()},
                controls.session.zx.model,
                controls.set_model,
            ),
        ]

    def count(self) -> int:
        return len(self._options())

    def click(self, index: int) -> None:
        self.select(index)

    def activate(self, index: int) -> None:
        option = self._options()[index]
        values = [*option.names]
        self._choose(index, values[(values.index(option.value) + 1) % len(values)])

    def _choose(self, index: int, value: object) -> None:
        self.select(index)
        if value != (option := self._options()[index]).value:
            option.choose(value)

    def key(self, event: pygame.Event) -> bool:
        if event.key not in (pygame.K_LEFT, pygame.K_RIGHT):
            return super().key(event)
        option = self._options()[self.selected]
        values = [*option.names]
        place = values.index(option.value) + (1 if event.key == pygame.K_RIGHT else -1)
        self._choose(self.selected, values[max(0, min(place, len(values) - 1))])
        return True

    def draw(self, canvas: Canvas) -> None:
        self.draw_rows(canvas)
        canvas.text("Click, or use the arrow keys.", 26, 686, 15, FAINT)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        option = self._options()[index]
        canvas.text(option.title, box.x + 18, box.y + 23, 18)
        canvas.text(option.note, box.x + 190, box.y + 52, 14, FAINT)
        pitch = min(170, 680 / len(option.names))
        for number, (value, name) in enumerate(option.names.items()):
            place = box.x + 190 + number * pitch, box.y + 8, pitch - 6, 30
            canvas.button(place, name, partial(self._choose, index, value), value == option.value)
