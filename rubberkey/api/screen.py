"""`zx.screen`: the display, as pixels and as text."""

from __future__ import annotations

import os

from rubberkey.api.handle import View
from rubberkey.core.bus import Bus
from rubberkey.errors import UsageError
from rubberkey.files import opening, writing
from rubberkey.machine import memory_picture, output, screens
from rubberkey.machine.thread_guard import guard_class
from rubberkey.ocr import screen_text
from rubberkey_media import screen
from rubberkey_media.lazy_numpy import NDArray, np


@guard_class("_machine")
class Screen(View):
    """The picture, as pixels and as text."""

    @property
    def text(self) -> str:
        """The displayed memory as it is now, read as 24 right-stripped lines."""
        return screen_text.screen_text(self._machine, self._engine.font)

    @property
    def font(self) -> int | str | bytes | None:
        """A further font for `text` and `wait_for`: an address, a label or 768 bytes, from the space onwards.

        A wait that has had to find the game's own font leaves it here. With "auto", `text` looks for one too.
        """
        return self._engine.font

    @font.setter
    def font(self, font: int | str | bytes | None) -> None:
        self._engine.font = screen_text.named_font(font, self._engine.symbols)

    def find_font(self) -> int | None:
        """Search every bank for the program's own font, and set `font` to the likeliest.

        Returns:
            Its address, or None if there seems to be none.
        """
        found = screen_text.find_font(self._machine)
        if found is not None:
            self._engine.font = found
        return found

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A copy of the picture: RGB, 240 x 320 x 3.

        After a wait, poke or load it shows what `text` says. After a run it is the last completed frame.
        """
        return output.picture(self._pictured())

    @property
    def full_pixels(self) -> NDArray[np.uint8]:
        """`pixels` with all of the border: 288 x 352 x 3."""
        return output.picture(self._pictured(), output.FULL_SIZE)

    @property
    def wide_pixels(self) -> NDArray[np.uint8]:
        """`pixels` with twice as many across, as the Timex's hi-res mode has: 240 x 640 x 3."""
        return output.wide_picture(self._pictured())

    def _pictured(self) -> Bus:
        return memory_picture.pictured(self._machine, self._engine.shows_memory)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `pixels` as a .png, or the displayed memory as a .scr.

        Args:
            path: The file to write. Its extension chooses the format.

        Raises:
            Error: The extension is neither of those, or the file cannot be written.
        """
        extension = opening.extension_of(path)
        if extension not in (".png", ".scr"):
            raise UsageError(f"{path}: a screen is saved as .png or .scr")
        data = self._repr_png_() if extension == ".png" else screens.take(self._machine).stored()
        writing.write_atomically(path, data)

    def _repr_png_(self) -> bytes:
        """The picture as a PNG, under the name that notebooks look for."""
        return screen.png(self.pixels)

    def __str__(self) -> str:
        return self.text
