"""Watches a program's file for --watch, to reload it when it is rebuilt."""

import os
import re

from rubberkey.player import folders, json_files
from rubberkey.player.program import Playable
from rubberkey.player.program_store import ProgramStore


class FileWatch:
    def __init__(self, program: Playable) -> None:
        assert program.path and program.source
        self._path, self.source = program.path, program.source
        self._loaded = self._seen = self._look()
        self._key = os.path.realpath(program.source)
        name = json_files.table(folders.watched_file(), "files").get(self._key)
        is_known = isinstance(name, str) and re.fullmatch(r"\w[\w -]*", name)
        self._store = ProgramStore(str(name), program.title) if is_known else program.store

    def remember(self) -> None:
        """Record this path, so that every later build that is watched there is the same program."""
        watched = json_files.table(folders.watched_file(), "files")
        if watched.get(self._key) != self._store.name:
            json_files.update(folders.watched_file(), {"files": watched | {self._key: self._store.name}})

    def recognise(self, program: Playable) -> Playable:
        """A build of the watched file gets the saves and choices of the first."""
        is_watched = program.source and os.path.realpath(program.source) == self._key
        return program._replace(store=self._store) if is_watched else program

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
