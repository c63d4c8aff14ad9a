"""The window's file writes that are still pending, and those that have failed."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from rubberkey.errors import Error
from rubberkey.player.json_files import Damaged
from rubberkey.player.notices import Notices


class PendingWrites:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self.waiting: dict[Hashable, tuple[str, Callable[[], None]]] = {}
        self.failures: dict[Hashable, str] = {}  # each lasts until the same thing has been written

    def add(self, key: Hashable, what: str, write: Callable[[], None]) -> None:
        """Writes something now, or else keeps it for another try. It takes the place of one with its key."""
        self.waiting[key] = what, write
        self._try(key, quietly=False)

    def retry(self) -> None:
        for key in [*self.waiting]:
            self._try(key, quietly=True)

    def _try(self, key: Hashable, quietly: bool) -> None:
        what, write = self.waiting[key]
        try:
            with self.noting(what, key):
                write()
        except Error as error:
            if not quietly:
                self._notices.trouble(f"Not saved yet: {error}")
        else:
            del self.waiting[key]

    @contextmanager
    def noting(self, what: str, key: Hashable = None) -> Iterator[None]:
        """Remembers whether the block managed to write something."""
        try:
            yield
        except Damaged:  # such a file is left alone on purpose
            raise
        except Error as error:
            self.failures[key or what] = f"{what}: {error}"
            raise
        self.failures.pop(key or what, None)
