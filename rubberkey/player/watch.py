"""Notices that a program's file has been rewritten."""

from rubberkey.player.program import Playable


class Watch:
    def __init__(self, program: Playable) -> None:
        assert program.path and program.source
        self._path, self.source = program.path, program.source
        self._loaded = self._seen = self._look()

    def _look(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size, status.st_ino) if status.st_size else None

    def has_changed(self) -> bool:
        """True once for each change, when two looks in a row agree that the writer has finished."""
        before, self._seen = self._seen, self._look()
        if self._seen is None or self._seen != before or self._seen == self._loaded:
            return False
        self._loaded = self._seen
        return True
