"""F10: the settings, a page for each subject."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import FAINT, YELLOW, Canvas
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.player import setting_labels
from rubberkey_ula.models import MODELS

_NOTES = {
    "keys": "Typing gives the symbol on your key. Raw suits games: Shift and Ctrl are the two shifts.",
    "arrows": "As a joystick, they steer and Tab or right Ctrl fires.",
    "joystick": "What the arrow keys and any game controller are wired as. Choose the same in the game.",
    "loading": "Real time has all the stripes and the noise.",
    "recording": "Shift+F12 starts and stops a recording. An RZX is played again, and rewinding cuts it.",
    "stereo": "Its three channels from left to right, here and in recordings.",
    "size": "Either way the pixels are sharp and even.",
    "border": "Screenshots and recordings are exact, whatever is chosen on this page.",
    "look": "The lines, grille and glow of a television. It needs a window of twice the size.",
    "blending": "For programs that flicker two screens to mix their colours. Kept for each program.",
}
_AREA, _Preview = FRect(26, 100, 908, 544), FRect(320, 444, 320, 240)
_ROOM = 740  # the room for an option's buttons


class _Option(NamedTuple):
    title: str
    note: str
    names: Mapping[Any, str]
    value: object  # not among the names where the buttons only do something
    choose: Callable[[Any], object]
    restarts: bool = False  # so the arrow keys only point, and Enter chooses


class OptionsView(RowsView):
    row_height = 66
    _tab = 0
    _pointed: int | None = None  # among the selected option's buttons

    def _setting(self, name: str) -> _Option:
        controls, (title, names) = self.controls, setting_labels.SETTINGS[name]
        return _Option(
            title, _NOTES[name], names, getattr(controls.settings, name), partial(controls.choose, name)
        )

    def _action(self, title: str, note: str, label: str, action: Callable[[], object]) -> _Option:
        return _Option(title, note, {label: label}, None, lambda _: action())

    def _controls(self) -> list[_Option]:
        controls = self.controls
        map_key, share = partial(controls.show, "joystick map"), controls.make_controls_default
        return [
            *map(self._setting, ("keys", "arrows", "joystick")),
            self._action(
                "Your own keys", "Any key for each direction and button.", "Choose keys...", map_key
            ),
            self._action("Default", "Each program keeps its own controls.", "Make these the default", share),
        ]

    def _picture(self) -> list[_Option]:
        controls, names = self.controls, {False: "Window", True: "Full screen"}
        is_full = controls.host.video.is_fullscreen
        return [
            *map(self._setting, ("size", "border", "look", "blending")),
            _Option("Display", "F11 or Alt+Enter.", names, is_full, lambda _: controls.toggle_fullscreen()),
        ]

    def _sound(self) -> list[_Option]:
        controls, settings = self.controls, self.controls.settings
        note = (
            "Page Up and Page Down, in the game."
            if controls.host.audio.is_audible
            else "No sound device was found."
        )
        volumes, states = {volume: str(volume) for volume in range(0, 101, 10)}, {False: "On", True: "Off"}
        return [
            _Option("Volume", note, volumes, round(settings.volume, -1), controls.set_volume),
            _Option("Sound", "End, in the game.", states, settings.muted, lambda _: controls.toggle_mute()),
            self._setting("stereo"),
            self._setting("recording"),
        ]

    def _machine(self) -> list[_Option]:
        session = self.controls.session
        program, named = session.program, session.program_options.named_for(session.program)
        models = {None: "Auto"} | {name: model.title for name, model in MODELS.items()}
        now = f"Now: {program.choice or session.machine.model.title}"
        rows = {"model": setting_labels.MachineSetting("Model", models, now)} | setting_labels.MACHINE
        options = [
            _Option(row.title, row.note, row.labels, named.get(name), partial(self._change, name), True)
            for name, row in rows.items()
        ]
        return [*options, self._setting("loading")]

    def _change(self, name: str, value: object) -> None:
        self.controls.change_machine(**{name: value})

    @property
    def _tabs(self) -> dict[str, Callable[[], list[_Option]]]:
        return {
            "Controls": self._controls,
            "Picture": self._picture,
            "Sound": self._sound,
            "Machine": self._machine,
        }

    @property
    def items(self) -> list[_Option]:
        return [*self._tabs.values()][self._tab]()

    def _turn_to(self, tab: int) -> None:
        self._tab = tab % len(self._tabs)
        self.is_preview = [*self._tabs][self._tab] == "Picture"
        self.inset = _Preview if self.is_preview else None
        self.select(0)

    @property
    def area(self) -> FRect:  # type: ignore[override]
        return FRect(_AREA.topleft, (_AREA.width, min(self.count() * self.row_height, _AREA.height)))

    @property
    def hint(self) -> str:
        if not self.items[self.selected].restarts:
            return "Click, or use the arrow keys. Tab turns the page."
        if self.controls.session.program.is_adaptable:
            return "Click, or use the arrow keys and Enter. The program starts again, and keeps your choice."
        return "This program brings its own machine, so a change here starts BASIC."

    def select(self, index: int) -> None:
        self._pointed = None
        super().select(index)

    def click(self, index: int) -> None:
        self.select(index)

    def activate(self, index: int) -> None:
        option = self.items[index]
        values = [*option.names]
        following = (values.index(option.value) + 1) % len(values) if option.value in values else 0
        self._choose(index, values[following if self._pointed is None else self._pointed])

    def _choose(self, index: int, value: object) -> None:
        self.select(index)
        if value != (option := self.items[index]).value:
            option.choose(value)

    def key(self, event: pygame.Event) -> bool:
        option, step = self.items[self.selected], 1 if event.key == pygame.K_RIGHT else -1
        if event.key == pygame.K_TAB and not event.mod & pygame.KMOD_ALT:
            self._turn_to(self._tab + (-1 if event.mod & pygame.KMOD_SHIFT else 1))
        elif event.key not in (pygame.K_LEFT, pygame.K_RIGHT):
            return super().key(event)
        elif option.value in (values := [*option.names]):
            place = values.index(option.value) if self._pointed is None else self._pointed
            self._pointed = max(0, min(place + step, len(values) - 1))
            if not option.restarts:
                self._choose(self.selected, values[self._pointed])
        return True

    def draw(self, canvas: Canvas) -> None:
        tabs = {name: partial(self._turn_to, number) for number, name in enumerate(self._tabs)}
        canvas.button_row((20, 48, 147, 32), 154.5, tabs, [*tabs][self._tab])
        self.draw_rows(canvas)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        option = self.items[index]
        canvas.text(option.title, box.x + 18, box.y + 23, 17)
        canvas.text(canvas.shortened(option.note, 14, _ROOM), box.x + 160, box.y + 52, 14, FAINT)
        widths = [canvas.width(name, 15) for name in option.names.values()]
        left, spare = box.x + 160, (_ROOM - sum(widths)) / len(widths)
        for number, ((value, name), width) in enumerate(zip(option.names.items(), widths, strict=True)):
            pitch = max(170, width + 36) if len(widths) < 5 else width + spare
            place = FRect(left, box.y + 8, pitch - 5, 30)
            if (index, number) == (self.selected, self._pointed):
                canvas.box(place.inflate(4, 4), YELLOW, 8)
            canvas.button(place, name, partial(self._choose, index, value), value == option.value)
            left += pitch
