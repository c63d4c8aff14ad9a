"""The faults of a listing, under the program as it runs."""

from functools import partial

import pygame
from pygame import FRect

from rubberkey.frontends.window.canvas import FAINT, RED, TEXT, WHITE, YELLOW, Canvas
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.frontends.window.views.view import MENU_HEIGHT, View
from rubberkey_media.listing.findings import Finding
from rubberkey_media.messages import plural

_LEFT, _WIDTH = 552, 388
_SIGNS, _SIGN_WIDTH = 68, 11.5  # each has a cell, so that the mark stands under the right one


class ListingFaultsView(RowsView):
    hint = "Esc closes this. Page Up, Page Down and the wheel scroll. Other keys go to the Spectrum."
    inset = FRect(0, MENU_HEIGHT, 532, 394)
    notice_area = FRect(_LEFT - 4, 0, _WIDTH + 8, 422)
    takes_keys = False
    area = FRect(26, 444, 908, 232)
    row_height = 58

    @property
    def items(self) -> list[Finding]:
        return self.controls.faults.findings

    def look(self) -> object:
        return self.controls.faults.title, *self.items

    def key(self, event: pygame.Event) -> bool:
        is_paging = event.key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN)
        return super().key(event) if is_paging else View.key(self, event)

    def draw(self, canvas: Canvas) -> None:
        errors = sum(finding.is_error for finding in self.items)
        counts = (errors, "error"), (self.count() - errors, "warning")
        canvas.text(canvas.shortened(self.controls.faults.title, 20, _WIDTH), _LEFT, 66, 20, WHITE)
        summary = " and ".join(plural(*count) for count in counts if count[0])
        canvas.text(summary, _LEFT, 98, 17, RED if errors else YELLOW)
        y = canvas.paragraph("The numbers are the row and the column in the text.", _LEFT, 132, _WIDTH)
        if errors:
            y = canvas.paragraph("BASIC will stop when it comes to a line with an error.", _LEFT, y, _WIDTH)
        canvas.button((_LEFT, y, 120, 32), "Close", partial(self.controls.show, None))
        self.draw_rows(canvas)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        finding, left = self.items[index], box.x + 92
        colour = RED if finding.is_error else YELLOW
        canvas.text(f"{finding.row}:{finding.column}", left - 14, box.y + 16, 15, colour, align=1)
        room = box.right - left - 8
        size = 15 if canvas.width(finding.message, 15) <= room else 12
        canvas.text(canvas.shortened(finding.message, size, room), left, box.y + 16, size, TEXT)
        shown, marked = finding.excerpt(_SIGNS)
        for place, sign in enumerate(shown):
            x = left + (place + 0.5) * _SIGN_WIDTH
            canvas.text(sign, x, box.y + 38, 14, WHITE if place == marked else FAINT, align=0.5)
        canvas.box((left + marked * _SIGN_WIDTH, box.y + 48, _SIGN_WIDTH, 3), colour)
