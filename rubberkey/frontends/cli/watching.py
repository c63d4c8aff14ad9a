"""`--transcript` and `--fail-on`, which follow a run from frame to frame."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rubberkey.core import printing
from rubberkey.core.traps import FLAGS
from rubberkey.engine import replay
from rubberkey.engine.engine import Engine
from rubberkey.engine.key_scripts import ENTER, LAST_K, NEW_KEY
from rubberkey.ocr.screen_text import TextWatch


class Watcher:
    """Prints the transcript as it comes, if asked to, and looks for the texts that fail a run."""

    def __init__(self, engine: Engine, prints: bool = False, forbidden: Sequence[str] = ()) -> None:
        self._engine, self._machine = engine, engine.machine
        self.prints, self.forbidden = prints, forbidden
        self.fault: str | None = None
        self._watches: dict[str, TextWatch] = {}
        self._read = 0  # characters of the transcript
        self._tail = ""  # in which a forbidden text may have begun
        self._is_in_line = False
        self._line_ended_at: int | None = None  # the frame

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not (self.prints or self.forbidden):
            yield
            return
        self._engine.frame_hooks.append(self._after_frame)
        try:
            yield
        finally:
            self._engine.frame_hooks.remove(self._after_frame)

    def look(self, closely: bool = False) -> None:
        """Take in what has been printed or shown. `closely` also searches for the program's own font."""
        if not (self.prints or self.forbidden):
            return
        self._read_on()
        for text in () if self.fault else self.forbidden:
            if text not in self._watches or self._watches[text].font != self._engine.font:
                self._watches[text] = TextWatch(self._machine, self._engine.font, text)
            if self._watches[text].last_look() if closely else self._watches[text]():
                self.fault = f"the screen showed {text!r}"

    def end_line(self) -> None:
        """Let other output start on a line of its own."""
        if self._is_in_line:
            print(flush=True)
            self._is_in_line = False

    def unfinished(self, timeout: int, has_timed_out: bool) -> str | None:
        """Why a program that was left to settle has more to print, if it has."""
        if self.forbidden and self._asks_to_scroll():
            return "the program is waiting at scroll?, which --transcript answers"
        ended_at = self._line_ended_at
        if has_timed_out and ended_at is not None and self._machine.ula.frame - ended_at < timeout:
            return f"the program was still printing after {timeout:,} frames; see --timeout"
        return None

    def _after_frame(self) -> None:
        self.look()
        engine, peek = self._engine, self._machine.core.peek
        if self.prints and self._asks_to_scroll() and not replay.is_following(self._machine):
            engine.write(LAST_K, bytes([ENTER]))  # a real key might still be down when the program looks
            engine.write(FLAGS, bytes([peek(FLAGS) | NEW_KEY]))

    def _asks_to_scroll(self) -> bool:
        return self._machine.awaits_key and printing.asks_to_scroll(self._machine.core)

    def _read_on(self) -> None:
        machine = self._machine
        length = machine.transcript.length(machine.core)
        if length == self._read:
            return
        new = machine.transcript.text(machine.core, self._read if length > self._read else 0)
        self._read = length
        if "\n" in new:
            self._line_ended_at = machine.ula.frame
        if self.prints and new:
            print(new, end="", flush=True)
            self._is_in_line = not new.endswith("\n")
        recent = self._tail + new
        self._tail = recent[-max(map(len, self.forbidden), default=1) :]
        if not self.fault and (found := next((text for text in self.forbidden if text in recent), None)):
            self.fault = f"the program printed {found!r}"
