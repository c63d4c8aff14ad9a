"""`zx.printer`: the ZX Printer's paper, as pixels and as text."""

from __future__ import annotations

from rubberkey.api.handle import View
from rubberkey.engine.inputs import TearOff
from rubberkey.errors import Error, UsageError, warn
from rubberkey.files import opening, writing
from rubberkey.machine import paper
from rubberkey.machine.thread_guard import guard_class
from rubberkey.ocr.paper_text import paper_text
from rubberkey_media import screen
from rubberkey_media.lazy_numpy import NDArray, np


def check_extension(path: opening.Target) -> str:
    """The path's extension, if the paper can be saved so."""
    if (extension := opening.extension_of(path)) not in (".png", ".txt"):
        raise UsageError(f"{path}: the printer's paper is saved as .png or .txt")
    return extension


@guard_class("_machine")
class Printer(View):
    """What LPRINT, LLIST and COPY have printed. Reading it warns if the paper has run out."""

    @property
    def text(self) -> str:
        """The paper as right-stripped lines of up to 32 characters. It is read as `screen.text` is."""
        self._warn_of_loss()
        return paper_text(self._machine, self._engine.font)

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A copy of the paper, in black on white: RGB, rows x 256 x 3."""
        self._warn_of_loss()
        return paper.pixels(paper.rows(self._machine))

    def save(self, path: opening.Target) -> None:
        """Write `pixels` as a .png, or `text` as a .txt in UTF-8.

        Args:
            path: The file to write.

        Raises:
            Error: The extension is neither, the file cannot be written, or a .png would have no paper.
        """
        is_text = check_extension(path) == ".txt"
        self._engine.refuse_to_overwrite(path)
        if not (rows := self._machine.ula.printer.rows) and not is_text:
            raise Error(f"{path}: nothing has been printed")
        ending = "\n" * bool(rows)
        writing.write_atomically(path, (self.text + ending).encode() if is_text else screen.png(self.pixels))

    def clear(self) -> None:
        """Tear off all that has been printed, and start on a full roll."""
        self._engine.apply(TearOff())

    def _warn_of_loss(self) -> None:
        warn("zx.printer", [paper.RAN_OUT] * self._machine.ula.printer.has_run_out)

    def __str__(self) -> str:
        return self.text
