"""The overlays on the picture or a view: the menu, status badges and notices."""

from functools import partial

from pygame import FRect

from rubberkey.frontends.window.canvas import (
    BLACK,
    CYAN,
    FAINT,
    GREEN,
    PANEL,
    RAISED,
    RED,
    TEXT,
    WHITE,
    YELLOW,
    Action,
    Canvas,
    Colour,
)
from rubberkey.frontends.window.views.saves import picture_of, when
from rubberkey.frontends.window.views.view import HINT_LINE, MENU_HEIGHT, View
from rubberkey.player.controls import Controls
from rubberkey.player.notices import Notice
from rubberkey.player.program_store import Saved

_TABS = {"help": "F1", "open": "F2", "tape": "F3", "cheats": "F4", "options": "F10", "saves": "Shift+F11"}
_TAB_OF = {"swap": "tape", "offer": "tape", "save as": "saves", "joystick map": "options"}
_TABS_LEFT, _TAB, _WIDE_TAB = 190, 102, 136
_NOTICE_SIZE, _NOTICE_LINE, _MOST_LINES = 17, 22, 5

Badge = tuple[str, Colour]


def draw_menu(canvas: Canvas, controls: Controls) -> None:
    bounds, view = canvas.bounds, _TAB_OF.get(controls.view or "", controls.view)
    top = 0 if view else bounds.top
    canvas.box((bounds.x, bounds.top, bounds.width, top - bounds.top + MENU_HEIGHT), PANEL)
    canvas.rainbow(14, top + 7, MENU_HEIGHT - 14, 9)
    canvas.text("rubberkey", 68, top + MENU_HEIGHT / 2, 17, WHITE)
    tabs: list[tuple[str, str, Action, bool]]
    tabs = [(name.title(), key, partial(controls.show, name), name == view) for name, key in _TABS.items()]
    if view:
        tabs.append(("Close", "Esc", partial(controls.show, None), False))
    else:
        tabs.append(("Play" if controls.runner.is_paused else "Pause", "F7", controls.toggle_pause, False))
    box = FRect(_TABS_LEFT, top + 3, 0, MENU_HEIGHT - 6)
    for label, key, action, is_open in tabs:
        box = FRect(box.right + 2, box.y, _WIDE_TAB if len(key) > 3 else _TAB, box.height)
        if canvas.spot(box, action) or is_open:
            canvas.box(box, CYAN if is_open else RAISED, 6)
        left = box.centerx - (canvas.width(label, 16) + 7 + canvas.width(key, 13)) / 2
        right = canvas.text(label, left, box.centery, 16, BLACK if is_open else TEXT)
        canvas.text(key, right + 7, box.centery + 1, 13, RAISED if is_open else FAINT)


def draw_hint(canvas: Canvas, view: View) -> None:
    if view.hint:
        canvas.text(canvas.shortened(view.hint, 15, 914), 26, HINT_LINE, 15, FAINT)


def badges(controls: Controls) -> tuple[Badge, ...]:
    runner, session = controls.runner, controls.session
    states = (
        (runner.is_paused, "Paused: F7 plays", YELLOW),
        (runner.is_rewinding, "<< Rewind", CYAN),
        (runner.is_fast_forwarding, "Fast-forward >>", CYAN),
        (session.is_loading, f"Loading {session.zx.tape.progress:.0%}", GREEN),
        (session.is_pasting, "Pasting: Esc stops", GREEN),
        (session.recording, "Recording", RED),
        (session.writes.waiting, "Not saved yet", RED),
    )
    return tuple((text, colour) for holds, text, colour in states if holds)


def draw_badges(canvas: Canvas, shown: tuple[Badge, ...], view: View | None, has_menu: bool) -> None:
    area = view.inset if view else canvas.bounds
    if area is None or (view and view.is_preview):
        return
    right, top = area.right - 8, area.top + 6 + MENU_HEIGHT * (has_menu and not view)
    for text, colour in shown:
        box = FRect(0, top, canvas.width(text, 15) + 40, 26).move_to(right=right)
        canvas.box(box, PANEL, 13)
        canvas.box((box.x + 11, box.centery - 5, 10, 10), colour, 5)
        canvas.text(text, box.x + 28, box.centery, 15)
        top += 30


def draw_offer(canvas: Canvas, controls: Controls, saved: Saved, has_menu: bool) -> None:
    """Draw the offer to resume in the top border, where it hides nothing of the game."""
    box = FRect(0, canvas.bounds.top + 5 + MENU_HEIGHT * has_menu, 520, 62).move_to(centerx=480)
    canvas.box(box, PANEL, 8)
    if picture := picture_of(saved):
        canvas.picture(picture, (box.x + 8, box.y + 7, 64, 48))
    canvas.text("Go on from where you left off?", box.x + 84, box.y + 21, 17, WHITE)
    canvas.text(when(saved.time), box.x + 84, box.y + 43, 14, FAINT)
    canvas.button((box.right - 162, box.y + 14, 150, 34), "Go on: Shift+F9", controls.go_on, chosen=True)


def draw_notices(canvas: Canvas, notices: tuple[Notice, ...], view: View | None, lift: float = 0) -> None:
    area = view.notice_area if view else canvas.bounds.inflate(-40, -28)
    bottom = area.bottom - lift
    for notice in notices:
        lines = canvas.wrapped(notice.text, _NOTICE_SIZE, area.width - 44)[:_MOST_LINES]
        width = max(canvas.width(line, _NOTICE_SIZE) for line in lines) + 44
        box = FRect(0, 0, width, len(lines) * _NOTICE_LINE + 16).move_to(midbottom=(area.centerx, bottom))
        canvas.box(box, RAISED if view else PANEL, 8)
        canvas.box((box.x + 11, box.y + 10, 4, box.height - 20), RED if notice.is_trouble else GREEN, 2)
        for number, line in enumerate(lines):
            canvas.text(line, box.x + 26, box.y + 8 + (number + 0.5) * _NOTICE_LINE, _NOTICE_SIZE, WHITE)
        bottom = box.top - 6
