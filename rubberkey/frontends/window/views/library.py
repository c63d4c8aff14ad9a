"""F2: the library. Recent programs, bundled games and folders, as a grid of pictures."""

import io
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import pygame
from pygame import FRect, Surface

from rubberkey.errors import Error
from rubberkey.frontends.window.canvas import BACKGROUND, BLACK, CYAN, FAINT, GREEN, WHITE, YELLOW, Canvas
from rubberkey.frontends.window.views.rows import RowsView
from rubberkey.frontends.window.views.view import is_enter
from rubberkey.loader import sides
from rubberkey.player import folders, library
from rubberkey.player.library import BUNDLED, FILE, FOLDER, RECENT, SAVED, SIDE, Item
from rubberkey.player.program_store import ProgramStore
from rubberkey_media.messages import printable
from rubberkey_media.titles import Credits

_BASIC, _REWIND = Item.of("BASIC", "basic"), Item.of("Rewind this tape", "rewind")
_PROGRAMS = FILE, RECENT, BUNDLED, SAVED, SIDE
_TAGS = {
    RECENT: ("recent", CYAN),
    BUNDLED: ("bundled", GREEN),
    SAVED: ("your SAVE", YELLOW),
    SIDE: ("other side", YELLOW),
}
_SLICE = 0.004  # seconds of each frame for reading pictures, and as many for searching folders
_PICTURES_HELD, _AHEAD = 120, 15
_PAPER = 16, 12, 288, 216  # with a little of the border


def place_buttons(enter: Callable[[Path], None]) -> dict[str, Callable[[], None]]:
    found = {
        "Home": Path(os.path.expanduser("~")),
        "Downloads": folders.downloads(),
        "Current folder": Path(),
        "Saved tapes": folders.tapes(),
    }
    return {name: partial(enter, path) for name, path in found.items() if os.path.isdir(path)}


def draw_folder(canvas: Canvas, box: FRect) -> None:
    canvas.box((box.x, box.y, box.width * 0.45, box.height / 2), (196, 156, 26), box.height / 12)
    canvas.box((box.x, box.y + box.height / 6, box.width, box.height * 5 / 6), YELLOW, box.height / 12)


