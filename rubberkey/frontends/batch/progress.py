"""A batch's progress: a bar on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

_COUNT = "{n:,}/{total:,} programs"


class _Log:
    """Takes each bar as a line, where a terminal would draw it over the last."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(total: int) -> Iterator[tqdm]:
    """However the block ends, the last line is the count alone."""
    file, seconds, drawing = (sys.stderr, 0.1, " |{bar}|") if sys.stderr.isatty() else (_Log(), 5, "")
    line = _COUNT + ", {remaining} to go" + drawing
    with tqdm(total=total, file=file, mininterval=seconds, miniters=1, bar_format=line) as bar:
        try:
            yield bar
        finally:
            bar.bar_format = _COUNT
