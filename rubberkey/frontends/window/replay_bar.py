"""The seek bar at the foot of an RZX recording, and the keys that work it."""

from functools import partial
from typing import NamedTuple

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import BLACK, CYAN, FAINT, HOVERED, PANEL, WHITE, Canvas
from rubberkey.player.controls import Controls
from rubberkey_media.rzx import FRAME_RATE

_HEIGHT, _LINE, _MARGIN = 70, 4, 16
_STEPS = 1000  # along the bar
_SECONDS = {pygame.K_LEFT: -10, pygame.K_RIGHT: 10, pygame.K_DOWN: -60, pygame.K_UP: 60}
_KEYS = "Arrows and 0 to 9 seek. Space pauses."


class Bar(NamedTuple):
    """Everything that the seek bar's drawing depends on."""

    share: float
    time: str
    is_open: bool  # else it is only a line
    pointer: tuple[int, int] | None
    is_paused: bool
    is_watching: bool


def look(controls: Controls, has_menu: bool, pointer: tuple[int, int] | None) -> Bar | None:
    replay, is_watching = controls.session.zx.replay, controls.playback.is_watching
    if not replay.frames or not (is_watching or has_menu):
        return None
    runner = controls.runner
    is_open = has_menu or runner.is_paused or runner.is_fast_forwarding or runner.is_rewinding
    share = replay.frame * _STEPS // replay.frames / _STEPS
    time = f"{_time(replay.frame)} / {_time(replay.frames)}" if is_open else ""
    return Bar(share, time, is_open, pointer if has_menu else None, runner.is_paused, is_watching)


def height(bar: Bar | None) -> float:
    return _HEIGHT if bar and bar.is_open else 0


def draw(canvas: Canvas, controls: Controls, bar: Bar) -> None:
    bounds = canvas.bounds
    if not bar.is_open:
        _draw_track(canvas, FRect(bounds.x, bounds.bottom - _LINE, bounds.width, _LINE), bar.share)
        return
    top = bounds.bottom - _HEIGHT
    canvas.box((bounds.x, top, bounds.width, _HEIGHT), PANEL)
    track = FRect(bounds.x + _MARGIN, top + 13, bounds.width - 2 * _MARGIN, 6)
    _draw_track(canvas, track, bar.share)
    canvas.box((track.x + track.width * bar.share - 7, track.centery - 7, 14, 14), WHITE, 7)

    button = FRect(track.x, top + 33, 100, 28)
    canvas.button(button, "Play" if bar.is_paused else "Pause", controls.toggle_pause)
    button = FRect(button.right + 8, button.y, 130, button.height)
    canvas.button(button, "Fast-forward", controls.fast_forward, chosen=controls.runner.is_fast_forwarding)
    canvas.spot(button, controls.fast_forward, partial(controls.fast_forward, False))
    right = canvas.text(bar.time, button.right + 18, button.centery, 16)
    hint = _KEYS if bar.is_watching else "Click the bar to watch again."
    canvas.text(hint, right + 24, button.centery, 14, FAINT)
    if bar.is_watching:
        button = FRect(track.right - 160, button.y, 160, button.height)
        canvas.button(button, "Take over: Enter", controls.playback.take_over)

    if bar.pointer:
        rect = canvas.pixels(track)
        share = max(0, min((bar.pointer[0] - rect.x) / rect.width, 1))
        frame = round(share * controls.session.zx.replay.frames)
        if canvas.spot((bounds.x, top, bounds.width, 30), partial(controls.playback.seek, frame)):
            tip = FRect(track.x + track.width * share - 34, top - 28, 68, 24).clamp(bounds)
            canvas.box(tip, WHITE, 6)
            canvas.text(_time(frame), *tip.center, 15, BLACK, align=0.5)


def _draw_track(canvas: Canvas, track: FRect, share: float) -> None:
    canvas.box(track, HOVERED)
    canvas.box((track.x, track.y, track.width * share, track.height), CYAN)


def _time(frames: int) -> str:
    minutes, seconds = divmod(frames // FRAME_RATE, 60)
    return f"{minutes}:{seconds:02}"


def key_down(controls: Controls, event: pygame.Event) -> None:
    """Handle a key while a recording is being watched."""
    playback = controls.playback
    if event.key in _SECONDS:
        playback.skip(_SECONDS[event.key] * FRAME_RATE)
    elif pygame.K_0 <= event.key <= pygame.K_9:
        playback.seek(controls.session.zx.replay.frames * (event.key - pygame.K_0) // 10)
    elif event.key == pygame.K_SPACE:
        controls.toggle_pause()
    elif event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
        playback.take_over()
    elif pygame.K_a <= event.key <= pygame.K_z:
        controls.notices.hint("This is a recording. Enter takes over from here")
