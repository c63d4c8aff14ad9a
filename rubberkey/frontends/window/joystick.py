"""Game controllers and the arrow keys as a Kempston, Sinclair or cursor joystick."""

from collections.abc import Hashable
from contextlib import suppress
from functools import reduce
from operator import or_

import pygame
from pygame._sdl2 import controller, sdl2

from rubberkey.machine import keys
from rubberkey.player.joystick_maps import key_map
from rubberkey.player.key_queue import Editor, KeyQueue
from rubberkey.player.notices import Notices
from rubberkey.player.settings import Settings

# None of these types anything.
_KEYS = {
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_DOWN: "down",
    pygame.K_UP: "up",
    pygame.K_TAB: "fire",
    pygame.K_RCTRL: "fire",
}
_BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_A: "fire",
    pygame.CONTROLLER_BUTTON_X: "x",
    pygame.CONTROLLER_BUTTON_B: "b",
    pygame.CONTROLLER_BUTTON_Y: "y",
    pygame.CONTROLLER_BUTTON_START: "start",
}
_AXES = (("left", "right"), ("up", "down"))
_DEAD_ZONE = 0.4


class Joystick:
    def __init__(self, settings: Settings, notices: Notices) -> None:
        self._settings, self._notices = settings, notices
        self._queue = KeyQueue()
        self._moves: dict[tuple[Hashable, ...], str] = {}  # by device, then by what on it makes the move
        self._devices: dict[int, object] = {}  # kept, because they close when dropped
        self._plain: set[int] = set()  # sticks whose layout SDL does not know
        with suppress(pygame.error, sdl2.error):
            pygame.joystick.init()
            controller.init()

    def next_frame(self, editor: Editor) -> int:
        return keys.from_joystick(self._queue.next_frame(Editor()))

    def takes_key(self, event: pygame.Event) -> bool:
        if self._settings.arrows != "joystick" or event.key not in _KEYS or event.mod & pygame.KMOD_LALT:
            return False
        self._move(("keys", event.key), _KEYS[event.key])
        return True

    def key_up(self, event: pygame.Event) -> None:
        self._move(("keys", event.key), None)

    def release_all(self) -> None:
        self._moves.clear()
        self._queue.clear()

    def handle(self, event: pygame.Event) -> None:
        """Any event; those of other devices are passed over."""
        device = getattr(event, "instance_id", None)
        match event.type:
            case pygame.JOYDEVICEADDED:
                with suppress(pygame.error, sdl2.error):  # it may be gone again
                    self._plug_in(event.device_index)
            case pygame.JOYDEVICEREMOVED if self._devices.pop(event.instance_id, None):
                for holder in [holder for holder in self._moves if holder[0] == device]:
                    self._move(holder, None)
                self._notices.say("Controller unplugged")
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP:
                is_down = event.type == pygame.CONTROLLERBUTTONDOWN
                self._move((device, "button", event.button), _BUTTONS.get(event.button) if is_down else None)
            case pygame.CONTROLLERAXISMOTION:
                self._lean((device, "stick"), event.axis, event.value / 32768)
            case pygame.JOYBUTTONDOWN | pygame.JOYBUTTONUP if device in self._plain:
                is_down = event.type == pygame.JOYBUTTONDOWN
                self._move((device, "button", event.button), "fire" if is_down else None)
            case pygame.JOYAXISMOTION if device in self._plain:
                self._lean((device, "stick"), event.axis, event.value)
            case pygame.JOYHATMOTION if device in self._plain:
                self._lean((device, "hat"), 0, event.value[0])
                self._lean((device, "hat"), 1, -event.value[1])

    def _plug_in(self, index: int) -> None:
        stick = pygame.joystick.Joystick(index)
        if controller.is_controller(index):
            self._devices[stick.get_instance_id()] = stick, controller.Controller(index)
        else:
            self._devices[stick.get_instance_id()] = stick
            self._plain.add(stick.get_instance_id())
        self._notices.say(f"{stick.get_name()} is the joystick")

    def _lean(self, stick: tuple[Hashable, ...], axis: int, value: float) -> None:
        if axis < len(_AXES):
            self._move((*stick, axis), _AXES[axis][value > 0] if abs(value) > _DEAD_ZONE else None)

    def _move(self, holder: tuple[Hashable, ...], move: str | None) -> None:
        if move:
            self._moves[holder] = move
        else:
            self._moves.pop(holder, None)
        mapped = key_map(self._settings.joystick, self._settings.own_keys)
        pressed = filter(None, map(mapped.get, self._moves.values()))
        self._queue.want(reduce(or_, map(keys.parse, pressed), 0))
