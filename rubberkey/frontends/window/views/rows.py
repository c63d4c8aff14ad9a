"""A view that is mostly a list, worked by the arrow keys or the mouse."""

from abc import abstractmethod
from functools import partial

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import CYAN, HOVERED, PANEL, RAISED, Canvas
from rubberkey.frontends.window.views.view import View

_ROWS_A_NOTCH = 3


class RowsView(View):
    area: FRect
    row_height = 32
    selected = _top = 0

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None: ...

    @abstractmethod
    def activate(self, index: int) -> None: ...

    @property
    def _page(self) -> int:
        return int(self.area.height // self.row_height)

    def select(self, index: int) -> None:
        self.selected = max(0, min(index, self.count() - 1))
        self._top = max(min(self._top, self.selected), self.selected - self._page + 1)

    def scroll(self, notches: int) -> None:
        self._top += notches * _ROWS_A_NOTCH

    def key(self, event: pygame.Event) -> bool:
        steps = {
            pygame.K_UP: -1,
            pygame.K_DOWN: 1,
            pygame.K_PAGEUP: -self._page,
            pygame.K_PAGEDOWN: self._page,
            pygame.K_HOME: -self.count(),
            pygame.K_END: self.count(),
        }
        if event.key in steps:
            self.select(self.selected + steps[event.key])
        elif event.key in (pygame.K_RETURN, pygame.K_KP_ENTER) and not event.mod & pygame.KMOD_LALT:
            if self.selected < self.count():
                self.activate(self.selected)
        else:
            return super().key(event)
        return True

    def click(self, index: int) -> None:
        self.select(index)
        self.activate(index)

    def draw_rows(self, canvas: Canvas) -> None:
        area, count, page = self.area, self.count(), self._page
        self._top = max(0, min(self._top, count - page))
        canvas.box(area.inflate(12, 12), PANEL, 8)
        width = area.width - 14 * (count > page)
        for index in range(self._top, min(self._top + page, count)):
            box = FRect(area.x, area.y + (index - self._top) * self.row_height, width, self.row_height)
            if canvas.spot(box, partial(self.click, index)) or index == self.selected:
                canvas.box(box, RAISED, 5)
            if index == self.selected:
                canvas.box((box.x, box.y + 6, 3, box.height - 12), CYAN)
            self.draw_row(canvas, index, box)
        if count > page:
            length = max(area.height * page / count, 24)
            y = area.y + (area.height - length) * self._top / (count - page)
            canvas.box((area.right - 8, y, 8, length), HOVERED, 4)
            notches = page // _ROWS_A_NOTCH
            canvas.spot((area.right - 14, area.y, 20, y - area.y), partial(self.scroll, -notches))
            below = area.right - 14, y + length, 20, area.bottom - y - length
            canvas.spot(below, partial(self.scroll, notches))
