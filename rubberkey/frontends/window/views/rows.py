"""A view that is mostly a list or a grid, worked by the arrow keys or the mouse."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import CYAN, HOVERED, PANEL, RAISED, Canvas
from rubberkey.frontends.window.views.view import View, is_enter

_A_NOTCH = 96  # of the page's units, but at least a row
_BAR = 14


class RowsView(View):
    area: FRect
    row_height, columns = 32, 1
    selected = _top = 0  # an index, and a row

    @property
    @abstractmethod
    def items(self) -> Sequence[object]: ...

    def count(self) -> int:
        return len(self.items)

    @abstractmethod
    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None: ...

    def activate(self, index: int) -> None:
        """What Enter or a click does to an item."""

    @property
    def _page(self) -> int:
        return int(self.area.height // self.row_height)

    @property
    def _rows(self) -> int:
        return -(-self.count() // self.columns)

    @property
    def visible(self) -> range:
        return range(self._top * self.columns, min((self._top + self._page) * self.columns, self.count()))

    def select(self, index: int) -> None:
        self.selected = max(0, min(index, self.count() - 1))
        row = self.selected // self.columns
        self._top = max(min(self._top, row), row - self._page + 1)

    def scroll(self, notches: int) -> None:
        self._scroll_to(self._top + notches * max(_A_NOTCH // self.row_height, 1))

    def _scroll_to(self, row: int) -> None:
        self._top = max(0, min(row, self._rows - self._page))

    def key(self, event: pygame.Event) -> bool:
        steps = {
            pygame.K_UP: -self.columns,
            pygame.K_DOWN: self.columns,
            pygame.K_PAGEUP: -self._page * self.columns,
            pygame.K_PAGEDOWN: self._page * self.columns,
            pygame.K_HOME: -self.count(),
            pygame.K_END: self.count(),
        } | ({pygame.K_LEFT: -1, pygame.K_RIGHT: 1} if self.columns > 1 else {})
        if event.key in steps:
            self.select(self.selected + steps[event.key])
        elif is_enter(event):
            if self.selected < self.count():
                self.activate(self.selected)
        else:
            return super().key(event)
        return True

    def click(self, index: int) -> None:
        self.select(index)
        self.activate(index)

    def draw_rows(self, canvas: Canvas) -> None:
        area, has_bar = self.area, self._rows > self._page
        self._scroll_to(self._top)
        canvas.box(area.inflate(12, 12), PANEL, 8)
        width = (area.width - _BAR * has_bar) / self.columns
        for index in self.visible:
            row, column = divmod(index, self.columns)
            box = FRect(
                area.x + column * width, area.y + (row - self._top) * self.row_height, width, self.row_height
            )
            is_hovered, is_selected = canvas.spot(box, partial(self.click, index)), index == self.selected
            if is_selected and self.columns > 1:
                canvas.box(box, CYAN, 7)
                canvas.box(box.inflate(-4, -4), RAISED, 5)
            elif is_hovered or is_selected:
                canvas.box(box, RAISED, 5)
            if is_selected and self.columns == 1:
                canvas.box((box.x, box.y + 6, 3, box.height - 12), CYAN)
            self.draw_row(canvas, index, box)
        if has_bar:
            self._draw_bar(canvas)

    def _draw_bar(self, canvas: Canvas) -> None:
        """Draw the scroll bar. A click goes to that part of the list, however long that is."""
        area, last = self.area, self._rows - self._page
        length = max(area.height * self._page / self._rows, 24)
        canvas.box(
            (area.right - 8, area.y + (area.height - length) * self._top / last, 8, length), HOVERED, 4
        )
        stops = min(last + 1, 100)
        for stop in range(stops):
            part = area.right - _BAR, area.y + area.height * stop / stops, 20, area.height / stops
            canvas.spot(part, partial(self._scroll_to, round(last * stop / (stops - 1))))
