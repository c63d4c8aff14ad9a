"""How far a batch has got: one line that is rewritten on a terminal, and a line now and then in a log."""

import sys
import time
from datetime import timedelta


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self.ran = self.skipped = 0
        self._on_terminal = sys.stderr.isatty()
        self._interval = 0.1 if self._on_terminal else 5.0
        self._started = self._shown = time.monotonic()
        self._show()

    def count(self, ran: bool) -> None:
        self.ran += ran
        self.skipped += not ran
        if self.ran == ran:
            self._started = time.monotonic()  # compiling and skipping say nothing about the pace
        if time.monotonic() - self._shown >= self._interval:
            self._show()

    def drop(self) -> None:
        """For a program that was named twice."""
        self._total -= 1

    def close(self) -> None:
        self._show(estimate=False)
        if self._on_terminal:
            print(file=sys.stderr)

    def _show(self, estimate: bool = True) -> None:
        self._shown = time.monotonic()
        done = self.ran + self.skipped
        line = f"{done:,}/{self._total:,} programs"
        if estimate and self.ran > 1 and done < self._total:
            seconds = (self._shown - self._started) / (self.ran - 1) * (self._total - done)
            line += f", about {timedelta(seconds=round(seconds))} to go"
        print(f"\r{line:<56}" if self._on_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
