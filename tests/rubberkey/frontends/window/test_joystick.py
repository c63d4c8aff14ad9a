"""Controllers are SDL's virtual devices, which it plugs in and reports as it does real ones."""

import ctypes

import pygame
import pytest

from rubberkey.frontends.window import sdl_audio

PORTS = '10 PRINT AT 0,0;IN 31;" ";191-IN 61438;" ";191-IN 63486;" .  ": GO TO 10'
GAME_CONTROLLER, UNKNOWN = 1, 0


@pytest.fixture
def sdl(player):
    library = sdl_audio.library()
    library.SDL_JoystickFromInstanceID.restype = ctypes.c_void_p
    return library


def plug_in(player, sdl, kind, axes, buttons, hats):
    index = sdl.SDL_JoystickAttachVirtual(kind, axes, buttons, hats)
    player.until(lambda: "is the joystick" in player.said)
    player.wait()
    return index, ctypes.c_void_p(sdl.SDL_JoystickFromInstanceID(sdl.SDL_JoystickGetDeviceInstanceID(index)))


@pytest.mark.parametrize(
    ("kind", "left_and_fire", "up"),
    [
        ("kempston", "18 0 0 .", "8 0 0 ."),
        ("sinclair", "0 17 0 .", "0 2 0 ."),  # 6 and 0, then 9
        ("sinclair2", "0 0 17 .", "0 0 8 ."),  # 1 and 5, then 4
        ("cursor", "0 1 16 .", "0 8 0 ."),  # 5 and 0, then 7
    ],
)
def test_arrows_as_each_joystick(player, kind, left_and_fire, up):
    player.settings.joystick = kind
    player.run(PORTS)
    player.tap("shift+f4")
    player.down("left")
    player.down("tab")
    player.shows(left_and_fire)
    player.up("left")
    player.up("tab")
    player.down("up")
    player.shows(up)


def test_the_joystick_swallows_no_letter(player):
    player.tap("shift+f4", "e", *"abcdefghijklmnopqrstuvwxyz")
    player.shows("REM abcdefghijklmnopqrstuvwxyz")


def test_a_controller_is_plugged_in_played_and_pulled_out(player, sdl):
    player.run(PORTS)
    index, device = plug_in(player, sdl, GAME_CONTROLLER, 6, 15, 0)
    sdl.SDL_JoystickSetVirtualButton(device, pygame.CONTROLLER_BUTTON_A, 1)
    sdl.SDL_JoystickSetVirtualAxis(device, 0, 30000)
    player.shows("17 0 0 .")
    sdl.SDL_JoystickDetachVirtual(index)
    player.shows("0 0 0 .")
    assert "unplugged" in player.said


def test_a_stick_of_unknown_layout(player, sdl):
    player.run(PORTS)
    _, device = plug_in(player, sdl, UNKNOWN, 2, 2, 1)
    sdl.SDL_JoystickSetVirtualHat(device, 0, pygame.HAT_UP)
    sdl.SDL_JoystickSetVirtualButton(device, 1, 1)
    player.shows("24 0 0 .")
