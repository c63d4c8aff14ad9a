"""A Spectrum keyboard to click on. A click on a word presses the keys that give it."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from rubberkey.frontends.window.canvas import BLACK, CYAN, GREEN, HOVERED, WHITE, YELLOW, Canvas, Colour
from rubberkey.frontends.window.keyboard import Keyboard
from rubberkey.frontends.window.views.legends import ROWS, Legends
from rubberkey.machine import keys
from rubberkey.player.key_queue import CAPS, SHIFTS, SYMBOL

AREA = FRect(0, 428, 960, 292)
_PITCH, _WIDTH, _HEIGHT, _ROW_PITCH, _LEGEND = 88, 80, 40, 72, 16
_INDENTS = 14, 44, 66, 14
_WIDE = {"caps": 22, "space": 38}
_NAMES = {"caps": "CAPS SHIFT", "symbol": "SYMBOL SHIFT", "space": "BREAK SPACE", "enter": "ENTER"}
_RUBBER, _RUBBER_HOVERED, _RUBBER_DOWN, _SHADOW = (66, 78, 90), (88, 103, 118), (20, 112, 140), (36, 43, 51)
_RED = 255, 128, 116
_COLOURS = (70, 90, 255), (240, 60, 50), (230, 70, 230), GREEN, CYAN, YELLOW, WHITE, BLACK
_INKS = dict(zip("12345670", _COLOURS, strict=True))
_ARROWS = {"LEFT": (-1, 0), "DOWN": (0, 1), "UP": (0, -1), "RIGHT": (1, 0), "↑": (0, -1)}


def boxes() -> dict[str, FRect]:
    found = {}
    for number, row in enumerate(ROWS):
        x = _INDENTS[number]
        for legends in row:
            extra = _WIDE.get(legends.key, 0)
            found[legends.key] = FRect(x, AREA.y + 18 + number * _ROW_PITCH, _WIDTH + extra, _HEIGHT)
            x += _PITCH + extra
    return found


class Keycaps:
    def __init__(self, keyboard: Keyboard, pick: Callable[[str], object] | None = None) -> None:
        """With `pick`, a click only tells it the name of the key."""
        self._keyboard, self._pick = keyboard, pick
        self.latched = 0  # a mouse cannot hold a shift and press a key
        self.hint = ""  # how to type what the pointer is over

    def draw(self, canvas: Canvas, down: int) -> None:
        self.hint = ""
        bounds = canvas.bounds
        canvas.box((bounds.x, AREA.y, bounds.width, bounds.bottom - AREA.y), (8, 8, 10))
        canvas.rainbow(bounds.right - 96, AREA.y + 60, bounds.bottom - AREA.y - 60, 15)
        places = boxes()
        for row in ROWS:
            for legends in row:
                self._draw_key(canvas, legends, places[legends.key], down | self.latched)

    def _draw_key(self, canvas: Canvas, legends: Legends, box: FRect, down: int) -> None:
        key, bits, name = legends.key, keys.parse(legends.key), legends.key.upper()
        press = partial(self._pick, key) if self._pick else partial(self._press, bits)
        is_hovered = canvas.spot(box, press, self._release)
        canvas.box(box.move(0, 2), _SHADOW, 6)
        canvas.box(box, _RUBBER_DOWN if down & bits else _RUBBER_HOVERED if is_hovered else _RUBBER, 6)
        if key in _NAMES:
            words = _NAMES[key].split()
            for number, word in enumerate(words):
                y = box.centery + 16 * (number - (len(words) - 1) / 2)
                canvas.text(word, box.centerx, y, 14, _RED if bits == SYMBOL else WHITE, align=0.5)
            if is_hovered and bits & SHIFTS:
                self.hint = f"{_NAMES[key]}: {'Shift' if bits == CAPS else 'Ctrl'} on your keyboard"
            return
        canvas.text(name, box.x + 7, box.y + 14, 20, WHITE)
        if legends.keyword:
            size = 12 if len(legends.keyword) > 7 else 13
            canvas.text(legends.keyword, box.right - 3, box.y + 32, size, WHITE, align=1)
            if is_hovered:
                self.hint = f"{legends.keyword}: press {name} where a command begins"
        elif key in _INKS:
            canvas.box((box.x + 7, box.bottom - 10, 20, 5), _INKS[key], 2)

        how = f"type it, or SYMBOL SHIFT with {name}" if len(legends.symbol) == 1 else f"Ctrl+{name}"
        symbol = FRect(box.right - 42, box.y + 1, 40, 19)
        self._draw_word(canvas, legends.symbol, symbol, _RED, [SYMBOL | bits], how)
        above = FRect(box.x - 3, box.y - _LEGEND, box.width + 6, _LEGEND - 1)
        if key.isdigit():
            self._draw_word(canvas, legends.above, above, WHITE, [CAPS | bits], f"CAPS SHIFT with {name}")
        else:
            self._draw_word(
                canvas, legends.above, above, GREEN, [SHIFTS, bits], f"Tab (both shifts), then {name}"
            )
        shifted = "SYMBOL SHIFT with V" if key == "v" else f"Ctrl+{name}"  # Ctrl+V pastes
        how = f"Tab (both shifts), then {shifted}"
        below = above.move_to(y=box.bottom + 2)
        self._draw_word(canvas, legends.below, below, _RED, [SHIFTS, SYMBOL | bits], how)

    def _draw_word(
        self, canvas: Canvas, word: str, box: FRect, colour: Colour, chords: list[int], how: str
    ) -> None:
        if not self._pick and canvas.spot(box, partial(self._tap, chords)):
            canvas.box(box, HOVERED, 4)
            self.hint = f"{word.replace('↑', '^')}: {how}"
        is_on_key = box.height > _LEGEND
        if word in _ARROWS:
            (dx, dy), x, y = _ARROWS[word], box.right - 9 if is_on_key else box.centerx, box.centery
            corners = [(5 * dx, 5 * dy), (5 * (dy - dx), 5 * (dx - dy)), (-5 * (dy + dx), -5 * (dx + dy))]
            canvas.polygon([(x + across, y + down) for across, down in corners], colour)
        elif is_on_key:
            canvas.text(word, box.right - 2, box.centery + 1, 13 if word.isalpha() else 17, colour, align=1)
        else:
            canvas.text(word, *box.center, 13, colour, align=0.5)

    def _press(self, bits: int) -> None:
        if bits & SHIFTS:
            self.latched ^= bits
            if self.latched == SHIFTS:
                self._tap([SHIFTS])
        else:
            self._keyboard.hold("mouse", bits | self.latched, exactly=bool(self.latched))
            self.latched = 0

    def _release(self) -> None:
        self._keyboard.release("mouse")

    def _tap(self, chords: list[int]) -> None:
        self.latched = 0
        for bits in chords:
            self._keyboard.tap(bits)