class OpenView(RowsView):
    area = FRect(26, 144, 908, 516)
    row_height, columns = 172, 5
    items: Sequence[Item] = ()
    _ADVICE = "Enter opens and Backspace goes up. You can also drop a file on the window."

    def on_open(self) -> None:
        self._folder, self._search = Path(), ""
        self._pictures: dict[str, Surface | str] = {}  # or why there is none; the oldest first
        self._credits: dict[str, Credits] = {}
        self._words: dict[str, str] = {}  # those credits, as they are searched
        self._changes = 0
        self._show([], "")
        playing = self.controls.session.program.path
        beside = playing.parent if playing and not ProgramStore.holding(playing) else None
        for folder in beside, self.controls.settings.folder, ".", os.path.expanduser("~"):
            with suppress(Error):
                if folder:
                    self._enter(Path(folder))
                    break
        self._show(self._first() + self._listed, self._heading)

    def _first(self) -> list[Item]:
        return [*library.recent()[: self.columns], *library.bundled(), _BASIC]

    def _take(self, source: str) -> None:
        self.controls.open(source)

    # What is shown

    def _show(self, items: list[Item], heading: str) -> None:
        self._listed, self._heading = items, heading
        self._deeper: list[Item] = []  # what a search has found in the folders below so far
        self._unread = deque(items)  # whose credits a search has yet to look at
        self._walk: Iterator[list[Item]] | None = library.below(item for item in items if item.name != "..")
        self._look_for("")

    def _enter(self, folder: Path) -> None:
        self._folder, items = library.browse(folder)
        self._show(items, printable(folders.shown(self._folder)))

    def _look_for(self, search: str) -> None:
        self._search, self.items = search, self._listed
        if search:
            found = library.matching(self._listed + self._deeper, search, self._words)
            self.items = [*{item.source: item for item in found}.values()]  # a recent one may be here too
        self.select(0)

    def look(self) -> object:
        self._search_deeper()
        self._search_credits()
        self._read_credits()
        self._fetch_pictures()
        return self._changes

    def _search_deeper(self) -> None:
        """New finds go at the end, so that nothing moves under the player's hand."""
        if not (self._search and self._walk):
            return
        deadline, items = time.monotonic() + _SLICE, []
        for more in self._walk:
            items += more
            if time.monotonic() > deadline:
                break
        else:
            self._walk = None
        self._deeper += items
        self._unread += items
        shown_first = {item.source for item in self._listed[:_PICTURES_HELD]}
        found = library.matching(items, self._search, self._words)
        found = [item for item in found if item.source not in shown_first]
        self.items = [*self.items, *found] if found else self.items
        self._changes += bool(found) or not self._walk

    def _search_credits(self) -> None:
        """A tape's title is inside it, so these finds come later than those by name."""
        if not (self._search and self._unread):
            return
        deadline, found = time.monotonic() + _SLICE, []
        while self._unread and time.monotonic() < deadline:
            item = self._unread.popleft()
            if item.kind in _PROGRAMS and item.source not in self._words:
                is_shown = library.matching([item], self._search, self._words)
                self._words[item.source] = library.searched(library.credits_of(item.source))
                found += [] if is_shown else library.matching([item], self._search, self._words)
        self.items = [*self.items, *found] if found else self.items
        self._changes += bool(found) or not self._unread

    def _read_credits(self) -> None:
        deadline = time.monotonic() + _SLICE
        for item in self.items[self.visible.start : self.visible.stop]:
            if item.kind in _PROGRAMS and item.source not in self._credits:
                self._credits[item.source] = library.credits_of(item.source)
                self._changes += any(self._credits[item.source])
                if time.monotonic() > deadline:
                    break

    def _fetch_pictures(self) -> None:
        thumbnails, visible = self.controls.host.thumbnails, self.visible
        items = self.items[visible.start : visible.stop + _AHEAD]
        wanted = [
            item.source for item in items if item.kind in _PROGRAMS and item.source not in self._pictures
        ]
        thumbnails.work_on(wanted)
        deadline = time.monotonic() + _SLICE
        for source in wanted:
            if time.monotonic() > deadline:
                break
            if (found := thumbnails.find(source)) is not None:
                try:
                    self._pictures[source] = found if isinstance(found, str) else _decoded(found)
                    self._changes += 1
                except (pygame.error, ValueError):
                    thumbnails.discard(source)
        while len(self._pictures) > _PICTURES_HELD:
            del self._pictures[next(iter(self._pictures))]

    # Choosing

    def activate(self, index: int) -> None:
        item = self.items[index]
        if item is _BASIC:
            self.controls.basic()
        elif item is _REWIND:
            self.controls.rewind_tape()
        elif item.kind in (FOLDER, FILE):
            self._pick(Path(item.source))
        else:
            self._take(item.source)

    def _pick(self, path: Path) -> None:
        """A zip with several programs counts as a folder."""
        is_zip = path.suffix.lower() == ".zip" and os.path.isfile(path)
        if os.path.isdir(path) or (is_zip and len(library.members(path)) > 1):
            self._enter(path)
            return
        self._take(str(path))
        with suppress(Error):  # not worth a message over the game
            self.controls.settings.keep(folder=str(self._folder))

    def text(self, text: str) -> None:
        self._look_for((self._search + printable(text)).lstrip())

    def key(self, event: pygame.Event) -> bool:
        if event.key == pygame.K_BACKSPACE and self._search:
            self._look_for(self._search[:-1])
        elif event.key == pygame.K_BACKSPACE:
            self._enter(self._folder.parent)
        elif is_enter(event) and (self._search.startswith("~") or os.path.isabs(self._search)):
            self._pick(Path(os.path.expanduser(self._search)))
        else:
            return super().key(event)
        return True

    # Drawing

    @property
    def hint(self) -> str:
        item = self.items[self.selected] if self.items else None
        if item and isinstance(cause := self._pictures.get(item.source), str):
            return printable(f"{item.name}: {cause}")
        if item and any(credits := self._credits.get(item.source, Credits())):
            return printable(f"{item.name}: {', '.join(str(each) for each in credits if each)}")
        return self._ADVICE

    def draw(self, canvas: Canvas) -> None:
        lists = {
            "Recent": lambda: self._show(library.recent(), "Recent programs"),
            "Bundled games": lambda: self._show(library.bundled(), "Bundled games"),
        }
        canvas.button_row((20, 48, 147, 32), 154.5, lists | place_buttons(self._enter))
        canvas.text(canvas.shortened(self._heading, 17, 480, keep_end=True), 26, 109, 17, WHITE)
        is_searching = self._search and (self._walk or self._unread)
        canvas.text(f"{self.count():,}{'...' if is_searching else ''}", 590, 109, 15, FAINT, align=1)
        canvas.field((604, 92, 336, 34), "Find", self._search, "type a name or a path")
        self.draw_rows(canvas)
        if not self.items and not is_searching:
            advice = "No name, publisher or year here or below has that in it. Enter opens a full path."
            canvas.text(advice if self._search else "Nothing yet.", *self.area.center, 17, FAINT, align=0.5)

    def draw_row(self, canvas: Canvas, index: int, box: FRect) -> None:
        item = self.items[index]
        frame = FRect(0, 0, 164, 123).move_to(midtop=(box.centerx, box.y + 7))
        picture = self._pictures.get(item.source) if item.kind in _PROGRAMS else None
        if isinstance(picture, Surface):
            canvas.picture(picture, frame)
        elif item.kind == FOLDER:
            draw_folder(canvas, frame.scale_by(0.55))
        else:
            canvas.box(frame, BACKGROUND, 4)
            words = {_BASIC: "No program", _REWIND: "<<"}.get(item, "...")
            canvas.text("No picture" if picture else words, *frame.center, 17, FAINT, align=0.5)
        if item.kind in _TAGS:
            tag, colour = _TAGS[item.kind]
            label = FRect(frame.x + 3, frame.y + 3, canvas.width(tag, 12) + 12, 17)
            canvas.box(label, colour, 4)
            canvas.text(tag, *label.center, 12, BLACK, align=0.5)
        title, publisher, year = self._credits.get(item.source, Credits())
        if publisher or year:
            strip = FRect(frame.x, frame.bottom - 17, frame.width, 17)
            canvas.box(strip, BLACK, 0)
            canvas.text(canvas.shortened(publisher or "", 12, 124), strip.x + 3, strip.centery, 12, WHITE)
            canvas.text(str(year or ""), strip.right - 3, strip.centery, 12, WHITE, align=1)
        name = "Up one folder" if item.name == ".." else self._caption(item, title)
        lines = canvas.wrapped(printable(name), 14, 164)
        if len(lines) > 2:
            lines[1:] = [canvas.shortened(" ".join(lines[1:]), 14, 164)]
        for number, line in enumerate(lines):
            canvas.text(line, box.centerx, frame.bottom + 13 + 16 * number, 14, align=0.5)

    def _caption(self, item: Item, title: str | None) -> str:
        """The title, and which side this is if only the file's name tells that."""
        mark = sides.mark_in(item.name)
        return item.name if not title else f"{title} ({mark})" if mark and not sides.mark_in(title) else title


class SwapView(OpenView):
    """The library, for changing the tape or disk without a reset."""

    _ADVICE = "Choose a tape for the deck, or a disk for the drive. The Spectrum is not reset."

    def _first(self) -> list[Item]:
        others = [Item.of(source, SIDE) for source in self.controls.sides.others()]
        return others + library.saved_tapes()[: 2 * self.columns]

    def _take(self, source: str) -> None:
        self.controls.swap_tape(source)


class OfferView(SwapView):
    """The library as it opens by itself, when a program asks for a tape or a disk."""

    _ADVICE = "The Spectrum is waiting for a tape or a disk. Choose one, or press Esc to go back."

    def _first(self) -> list[Item]:
        rewind = [_REWIND] if self.controls.session.machine.cassette else []
        return super()._first() + rewind + library.bundled()


def _decoded(png: bytes) -> Surface:
    picture = Surface(_PAPER[2:], 0, 32)
    picture.blit(pygame.image.load(io.BytesIO(png), "png"), (0, 0), _PAPER)
    return picture
